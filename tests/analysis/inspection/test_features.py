"""The features that matter, and the error against how many are kept."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import f_oneway, false_discovery_control
from sklearn.svm import SVC

from hdviz import AutoClassifier, DistanceClassifier, InputError, panel_errors, rank_features
from hdviz.analysis.checks.samples import Samples
from hdviz.rules.catalog import RULES
from tests.analysis.validating import validate


@pytest.fixture
def markers(draw):
    """Three small features carry the signal, and one huge feature carries none."""
    X, y = draw((20, 20), 200)
    X[:, :3] += 2.5 * y[:, None]
    X[:, 99] *= 1e4
    return pd.DataFrame(X).add_prefix("g"), np.array(["a", "b"])[y]


def test_the_ranking_is_that_of_the_model(markers):
    ranking = rank_features(AutoClassifier(), *markers, resamples=6)
    best, rest = ranking[:3], ranking[3:]
    assert (set(best.index), len(ranking)) == ({"g0", "g1", "g2"}, 200)
    assert ((best.highest == "b") & (best.stability == 1) & (best.fdr < 1e-4)).all()
    assert rest.stability.mean() < 0.1
    assert ranking.weight.sum() == pytest.approx(1)
    assert rank_features(DistanceClassifier(), *markers, resamples=0).index[0] == "g99"


@pytest.mark.parametrize("p", [8, 60])
@pytest.mark.parametrize(
    "rule", ["corrected", "diagonal_linear", "ridge", "fisher", "linear_svm", "shrunken_centroids"]
)
def test_weights_are_the_slopes_times_the_gaps(rule, p, draw):
    X, y = draw((12, 14), p, shift=1, spike=1)
    model = DistanceClassifier(rule).fit(X, y)
    slopes = model.decision_function(np.eye(p)) - model.decision_function(np.zeros((1, p)))
    terms = slopes * (X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))
    weights = rank_features(model, X, y, resamples=0).weight.sort_index()
    assert_allclose(weights, terms / terms.sum(), atol=1e-6)


@pytest.mark.parametrize("rule", ["auto", *RULES])
def test_every_rule_puts_its_panel_first(rule, markers):
    model = DistanceClassifier(rule, scale=True, select=3)
    ranking = rank_features(model, *markers, resamples=0)
    assert set(ranking.index[:3]) == set(model.fit(*markers).features_)
    assert (ranking.weight[3:] == 0).all()


def test_effects_and_tests_match_scipy(draw):
    X, y = draw((10, 12, 9), 300, shift=0.5)
    X[::4, 0] = np.nan
    ranking = rank_features(DistanceClassifier(), X, y, resamples=0).sort_index()
    groups = [X[y == i] for i in range(3)]
    expected = f_oneway(*groups, nan_policy="omit").pvalue
    assert (ranking.p_value >= expected * (1 - 1e-6)).all()
    assert np.median(ranking.p_value / expected) < 1.1
    assert_allclose(ranking.fdr, false_discovery_control(ranking.p_value))
    means = np.array([np.nanmean(rows, axis=0) for rows in groups])
    pooled = np.nansum((X - means[y]) ** 2, axis=0) / (np.isfinite(X).sum(axis=0) - 3)
    assert_allclose(ranking.effect, np.ptp(means, axis=0) / np.sqrt(pooled))


@pytest.mark.parametrize("kind", ["normal", "skewed", "zeros", "subjects"])
def test_noise_seldom_has_a_discovery(kind, draw):
    found = 0
    for seed in range(20):
        (X, y), groups = draw((5, 25), 400, seed=seed), None
        if kind == "subjects":
            X, y, groups = X.repeat(2, axis=0), y.repeat(2), np.arange(30).repeat(2)
            X += np.random.default_rng(seed + 50).normal(size=X.shape) * 1.5
        X = {"skewed": np.exp(1.5 * X), "zeros": X > 1.5}.get(kind, X)
        found += rank_features("corrected", X, y, groups, resamples=0).fdr.min() <= 0.05
    assert found <= 3


def test_paired_samples_are_compared_within_their_subject(draw):
    X, _ = draw((12, 12), 100)
    y, groups = np.arange(24) % 2, np.arange(24) // 2
    X[:, 0] += 3 * y
    X += 5 * np.random.default_rng(1).normal(size=(12, 100))[groups]
    ranking = rank_features(DistanceClassifier(), X, y, groups, resamples=0)
    assert list(ranking.index[ranking.fdr < 0.1]) == [0]


def test_constant_and_empty_features_come_last(draw):
    X, y = draw((6, 6), 10, shift=1)
    X[:, 0], X[:, 1] = 7, np.nan
    last = rank_features(AutoClassifier(select=5), X, y, resamples=3)[-2:]
    assert (set(last.index), last.fdr.tolist(), last.effect.tolist()) == ({0, 1}, [1, 1], [0, 0])


def test_each_panel_is_validated_with_its_selection_inside_the_folds(markers, draw):
    model = DistanceClassifier(scale=True)
    curve = panel_errors(model, *markers).set_index("features")
    assert list(curve.index) == [1, 2, 5, 10, 20, 50, 100, 200]
    result = validate(Samples.of(*markers), model.set_params(select=5))
    assert tuple(curve.loc[5]) == (result.balanced_error, *result.balanced_interval)
    assert panel_errors(model, *draw((20, 20), 1000), [5, 20, 50]).error.mean() > 0.35
    assert panel_errors("quadratic", *markers, [2, 100]).features.tolist() == [2]


def test_wrong_arguments_are_named(markers):
    for call, argument in [
        (lambda: rank_features(SVC(), *markers), "classifier"),
        (lambda: rank_features("auto", *markers, resamples=-1), "resamples"),
        (lambda: panel_errors("auto", *markers, counts=[0]), "counts"),
        (lambda: panel_errors("quadratic", *markers, counts=[100]), "rule"),
    ]:
        with pytest.raises(InputError) as caught:
            call()
        assert caught.value.argument == argument
