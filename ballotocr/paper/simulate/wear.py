"""What happens to the paper itself: toner, ink, tint, folds, copying, a lost corner."""

import cv2
import numpy as np

from ballotocr.paper.simulate.damage import Corner, Damage, Line
from ballotocr.paper.simulate.paper import Paper
from ballotocr.paper.simulate.pens import Colour, InkLayer
from ballotocr.paper.simulate.texture import add_noise, clouds, darken

LUMA = np.array([0.299, 0.587, 0.114])
WHITE = 0.96  # share of full scale at which a scanner shows white paper
CREASE_MM = (12, 70)  # long
TONER_BAND = 25  # mm: the width of the pale bands left by an emptying cartridge


def worn(paper: Paper, damage: Damage, rng: np.random.Generator) -> np.ndarray:
    """The sheet as it reaches the scanner: grey, or RGB for a colour scan."""
    sheet = paper.printed.copy()
    if damage.spread:
        limit = (cv2.erode if damage.spread > 0 else cv2.dilate)(
            sheet, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        )
        sheet = cv2.addWeighted(limit, abs(damage.spread), sheet, 1 - abs(damage.spread), 0)
    if damage.toner < 1:
        bands = clouds((1, sheet.shape[1]), TONER_BAND * paper.per_mm, damage.toner, (1 + damage.toner) / 2, rng)
        sheet = ~darken(~sheet, np.repeat(bands, len(sheet), axis=0))
    for _ in range(damage.photocopies):
        sheet = _photocopied(sheet, paper.per_mm, rng)
    if damage.mode == "colour":
        sheet = cv2.cvtColor(sheet, cv2.COLOR_GRAY2RGB)
    for ink in paper.inks:
        _apply(ink, sheet)
    if damage.show_through:
        back = cv2.GaussianBlur(cv2.flip(paper.printed, 1), (0, 0), 0.2 * paper.per_mm)
        sheet = darken(sheet, 255 - cv2.convertScaleAbs(255 - back, alpha=damage.show_through))
    if damage.scale != 1:
        height, width = sheet.shape[:2]
        shrink = cv2.getRotationMatrix2D((width / 2, height / 2), 0, damage.scale)
        sheet = cv2.warpAffine(sheet, shrink, (width, height), borderValue=(255,) * 3)
    for fold in damage.folds:
        sheet = darken(sheet, _crease(fold, paper, damage.scale))
    if damage.creases:
        sheet = darken(sheet, _crumpled(damage.creases, paper, rng))
    stock = WHITE * _seen(damage.tint, sheet)
    sheet = (
        cv2.transform(sheet, np.diag(stock / 255)) if sheet.ndim == 3 else cv2.convertScaleAbs(sheet, alpha=stock / 255)
    )
    if damage.corner:
        _lose_corner(sheet, damage.corner, paper.per_mm, stock, damage.backing, rng)
    return sheet


def _seen(colour: Colour, sheet: np.ndarray) -> np.ndarray:
    return np.array(colour, float) if sheet.ndim == 3 else LUMA @ colour


def _apply(ink: InkLayer, sheet: np.ndarray) -> None:
    left, top = max(ink.left, 0), max(ink.top, 0)
    cover = ink.cover[top - ink.top :, left - ink.left :]
    under = sheet[top : top + cover.shape[0], left : left + cover.shape[1]]
    cover = cover[: under.shape[0], : under.shape[1]]
    absorbed = np.multiply.outer(cover / 255, 1 - _seen(ink.colour, sheet) / 255)
    under[:] = under * (1 - absorbed)


def _photocopied(printed: np.ndarray, per_mm: float, rng: np.random.Generator) -> np.ndarray:
    """A copier blurs, then drives greys toward black or white, which leaves ragged edges."""
    soft = add_noise(cv2.GaussianBlur(printed, (0, 0), 0.1 * per_mm), 14, rng)
    return cv2.LUT(soft, np.interp(np.arange(256), [110, 215], [15, 255]).astype(np.uint8))


def _crease(fold: Line, paper: Paper, scale: float) -> np.ndarray:
    """The light left by a fold: a thin dark line with soft shade beside it."""
    middle = np.array(paper.size) / 2
    through = (middle + (np.array([fold.x, fold.y]) - middle) * scale) * paper.per_mm
    along = np.array([np.cos(np.radians(fold.angle)), np.sin(np.radians(fold.angle))])
    ends = through + np.outer([-1, 1], along) * sum(paper.printed.shape)
    light = np.full_like(paper.printed, 255)
    for width, strength in ((4, 0.05), (2, 0.1), (0.9, 0.2), (0.25, 1)):
        level = 255 * (1 - strength * fold.darkness)
        cv2.polylines(light, [ends.astype(np.int32)], False, level, max(1, int(width * paper.per_mm)), cv2.LINE_AA)
    return light


def _crumpled(creases: int, paper: Paper, rng: np.random.Generator) -> np.ndarray:
    """The light left by creases that were smoothed out again."""
    light = np.full_like(paper.printed, 255)
    for _ in range(creases):
        start, angle = rng.uniform(0, paper.size), rng.uniform(0, 2 * np.pi)
        end = start + rng.uniform(*CREASE_MM) * np.array([np.cos(angle), np.sin(angle)])
        ends = (np.array([start, end]) * paper.per_mm).astype(np.int32)
        width = max(1, round(rng.uniform(0.1, 0.4) * paper.per_mm))
        cv2.polylines(light, [ends], False, int(rng.integers(190, 245)), width, cv2.LINE_AA)
    return cv2.GaussianBlur(light, (0, 0), rng.uniform(0.05, 0.18) * paper.per_mm)


def _lose_corner(
    sheet: np.ndarray, corner: Corner, per_mm: float, stock: np.ndarray, backing: int, rng: np.random.Generator
) -> None:
    height, width = sheet.shape[:2]
    side = np.array([(0, 0), (1, 0), (1, 1), (0, 1)][corner.which])

    def placed(points: np.ndarray) -> list[np.ndarray]:
        return [(side * (width, height) + (1 - 2 * side) * points * corner.size * per_mm).astype(np.int32)]

    edge = np.linspace((1, 0), (0, 1), 24)
    if corner.folded:
        flap = placed(np.array([(1, 0), (1, 1), (0, 1)]))
        cv2.fillPoly(sheet, flap, np.resize(0.93 * stock, 3).tolist())
        cv2.polylines(sheet, flap, True, np.resize(0.6 * stock, 3).tolist(), 1, cv2.LINE_AA)
    else:
        edge[1:-1] += rng.normal(0, 0.015, (22, 2))
    cv2.fillPoly(sheet, placed(np.vstack([edge, (0, 0)])), (backing,) * 3)
