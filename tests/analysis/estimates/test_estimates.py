from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdviz
from benchmarks.classifying import read_study, study_index
from hdviz import InputError
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates import spikes
from hdviz.analysis.estimates.quantities import (
    EstimationSet,
    estimate,
    geometry_of,
    resampled_moments,
)
from hdviz.analysis.estimates.spectrum import cross_data_eigenvalues
from hdviz.analysis.estimates.subsets import by_features, by_samples
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from tests.analysis.validating import validate


@pytest.fixture
def study(draw):
    return lambda *args, **options: EstimationSet.of(Samples.of(*draw(*args, **options)))


def test_estimates_match_their_literal_formulas(draw):
    X, y = draw((5, 6), 30, shift=2, spike=1)
    result = estimate(EstimationSet.of(Samples.of(X + 1e6, y)))
    a, b = X[y == 0], X[y == 1]
    s1, s2, d = np.cov(a.T), np.cov(b.T), a.mean(0) - b.mean(0)
    squared = np.mean([((w - x) @ (u - v)) ** 2 / 4 for w, x, u, v in permutations(a, 4)])
    cross = np.trace(s1 @ s2)
    assert_allclose(result.pairs.delta, d @ d - np.trace(s1) / 5 - np.trace(s2) / 6)
    assert_allclose(result.moments.cross_traces[0], [squared, cross])
    assert_allclose(result.pairs.signal_variance[0], d @ s1 @ d - squared / 5 - cross / 6)
    values = np.linalg.eigvalsh((4 * s1 + 5 * s2) / 9)[::-1]
    reduced = [values[j - 1] - values[j:].sum() / (9 - j) for j in range(1, 9)]
    assert_allclose(result.spectrum.noise_reduced, reduced)


def test_estimates_centre_on_the_truth_and_halves_cover_it(study):
    studies = [study((12, 16), 200, shift=0.5, seed=seed) for seed in range(60)]
    moments = [estimate(each).moments for each in studies]
    assert np.mean([m.separation[0, 1] for m in moments]) == pytest.approx(25, rel=0.06)
    assert_allclose(np.mean([m.cross_traces for m in moments], axis=0), 200, rtol=0.08)
    halves = [resampled_moments(each, 40).separation[:, 0, 1] * each.unit**2 for each in studies]
    low, high = np.quantile(halves, [0.05, 0.95], axis=1)
    assert ((low < 25) & (high > 25)).mean() > 0.85


def test_neither_selection_nor_repeats_inflate_delta(draw):
    X, y = draw((10, 10), 500)
    expected = estimate(EstimationSet.of(Samples.of(X, y))).pairs
    rows = np.arange(20).repeat(3)
    repeated = EstimationSet.of(Samples.of(X[rows], y[rows], rows), Preprocessing(select=5))
    pd.testing.assert_frame_equal(estimate(repeated).pairs, expected)


def test_a_large_study_is_thinned_but_keeps_its_small_class(study):
    large = study((3000, 20), 5, shift=1)
    assert_array_equal(np.bincount(large.classes), [980, 20])
    assert_array_equal(estimate(large).classes.samples, [3000, 20])


def test_the_smallest_study_gives_what_it_can(study):
    tiny = study((2, 2), 50, shift=1)
    assert estimate(tiny).classes.predicted.between(0, 0.5).all()
    assert spikes.judge_spikes(tiny).verdict == spikes.UNKNOWN
    assert not list(by_samples(tiny))
    assert pd.concat(by_features(tiny)).a_i.isna().all()
    with pytest.raises(InputError) as refusal:
        resampled_moments(tiny)
    assert refusal.value.code == "small_class"


@pytest.mark.parametrize("n", [4, 6, 20])
def test_the_spike_verdict_is_rarely_wrong(n, study):
    def verdicts(spike):
        studies = [study((n, n), 300, spike=spike, seed=seed) for seed in range(15)]
        return [spikes.judge_spikes(each).verdict for each in studies]

    noise, spiked = verdicts(0), verdicts(1)
    assert noise.count(spikes.STRONG) <= 1
    assert spiked.count(spikes.NOT_STRONG) <= 1
    if n == 20:
        assert noise.count(spikes.NOT_STRONG) == spiked.count(spikes.STRONG) == 15


def test_one_outlier_is_not_a_spike(draw):
    X, y = draw((20, 20), 1000)
    X[0] *= 3
    assert spikes.judge_spikes(EstimationSet.of(Samples.of(X, y))).verdict == spikes.NOT_STRONG


def test_ratios_fall_with_p_only_without_a_spike(study):
    flat = pd.concat(by_features(study((40, 40), 1000, shift=0.15))).groupby("features")
    spiked = pd.concat(by_features(study((40, 40), 1000, shift=1, spike=1))).groupby("features")
    assert flat.a_i.mean().iloc[0] == pytest.approx(1 / 2, abs=0.1)
    assert flat.a_i.mean().iloc[-1] < 0.01 < 0.7 < spiked.a_i.mean().iloc[-1]
    assert flat.a_v.mean().iloc[-1] < 0.4 < 0.7 < spiked.a_v.mean().iloc[-1]


def test_observed_errors_follow_the_prediction_where_the_theory_holds(draw):
    samples = Samples.of(*draw((60, 60), 1000, shift=0.25))
    features = pd.concat(by_features(EstimationSet.of(samples)))
    assert_allclose(features.observed.tail(2), validate(samples, Procedure()).classes.error)
    for curve in (features, pd.concat(by_samples(EstimationSet.of(samples)))):
        assert (curve.observed - curve.predicted).abs().mean() < 0.03
        assert curve.observed.iloc[-1] < curve.observed.iloc[0] - 0.2


def test_the_cross_data_spectrum_matches_its_literal_formula(draw):
    X, y = draw((7, 6), 40, shift=3, spike=1)
    halves = [np.array_split(X[y == label], 2) for label in (0, 1)]
    first, second = (np.vstack([h[side] - h[side].mean(0) for h in halves]) for side in (0, 1))
    expected = np.linalg.svd(first @ second.T, compute_uv=False)[:4] / np.sqrt(5 * 4)
    found = hdviz.estimate_theory(X, y).spectrum.cross_data
    assert_allclose(found[:4], expected)
    assert found[4:].isna().all()


@pytest.mark.skipif(not study_index(), reason="needs the public studies")
def test_the_cross_data_spectrum_matches_its_authors_code():
    X, y = read_study("alon")
    values = X[y == "normal"].to_numpy()
    found = cross_data_eigenvalues(geometry_of(values, np.zeros(len(values), dtype=int)))
    assert_allclose(found[:3], [9.012374e7, 1.665034e7, 1.168319e7], rtol=1e-6)


def test_many_classes_get_the_joint_estimate_and_not_the_bound(draw):
    X, y = draw((40,) * 5, 200, shift=0.12)
    table = hdviz.error_growth(X, y, "samples")
    assert (table.predicted - table.observed).abs().mean() < 0.04
    assert table.predicted.max() < 0.9 < 1 < estimate_bound(X, y).max()


def estimate_bound(X, y):
    return estimate(EstimationSet.of(Samples.of(X, y))).moments.normal_errors([2] * 5)


@pytest.mark.parametrize(("unit", "sizes"), [(1e-85, (12, 12)), (1e28, (8, 8, 8))])
def test_no_result_depends_on_the_unit(unit, sizes, draw):
    X, y = draw(sizes, 60, shift=1.2, spike=1)
    usual, scaled = (hdviz.estimate_theory(X * each, y) for each in (1, unit))
    assert_allclose(scaled.classes.predicted, usual.classes.predicted, rtol=1e-4)
    assert_allclose(scaled.pairs.delta, usual.pairs.delta * unit**2)
    assert scaled.spikes.sentence == usual.spikes.sentence in repr(scaled)
    assert not (scaled.pairs.kappa == 0).any()
    pd.testing.assert_frame_equal(
        *(hdviz.error_growth(X * each, y) for each in (1, unit)), atol=1e-4
    )
    assert hdviz.scenario_from_data(X * unit, y) == hdviz.scenario_from_data(X, y)
    for method in ("curve", "formula"):
        one, other = (
            hdviz.plan_from_pilot(X * each, y, 0.45, classifier="corrected", method=method)
            for each in (1, unit)
        )
        assert repr(one) == repr(other)
        assert other.plan.threshold == pytest.approx(one.plan.threshold * unit**2, abs=0)
