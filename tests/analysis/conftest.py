import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """Threads only slow matrices this small."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def draw():
    """Gaussian classes: `shift` separates them in half of the features, `spike` adds a factor."""

    def draw(sizes, p, shift=0.0, spike=0.0, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        X = rng.normal(size=(len(y), p)) + spike * rng.normal(size=(len(y), 1))
        X[:, : (p + 1) // 2] += shift * y[:, None]
        return X, y

    return draw
