import io
import random
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from ballotocr.intake import limits, raster, tiff_page
from ballotocr.intake.decode import open_document, open_image
from ballotocr.intake.page import BrokenImageError
from ballotocr.intake.tiff_page import CodedPage, Tag
from tests.scan.pictures import HEIGHT, WIDTH, assert_shows, picture, saved

GREY = picture()
BITONAL = GREY.convert("1", dither=Image.Dither.NONE)
ON_GLASS = Image.merge("LA", [Image.new("L", GREY.size), ImageOps.invert(GREY)])
DEEP = Image.fromarray(np.asarray(GREY).astype(np.uint16) * 257)

FILES = {
    "grey JPEG": saved(GREY, "JPEG"),
    "colour JPEG": saved(GREY.convert("RGB"), "JPEG"),
    "progressive JPEG": saved(GREY.convert("RGB"), "JPEG", progressive=True),
    "CMYK JPEG": saved(GREY.convert("CMYK"), "JPEG"),
    "padded JPEG": saved(GREY, "JPEG")[:-2] + bytes(100) + b"\xff\xd9",
    "PNG": saved(GREY, "PNG"),
    "1-bit PNG": saved(BITONAL, "PNG"),
    "16-bit PNG": saved(DEEP, "PNG"),
    "palette PNG": saved(GREY.convert("RGB").quantize(4), "PNG"),
    "transparent PNG": saved(ON_GLASS, "PNG"),
    "BMP": saved(GREY.convert("RGB"), "BMP"),
    "WebP": saved(GREY, "WEBP"),
    "PGM": saved(GREY, "PPM"),
    "16-bit PGM": saved(DEEP, "PPM"),
    "plain TIFF": saved(GREY, "TIFF"),
    "BigTIFF": saved(GREY, "TIFF", big_tiff=True),
    "LZW TIFF": saved(GREY.convert("RGB"), "TIFF", compression="tiff_lzw", tiffinfo={Tag.Predictor: 2}),
    "16-bit TIFF": saved(DEEP, "TIFF", compression="tiff_adobe_deflate"),
    "big-endian TIFF": saved(Image.frombytes("I;16B", GREY.size, DEEP.tobytes()), "TIFF"),
    "palette TIFF": saved(GREY.convert("RGB").quantize(4), "TIFF", compression="packbits"),
    "CMYK TIFF": saved(GREY.convert("CMYK"), "TIFF"),
    "transparent TIFF": saved(ON_GLASS.convert("RGBA"), "TIFF"),
    "JPEG TIFF": saved(GREY.convert("RGB").convert("YCbCr"), "TIFF", compression="jpeg"),
    "Group 3 TIFF": saved(BITONAL, "TIFF", compression="group3"),
    "Group 4 TIFF": saved(BITONAL, "TIFF", compression="group4", strip_size=2000),
    "min-is-white Group 4": saved(BITONAL, "TIFF", compression="group4", tiffinfo={Tag.PhotometricInterpretation: 0}),
    "min-is-white grey TIFF": saved(GREY, "TIFF", tiffinfo={Tag.PhotometricInterpretation: 0}),
    "JPEG PDF": saved(GREY, "PDF"),
    "colour PDF": saved(GREY.convert("RGB"), "PDF"),
    "CMYK PDF": saved(GREY.convert("CMYK"), "PDF"),
    "Group 4 PDF": saved(BITONAL, "PDF"),
    "palette PDF": saved(GREY.convert("RGB").quantize(4), "PDF"),
    "JPEG 2000 PDF": saved(GREY.convert("RGBA"), "PDF"),
    "HEIC": Path(__file__).with_name("picture.heic").read_bytes(),
}


def sheets(data):
    with closing(open_document(data)) as document:
        return document.sheets()


@pytest.mark.parametrize("kind", FILES)
def test_every_format_shows_the_picture(kind):
    image = open_image(FILES[kind])
    assert_shows(image, GREY)
    assert image.rgb(150).shape == (*image.grey(150).shape, 3)
    assert 150 <= max(image.grey(150).shape) < 300


@pytest.mark.parametrize("kind", FILES)
def test_a_page_sent_to_another_machine_has_the_same_pixels(kind):
    with closing(open_document(FILES[kind])) as document:
        assert np.array_equal(open_image(document.extract(1)).rgb(150), document.page(1).rgb(150))


@pytest.mark.parametrize("kind", FILES)
def test_a_file_cut_short_is_refused_or_is_already_the_whole_sheet(kind):
    data = FILES[kind]
    for length in {*range(0, len(data), len(data) // 12), *range(len(data) - 14, len(data))}:
        try:
            pixels = open_image(data[:length]).grey(150)
        except BrokenImageError:
            continue
        assert np.array_equal(pixels, open_image(data).grey(150))
        assert sheets(data[:length]) == sheets(data)


@pytest.mark.parametrize(
    "kind", ["grey JPEG", "PNG", "16-bit TIFF", "JPEG TIFF", "Group 3 TIFF", "Group 4 TIFF", "JPEG PDF", "Group 4 PDF"]
)
@pytest.mark.parametrize("filler", [bytes(300), random.Random(0).randbytes(300)], ids=["zeros", "noise"])
def test_damage_inside_a_file_is_refused(kind, filler):
    """JPEG and fax coding have no checksum, so this holds for damage that breaks the coding, as most does."""
    data = bytearray(FILES[kind])
    data[len(data) // 3 : len(data) // 3 + len(filler)] = filler
    with pytest.raises(BrokenImageError, match="incomplete or damaged"):
        open_image(bytes(data)).grey(150)


def test_colour_is_kept():
    for kind in ("JPEG", "PNG", "TIFF", "PDF"):
        image = open_image(saved(Image.new("RGB", (64, 64), (250, 180, 120)), kind))
        assert image.has_colour
        assert image.rgb(32)[5, 5].tolist() == pytest.approx([250, 180, 120], abs=3)
    assert not open_image(FILES["grey JPEG"]).has_colour


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_the_orientation_tag_is_honoured(kind, orientation):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    data = saved(GREY, kind, exif=exif)
    assert_shows(open_image(data), ImageOps.exif_transpose(Image.open(io.BytesIO(data))))


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG", "PDF"])
def test_fax_pixels_are_made_square(kind):
    image = open_image(saved(GREY.resize((WIDTH, HEIGHT // 2)), kind, dpi=(200, 100)))
    assert image.size == (WIDTH, HEIGHT)
    assert_shows(image, GREY)


@pytest.mark.parametrize("kind", [kind for kind in FILES if "TIFF" in kind])
def test_a_large_tiff_decoded_in_parts_has_the_same_pixels(kind, monkeypatch):
    whole = open_image(FILES[kind]).rgb(140)
    monkeypatch.setattr(tiff_page, "MOST_PIXELS_AT_ONCE", 0)
    monkeypatch.setattr(tiff_page, "PART_PIXELS", 50 * WIDTH)
    assert np.array_equal(open_image(FILES[kind]).rgb(140), whole)


def test_a_huge_webp_is_held_at_half_size(monkeypatch):
    colour = ImageOps.colorize(GREY, "red", "white")
    monkeypatch.setattr(raster, "HALVED_PIXELS", 0)
    image = open_image(saved(colour, "WEBP"))
    assert image.size == (WIDTH // 2, HEIGHT // 2)
    assert np.allclose(image.rgb(HEIGHT).mean(axis=(0, 1)), np.mean(colour, axis=(0, 1)), atol=8)
    assert_shows(image, colour)


def test_a_tiled_tiff(monkeypatch):
    padded = np.pad(GREY, ((0, 512 - HEIGHT), (0, 512 - WIDTH)))
    tiles = [padded[y : y + 256, x : x + 256].tobytes() for y in (0, 256) for x in (0, 256)]
    tags = {Tag.ImageWidth: WIDTH, Tag.ImageLength: HEIGHT, Tag.BitsPerSample: 8, Tag.PhotometricInterpretation: 1}
    data = bytes(CodedPage({**tags, Tag.TileWidth: 256, Tag.TileLength: 256}, {Tag.TileOffsets: tiles}))
    assert np.array_equal(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE), GREY)
    assert_shows(open_image(data), GREY)
    monkeypatch.setattr(tiff_page, "MOST_PIXELS_AT_ONCE", 0)
    monkeypatch.setattr(tiff_page, "PART_PIXELS", 1)
    assert np.array_equal(open_image(data).grey(HEIGHT), GREY)


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_a_page_keeps_its_id_as_the_file_grows(kind):
    first, *rest = (picture(seed) for seed in range(4))
    short, long = (saved(first, kind, save_all=True, append_images=more) for more in (rest[:1], rest))
    assert sheets(long)[:2] == sheets(short)
    assert len(set(sheets(long))) == 4
    assert_shows(open_image(long, 3), picture(2))


def test_a_tiff_cut_in_its_third_page_has_two_pages_and_a_broken_one():
    data = saved(GREY, "TIFF", save_all=True, append_images=[picture(1), picture(2)], compression="tiff_lzw")
    cut = data[: len(data) * 5 // 6]
    assert sheets(cut) == [*sheets(data)[:2], ""]
    with pytest.raises(BrokenImageError, match="ends before this page"):
        open_image(cut, 3)


def test_a_thumbnail_in_a_tiff_is_no_page():
    thumbnail = GREY.reduce(4)
    thumbnail.encoderinfo = {"tiffinfo": {Tag.NewSubfileType: 1}}
    data = saved(GREY, "TIFF", save_all=True, append_images=[thumbnail, picture(1)])
    assert len(sheets(data)) == 2
    assert_shows(open_image(data, 2), picture(1))


def test_new_tags_or_a_trailer_do_not_make_a_jpeg_another_sheet():
    exif = Image.Exif()
    exif[Tag.Orientation] = 3
    same = FILES["grey JPEG"], saved(GREY, "JPEG", exif=exif), FILES["grey JPEG"] + b"\xff\xd8 a gain map"
    assert len({sheets(data)[0] for data in same}) == 1
    assert sheets(saved(picture(1), "JPEG")) != sheets(same[0])


def test_further_pictures_in_a_png_are_not_passed_over():
    with pytest.raises(BrokenImageError, match="holds 2 pictures"):
        open_image(saved(GREY, "PNG", save_all=True, append_images=[picture(1)]))


def test_too_many_pixels_are_refused_from_the_header():
    jpeg = bytearray(FILES["grey JPEG"])
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 60_000, 60_000)
    tiff = bytes(CodedPage({Tag.ImageWidth: 60_000, Tag.ImageLength: 60_000}, {Tag.StripOffsets: [b"x"]}))
    pdf = FILES["Group 4 PDF"].replace(b"/Width %d" % WIDTH, b"/Width 999999")
    for data in (bytes(jpeg), tiff, pdf, b"P5 60000 60000 255 x"):
        with pytest.raises(BrokenImageError, match="over the limit of 120,000,000"):
            open_image(data)


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_too_many_pages_are_refused(kind, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(BrokenImageError, match="more pages than the limit of 2"):
        sheets(saved(GREY, kind, save_all=True, append_images=[GREY, GREY]))


def test_threads_may_decode_at_once():
    files = [FILES[kind] for kind in ("Group 4 TIFF", "Group 4 PDF", "palette PDF")] * 8
    with ThreadPoolExecutor(4) as threads:
        for image in threads.map(open_image, files):
            assert_shows(image, GREY)
