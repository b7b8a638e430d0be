"""A paper to an image, by scanner, fax or camera."""

import cv2
import numpy as np

from ballotocr.paper.simulate.damage import Damage, Line
from ballotocr.paper.simulate.paper import MM_PER_INCH, Paper
from ballotocr.paper.simulate.texture import Seed, add_noise, clouds, darken
from ballotocr.paper.simulate.wear import WHITE, worn

MESH = 16  # pixels between the points at which a bend is computed
FEED_PERIOD = (70, 150)  # mm: the circumference of a feed roller


def scan(paper: Paper, damage: Damage | None = None, seed: Seed = 0) -> np.ndarray:
    """The uint8 image: grey, RGB in colour mode, or only 0 and 255 in bitonal mode.

    The seed settles what `damage` leaves open, such as the noise and where the dust falls.
    """
    damage = damage or Damage()
    rng = np.random.default_rng(seed)
    per_mm = (damage.dpi or paper.dpi) / MM_PER_INCH
    sheet = worn(paper, damage, rng)
    if per_mm < paper.per_mm:
        sheet = cv2.resize(
            sheet, None, fx=per_mm / paper.per_mm, fy=per_mm / paper.per_mm, interpolation=cv2.INTER_AREA
        )
    to_image, size = _placement(paper.size, damage, per_mm, rng)
    image = _projected(sheet, paper.size, to_image, size, damage, rng)
    for streak in damage.streaks:
        _streak(image, streak, paper.size, damage.scale, to_image, per_mm)
    for x, y, radius, level in rng.uniform((0, 0, 0.05, 30), (*size, 0.25, 150), (damage.dust, 4)):
        cv2.circle(image, (int(x), int(y)), round(radius * per_mm), (level,) * 3, cv2.FILLED, cv2.LINE_AA)
    if damage.shadow:
        image = darken(image, _light(size, damage.shadow, rng))
    if damage.hard_shadow:
        image = darken(image, _hard_shadow(size, damage.hard_shadow, rng))
    if damage.blur:
        reach = 2 * round(2 * damage.blur * per_mm) + 1
        image = cv2.GaussianBlur(image, (reach, reach), damage.blur * per_mm)
    if damage.aspect != 1:
        image = cv2.resize(image, None, fx=1, fy=damage.aspect, interpolation=cv2.INTER_AREA)
    if damage.noise:
        image = add_noise(image, damage.noise, rng)
    if damage.mode == "bitonal":
        return cv2.threshold(image, damage.threshold * np.median(sheet[::16, ::16]), 255, cv2.THRESH_BINARY)[1]
    return _processed(image, damage)


def _processed(image: np.ndarray, damage: Damage) -> np.ndarray:
    """As the device's own software leaves it."""
    if damage.sharpening:
        image = cv2.addWeighted(image, 1 + damage.sharpening, cv2.GaussianBlur(image, (5, 5), 0), -damage.sharpening, 0)
    if damage.contrast == damage.brightness == 1:
        return image
    white = 255 * WHITE
    levels = (white + damage.contrast * (np.arange(256) - white)) * damage.brightness
    return cv2.LUT(image, levels.clip(0, 255).astype(np.uint8))


def _placement(
    page: tuple[float, float], damage: Damage, per_mm: float, rng: np.random.Generator
) -> tuple[np.ndarray, tuple[int, int]]:
    """The homography from millimetres on the paper to image pixels, and the image's size."""
    outline = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * page
    corners = (outline - np.divide(page, 2)) @ (1, 1j)
    if damage.mirrored:
        corners = -corners.conj()
    depth = (corners * np.exp(2j * np.pi * rng.random())).real
    corners = corners / (1 + damage.perspective * (depth - depth.min()) / np.ptp(depth))
    corners = corners * np.exp(1j * np.radians(damage.skew + 90 * damage.turns)) + complex(*damage.shift)
    frame = np.add(page[::-1] if damage.turns % 2 else page, 2 * damage.margin)
    placed = (np.column_stack([corners.real, corners.imag]) + frame / 2) * per_mm - 0.5
    width, height = (round(side * per_mm) for side in frame)
    return cv2.getPerspectiveTransform(outline.astype(np.float32), placed.astype(np.float32)), (width, height)


def _projected(
    sheet: np.ndarray,
    page: tuple[float, float],
    to_image: np.ndarray,
    size: tuple[int, int],
    damage: Damage,
    rng: np.random.Generator,
) -> np.ndarray:
    across, down = np.divide(sheet.shape[1::-1], page)
    to_sheet = np.array([[across, 0, -0.5], [0, down, -0.5], [0, 0, 1]]) @ np.linalg.inv(to_image)
    image = _backing(size, damage, rng)
    if sheet.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    if not (damage.feed or damage.bend or damage.perspective):
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(sheet, to_sheet[:2] / to_sheet[2, 2], size, image, flags, cv2.BORDER_TRANSPARENT)
    # The mesh reaches one step past each edge, because enlarging it repeats its outermost values.
    columns, rows = ((np.arange(-1, side // MESH + 2) + 0.5) * MESH - 0.5 for side in size)
    per_mm = size[1] / (page[1 - damage.turns % 2] + 2 * damage.margin)
    rows += damage.feed * per_mm * np.sin(2 * np.pi * (rows / per_mm / rng.uniform(*FEED_PERIOD) + rng.random()))
    mesh = cv2.perspectiveTransform(np.dstack(np.meshgrid(columns, rows)), to_sheet)
    axis = rng.integers(2)
    curl = np.sin(np.pi * mesh[..., axis] / sheet.shape[1 - axis])
    mesh += damage.bend * across * np.multiply.outer(curl, np.roll([0.4, 0.9], axis)) * rng.choice([-1, 1])
    window = np.s_[MESH : MESH + size[1], MESH : MESH + size[0]]
    x, y = (cv2.resize(plane, None, fx=MESH, fy=MESH)[window] for plane in cv2.split(mesh.astype(np.float32)))
    return cv2.remap(sheet, x, y, cv2.INTER_LINEAR, image, cv2.BORDER_TRANSPARENT)


def _backing(size: tuple[int, int], damage: Damage, rng: np.random.Generator) -> np.ndarray:
    if not damage.desk:
        return np.full(size[::-1], damage.backing, np.uint8)
    level = damage.backing / 255
    wood = cv2.resize(clouds((size[1], 8), 9, 0.85, 1, rng), size)
    return darken(clouds(size[::-1], max(size) / 3, 0.8 * level, 1.2 * level, rng), wood)


def _streak(
    image: np.ndarray, streak: Line, page: tuple[float, float], scale: float, to_image: np.ndarray, per_mm: float
) -> None:
    middle = np.divide(page, 2)
    through = middle + ((streak.x, streak.y) - middle) * scale
    onward = through + np.array([np.cos(np.radians(streak.angle)), np.sin(np.radians(streak.angle))])
    start, end = cv2.perspectiveTransform(np.array([[through, onward]]), to_image)[0]
    runs_down = int(np.argmax(abs(end - start)))
    at = max(0, round(start[1 - runs_down]))
    band = image.swapaxes(0, runs_down)[at : at + max(1, round(0.25 * per_mm))]
    band[:] = band * (1 - streak.darkness)


def _light(size: tuple[int, int], shadow: float, rng: np.random.Generator) -> np.ndarray:
    """Uneven light, with the soft-edged shadow of a hand or phone over one side."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, 64)] * 2)
    beyond = ((x + 1j * y) * np.exp(2j * np.pi * rng.random())).real - rng.uniform(-0.2, 0.6)
    cast = 1 - 0.6 * shadow / (1 + np.exp(-beyond / rng.uniform(0.03, 0.3)))
    return cv2.resize((cast * clouds(x.shape, 32, 1 - 0.5 * shadow, 1, rng)).astype(np.uint8), size)


def _hard_shadow(size: tuple[int, int], loss: float, rng: np.random.Generator) -> np.ndarray:
    """The corner of a phone under a small lamp."""
    light = np.full((size[1] // 4, size[0] // 4), 255, np.uint8)
    corner = complex(*rng.uniform(0.2, 0.8, 2) * light.shape[::-1])
    turns = rng.random() if rng.random() < 0.5 else rng.integers(4) / 4  # a phone is often held square to the page
    points = corner + sum(light.shape) * np.exp(2j * np.pi * turns) * np.array([0, 1, 1 + 1j, 1j])
    cv2.fillPoly(light, [np.column_stack([points.real, points.imag]).astype(np.int32)], round(255 * (1 - loss)))
    return cv2.resize(cv2.GaussianBlur(light, (0, 0), 0.1 + 4 * rng.random() ** 2), size)
