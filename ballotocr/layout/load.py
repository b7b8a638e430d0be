"""Layout files to validated layouts."""

from pathlib import Path

import msgspec
import yaml

from ballotocr.errors import LayoutError
from ballotocr.layout.model import Form, Layout


def load_form(path: Path) -> Form:
    try:
        layout = msgspec.convert(yaml.load(path.read_bytes(), yaml.BaseLoader), Layout, strict=False)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise LayoutError(f"{path}: {error}") from None
    pages = enumerate(layout.pages, 1)
    return Form(layout, {number: (path.parent / page.blank).read_bytes() for number, page in pages if page.blank})
