"""What all estimators share: parameters, checks of input, and storage as plain arrays.

An estimator is a dataclass. Its ordinary fields are parameters. Fields declared with `learned()` are arrays that
`fit` sets, and are all that it needs afterwards.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar, dataclass_transform, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike

from ballotocr.methods.arrays import Array, as_samples, in_batches, spread_subset
from ballotocr.methods.loop import Progress, quietly

T = TypeVar("T")

UNLABELLED = -1
"""The label of a sample whose class is unknown. Semi-supervised methods learn from these; others leave them out."""


@dataclass_transform(kw_only_default=True, eq_default=False)
def estimator(cls: type[T]) -> type[T]:
    return dataclass(kw_only=True, eq=False)(cls)


def learned() -> Any:
    return field(init=False, repr=False)


@estimator
class Estimator(ABC):
    max_samples: int | None = None
    """Learn from at most this many samples, drawn evenly from the classes. None: from all."""
    seed: int = 0

    n_features_in_: Array = learned()

    needs_labels: ClassVar[bool] = False
    uses_unlabelled: ClassVar[bool] = True
    batch_size: ClassVar[int] = 1024
    """Samples transformed or scored at once, which bounds the memory of those steps."""

    @abstractmethod
    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        """`labels` number the classes from 0, or are UNLABELLED."""

    def fit(self, samples: ArrayLike, y: ArrayLike | None = None, progress: Progress = quietly) -> Self:
        self._check_params()
        samples = as_samples(samples)
        labels = self._number_labels(np.full(len(samples), UNLABELLED) if y is None else np.asarray(y))
        if labels.shape != (len(samples),):
            raise ValueError(f"expected {len(samples)} labels; got shape {labels.shape}")
        if not samples.size or (self.needs_labels and labels.max() == UNLABELLED):
            raise ValueError(f"{type(self).__name__} needs {'labelled ' * self.needs_labels}samples; got none")
        kept = np.flatnonzero((labels != UNLABELLED) | self.uses_unlabelled)
        kept = kept[spread_subset(labels[kept], self.max_samples, self._rng())]
        if len(kept) < len(samples):
            samples, labels = samples[kept], labels[kept]
        self._drop_caches()
        self._fit(samples, labels, progress)
        self.n_features_in_ = np.array(samples.shape[1])
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"expected parameters among {list(self.get_params())}; got {sorted(unknown)}")
        vars(self).update(params)
        return self

    def to_arrays(self) -> dict[str, Array]:
        """Parameters and what was learned, fit for `np.savez` without pickle. None is stored as an empty array."""
        self._require_fitted()
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: np.asarray(() if value is None else value) for name, value in values.items()}

    def restore(self, arrays: Mapping[str, Array]) -> Self:
        """Becomes the estimator, of this same class, whose `to_arrays` gave `arrays`."""
        self._drop_caches()
        for each in fields(self):
            if each.name not in arrays:
                raise ValueError(f"expected an array named {each.name!r} for {type(self).__name__}; got none")
            value = arrays[each.name]
            setattr(self, each.name, (value.item() if value.size else None) if each.init else value)
        return self

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so it is there to import.
        from sklearn.utils import ClassifierTags, Tags, TargetTags, TransformerTags

        targets = TargetTags(required=self.needs_labels)
        if isinstance(self, Classifier):
            return Tags("classifier", targets, classifier_tags=ClassifierTags())
        return Tags(None, targets, transformer_tags=TransformerTags())

    def _check_params(self) -> None:
        for each in fields(self):
            if get_origin(each.type) is Literal and (value := getattr(self, each.name)) not in get_args(each.type):
                raise ValueError(f"expected {each.name} to be one of {', '.join(get_args(each.type))}; got {value!r}")

    def _drop_caches(self) -> None:
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def _number_labels(self, y: Array) -> Array:
        known = y != UNLABELLED
        labels = np.full(y.shape, UNLABELLED)
        labels[known] = np.unique(y[known], return_inverse=True)[1]
        return labels

    def _require_fitted(self) -> None:
        if "n_features_in_" not in vars(self):
            raise ValueError(f"{type(self).__name__} is not fitted yet")

    def _as_queries(self, samples: ArrayLike) -> Array:
        self._require_fitted()
        samples = as_samples(samples)
        if samples.shape[1] != self.n_features_in_:
            raise ValueError(f"expected {self.n_features_in_} features; got {samples.shape[1]}")
        return samples


@estimator
class Transformer(Estimator):
    rank: int = 40
    """How many features to make. A method that cannot find so many in its samples makes fewer."""

    @abstractmethod
    def _transform(self, samples: Array) -> Array: ...

    @abstractmethod
    def basis(self) -> Array:
        """A row for each feature, showing it in the space of the samples."""

    def transform(self, samples: ArrayLike) -> Array:
        return in_batches(self._transform, self._as_queries(samples), self.batch_size)

    def fit_transform(self, samples: ArrayLike, y: ArrayLike | None = None, progress: Progress = quietly) -> Array:
        return self.fit(samples, y, progress).transform(samples)

    def _check_params(self) -> None:
        super()._check_params()
        if self.rank < 1:
            raise ValueError(f"expected a rank of at least 1; got {self.rank}")


@estimator
class Linear(Transformer):
    """A method whose features are a matrix times the sample."""

    projection_: Array = learned()
    """(inputs, features)"""

    def basis(self) -> Array:
        return self.projection_.T

    def _transform(self, samples: Array) -> Array:
        return samples @ self.projection_


@estimator
class Classifier(Estimator):
    classes_: Array = learned()

    needs_labels: ClassVar[bool] = True
    uses_unlabelled: ClassVar[bool] = False

    @abstractmethod
    def _scores(self, samples: Array) -> Array: ...

    def decision_function(self, samples: ArrayLike) -> Array:
        """(samples, classes), even for two classes: finite, highest for the likeliest, and fit for a scaled softmax."""
        return in_batches(self._scores, self._as_queries(samples), self.batch_size)

    def predict(self, samples: ArrayLike) -> Array:
        best = self.decision_function(samples).argmax(axis=1)
        return self.classes_[best]

    def score(self, samples: ArrayLike, y: ArrayLike) -> float:
        return float(np.mean(self.predict(samples) == np.asarray(y)))

    def _number_labels(self, y: Array) -> Array:
        self.classes_ = np.unique(y[y != UNLABELLED])
        return super()._number_labels(y)
