"""The queue of open questions."""

import json

from ballotocr.count.interpret import Question
from ballotocr.count.results import contests_of
from ballotocr.count.store import Count
from ballotocr.count.totals import running_totals

__all__ = ["Question", "held_by", "lookalikes", "queue", "waiting"]

# Every sheet of a print has the question about its form, and the first of them asks it.
ASKED = "(kind != 'form' OR serial IN (SELECT min(serial) FROM questions WHERE kind = 'form' GROUP BY twin))"


def waiting(count: Count) -> dict[str, int]:
    """How many questions of each kind are open."""
    return dict(count.db.execute(f"SELECT kind, count(*) FROM questions WHERE {ASKED} GROUP BY kind"))


def held_by(count: Count, question: Question) -> int:
    """How many sheets wait for a question about their form."""
    query = "SELECT count(*) FROM questions WHERE kind = 'form' AND twin = ?"
    return count.db.execute(query, [question.twin]).fetchone()[0]


def lookalikes(count: Count) -> list[tuple[str, str, int]]:
    """The best guess, reason and number of each group of doubtful marks, largest first."""
    query = "SELECT guess, reason, count(*) AS n FROM questions WHERE kind = 'mark' GROUP BY 1, 2 ORDER BY n DESC, 1, 2"
    return count.db.execute(query).fetchall()


def queue(
    count: Count,
    offset: int = 0,
    limit: int = 1,
    kind: str | None = None,
    guess: str | None = None,
    reason: str | None = None,
) -> list[Question]:
    """Questions that could change an outcome come first; otherwise they are in the order of scanning."""
    wanted = {
        key: value for key, value in {"kind": kind, "guess": guess, "reason": reason}.items() if value is not None
    }
    where = f" AND {ASKED}" + "".join(f" AND {key} = :{key}" for key in wanted)
    questions: list[Question] = []
    with count.snapshot():
        unsettled = [contest.id for contest in contests_of(count, running_totals(count)) if contest.could_change]
        values = wanted | {"unsettled": json.dumps(unsettled and [*unsettled, ""])}
        for decisive in (True, False) if unsettled else (False,):
            rows = f"FROM questions WHERE (contest IN (SELECT value FROM json_each(:unsettled))) = {decisive}{where}"
            page = values | {"limit": limit - len(questions), "offset": offset}
            query = (
                f"SELECT {', '.join(Question._fields[:-1])} {rows} ORDER BY serial, place LIMIT :limit OFFSET :offset"
            )
            questions += [Question._make((*row, decisive)) for row in count.db.execute(query, page)]
            if offset:
                offset = max(0, offset - count.db.execute(f"SELECT count(*) {rows}", values).fetchone()[0])
    return questions
