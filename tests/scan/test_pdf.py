import io
import zlib
from contextlib import closing

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps
from reportlab.pdfgen.canvas import Canvas

from ballotocr.intake.decode import open_document, open_image
from ballotocr.intake.page import BrokenImageError
from tests.scan.pictures import HEIGHT, WIDTH, assert_shows, picture, saved

GREY = picture()
JPEG = saved(GREY, "JPEG")
UPRIGHT = f"{WIDTH} 0 0 {HEIGHT} 0 0"
SCAN = f"q {UPRIGHT} cm /Scan Do Q"
INK = "0 g 20 20 150 90 re f"


def stream(keys, data):
    return b"<<%b /Length %d>> stream\n%b\nendstream" % (keys.encode(), len(data), data)


def pdf(content=SCAN, page="", image="/Filter /DCTDecode", data=JPEG, size=(WIDTH, HEIGHT), bits=8):
    """One page, written by hand so that it can hold what scanners' software produces."""
    resources = (
        "/XObject <</Scan 5 0 R>> /Font <</F <</Subtype /Type1 /BaseFont /Helvetica>> >> /Properties <</Off 6 0 R>>"
    )
    kind = f"/Subtype /Image /Width {WIDTH} /Height {HEIGHT} /BitsPerComponent {bits} /ColorSpace /DeviceGray"
    box = f"/MediaBox [0 0 {size[0]} {size[1]}]"
    objects = [
        b"<</Type /Catalog /Pages 2 0 R /OCProperties <</OCGs [6 0 R] /D <</OFF [6 0 R]>> >> >>",
        b"<</Type /Pages /Kids [3 0 R] /Count 1>>",
        f"<</Type /Page /Parent 2 0 R {box} /Contents 4 0 R /Resources <<{resources}>> {page}>>".encode(),
        stream("", content.encode()),
        stream(f"{kind} {image}", data),
        b"<</Type /OCG /Name (hidden)>>",
    ]
    body = b"".join(b"%d 0 obj %b endobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.5\n" + body + b"trailer <</Root 1 0 R>>\n%%EOF\n"


def as_viewed(data):
    return pypdfium2.PdfDocument(data)[0].render(2).to_pil()


def is_taken_directly(data):
    with closing(open_document(data)) as document:
        return document.sheets() != [""]


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("matrix", "size"),
    [
        (UPRIGHT, (WIDTH, HEIGHT)),
        (f"0 -{WIDTH} {HEIGHT} 0 0 {WIDTH}", (HEIGHT, WIDTH)),
        (f"-{WIDTH} 0 0 -{HEIGHT} {WIDTH} {HEIGHT}", (WIDTH, HEIGHT)),
        (f"0 {WIDTH} -{HEIGHT} 0 {HEIGHT} 0", (HEIGHT, WIDTH)),
    ],
)
def test_a_whole_page_picture_is_taken_with_its_rotation(matrix, size, rotate):
    data = pdf(f"{matrix} cm /Scan Do", f"/Rotate {rotate}", size=size)
    assert is_taken_directly(data)
    assert_shows(open_image(data), as_viewed(data))


@pytest.mark.parametrize(
    "content", [f"{SCAN} BT 3 Tr /F 90 Tf (Searchable) Tj ET", f"0 0 {WIDTH} {HEIGHT} re W n {SCAN}"]
)
def test_what_does_not_show_needs_no_rendering(content):
    assert np.array_equal(open_image(pdf(content)).grey(HEIGHT), open_image(JPEG).grey(HEIGHT))


@pytest.mark.parametrize(
    "data",
    [
        pdf(f"{SCAN} {INK}"),
        pdf(f"{SCAN} BT /F 200 Tf (XX) Tj ET"),
        pdf(f"{SCAN} q 100 0 0 100 0 0 cm /Scan Do Q"),
        pdf(f"-{WIDTH} 0 0 {HEIGHT} {WIDTH} 0 cm /Scan Do"),
        pdf(f"0 0 100 {HEIGHT} re W n {SCAN}"),
        pdf(f"/OC /Off BDC {SCAN} EMC"),
        pdf(page="/CropBox [0 0 200 200]"),
        pdf(page="/Annots [<</Subtype /Square /Rect [20 20 200 200] /IC [0 0 0] /F 4>>]"),
    ],
    ids=["ink layer", "text", "two pictures", "mirrored", "clipped", "hidden", "cropped", "annotated"],
)
def test_any_other_page_is_rendered(data):
    assert not is_taken_directly(data)
    assert_shows(open_image(data), as_viewed(data))
    with closing(open_document(data)) as document:
        assert_shows(open_image(document.extract(1) or data), as_viewed(data))


def test_a_picture_stored_as_a_negative():
    assert_shows(
        open_image(pdf(image="/Filter /DCTDecode /Decode [1 0]", data=saved(ImageOps.invert(GREY), "JPEG"))), GREY
    )


@pytest.mark.parametrize(("compression", "k"), [("group4", -1), ("group3", 0)])
def test_fax_codings(compression, k):
    negative = ImageOps.invert(GREY).convert("1")
    tiff = saved(negative, "TIFF", compression=compression)
    tags = Image.open(io.BytesIO(tiff)).tag_v2
    coded = tiff[tags[273][0] :][: tags[279][0]]
    keys = f"/Filter /CCITTFaxDecode /DecodeParms <</K {k} /Columns {WIDTH}>>"
    assert_shows(open_image(pdf(image=keys, data=coded, bits=1)), GREY)
    with pytest.raises(BrokenImageError, match="incomplete or damaged"):
        open_image(pdf(image=keys, data=coded[: len(coded) * 9 // 10], bits=1))


def group_4_bits(black):
    """Without the end mark."""
    tiff = saved(Image.fromarray(black), "TIFF", compression="group4")
    tags = Image.open(io.BytesIO(tiff)).tag_v2
    bits = np.unpackbits(np.frombuffer(tiff, np.uint8, tags[279][0], tags[273][0]))
    return bits[: np.flatnonzero(bits)[-1] - 23]


def aligned_rows(black):
    """Each row's code is what it adds to the code of the row above."""
    above = np.vstack([np.zeros_like(black[:1]), black])
    pairs = (above[row : row + 2] for row in range(len(black)))
    return [np.packbits(group_4_bits(pair)[len(group_4_bits(pair[:1])) :]).tobytes() for pair in pairs]


@pytest.mark.parametrize(
    ("content", "parameters", "keys", "end"),
    [
        (SCAN, "", "", b"\x00\x10\x01"),
        (SCAN, "/EndOfBlock false", "", b""),
        (SCAN, "/BlackIs1 true", "/Decode [1 0]", b""),
        (SCAN, "", "/ImageMask true", b""),
        (f"{SCAN} {INK}", "", "", b""),
    ],
    ids=["end mark", "no end mark", "black is 1", "mask", "under ink"],
)
def test_group_4_with_each_row_starting_on_a_byte(content, parameters, keys, end):
    black = np.asarray(GREY) < 128
    black[-20:] = False
    rows = aligned_rows(black)
    keys += f" /Filter /CCITTFaxDecode /DecodeParms <</K -1 /Columns {WIDTH} /EncodedByteAlign true {parameters}>>"
    data = pdf(content, image=keys, data=b"".join(rows) + end, bits=1)
    assert_shows(open_image(data), as_viewed(data))
    if content == SCAN:
        assert np.array_equal(open_image(data).grey(HEIGHT) == 0, black)
    for broken in (rows[:-1], rows[:200], [*rows[:200], bytes(40), *rows[201:]]):
        with pytest.raises(BrokenImageError, match="incomplete or damaged"):
            open_image(pdf(content, image=keys, data=b"".join(broken), bits=1))


@pytest.mark.parametrize("content", [SCAN, f"{SCAN} {INK}"], ids=["alone", "under ink"])
@pytest.mark.parametrize(
    ("image", "whole"),
    [("/Filter /DCTDecode", JPEG), ("/Filter /FlateDecode", zlib.compress(GREY.tobytes())), ("", GREY.tobytes())],
    ids=["JPEG", "deflated", "plain"],
)
def test_a_short_picture_in_a_whole_pdf_is_refused(content, image, whole):
    data = pdf(content, image=image, data=whole)
    assert_shows(open_image(data), as_viewed(data))
    with pytest.raises(BrokenImageError, match="incomplete or damaged"):
        open_image(pdf(content, image=image, data=whole[: len(whole) * 9 // 10])).grey(100)


def test_a_lossless_colour_picture_outlives_its_document(caplog):
    colour = ImageOps.colorize(GREY, "red", "white")
    data = pdf(image="/Filter /FlateDecode", data=zlib.compress(colour.tobytes())).replace(b"DeviceGray", b"DeviceRGB")
    assert np.array_equal(open_image(data).rgb(HEIGHT), colour)
    assert not caplog.records


def test_a_page_that_lost_its_picture_is_no_blank_back():
    with pytest.raises(BrokenImageError, match="no content"):
        open_image(pdf("/Lost Do"))


def test_a_pdf_with_a_password():
    file = io.BytesIO()
    canvas = Canvas(file, encrypt="secret")
    canvas.showPage()
    canvas.save()
    with pytest.raises(BrokenImageError, match="needs a password"):
        open_image(file.getvalue())
