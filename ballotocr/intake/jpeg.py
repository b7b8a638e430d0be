"""JPEG, decoded straight to a reduced size."""

import io

import numpy as np
import simplejpeg
from PIL import ExifTags, JpegImagePlugin

from ballotocr.intake.picture import Picture

SIMD_FACTORS = (8, 4, 2, 1)  # libjpeg-turbo's other scales are slower than no reduction at all


class Jpeg(Picture):
    def __init__(self, data: bytes, orientation: int | None = None, dpi: tuple[float, float] | None = None) -> None:
        """A container that places the image itself gives `orientation` and `dpi`, which overrule the tags."""
        self._data = data
        header = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
        orientation = orientation or header.getexif().get(ExifTags.Base.Orientation, 1)
        super().__init__(header.size, header.mode != "L", orientation, dpi or header.info.get("dpi", (1, 1)))

    def cheapest_factor(self, most: int) -> int:
        return next(factor for factor in SIMD_FACTORS if factor <= most)

    def decode(self, factor: int, colour: bool) -> np.ndarray:
        width, height = (-(-side // factor) for side in self.stored_size)
        pixels = simplejpeg.decode_jpeg(
            self._data, "RGB" if colour else "GRAY", fastupsample=True, min_width=width, min_height=height
        )
        return pixels if colour else pixels[:, :, 0]
