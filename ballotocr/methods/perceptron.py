"""A small multilayer perceptron: two rectified layers, trained for cross-entropy by Adam with weight decay."""

from itertools import pairwise

import numpy as np

from ballotocr.methods.arrays import TINY, Array
from ballotocr.methods.base import Classifier, estimator, learned
from ballotocr.methods.loop import Progress, quietly

STEP_SAMPLES = 256
LEAST_STEPS = 600  # a small set is passed over more often than `epochs`
WARM_UP_STEPS = 100
WIDEST_LEAD = 25  # between scores; smaller probabilities teach nothing, and would become slow subnormal numbers


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@estimator
class Perceptron(Classifier):
    width: int = 256
    """Of the first layer. The second has half as many units."""
    epochs: int = 12
    rate: float = 3e-3
    """The first step size. It falls evenly to nothing."""
    decay: float = 0.1
    noise: float = 0.15
    """Added to the features while learning, in standard deviations, so that no decision rests on a fine detail."""

    mean_: Array = learned()
    spread_: Array = learned()
    first_: Array = learned()
    """Each layer is (inputs + 1, outputs), with the biases in its last row."""
    second_: Array = learned()
    last_: Array = learned()

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        rng = self._rng()
        self.mean_ = samples.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.spread_ = np.maximum(samples.std(axis=0), TINY**0.5).astype(np.float32)
        sizes = [samples.shape[1], self.width, self.width // 2, len(self.classes_)]
        self.first_, self.second_, self.last_ = (
            np.vstack([rng.normal(0, np.sqrt(2 / inputs), (inputs, outputs)), np.zeros(outputs)]).astype(np.float32)
            for inputs, outputs in pairwise(sizes)
        )
        self.learn_more(samples, labels, progress)

    def learn_more(self, samples: Array, labels: Array, progress: Progress = quietly) -> None:
        """Goes on from the present weights. `labels` are places in `classes_`."""
        rng = self._rng()
        layers = [self.first_, self.second_, self.last_]
        means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
        steps = max(self.epochs * len(samples) // STEP_SAMPLES, LEAST_STEPS)
        for step in range(1, steps + 1):
            batch = rng.integers(len(samples), size=STEP_SAMPLES)
            inputs = self._standardised(samples[batch])
            inputs += self.noise * 12**0.5 * (rng.random(inputs.shape, np.float32) - 0.5)
            rate = self.rate * min(step / WARM_UP_STEPS, 1) * (1 - step / steps)
            for layer, slope, mean, square in zip(
                layers, self._slopes(inputs, labels[batch]), means, squares, strict=True
            ):
                slope += TINY  # keeps a dead unit's averages from decaying into slow subnormal numbers
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                layer -= rate * (mean / (np.sqrt(square) + 1e-7) + self.decay * layer)
            progress(step, steps)

    def _standardised(self, samples: Array) -> Array:
        return ((samples - self.mean_) / self.spread_).astype(np.float32, copy=False)

    def _activations(self, inputs: Array) -> list[Array]:
        first = np.maximum(inputs @ self.first_[:-1] + self.first_[-1], 0)
        second = np.maximum(first @ self.second_[:-1] + self.second_[-1], 0)
        return [inputs, first, second, second @ self.last_[:-1] + self.last_[-1]]

    def _slopes(self, inputs: Array, labels: Array) -> list[Array]:
        """The gradient of the mean cross-entropy for each layer."""
        *activations, scores = self._activations(inputs)
        error = softmax(np.maximum(scores, scores.max(axis=1, keepdims=True) - WIDEST_LEAD))
        error[np.arange(len(labels)), labels] -= 1
        error /= len(labels)
        slopes = []
        for layer, below in zip((self.last_, self.second_, self.first_), reversed(activations), strict=True):
            slopes.append(np.vstack([below.T @ error, error.sum(axis=0)]))
            if below is not inputs:
                error = error @ layer[:-1].T * (below > 0)
        return slopes[::-1]

    def _scores(self, samples: Array) -> Array:
        return self._activations(self._standardised(samples))[-1]
