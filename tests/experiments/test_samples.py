import numpy as np
import pytest

import hdviz
from tests import twin
from tests.twin import ZERO, dense, scenario, spiked, spread, toeplitz


def test_samples_have_their_populations_moments_and_noise():
    model = scenario((20_000, ZERO, spread(toeplitz(-0.6))), (30_000, dense(), spiked(0.5)))
    X, y = hdviz.draw_samples(twin.with_noises(model, "gaussian", "uniform"), 5)
    assert np.bincount(y).tolist() == [0, 20_000, 30_000]
    for label, (mean, matrix) in enumerate(zip(*twin.matrices(model, 5), strict=True), start=1):
        np.testing.assert_allclose(X[y == label].mean(axis=0), mean, atol=0.04)
        np.testing.assert_allclose(np.cov(X[y == label].T), matrix, atol=0.05)
    assert np.ptp(X[y == 2, -1]) == pytest.approx(12**0.5, abs=0.01)


def test_the_seed_decides_and_the_result_is_the_callers_own():
    model = hdviz.PRESETS["Figure 2.1"]
    first = hdviz.draw_samples(model, 20)[0]
    kept = first.copy()
    first[:] = 0
    np.testing.assert_array_equal(hdviz.draw_samples(model, 20)[0], kept)
    assert not np.isin(hdviz.draw_samples(model, 20, seed=1)[0], kept).any()


@pytest.mark.parametrize(
    ("change", "argument"),
    [
        ({"scenario": {}}, "scenario"),
        ({"p": 2.5}, "p"),
        ({"p": 10**9}, "p"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_wrong_argument_is_named(change, argument):
    with pytest.raises(hdviz.InputError) as caught:
        hdviz.draw_samples(**{"scenario": hdviz.PRESETS["Figure 2.1"], "p": 4} | change)
    assert caught.value.argument == argument
