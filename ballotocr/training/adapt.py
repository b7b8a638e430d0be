"""Learns from one election: the marks that people decided in review, and the many that nobody looked at."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ballotocr.count import originals
from ballotocr.count.decisions import decided_marks
from ballotocr.count.sheets import reading_of
from ballotocr.count.store import Count
from ballotocr.errors import UsageError
from ballotocr.ink.cell_zone import SMALL_MM
from ballotocr.intake.decode import open_image
from ballotocr.marks.model import Model
from ballotocr.marks.tiles import NAMES
from ballotocr.methods.base import UNLABELLED, Classifier
from ballotocr.methods.loop import Progress
from ballotocr.methods.perceptron import Perceptron
from ballotocr.reader import Reader
from ballotocr.reading import PageReading
from ballotocr.training.corpus import Corpus, corpus_of
from ballotocr.training.samples import Sample, part_of
from ballotocr.training.trainer import (
    Corpora,
    Recipe,
    Steps,
    assemble,
    calibrated_structure,
    encode,
    train,
    train_structure,
)

SOURCE = "decisions"
MOST_UNDECIDED = 3_000  # marks; the semi-supervised methods keep no more
FURTHER = {"rate": 3e-4, "epochs": 2, "decay": 0.0}
"""A perceptron goes on gently, since the marks that first taught it are not at hand to remind it."""


class Election(NamedTuple):
    decided: list[Sample]  # parted by sheet, which is by voter
    undecided: list[np.ndarray]

    @property
    def held_out(self) -> Corpus:
        """The decisions that are neither learnt nor calibrated on, exactly as the reader cut them out."""
        test = [(sample.mark, NAMES.index(sample.shape), SOURCE) for sample in self.decided if sample.part == "test"]
        return corpus_of(iter(test), len(test))  # type: ignore[arg-type]


def marks_of_count(folder: Path, model: Model, progress: Progress) -> Election:
    """Cuts the marks out of the kept images of every sheet on which a person has named a shape."""
    election = Election([], [])
    with Count.open(folder) as count:
        decisions: dict[str, dict[int, str]] = defaultdict(dict)
        for sheet, cell, mark in decided_marks(count):
            decisions[sheet][cell] = mark
        reader = Reader(list(count.forms.values()), model, count.templates)
        for done, (sheet, marks) in enumerate(decisions.items(), 1):
            for cell, crop in _whole_marks(count, sheet, reader).items():
                if marks.get(cell) in NAMES:
                    election.decided.append(Sample(marks[cell], SOURCE, part_of(sheet), crop))
                elif cell not in marks and len(election.undecided) < MOST_UNDECIDED and part_of(sheet) == "train":
                    election.undecided.append(crop)
            progress(done, len(decisions))
    if not any(sample.part == "train" for sample in election.decided):
        raise UsageError(
            f"{folder} has {len(election.decided)} decided marks: too few to learn from, as some are held out. "
            f"Only whole marks in cells of {SMALL_MM} mm or more count. Decide more with: ballotocr review {folder}"
        )
    return election


def _whole_marks(count: Count, sheet: str, reader: Reader) -> dict[int, np.ndarray]:
    """Leaves out a mark that was cut or covered: one arm of a tick must not be learnt as a tick."""
    kept, reading = originals.load(count, sheet), reading_of(count, sheet)
    if not kept or not isinstance(reading, PageReading):
        return {}
    crops = reader.crops(open_image(*kept))
    return {
        index: crops[index]
        for index, cell in enumerate(reading.cells)
        if index in crops and cell.doubt in ("", "faint")
    }


def adapt(current: Model, corpora: Corpora, election: Election, recipe: Recipe | None, steps: Steps) -> Model:
    """A new model by `recipe`, or for None the current one trained further. `corpora` include the decisions."""
    recipe_in_use = Recipe(current.method_name, current.nmf.name, current.method.rank)
    if recipe or not isinstance(current.nmf.classifier, Perceptron):
        undecided = corpus_of(((crop, UNLABELLED, "count") for crop in election.undecided), len(election.undecided))
        structure = train_structure(corpora, steps=steps)  # first, as it has no use for unlabelled marks
        return train(corpora._replace(train=corpora.train + undecided), recipe or recipe_in_use, steps, structure)

    lessons = corpora.train
    by_structure = _further(
        current.structure.classifier, lessons.measures, lessons, steps("Teaching the structural stage")
    )
    codes = encode(lessons, current.method, steps("Encoding marks"))
    by_nmf = _further(current.nmf.classifier, codes, lessons, steps("Teaching the NMF stage"))
    # These held-out marks are fewer and less varied than the current model's were, so they may only tighten it.
    structure = calibrated_structure(by_structure, corpora.calibration)
    structure = structure._replace(settles_at=max(structure.settles_at, current.settles_at))
    model = assemble(structure, recipe_in_use, current.method, by_nmf, corpora.calibration, steps)
    return replace(model, threshold=max(model.threshold, current.threshold))


def _further(classifier: Classifier, features: np.ndarray, lessons: Corpus, progress: Progress) -> Classifier:
    assert isinstance(classifier, Perceptron)
    learner = deepcopy(classifier).set_params(**FURTHER)
    learner.learn_more(features, lessons.shapes, progress)
    return learner
