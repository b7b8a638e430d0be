"""Adding up the counts of several stations, by building one count that holds all their sheets and decisions."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations, groupby, islice, product
from operator import itemgetter
from pathlib import Path

from msgspec.structs import replace

from ballotocr.count import events
from ballotocr.count.binding import start
from ballotocr.count.conflicts import View, conflicts
from ballotocr.count.differences import differences, listed
from ballotocr.count.log import record
from ballotocr.count.names import Spellings
from ballotocr.count.reconcile import loose_name
from ballotocr.count.replica import Replica
from ballotocr.count.rescans.finder import find_rescans
from ballotocr.count.results import Result, result_of
from ballotocr.count.scans import hold_rescans, later_first, search_rescans
from ballotocr.count.settle import answers_on, decode_answer, decode_outcome
from ballotocr.count.sheets import reading_of, standing_of
from ballotocr.count.store import Count, digest_of
from ballotocr.count.templates import SamePrint, unlike_pairs
from ballotocr.errors import LayoutError, UsageError
from ballotocr.layout.model import Form
from ballotocr.reading import Outcome, PageReading
from ballotocr.template.learnt import LearntTemplate

SHEETS_PER_ENTRY = 100  # bounds memory, and the length of a line in the log

Stations = dict[str, Count]


@contextmanager
def open_stations(folders: Sequence[Path]) -> Iterator[Stations]:
    """Each as it stands now, under its folder's name, or its path where names repeat."""
    folders = list({folder.resolve(): folder for folder in folders}.values())
    names = [folder.resolve().name for folder in folders]
    if len(set(names)) < len(names):
        names = [folder.as_posix() for folder in folders]
    with ExitStack() as stack:
        stations = {
            name: stack.enter_context(Count.open(folder)) for name, folder in sorted(zip(names, folders, strict=True))
        }
        for count in stations.values():
            stack.enter_context(count.snapshot())
        yield stations


def merged_result(folders: Sequence[Path], same_print: SamePrint) -> Result:
    with open_stations(folders) as stations, Replica(list(stations.values())) as target:
        merge(stations, target, same_print)
        result = result_of(target)
        settled = not result.total.pending and not any(problem.error for problem in result.problems)
        if settled and all(count.closed for count in stations.values()):
            result.status = "final"
        # The merged log is stamped with the time, so its own digest would differ on every run.
        result.digest = digest_of("".join(sorted(count.digest for count in stations.values())).encode())
    return result


def merge(stations: Stations, target: Replica, same_print: SamePrint, who: str | None = None) -> None:
    with target.writing():
        start(target, _common_forms(stations), who)
        record(target, events.Merged({name: count.digest for name, count in stations.items()}), who)
        if templates := tuple(name for count in stations.values() for name in count.templates):
            record(target, events.Learnt(templates, unlike=tuple(sorted({*_unlike(stations, same_print)}))), who)
        merger = Merger(stations, target, who)
        for add in (merger.add_images, merger.add_decisions):
            for name, count in stations.items():
                with count.decoding():
                    add(name)
        merger.dispute()
        merger.add_manifests()


def _unlike(stations: Stations, same_print: SamePrint) -> Iterator[tuple[str, str]]:
    """A station that had only another style of the ballot could not know."""
    prints: list[list[LearntTemplate]] = []
    for count in stations.values():
        yield from unlike_pairs(count)
        for template in count.templates.values():
            form, of_page = count.forms[template.layout], (each for each in prints if each[0].side == template.side)
            if alike := next((each for each in of_page if same_print(form, each[0], template)), None):
                alike.append(template)
            else:
                prints.append([template])
    for one, other in combinations(prints, 2):
        yield from ((a.sheets[0], b.sheets[0]) for a, b in product(one, other) if a.side == b.side)


def _common_forms(stations: Stations) -> list[Form]:
    forms: dict[str, Form] = {}
    contests = {name: {c.id for layout in count.layouts for c in layout.contests} for name, count in stations.items()}
    for name, count in stations.items():
        if len(stations) > 1 and all(contests[name].isdisjoint(contests[other]) for other in stations if other != name):
            raise LayoutError(f"{name} has no contest in common with the other counts; is it of the same election?")
        if any(problem.kind in ("untried", "unlearnt") for problem in result_of(count).problems):
            raise UsageError(f"{name} has sheets that are still to be read again; run `scan` there first")
        for style, form in count.forms.items():
            if found := differences(forms.setdefault(style, form), form):
                raise LayoutError(
                    f"the layout {style} of {name} is not the one that the other counts have:{listed(found)}\n"
                    "Only counts of the same layout add up. `ballotocr adopt` brings titles and rules into line."
                )
    return list(forms.values())


class Merger:
    def __init__(self, stations: Stations, target: Count, who: str | None) -> None:
        self.stations, self.target, self.who = stations, target, who
        self.spellings = Spellings(target)
        self.twin_answers: dict[tuple[str, str], set[bool]] = {}
        query = "SELECT DISTINCT batch FROM images"
        self.batch_names = Counter(batch for count in stations.values() for (batch,) in count.db.execute(query))

    def _batch(self, station: str, batch: str) -> str:
        return f"{station}/{batch}" if self.batch_names[batch] > 1 else batch

    def add_images(self, station: str) -> None:
        """In the order of scanning. Withdrawing takes all that a batch holds, so it follows the last image it took."""
        count, done = self.stations[station], 0
        withdrawals = "SELECT max(id), batch, withdrawn FROM images WHERE withdrawn NOT NULL GROUP BY 2, 3 ORDER BY 1"
        for last, batch, reason in count.db.execute(withdrawals).fetchall():
            self._add_run(station, done, last)
            record(self.target, events.Withdrawn(self._batch(station, batch), reason), self.who)
            done = last
        self._add_run(station, done, sys.maxsize)
        hold_rescans(self.target, [events.Rescan(*row) for row in count.db.execute("SELECT * FROM rescans")])

    def _add_run(self, station: str, after: int, last: int) -> None:
        count = self.stations[station]
        models = count.setting("models", dict[str, str], {})
        rows = count.db.execute(
            "SELECT model, path, file, number, images.batch, sheet, original, outcome"
            " FROM images JOIN sheets USING (sheet) WHERE images.id > ? AND images.id <= ? ORDER BY images.id",
            (after, last),
        )
        for model, group in groupby(rows, itemgetter(0)):
            while chunk := list(islice(group, SHEETS_PER_ENTRY)):
                outcomes: dict[str, Outcome] = {}
                images = []
                for _, path, file, number, batch, sheet, original, digest in chunk:
                    taken = sheet not in outcomes and self._improves(sheet, digest, outcomes)
                    where = f"{station}:{path}", file, number, self._batch(station, batch)
                    images.append(events.Sighting(*where, sheet, original, digest if taken else "", False))
                record(self.target, events.Scanned(events.ModelUsed(models[model], model), tuple(images)), self.who)
                hold_rescans(self.target, search_rescans(self.target, outcomes, find_rescans))

    def _improves(self, sheet: str, digest: str, outcomes: dict[str, Outcome]) -> bool:
        """Takes the outcome of a new sheet, or a reading of one that another station could not read."""
        outcome = decode_outcome(self.target.blob(digest))
        known = self.target.db.execute("SELECT 1 FROM sheets WHERE sheet = ?", [sheet]).fetchone()
        if known and (isinstance(reading_of(self.target, sheet), PageReading) or not isinstance(outcome, PageReading)):
            return False
        outcomes[sheet] = outcome
        return True

    def add_decisions(self, station: str) -> None:
        rows = self.stations[station].db.execute(
            "SELECT entry, at, who, sheet, subject, answer FROM decisions JOIN sheets USING (sheet)"
            " WHERE state NOT IN ('gone', 'withdrawn') OR subject = 'form' ORDER BY decisions.id"
        )
        twins: dict[tuple[str, str], bool] = {}
        for (_, at, who), group in groupby(rows, itemgetter(0, 1, 2)):
            answers = []
            for *_, sheet, subject, text in group:
                if text is None:
                    record(self.target, events.Disputed(sheet, (subject,)), who, at)
                    continue
                match answer := decode_answer(text):
                    case events.Twin():
                        pair = later_first(self.target, sheet, answer.twin)
                        twins[pair], answer = answer.same, events.Twin(*pair, answer.same)
                    case events.WriteIn():
                        answer = replace(answer, name=self.spellings.of(answer.name))
                answers.append(answer)
            if answers:
                record(self.target, events.Decided(tuple(answers)), who, at)
        for pair, same in twins.items():
            self.twin_answers.setdefault(pair, set()).add(same)

    def dispute(self) -> None:
        for (sheet, twin), answers in self.twin_answers.items():
            if len(answers) > 1:
                record(self.target, events.Disputed(sheet, (f"twin:{twin}",)), self.who)
        sides = self.target.sides
        for (sheet,) in self.target.db.execute(
            "SELECT sheet FROM images GROUP BY sheet HAVING count(*) > 1"
        ).fetchall():
            views = [view for count in self.stations.values() if (view := _view(count, sheet))]
            if subjects := set().union(*(conflicts(one, other, sides) for one, other in combinations(views, 2))):
                record(self.target, events.Disputed(sheet, tuple(sorted(subjects))), self.who)

    def add_manifests(self) -> None:
        """Stations may each hold the whole manifest; the one that scanned a batch has the say."""
        scanned, awaited = {}, {}
        for station, count in self.stations.items():
            for batch in result_of(count).batches:
                if batch.expected is not None and batch.images:
                    scanned[self._batch(station, batch.name)] = batch.expected
                elif batch.expected is not None:
                    awaited[loose_name(batch.name)] = batch.name, batch.expected
        for name in scanned:
            awaited.pop(loose_name(name), None)
        if scanned or awaited:
            record(self.target, events.Expected(dict(awaited.values()) | scanned), self.who)


def _view(count: Count, sheet: str) -> View | None:
    query = "SELECT 1 FROM sheets WHERE sheet = ? AND state NOT IN ('gone', 'withdrawn')"
    if not count.db.execute(query, [sheet]).fetchone():
        return None
    answers = {
        about: answer for about, answer in answers_on(count, sheet).items() if not about.startswith(("twin:", "form"))
    }
    return View(standing_of(count, sheet).verdict, answers)
