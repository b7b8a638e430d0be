import numpy as np
import pytest


@pytest.fixture(params=range(4))
def rng(request):
    """A property test runs once for each of these seeds."""
    return np.random.default_rng(request.param)


@pytest.fixture(scope="session")
def clusters():
    """Makes nonnegative samples around a pattern for each class, and their labels."""

    def make(rng, classes=3, each=20, features=24, noise=0.3):
        patterns = rng.random((classes, features)) * (rng.random((classes, features)) < 0.5)
        labels = rng.permutation(np.repeat(np.arange(classes), each))
        return patterns[labels] + noise * rng.random((len(labels), features)), labels

    return make
