"""Names the shape of isolated marks: by structure where that is clear, and by NMF features where it is not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ballotocr.errors import UsageError
from ballotocr.marks import EMBEDDED, storage
from ballotocr.marks.gradients import histograms
from ballotocr.marks.structure import describe
from ballotocr.marks.tiles import NAMES, to_tiles
from ballotocr.methods import make_classifier, make_method
from ballotocr.methods.arrays import in_batches
from ballotocr.methods.base import Classifier, Transformer
from ballotocr.methods.perceptron import softmax
from ballotocr.shapes import BARS, READINGS

KINDS = {"tick": ("tick",), "circle": ("circle",), "cross": ("cross",), "bar": BARS}
"""The drawn shapes as layouts group them. Doubt between a dash and a flat slash is seldom doubt about a vote."""
IS_KIND = np.array([[name in shapes for shapes in KINDS.values()] for name in NAMES], float)

BATCH = 64  # marks whose working arrays fit in the processor's cache
MEASURED_TOGETHER = 512  # the same for the structural measures, whose arrays are smaller

_OTHER = np.array(NAMES) == "other"


@dataclass(frozen=True)
class Stage:
    """A classifier, and the calibration on held-out marks that turns its scores into probabilities."""

    name: str  # of the classifier
    classifier: Classifier
    scale: float
    biases: np.ndarray  # one for each of NAMES
    doubt: float  # the share of every probability that goes to `other`: however high a score, it is sometimes wrong

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """(n, len(NAMES))"""
        return self.calibrated(self.classifier.decision_function(features))

    def calibrated(self, scores: np.ndarray) -> np.ndarray:
        return (1 - self.doubt) * softmax(self.scale * scores + self.biases) + self.doubt * _OTHER

    def to_arrays(self) -> storage.Arrays:
        own = {"name": self.name, "scale": self.scale, "biases": self.biases, "doubt": self.doubt}
        return own | storage.nested("classifier", self.classifier.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: storage.Arrays) -> Self:
        name = str(arrays["name"])
        classifier = make_classifier(name).restore(storage.part("classifier", arrays))
        return cls(name, classifier, float(arrays["scale"]), arrays["biases"].astype(float), float(arrays["doubt"]))


@dataclass(frozen=True)
class Model:
    structure: Stage
    settles_at: float  # the least probability of one of KINDS at which the structural stage has the last word
    method_name: str
    method: Transformer
    nmf: Stage
    threshold: float  # the least probability at which a meaning is counted without review

    def read(self, marks: Sequence[np.ndarray], sheets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each mark's probabilities, in the order of READINGS, and whether the structural stage decided it.

        A mark is a tight uint8 crop of its ink, in which 0 is paper. Marks affect each other only by rounding, and
        not at all if they are on different `sheets`, which is a rising number for each mark.
        """
        return self.read_tiles(to_tiles(marks), sheets)

    def read_tiles(self, tiles: np.ndarray, sheets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        sheets = np.arange(len(tiles)) // BATCH if sheets is None else sheets
        probabilities = np.zeros((len(tiles), len(READINGS)))
        if not len(tiles):
            return probabilities, np.zeros(0, bool)
        named = _by_sheet(self.structure.probabilities, in_batches(describe, tiles, MEASURED_TOGETHER), sheets)
        settled = (named @ IS_KIND).max(axis=1) >= self.settles_at
        if (unsure := ~settled).any():
            named[unsure] = _by_sheet(self._by_nmf, in_batches(histograms, tiles[unsure], BATCH), sheets[unsure])
        probabilities[:, : len(NAMES)] = named
        return probabilities, settled

    def _by_nmf(self, gradients: np.ndarray) -> np.ndarray:
        return self.nmf.probabilities(self.method.transform(gradients))

    def to_bytes(self) -> bytes:
        return storage.pack(
            {"settles_at": self.settles_at, "threshold": self.threshold, "method_name": self.method_name}
            | storage.nested("structure", self.structure.to_arrays())
            | storage.nested("method", self.method.to_arrays())
            | storage.nested("nmf", self.nmf.to_arrays())
        )

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "The model") -> Self:
        """Raises UsageError for anything but a whole, working model."""
        try:
            arrays = storage.unpack(data)
            method_name = str(arrays["method_name"])
            model = cls(
                Stage.from_arrays(storage.part("structure", arrays)),
                float(arrays["settles_at"]),
                method_name,
                make_method(method_name).restore(storage.part("method", arrays)),
                Stage.from_arrays(storage.part("nmf", arrays)),
                float(arrays["threshold"]),
            )
            model._check()
        except (ValueError, TypeError, LookupError) as error:
            cause = f"it lacks the array {error}" if isinstance(error, KeyError) else error
            raise UsageError(
                f"{name} cannot be used: {cause}. Give a file written by `ballotocr train-nmf`."
            ) from error
        return model

    def _check(self) -> None:
        """Runs both stages once, so that arrays which do not fit together fail now and not during a count."""
        if not 0.5 < self.threshold <= self.settles_at <= 1:
            raise ValueError("its thresholds are not probabilities above a half")
        tiles = to_tiles([np.eye(9, dtype=np.uint8)])
        for probabilities in (self.structure.probabilities(describe(tiles)), self._by_nmf(histograms(tiles))):
            if probabilities.shape != (1, len(NAMES)) or not (probabilities >= 0).all():
                raise ValueError("it does not give a probability for each shape")


def _by_sheet(classify: Callable[[np.ndarray], np.ndarray], features: np.ndarray, sheets: np.ndarray) -> np.ndarray:
    """A matrix product's rounding depends on its size, and a reading must not depend on how sheets were grouped."""
    return np.concatenate([classify(rows) for rows in np.split(features, 1 + np.flatnonzero(np.diff(sheets)))])


def load_model(path: Path | None) -> Model:
    """The model in a file written by `train-nmf`, or for None the embedded one."""
    path = path or EMBEDDED
    return Model.from_bytes(path.read_bytes(), f"The model {path}")
