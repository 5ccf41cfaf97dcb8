"""The laws of w."""

import numpy as np
import pytest
from scipy import stats

from hdviz.experiments import normality
from hdviz.model.presets import PRESETS
from tests.twin import ZERO, dense, scenario, toeplitz


@pytest.mark.parametrize("corrected", [True, False])
@pytest.mark.parametrize(
    ("name", "pair"), [("Strong spikes", (0, 1)), ("Three populations", (1, 2))]
)
def test_simulated_and_exact_laws_of_w_agree(name, pair, corrected):
    model, p = PRESETS[name].scenario, 64
    draws = normality.draw_statistic(model, p, 20_000, 0, pair, corrected)
    for law in normality.with_draws(normality.theoretical_laws(model, p, pair, corrected), draws):
        below = np.searchsorted(law.draws, law.exact.z) / len(draws)
        assert np.abs(below - law.exact.below).max() < 0.015
        assert law.draws.mean() == pytest.approx(law.shift, abs=0.04)
        shaded = law.histogram.density[law.histogram.error].sum() * normality.BIN_WIDTH
        assert shaded == pytest.approx(law.exact_error, abs=0.015)
        distance = normality.distances_from_normal([law]).iloc[0]
        shape = law.standardised(law.draws)
        assert (shape.mean(), shape.std()) == pytest.approx((0, 1), abs=0.04)
        assert distance.simulated == pytest.approx(stats.kstest(shape, "norm").statistic)
        assert distance.low <= distance.exact <= distance.high


def test_only_the_new_points_share_of_kappa_survives_large_samples():
    shares = normality.kappa_shares(
        scenario(*[(10**8, m, toeplitz()) for m in (ZERO, dense())]), [64], (0, 1)
    )
    assert shares.share.sum() == pytest.approx(1)
    assert shares.set_index("term").share["new point"] > 0.9999
