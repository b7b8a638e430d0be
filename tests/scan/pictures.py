import io

import cv2
import numpy as np
from PIL import Image

WIDTH, HEIGHT = 301, 420


def picture(seed=0):
    """Black circles on white, unlike itself when turned or mirrored."""
    pixels = np.full((HEIGHT, WIDTH), 255, np.uint8)
    for x, y, radius in np.random.default_rng(seed).integers((0, 0, 8), (WIDTH, HEIGHT, 40), (30, 3)).tolist():
        cv2.circle(pixels, (x, y), radius, 0, 5)
    return Image.fromarray(pixels)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.copy().save(file, kind, **options)
    return file.getvalue()


def assert_shows(image, expected):
    """`image` is a PageImage, at any resolution."""
    seen = Image.fromarray(image.grey(max(image.size)))
    assert abs(seen.width / seen.height - expected.width / expected.height) < 0.01
    seen, expected = (
        np.asarray(each.convert("L").resize((60, 60), Image.Resampling.BOX), int) for each in (seen, expected)
    )
    assert abs(seen - expected).mean() < 7
