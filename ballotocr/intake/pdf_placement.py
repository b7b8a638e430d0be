"""Whether a PDF page shows one picture and nothing else, and which way up."""

import ctypes
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

EDGE_TOLERANCE = 1.5  # points; scanners round the page to whole points
# The signs of a picture's matrix (a, b, c, d), as quarter turns clockwise. The other patterns mirror or shear it.
TURNS = {(1, 0, 0, 1): 0, (0, -1, 1, 0): 1, (-1, 0, 0, -1): 2, (0, 1, -1, 0): 3}
EXIF_ORIENTATIONS = (1, 6, 3, 8)  # by quarter turns clockwise


class Scan(NamedTuple):
    image: pdfium.PdfImage
    orientation: int  # as in EXIF
    dpi: tuple[float, float]


def whole_page_scan(page: pdfium.PdfPage) -> Scan | None:
    shown = [part for part in page.get_objects(max_depth=1) if not _is_hidden_text(part)]
    if len(shown) != 1 or shown[0].type != raw.FPDF_PAGEOBJ_IMAGE or raw.FPDFPage_GetAnnotCount(page):
        return None
    image = shown[0]
    a, b, c, d, _, _ = image.get_matrix().get()
    turns = TURNS.get((_sign(a), _sign(b), _sign(c), _sign(d)))
    fills_page = all(
        abs(edge - of_page) <= EDGE_TOLERANCE for edge, of_page in zip(image.get_bounds(), page.get_bbox(), strict=True)
    )
    if turns is None or not fills_page or _is_altered(image):
        return None
    width, height = image.get_px_size()
    across, down = 72 * width / abs(a + b), 72 * height / abs(c + d)
    is_square = abs(across / down - 1) < 0.01
    orientation = EXIF_ORIENTATIONS[(turns + page.get_rotation() // 90) % 4]
    return Scan(image, orientation, (across, across if is_square else down))


def has_layers(page: pdfium.PdfPage) -> bool:
    return any(_is_in_layer(part) for part in page.get_objects())


def _is_altered(image: pdfium.PdfImage) -> bool:
    # PDFium drops a clipping rectangle that cuts nothing off.
    is_clipped = raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(image)) > 0
    return is_clipped or raw.FPDFPageObj_HasTransparency(image) or _is_in_layer(image)


def _is_in_layer(part: pdfium.PdfObject) -> bool:
    name, length = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
    for index in range(raw.FPDFPageObj_CountMarks(part)):
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(part, index), name, ctypes.sizeof(name), length)
        if bytes(name).decode("utf-16-le") == "OC\0":
            return True
    return False


def _is_hidden_text(part: pdfium.PdfObject) -> bool:
    """As a scanner adds to make the page searchable."""
    is_text = part.type == raw.FPDF_PAGEOBJ_TEXT
    return is_text and raw.FPDFTextObj_GetTextRenderMode(part) == raw.FPDF_TEXTRENDERMODE_INVISIBLE


def _sign(points: float) -> int:
    return (points > 0.01) - (points < -0.01)
