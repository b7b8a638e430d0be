"""Formats with no reduced decoding: decoded once by Pillow, then shrunk."""

import io

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from ballotocr.intake import refusals
from ballotocr.intake.document import Document, sheet_id
from ballotocr.intake.page import BrokenImageError
from ballotocr.intake.picture import Picture

Image.MAX_IMAGE_PIXELS = None  # our own limit applies, with a message for the operator
BAND_ROWS = 128  # of the result, converted at a time: a second copy of a 600 dpi colour page would take 140 MB
PNG_END = b"IEND\xaeB`\x82"


class Raster(Picture):
    def __init__(self, image: Image.Image, orientation: int = 1, dpi: tuple[float, float] = (1, 1)) -> None:
        super().__init__(image.size, Image.getmodebase(image.mode) != "L" or image.mode == "P", orientation, dpi)
        self._image = image

    def decode(self, factor: int, colour: bool) -> np.ndarray:
        width, height = self.stored_size
        step = BAND_ROWS * factor
        bands = (self._image.crop((0, top, width, min(top + step, height))) for top in range(0, height, step))
        return np.concatenate([_on_white(band).reduce(factor).convert("RGB" if colour else "L") for band in bands])


class RasterFile(Document):
    def __init__(self, data: bytes, kind: str) -> None:
        self._data, self._kind = data, kind

    def sheets(self) -> list[str]:
        return [sheet_id(self._data)]

    def page(self, number: int) -> Raster:
        image = open_with_pillow(self._data, self._kind)
        if (pictures := getattr(image, "n_frames", 1)) > 1:
            raise BrokenImageError(refusals.SEVERAL_PICTURES.format(pictures=pictures))
        # Asking a PNG for tags that are not in its header would decode it before its size is checked.
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1) if image.info.get("exif") else 1
        raster = Raster(image, orientation, image.info.get("dpi", (1, 1)))
        if self._kind == "PNG":
            self._check_png()
        if self._kind == "BMP" and len(self._data) < int.from_bytes(self._data[2:6], "little"):
            raise refusals.damaged("the BMP is shorter than its header says")
        return raster

    def extract(self, number: int) -> bytes:
        return self._data

    def _check_png(self) -> None:
        """Decoding alone skips the checksums, and takes a file that lacks its last bytes."""
        if self._data.rfind(PNG_END) < 0:
            raise refusals.damaged("the PNG has no end")
        open_with_pillow(self._data, "PNG").verify()


def open_with_pillow(data: bytes, kind: str) -> Image.Image:
    if kind == "HEIF":
        import pi_heif  # slow to import

        pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
    try:
        return Image.open(io.BytesIO(data), formats=[kind])
    except UnidentifiedImageError:
        raise refusals.damaged("its header cannot be read") from None


def _on_white(image: Image.Image) -> Image.Image:
    """In 8-bit grey or RGB, with paper behind whatever is transparent."""
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB")
