"""Layout files to validated layouts."""

from collections.abc import Iterable
from pathlib import Path

from ballotocr.layout.ambiguity import Appearance, appearances_of, orientation_mistakes, twin_mistakes
from ballotocr.layout.build import build
from ballotocr.layout.checks import content_mistakes
from ballotocr.layout.geometry import geometry_mistakes
from ballotocr.layout.model import Form, Layout
from ballotocr.layout.source import Source
from ballotocr.layout.table import expand_tables
from ballotocr.layout.tree import Mistake


def load_form(path: Path) -> Form:
    return load_forms([path])[0]


def load_forms(paths: Iterable[Path]) -> list[Form]:
    """The ballot styles of one count. A style given twice is taken once."""
    forms: list[Form] = []
    sides: list[Appearance] = []
    for path in paths:
        source = Source.read(path)
        form = form_from(source, path.parent)
        if form in forms:
            continue
        if forms:
            source.refuse(twin_mistakes(appearances_of(form, source.name), sides))
        if any(other.layout.id == form.layout.id for other in forms):
            source.refuse([Mistake(("id",), f'another style is also "{form.layout.id}"; give each style its own id')])
        forms.append(form)
        sides += appearances_of(form, source.name)
    return forms


def parse_layout(text: str | bytes, name: str = "layout") -> Layout:
    """A layout, with every check that needs no other file."""
    return _checked_layout(Source(text, name))


def form_from(source: Source, folder: Path) -> Form:
    layout, blanks = _checked_layout(source), {}
    for index, page in enumerate(layout.pages):
        if page.blank is not None:
            from ballotocr.layout.blanks import read_blank  # Pillow takes longer to import than a layout to load

            try:
                blanks[index + 1] = read_blank(folder, page, ("pages", index, "blank"))
            except Mistake as mistake:
                source.refuse([mistake])
    form = Form(layout, blanks)
    sides = appearances_of(form, source.name)
    source.refuse(orientation_mistakes(sides))
    source.refuse(twin_mistakes(sides))
    return form


def is_election(source: Source) -> bool:
    keys = source.root.value
    return isinstance(keys, dict) and "contests" in keys and not any(key.lower().startswith("pag") for key in keys)


def layout_from(source: Source) -> Layout:
    """A layout of the right types, which may still hold mistakes."""
    try:
        if is_election(source):
            raise Mistake((), "`pages` is missing; add it, or, if this is an election, run `ballotocr design` on it")
        expand_tables(source.root)
        layout = build(Layout, source.root)
    except Mistake as mistake:
        source.refuse([mistake])
    return layout


def _checked_layout(source: Source) -> Layout:
    layout = layout_from(source)
    source.refuse(content_mistakes(layout))
    source.refuse(geometry_mistakes(layout))
    return layout
