"""What a number or an array is measured in. They are aliases, so mypy does not tell one from another."""

from typing import TypeAlias

import numpy as np

Mm: TypeAlias = float
PixelsPerMm: TypeAlias = float

PagePoints: TypeAlias = np.ndarray
"""(..., 2) millimetres right and down from the page's top left corner."""
PixelPoints: TypeAlias = np.ndarray
"""(..., 2) pixels right and down from the middle of a picture's first pixel, as OpenCV has them."""
Homography: TypeAlias = np.ndarray
"""3x3. From page points to pixel points, unless its name or its function says otherwise."""
