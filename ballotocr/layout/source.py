"""A YAML file, and how a mistake in it is pointed at."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from ballotocr.errors import LayoutError
from ballotocr.layout.limits import MAX_FILE_BYTES
from ballotocr.layout.tree import Mistake, Node, Place, tree_of

MISTAKES_SHOWN = 10
ITEM_NOUNS = {"pages": "page", "contests": "contest", "options": "option", "reference_marks": "reference mark"}


class SourceError(LayoutError):
    """Mistakes in one file. `faults` holds each one's place and sentence, for the editor."""

    def __init__(self, message: str, faults: list[tuple[Place, str]]) -> None:
        super().__init__(message)
        self.faults = faults


class Source:
    """One YAML file."""

    def __init__(self, text: str | bytes, name: str) -> None:
        self.name = name
        self.root = Node({}, 1)
        try:
            self.root = tree_of(text)
        except Mistake as mistake:
            self.refuse([mistake])

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise LayoutError(f"{path}: {error.strerror}; give the path of a YAML file") from None
        if len(data) > MAX_FILE_BYTES:
            raise LayoutError(f"{path}: the file is over the limit of {MAX_FILE_BYTES:,} bytes; is it a layout?")
        return cls(data, str(path))

    def refuse(self, mistakes: Iterable[Mistake]) -> None:
        """Raises the first few of the mistakes, if there are any."""
        lines, faults = [], []
        for mistake in islice(mistakes, MISTAKES_SHOWN):
            line, words = self._find(mistake.place)
            sentence = f"{words}: {mistake}" if words else str(mistake)
            lines.append(f"{self.name}, line {mistake.line or line}: {sentence}")
            faults.append((mistake.place, sentence))
        if lines:
            raise SourceError("\n".join(lines), faults) from None

    def _find(self, place: Place) -> tuple[int, str]:
        """The line of a place, or of the nearest one that exists, and the place in words."""
        node, words = self.root, list[str]()
        for step in place:
            if isinstance(node.value, dict) and step in node.value:
                node = node.value[str(step)]
                words.append(str(step))
            elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                key = words.pop()
                noun = ITEM_NOUNS.get(key, f"{key}, item")
                words.append(
                    f'{noun} "{label}"' if key in ITEM_NOUNS and (label := _label(node)) else f"{noun} {step + 1}"
                )
            else:
                break
        return node.line, ", ".join(words)


def _label(node: Node) -> str:
    named = node.value.get("id") or node.value.get("name") if isinstance(node.value, dict) else None
    return named.value if named and isinstance(named.value, str) else ""
