"""Keeps a count's templates up to date with its sheets, and their readings with its templates."""

from collections.abc import Iterator

import numpy as np
from msgspec import structs

from ballotocr.batch.messages import Fault, Lesson, Page, Read, SamplePage
from ballotocr.batch.pipeline import Pipeline, kept_page
from ballotocr.batch.pool import Pool
from ballotocr.batch.recorder import Recorder
from ballotocr.count.events import Learnt
from ballotocr.count.log import record
from ballotocr.count.rereading import is_same_place
from ballotocr.count.samples import Sample, next_sample
from ballotocr.count.settle import decode_outcome
from ballotocr.count.sheets import reading_of, untried
from ballotocr.count.store import Count
from ballotocr.count.templates import ruling_to_learn_by, sampled
from ballotocr.errors import BallotError
from ballotocr.reading import NO_TEMPLATE, Outcome, PageReading, SetAside
from ballotocr.registration import refusals
from ballotocr.template.learnt import ToImage


class Learner:
    """Where the count did not keep a sheet's image and the file has gone, its earlier template stands in for it."""

    def __init__(self, count: Count, pool: Pool, pipeline: Pipeline, recorder: Recorder) -> None:
        self._count, self._pool, self._pipeline, self._recorder = count, pool, pipeline, recorder

    def catch_up(self, last: bool) -> None:
        """`last` is true once this run's files are in. A template is then learnt from however few sheets there are."""
        self._recorder.flush()
        while True:
            self._read_again()
            if not (sample := next_sample(self._count, last)):
                break
            self._learn(sample)
        self._recorder.release(last)

    def _learn(self, sample: Sample) -> None:
        count = self._count
        lesson = Lesson(*sample.side, list(self._sample_pages(sample)), sample.others)
        templates = self._pool.learn(lesson)
        if isinstance(templates, Fault):
            if templates.passing:
                raise BallotError("memory ran out while the form was being learnt. Nothing is lost: run it again")
            templates = []
        with count.writing():
            count.require_open()
            names = tuple(map(count.put, templates))
            record(count, Learnt(names, tuple(sample.retired), tuple(sample.sheets), sample.side))
        self._pool.use(count.templates)

    def _sample_pages(self, sample: Sample) -> Iterator[SamplePage]:
        for sheet in sample.sheets:
            ruling, reading = ruling_to_learn_by(self._count, sheet, sample.side), reading_of(self._count, sheet)
            if page := kept_page(self._count, sheet):
                yield SamplePage(page, ruling)
            elif isinstance(reading, PageReading) and (page := self._stand_in(sheet, reading)):
                to_sheet = np.reshape(reading.to_image, (3, 3)) @ np.diag([*self._size(reading), 1])
                yield SamplePage(page, ruling, tuple(to_sheet.ravel().tolist()))

    def _read_again(self) -> None:
        pages = {sheet: kept_page(self._count, sheet) for sheet in untried(self._count)}
        for answers in self._pipeline.read_again(list(filter(None, pages.values()))):
            # One that met a passing fault is left for the next run.
            lasting = {sheet: each for sheet, each in answers.items() if isinstance(each, Read) or not each.passing}
            self._recorder.replace({sheet: self._outcome(sheet, answer) for sheet, answer in lasting.items()})
        for sheet in (sheet for sheet, page in pages.items() if not page):
            if isinstance(old := reading_of(self._count, sheet), PageReading) and old.template not in (
                "",
                *self._count.templates,
            ):
                self._recorder.replace({sheet: self._carried_over(sheet, old)})

    def _outcome(self, sheet: str, answer: Read | Fault) -> Outcome:
        outcome = decode_outcome(answer.outcome) if isinstance(answer, Read) else SetAside(answer.reason)
        if not isinstance(outcome, PageReading) or outcome.template != NO_TEMPLATE:
            return outcome
        had_its_turn = sheet in sampled(self._count, (outcome.layout, outcome.page))
        return SetAside(refusals.UNLIKE_THE_OTHERS) if had_its_turn else outcome

    def _carried_over(self, sheet: str, old: PageReading) -> Outcome:
        """The old reading, if the new template has the same cells and knows of no more print in them."""
        count, side, page = self._count, (old.layout, old.page), self._stand_in(sheet, old)
        answer = self._pool.read([page]).result()[0] if page else None
        new = decode_outcome(answer.outcome) if isinstance(answer, Read) else None
        if isinstance(new, PageReading) and new.template in count.templates and (new.layout, new.page) == side:
            spanning: ToImage = tuple(np.diag([*np.reciprocal(self._size(old)), 1]).ravel().tolist())
            same_print = count.template(new.template).printed == count.template(old.template).printed
            if same_print and is_same_place(count, side, spanning, new.to_image):
                return structs.replace(old, template=new.template)
        return SetAside(refusals.NOT_KEPT)

    def _stand_in(self, sheet: str, reading: PageReading) -> Page | None:
        if reading.template in ("", NO_TEMPLATE):
            return None
        return Page(self._count.template(reading.template).picture, 1, sheet)

    def _size(self, reading: PageReading) -> tuple[float, float]:
        return self._count.forms[reading.layout].layout.pages[reading.page - 1].size
