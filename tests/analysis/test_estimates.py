from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hdviz import InputError
from hdviz.analysis.estimates import Study, estimate, resampled_moments
from hdviz.analysis.inspection import spikes
from hdviz.analysis.inspection.subsets import by_features, by_samples
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import Procedure
from hdviz.analysis.samples import Samples
from hdviz.analysis.validation import validate


@pytest.fixture
def study(draw):
    return lambda *args, **options: Study.of(Samples.of(*draw(*args, **options)))


def test_estimates_match_their_literal_formulas(draw):
    X, y = draw((5, 6), 30, shift=2, spike=1)
    result = estimate(Study.of(Samples.of(X + 1e6, y)))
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
    halves = [resampled_moments(each, 40).separation[:, 0, 1] for each in studies]
    low, high = np.quantile(halves, [0.05, 0.95], axis=1)
    assert ((low < 25) & (high > 25)).mean() > 0.85


def test_neither_selection_nor_repeats_inflate_delta(draw):
    X, y = draw((10, 10), 500)
    expected = estimate(Study.of(Samples.of(X, y))).pairs
    rows = np.arange(20).repeat(3)
    repeated = Study.of(Samples.of(X[rows], y[rows], rows), Preprocessing(select=5))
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
    with pytest.raises(InputError, match="at least 4"):
        resampled_moments(tiny)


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
    assert spikes.judge_spikes(Study.of(Samples.of(X, y))).verdict == spikes.NOT_STRONG


def test_ratios_fall_with_p_only_without_a_spike(study):
    flat = pd.concat(by_features(study((40, 40), 1000, shift=0.15))).groupby("features")
    spiked = pd.concat(by_features(study((40, 40), 1000, shift=1, spike=1))).groupby("features")
    assert flat.a_i.mean().iloc[0] == pytest.approx(1 / 2, abs=0.1)
    assert flat.a_i.mean().iloc[-1] < 0.01 < 0.7 < spiked.a_i.mean().iloc[-1]
    assert flat.a_v.mean().iloc[-1] < 0.4 < 0.7 < spiked.a_v.mean().iloc[-1]


def test_observed_errors_follow_the_prediction_where_the_theory_holds(draw):
    samples = Samples.of(*draw((60, 60), 1000, shift=0.25))
    features = pd.concat(by_features(Study.of(samples)))
    assert_allclose(features.observed.tail(2), validate(samples, Procedure()).classes.error)
    for curve in (features, pd.concat(by_samples(Study.of(samples)))):
        assert (curve.observed - curve.predicted).abs().mean() < 0.03
        assert curve.observed.iloc[-1] < curve.observed.iloc[0] - 0.2
