"""Formats with no reduced decoding: decoded once by Pillow, then shrunk."""

from functools import cached_property

import numpy as np
from PIL import ExifTags, Image

from ballotocr.intake.picture import Picture

Image.MAX_IMAGE_PIXELS = None  # our own limit applies, with a message for the operator


class Raster(Picture):
    def __init__(self, image: Image.Image) -> None:
        self._image = image
        has_colour = Image.getmodebase(image.mode) != "L"
        dpi = tuple(map(float, image.info.get("dpi", (1, 1))))
        # Pillow turns a TIFF itself, and libheif a HEIC.
        exif = image.format != "TIFF" and "exif" in image.info
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1) if exif else 1
        super().__init__(image.size, has_colour, orientation, (dpi[0], dpi[1]))

    @cached_property
    def _full_size(self) -> Image.Image:
        image = self._image
        if image.mode.startswith("I"):
            return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        mode = "RGB" if self.has_colour else "L"
        return image if image.mode == mode else image.convert(mode)

    def decode(self, factor: int, colour: bool) -> np.ndarray:
        return np.array(self._full_size.reduce(factor).convert("RGB" if colour else "L"))
