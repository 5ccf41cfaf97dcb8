import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hdviz
from hdviz.experiments.fitting import misfit
from hdviz.model.covariances.factors import FactorMean, Factors
from hdviz.theory.moments import moments_of
from hdviz.ui.links import decode_scenario, encode_scenario
from tests.twin import IDENTITY, ZERO, dense, scenario, sparse, toeplitz

P = 400
SHAPE = Factors(spikes=[{"size": 0.3, "exponent": 1}, {"size": 0.1, "exponent": 1}], floor=0.6)
SPIKED = hdviz.Scenario(
    populations=[
        hdviz.Population(
            n=150, mean=FactorMean(shifts=[{"size": s} for s in sizes]), covariance=SHAPE
        )
        for sizes in ([0, 0, 0], [0.5, 0, 0.4])
    ]
)
FADING = scenario((60, ZERO, toeplitz()), (60, dense(0.9), toeplitz()))
TRIANGLE = scenario(*[(40, mean, toeplitz()) for mean in (ZERO, dense(), sparse(1))])


def test_a_fit_recovers_the_spikes_and_the_means_part_along_them():
    fitted = hdviz.scenario_from_data(*hdviz.draw_samples(SPIKED, P)).populations[1]
    assert [s.size for s in fitted.covariance.spikes] == pytest.approx([0.3, 0.1, 0], abs=0.04)
    assert [s.size for s in fitted.mean.shifts] == pytest.approx([0.5, 0, 0.4], abs=0.1)


@pytest.mark.parametrize("model", [SPIKED, FADING, TRIANGLE])
def test_a_fit_has_the_datas_moments_and_errors_and_grows_in_proportion(model):
    X, y = hdviz.draw_samples(model, P)
    fitted, found = hdviz.scenario_from_data(X, y), hdviz.estimate_theory(X, y)
    unit, moments = found.classes.trace.mean() / P, moments_of(fitted.at(P))
    pairs = ~np.eye(model.k, dtype=bool)
    np.testing.assert_allclose(moments.separation[pairs] * unit, found.pairs.delta, rtol=0.02)
    squares = moments.cross_traces.diagonal() * unit**2
    assert squares.mean() == pytest.approx(found.classes.trace_squared.mean(), rel=0.15)
    assert misfit(hdviz.scenario_fit(X, y))[0] < 0.03
    np.testing.assert_allclose(moments_of(fitted.at(10 * P)).separation, 10 * moments.separation)
    assert fitted.at(P).sizes == model.at(P).sizes
    assert decode_scenario(encode_scenario(fitted)) == fitted


def test_the_verdict_on_spikes_carries_over():
    def holds(model, seed):
        fitted = hdviz.scenario_from_data(*hdviz.draw_samples(model, P, seed=seed))
        return hdviz.check_assumptions(fitted).set_index("assumption").verdict["A-i"] == "holds"

    plain = scenario((20, ZERO, IDENTITY), (20, dense(), IDENTITY))
    assert sum(holds(plain, seed) for seed in range(10)) >= 9
    assert not holds(SPIKED, 0)


@given(st.integers(2, 8), st.integers(2, 6), st.sampled_from([1, 2, 5, 31, 33, 200]), st.booleans())
def test_any_small_study_gives_a_working_scenario(k, n, p, constant):
    rng, y = np.random.default_rng([k, n, p]), np.arange(k * n) % k
    noise = rng.normal(size=(k * n, p)) * (1 + 5 * (np.arange(p) == 0))
    X = rng.normal(size=(k, p))[y] + noise * (1e-3 if constant else 1)
    errors = hdviz.simulate_errors(hdviz.scenario_from_data(X, y), [p], 20).error
    assert errors.between(0, 1).all() and len(errors) == k


def test_too_many_classes_are_refused():
    with pytest.raises(hdviz.InputError) as refusal:
        hdviz.scenario_from_data(np.random.default_rng(0).normal(size=(27, 9)), np.arange(27) % 9)
    assert refusal.value.code == "too_many_classes"
