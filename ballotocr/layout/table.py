"""The short form for a regular table: one entry of `options` that stands for many."""

from collections.abc import Iterator

from ballotocr.layout.build import build
from ballotocr.layout.limits import MAX_CELLS
from ballotocr.layout.model import Part, Rect
from ballotocr.layout.tree import Mistake, Node, Place


class Table(Part, frozen=True):
    """Options at even steps. `cell` or `cells` belongs to the first name."""

    names: tuple[str, ...]
    step: tuple[float, float]
    cell: Rect | None = None
    cells: dict[str, Rect] | None = None


def option_lists(root: Node) -> Iterator[tuple[Place, list[Node]]]:
    """Each contest's `options`, in a tree whose types are not checked yet."""
    contests = root.value.get("contests") if isinstance(root.value, dict) else None
    for index, contest in enumerate(contests.value if contests and isinstance(contests.value, list) else []):
        options = contest.value.get("options") if isinstance(contest.value, dict) else None
        if options and isinstance(options.value, list):
            yield ("contests", index, "options"), options.value


def expand_tables(root: Node) -> None:
    """Replaces each table with its options, which keep the lines of their names."""
    cells = 0
    for place, entries in option_lists(root):
        options: list[Node] = []
        for index, entry in enumerate(entries):
            if not isinstance(entry.value, dict) or entry.value.keys().isdisjoint({"names", "step"}):
                options.append(entry)
                continue
            table = build(Table, entry, (*place, index))
            cells += len(table.names) * max(len(table.cells or ()), 1)
            if cells > MAX_CELLS:
                raise Mistake((*place, index), f"the tables pass the limit of {MAX_CELLS:,} cells; split the ballot")
            names = entry.value["names"].value
            assert isinstance(names, list)
            options += (_option(table, steps, name) for steps, name in enumerate(names))
        entries[:] = options


def _option(table: Table, steps: int, name: Node) -> Node:
    def moved(rect: Rect) -> Node:
        lengths = rect.x + steps * table.step[0], rect.y + steps * table.step[1], rect.width, rect.height
        return Node([Node(str(round(length, 6)), name.line) for length in lengths], name.line)

    keys = {"name": name}
    if table.cell:
        keys["cell"] = moved(table.cell)
    if table.cells:
        keys["cells"] = Node({column: moved(rect) for column, rect in table.cells.items()}, name.line)
    return Node(keys, name.line)
