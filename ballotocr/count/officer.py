"""What an election officer does on the record: withdraw a batch, record a lot, close and reopen."""

from collections.abc import Sequence

from ballotocr.count.events import Closed, Drawn, Expected, Reinstated, Reopened, Withdrawn
from ballotocr.count.log import record
from ballotocr.count.names import name_key, tidy
from ballotocr.count.results import Result, result_of
from ballotocr.count.store import Count
from ballotocr.errors import BallotError, UsageError

MOST_NAMED = 10  # batches or obstacles in one message


def expect(count: Count, manifest: dict[str, int], who: str | None = None) -> None:
    with count.writing():
        count.require_open()
        if manifest != count.setting("manifest", dict[str, int]):
            record(count, Expected(manifest), who)


def withdraw(count: Count, batch: str, reason: str, who: str | None = None) -> tuple[int, int]:
    """Returns how many images were withdrawn, and how many of their sheets still count through a copy elsewhere."""
    with count.writing():
        images = _images_in(count, batch, "withdrawn IS NULL", "has no images to withdraw")
        record(count, Withdrawn(batch, tidy(reason, "why, with --reason")), who)
        copied = "SELECT count(DISTINCT sheet) FROM images JOIN sheets USING (sheet) WHERE images.batch = ?"
        return images, count.db.execute(f"{copied} AND state NOT IN ('withdrawn', 'empty')", [batch]).fetchone()[0]


def reinstate(count: Count, batch: str, who: str | None = None) -> int:
    with count.writing():
        images = _images_in(count, batch, "withdrawn NOT NULL", "is not withdrawn")
        record(count, Reinstated(batch), who)
        return images


def _images_in(count: Count, batch: str, condition: str, otherwise: str) -> int:
    count.require_open()
    batches = dict(count.db.execute(f"SELECT batch, sum({condition}) FROM images GROUP BY batch"))
    if batch not in batches:
        names = ", ".join(list(batches)[:MOST_NAMED]) or "none yet"
        raise UsageError(f"there is no batch {batch}; batches.csv lists them ({names})")
    if not batches[batch]:
        raise UsageError(f"the batch {batch} {otherwise}")
    return batches[batch]


def record_lot(count: Count, contest: str, winners: Sequence[str], who: str | None = None) -> Drawn:
    """Allowed in a closed count too, since a lot is usually drawn once the figures are final."""
    with count.writing():
        contests = {each.id: each for each in result_of(count).contests}
        if contest not in contests:
            raise UsageError(f"there is no contest {contest}; the ids are {', '.join(contests)}")
        result = contests[contest]
        drawn = [option.name for option in result.options if option.by_lot]
        if not (tied := result.named("tied") or drawn):
            raise UsageError(f"there is no tie in {contest}")
        seats = result.open_seats + len(set(drawn) & set(result.named("elected")))
        loosely_typed = {name_key(name) for name in winners if name not in tied}
        chosen = [name for name in tied if name in winners or name_key(name) in loosely_typed]
        if len(chosen) != seats or len(winners) != seats:
            raise UsageError(f"give --winner for exactly {seats} of those tied: {', '.join(tied)}")
        lot = Drawn(contest, tuple(tied), tuple(chosen))
        record(count, lot, who)
        return lot


def close(count: Count, ballots: int | None, who: str | None = None) -> None:
    """`ballots` is the number counted by hand or from the register. A manifest will do in its place."""
    with count.writing():
        if count.closed:
            raise UsageError(f"the count in `{count.folder}` is closed already")
        result = result_of(count)
        if ballots is None and result.total.expected is None:
            raise UsageError("closing needs an independent number of ballots: give --ballots, or load a manifest")
        if obstacles := _obstacles(result, ballots):
            raise BallotError(
                "the count cannot be closed yet:" + "".join(f"\n  {line}" for line in obstacles[:MOST_NAMED])
            )
        record(count, Closed(result.total.ballots), who)


def _obstacles(result: Result, ballots: int | None) -> list[str]:
    total, obstacles = result.total, []
    if total.pending:
        obstacles.append(f"Sheets pending: {total.pending}. Decide them in `ballotocr review`.")
    if total.set_aside:
        obstacles.append(f"Sheets set aside: {total.set_aside}. Enter or reject them in `ballotocr review`.")
    if ballots is not None and ballots != total.ballots:
        obstacles.append(f"The count holds {total.ballots} ballots, not {ballots}. Compare batches.csv with the paper.")
    return obstacles + [problem.sentence for problem in result.problems if problem.error]


def reopen(count: Count, reason: str, who: str | None = None) -> None:
    with count.writing():
        if not count.closed:
            raise UsageError(f"the count in `{count.folder}` is not closed")
        record(count, Reopened(tidy(reason, "why, with --reason")), who)
