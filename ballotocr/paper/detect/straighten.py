"""A scan or photo to a straight page of known size. A page that is straight already keeps its frame."""

from dataclasses import replace

import cv2
import numpy as np

from ballotocr.imaging.composite import flattened
from ballotocr.paper.detect.blemishes import without_streaks
from ballotocr.paper.detect.ink import DISTINCT, FAINT, PrintMasks
from ballotocr.paper.detect.outline import cut_out, paper_corners
from ballotocr.paper.detect.sheet import PER_MM, Scan, StraightPage, pixels
from ballotocr.paper.detect.sizes import SCREEN_DPI, page_size, papers_shaped, photographed_size

STRAIGHT = 0.8  # degrees of tilt up to which a page is left as it is
MOST_SKEW = 20  # degrees
FORESHORTENED = 0.015  # difference between opposite sides, beyond which the image is a photo
DISTANT = 0.7  # share of a photo's width and height within which its print is taken alone
GUIDE_LENGTH = 12  # mm: shorter rules say too little about their direction
RIM = 0.8  # mm whitened around a sheet cut from its surroundings


def straighten(scan: Scan, size: tuple[float, float] | None = None) -> StraightPage:
    """`size` is the paper's, either way round, if the user knows it."""
    corners = None if scan.size else paper_corners(scan.grey)
    sheet = _framed(scan, corners, size)
    if corners is None and not (size or scan.size or papers_shaped(*scan.grey.shape) or (scan.dpi or 0) >= SCREEN_DPI):
        sheet = _close_up(scan, sheet)
    ink = PrintMasks(sheet.grey)
    if not scan.size and (cleaned := without_streaks(sheet.grey, ink)) is not sheet.grey:
        sheet, ink = replace(sheet, grey=cleaned), PrintMasks(cleaned)
    sheet, tilt = levelled(sheet, ink, STRAIGHT if corners is None else 0)
    if corners is None and tilt:
        sheet = sheet.noting(f"It was tilted by {tilt:.1f}°, and has been straightened.")
    return sheet


def levelled(sheet: StraightPage, ink: PrintMasks, tolerance: float) -> tuple[StraightPage, float]:
    """The sheet with its rules level and plumb, and the degrees that this took; 0 if it was within the tolerance."""
    turn = np.eye(3)
    if abs(skew := _skew(ink)) > 0.1:
        turn[:2] = cv2.getRotationMatrix2D(tuple(np.divide(sheet.grey.shape[::-1], 2)), skew, 1)
        ink = PrintMasks(sheet.warped(turn).grey)
    squaring, tilt = _squaring(ink)
    tilt = max(abs(skew), tilt)
    return (sheet.warped(squaring @ turn), tilt) if tilt > tolerance else (sheet, 0)


def _framed(scan: Scan, corners: np.ndarray | None, given: tuple[float, float] | None) -> StraightPage:
    """The page at the working resolution."""
    height, width = scan.grey.shape
    photo = False
    if corners is not None:
        top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
        width, height = (top + bottom) / 2, (left + right) / 2
        photo = max(abs(top - bottom) / width, abs(left - right) / height) > FORESHORTENED
    guess = None
    if given:
        size = (max(given), min(given)) if width > height else (min(given), max(given))
    elif scan.size:
        size = scan.size
    else:
        size, guess = photographed_size(width, height) if photo else page_size(width, height, scan.dpi)
    shape = pixels(size[0]), pixels(size[1])
    notes = [f"The paper was taken to be {guess}. If it is not, give --size."] if guess else []
    if corners is None:
        grey = cv2.resize(scan.grey, shape, interpolation=cv2.INTER_AREA if shape[0] < width else cv2.INTER_CUBIC)
        to_page = np.diag([size[0] / width, size[1] / height, 1])
    else:
        spare = width / shape[0]
        source = cv2.GaussianBlur(scan.grey, (0, 0), 0.35 * spare) if spare > 1.3 else scan.grey
        grey, to_pixels = cut_out(source, corners, shape)
        rim = pixels(RIM)
        grey = np.pad(flattened(grey, PER_MM)[rim:-rim, rim:-rim], rim, constant_values=255)
        to_page = np.diag([1 / PER_MM, 1 / PER_MM, 1]) @ to_pixels
        notes.append("The sheet was cut from its surroundings and flattened.")
    return StraightPage(scan.name, grey, size, scan.text.moved(to_page), tuple(notes))


def _close_up(scan: Scan, sheet: StraightPage) -> StraightPage:
    """Of a photo in which the paper's edges cannot be seen, only the printed part, if that is small."""
    extent = _extent(PrintMasks(sheet.grey))
    if extent is None or (np.ptp(extent, axis=0) / sheet.grey.shape[::-1]).max() > DISTANT:
        return sheet
    border = np.array([[-1], [1]]) * 0.2 * np.ptp(extent, axis=0).max()
    (left, top), (right, bottom) = ((extent + border).clip(0) * len(scan.grey) / len(sheet.grey)).astype(int)
    close = _framed(Scan(scan.name, scan.grey[top : bottom + 1, left : right + 1]), None, None)
    note = "The paper's edges could not be seen, so lengths are in proportion but not to scale."
    return replace(close, grey=flattened(close.grey, PER_MM), notes=(note,))


def _skew(ink: PrintMasks) -> float:
    """The angle, in degrees clockwise, at which the print falls into the sharpest rows and columns."""
    strokes = cv2.findNonZero(ink.distinct - ink.solid * (ink.darkness < 64))
    if strokes is None:
        return 0
    points = np.random.default_rng(0).choice(strokes.reshape(-1, 2) @ (1, 1j), 30_000)

    def sharpness(angle: float, grain: int) -> float:
        turned = points * (np.exp(-1j * np.radians(angle)) / grain)
        return sum((np.bincount((axis - axis.min()).astype(int)) ** 2).sum() for axis in (turned.real, turned.imag))

    rough = max(np.arange(-MOST_SKEW, MOST_SKEW, 0.5), key=lambda angle: sharpness(angle, 8))
    return float(max(rough + np.arange(-0.5, 0.5, 0.05), key=lambda angle: sharpness(angle, 2)))


def _squaring(ink: PrintMasks) -> tuple[np.ndarray, float]:
    """The homography that makes nearly straight rules level and plumb, and the largest tilt that it removes.

    Under a slight perspective, a rule's slope changes in proportion to its distance from the middle of the page.
    """
    middle = np.divide(ink.flat.shape[::-1], 2)
    homography, worst = np.eye(3), 0.0
    for axis, rules in enumerate(ink.rules):
        guides = []
        for outline in cv2.findContours(rules & (ink.darkness > 255 * FAINT), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[
            0
        ]:
            thickness, length = sorted(cv2.minAreaRect(outline)[1])
            if length > pixels(GUIDE_LENGTH) and thickness < pixels(1.2) + 0.01 * length:
                line = cv2.fitLine(outline, cv2.DIST_L2, 0, 0.01, 0.01).ravel()
                place = (line[3 - axis] - middle[1 - axis]) / middle[1 - axis]
                if abs(line[axis]) > 0.99 and abs(place) < 0.97:  # the paper's own edge is no guide
                    guides.append((line[1 - axis] / line[axis], place, length))
        if len(guides) < 2:
            continue
        slopes, places, lengths = np.array(guides).T
        terms = np.column_stack([np.ones_like(places), places])
        weights = lengths
        for _ in range(4):
            # The last row holds the perspective at nothing where the rules are too few to show it.
            rows = np.vstack([terms * weights[:, None], (0, 0.05 * np.linalg.norm(weights))])
            slope, fan = np.linalg.lstsq(rows, [*slopes * weights, 0])[0]
            weights = lengths / np.hypot(1, (slopes - terms @ (slope, fan)) / 0.003)
        homography[1 - axis, axis], homography[2, axis] = -slope, fan / middle[1 - axis]
        worst = max(worst, np.degrees(abs(terms @ (slope, fan)).max()))
    to_middle = np.array([[1, 0, -middle[0]], [0, 1, -middle[1]], [0, 0, 1]])
    return np.linalg.inv(to_middle) @ homography @ to_middle, worst


def _extent(ink: PrintMasks) -> np.ndarray | None:
    """The top-left and bottom-right of the print in pixels, strays aside."""
    points = cv2.findNonZero((ink.darkness > 255 * DISTINCT).view(np.uint8))
    return None if points is None else np.percentile(points.reshape(-1, 2), [0.2, 99.8], axis=0)
