"""The Noto fonts that are installed with the package, and which of them has a character."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import uharfbuzz


def _packaged(package: str, file: str) -> Path:
    return Path(str(files(package) / "fonts" / "ofl" / file))


LATIN = _packaged("justmytype_western_core", "notosans/NotoSans[wdth,wght].ttf")
SERIFS = (
    _packaged("justmytype_western_core", "notoserif/NotoSerif[wdth,wght].ttf"),
    _packaged("justmytype_western_core", "sourceserif4/SourceSerif4[opsz,wght].ttf"),
)
SYMBOLS = _packaged("justmytype_western_core", "notosanssymbols2/NotoSansSymbols2-Regular.ttf")
SIMPLIFIED = _packaged("justmytype_intl_cjk", "notosanssc/NotoSansSC[wght].ttf")
TRADITIONAL = _packaged("justmytype_intl_cjk", "notosanstc/NotoSansTC[wght].ttf")
JAPANESE = _packaged("justmytype_intl_cjk", "notosansjp/NotoSansJP[wght].ttf")
KOREAN = _packaged("justmytype_intl_cjk", "notosanskr/NotoSansKR[wght].ttf")


def packaged_fonts(traditional: bool = False) -> list[Path]:
    """In order of preference. The Chinese fonts share most characters, but draw them to different standards."""
    chinese = [TRADITIONAL, SIMPLIFIED] if traditional else [SIMPLIFIED, TRADITIONAL]
    return [LATIN, *chinese, JAPANESE, KOREAN, SYMBOLS]


@cache
def face_of(path: Path) -> uharfbuzz.Face:
    return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path)))


@cache
def _lookup(path: Path) -> uharfbuzz.Font:
    return uharfbuzz.Font(face_of(path))


def has_glyph(path: Path, character: str) -> bool:
    return bool(_lookup(path).get_nominal_glyph(ord(character)))


def font_for(text: str) -> Path:
    """The one packaged font that has the most of the text's characters. Most are variable: set the weight."""
    return max(packaged_fonts(), key=lambda path: sum(has_glyph(path, character) for character in text))
