import pytest

from ballotocr.errors import LayoutError
from ballotocr.layout.load import load_form

LAYOUT = """\
id: club
pages:
  - size: [210, 297]
    reference_marks:
      - [10, 10, 6, 6]
contests:
  - id: chair
    seats: 1
    marks: [tick, cross]
    options:
      - {name: Ada, cell: [160, 50, 20, 10]}
      - {name: Bo, cell: [160, 60, 20, 10]}
  - id: motions
    marks: [tick]
    options:
      - name: Lifts
        cells: {for: [140, 90, 20, 10], against: [160, 90, 20, 10]}
"""


@pytest.fixture
def layout_file(tmp_path):
    """Writes a good layout with some of its text replaced: old, new, old, new and so on."""

    def write(*changes, name="ballot.yaml", text=LAYOUT):
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def refusal():
    def refuse(path, load=load_form):
        with pytest.raises(LayoutError) as caught:
            load(path)
        return str(caught.value)

    return refuse
