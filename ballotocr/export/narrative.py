"""The log in words."""

from ballotocr.count import events

MOST_ANSWERS = 3  # a gallery confirms dozens in one entry


def describe(event: events.Event) -> str:
    match event:
        case events.Bound():
            return f"adopted {'; '.join(event.changes)}" if event.changes else "opened the count"
        case events.Scanned():
            figures = {"new": event.images, "moved": event.moved, "cleared": event.cleared}
            images = ", ".join(f"{len(some)} {what}" for what, some in figures.items() if some)
            return f"scanned images: {images} (model {event.model.name}, {event.model.digest[:12]})"
        case events.Reread():
            changed = sum(map(bool, event.outcomes.values())) - len(event.kept)
            return f"read {len(event.outcomes)} sheets again: {changed} read otherwise"
        case events.Learnt():
            names = ", ".join(digest[:12] for digest in event.templates) or "none"
            return (
                f"learnt from {len(event.sample)} sheets the templates: {names}"
                if event.sample
                else f"took the stations' templates: {names}"
            )
        case events.Suspected():
            return f"held suspected rescans: {len(event.rescans)}"
        case events.Decided():
            told = [f"sheet {answer.sheet}: {_answer(answer)}" for answer in event.answers[:MOST_ANSWERS]]
            more = len(event.answers) - len(told)
            return f"decided {'; '.join(told)}" + (f"; and {more} more" if more else "")
        case events.Undone():
            return f"undid entry {event.entry}"
        case events.Disputed():
            return f"found the stations in conflict on sheet {event.sheet}: {', '.join(event.subjects)}"
        case events.Withdrawn():
            return f"withdrew the batch {event.batch}: {event.reason}"
        case events.Reinstated():
            return f"reinstated the batch {event.batch}"
        case events.Expected():
            return f"loaded a manifest: {sum(event.ballots.values())} ballots in {len(event.ballots)} batches"
        case events.Drawn():
            return f"recorded a lot in {event.contest}: {', '.join(event.winners)} from {', '.join(event.tied)}"
        case events.Merged():
            return f"merged {', '.join(f'{name} ({digest[:12]})' for name, digest in event.stations.items())}"
        case events.Closed():
            return f"closed the count; ballots: {event.ballots}"
        case events.Reopened():
            return f"reopened the count: {event.reason}"


def _answer(answer: events.Answer) -> str:
    match answer:
        case events.Mark():
            return f"cell {answer.cell} is {answer.mark}"
        case events.Ink():
            return f"the ink outside {answer.contest} is settled"
        case events.WriteIn():
            return f"the write-in at cell {answer.cell} is {answer.name or 'no name'}"
        case events.Void():
            return f"{answer.contest} is void"
        case events.Twin():
            return f"{'the same' if answer.same else 'not the same'} paper as {answer.twin}"
        case events.Enter():
            return f"entered by hand as page {answer.page} of {answer.layout}"
        case events.Reject():
            return f"rejected: {answer.reason}"
        case events.FormRuling():
            found = f"has the layout's fit {answer.fit + 1}, and print in {len(answer.printed)} cells"
            return f"its template {answer.template[:12]} {'is not this ballot' if answer.foreign else found}"
