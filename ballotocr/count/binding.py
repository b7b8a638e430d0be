"""A count is bound to its layouts: opening it for a scan, and adopting corrections."""

from collections.abc import Sequence
from pathlib import Path

from ballotocr.count.differences import compare_keys, differences, listed
from ballotocr.count.events import Bound
from ballotocr.count.log import record
from ballotocr.count.store import DATABASE, FORMAT_VERSION, Count
from ballotocr.errors import LayoutError
from ballotocr.layout.model import Contest, Form, Layout


def open_for_scan(folder: Path, forms: Sequence[Form]) -> Count:
    """Starts a count, or checks that these are its layouts. The caller holds the scan lock."""
    count = Count(folder, str(folder / DATABASE))
    try:
        if count.version not in (0, FORMAT_VERSION):
            return Count.open(folder)
        count.allow_readers()
        count.cache_indexes()
        if not count.version:
            start(count, forms)
        count.require_open()
        with count.writing():
            count.db.execute("CREATE INDEX IF NOT EXISTS sheets_to_retry ON sheets (id) WHERE retry")
        for form in forms:
            require_bound(count, form)
    except BaseException:
        count.close()
        raise
    return count


def start(count: Count, forms: Sequence[Form], who: str | None = None) -> None:
    require_agreement([form.layout for form in forms])
    with count.writing():
        count.create_tables()
        record(count, Bound(tuple(count.put(form) for form in forms)), who)


def require_bound(count: Count, form: Form) -> None:
    name = form.layout.id
    elsewhere = "Use the layout that the count was opened with, or start another count with --out."
    if name not in count.forms:
        raise LayoutError(
            f"the count in `{count.folder}` is bound to the layout {' and '.join(count.forms)}, and this layout's id"
            f" is {name}.\n{elsewhere} If this is one more style of the same election, add it with `ballotocr adopt`."
        )
    if found := differences(count.forms[name], form):
        adoptable = all(difference.adoptable for difference in found)
        advice = "If these corrections are meant, take them with `ballotocr adopt`." if adoptable else elsewhere
        raise LayoutError(f"the layout {name} differs from the one in `{count.folder}`:{listed(found)}\n{advice}")


def adopt(count: Count, forms: Sequence[Form], who: str | None = None) -> list[str]:
    """Takes corrected titles and rules, or another style, and counts again. Returns what changed."""
    with count.writing():
        count.require_open()
        changes = []
        for form in forms:
            name = form.layout.id
            if name not in count.forms:
                changes.append(f"{name}: a new style")
                continue
            found = differences(count.forms[name], form)
            if fixed := [difference for difference in found if not difference.adoptable]:
                raise LayoutError(
                    f"only titles and counting rules can be adopted, but the layout {name} differs in more:"
                    f"{listed(fixed)}\nScan the ballots into a new count to use it."
                )
            changes += [f"{name}: {difference.text}" for difference in found]
        if changes:
            given = {form.layout.id for form in forms}
            if given - count.forms.keys() and (left_out := count.forms.keys() - given):
                raise LayoutError(
                    f"to add a style, also give --layout for {' and '.join(sorted(left_out))}: each style is checked"
                    " against the others"
                )
            adopted = (count.forms | {form.layout.id: form for form in forms}).values()
            require_agreement([form.layout for form in adopted])
            reread = len(adopted) > len(count.forms)
            record(count, Bound(tuple(count.put(form) for form in adopted), tuple(changes), reread), who)
        return changes


def require_agreement(layouts: Sequence[Layout]) -> None:
    """Contests with the same id add up, so every style must decide them by the same rules."""
    first: dict[str, tuple[Layout, Contest]] = {}
    for layout in layouts:
        for contest in layout.contests:
            style, other = first.setdefault(contest.id, (layout, contest))
            place = f"contest {contest.id}: "
            found = list(compare_keys(place, other, contest, but={"title", "page", "target", "options"}))
            own = {key for key in ("eligible", "quorum") if getattr(contest, key)}
            found += compare_keys(place, style, layout, but={"id", "title", "pages", "contests", "issued"} | own)
            withdrawn = {option.name: option.withdrawn for option in other.options}
            for option in contest.options:
                if withdrawn.get(option.name, option.withdrawn) != option.withdrawn:
                    raise LayoutError(f"{place}{option.name} is withdrawn in only one of {style.id} and {layout.id}")
            if found:
                raise LayoutError(
                    f"the styles {style.id} and {layout.id} share a contest but not its rules:{listed(found)}\n"
                    "Make them the same (`eligible` covers all styles), or give the contests different ids."
                )
