import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import binomtest, norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import (
    brier_score_loss,
    confusion_matrix,
    recall_score,
    roc_auc_score,
    roc_curve,
)
from sklearn.model_selection import KFold, RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB

import hdviz
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.validation.external import external_validation
from hdviz.analysis.validation.intervals import error_interval
from tests.analysis.validating import validate
from tests.strength import effort

TWO = pd.Index([0, 1])


def of_margins(w, y):
    return external_validation(np.column_stack([w, -w]), TWO, y)


@given(st.integers(1, 40), st.floats(0, 1))
def test_the_interval_for_independent_samples_is_wilsons(n, share):
    errors = round(n * share)
    found = error_interval((np.arange(n) < errors) * 1.0, np.zeros(n, int), np.arange(n))
    assert_allclose(found[1:], binomtest(errors, n).proportion_ci(method="wilson"), atol=1e-8)


@settings(max_examples=20)
@given(st.lists(st.integers(-3, 3), min_size=4, max_size=20))
def test_the_curve_and_its_area_match_scikit_learn_with_ties(values):
    w, y = np.array(values, dtype=float), np.arange(len(values)) % 2
    result = of_margins(w, y)
    false, true, cuts = roc_curve(y, w, drop_intermediate=False)
    assert_allclose(result.roc.iloc[:, 1:].T, [cuts, true, 1 - false], atol=1e-12)
    assert result.auc == pytest.approx(roc_auc_score(y, w))
    assert result.auc_interval[0] <= result.auc <= result.auc_interval[1]


@pytest.mark.parametrize("distance", [0, 1.5])
def test_the_auc_interval_covers_for_new_samples(distance):
    rng, y, truth = (
        np.random.default_rng(0),
        np.repeat([0, 1], [30, 15]),
        norm.cdf(distance / 2**0.5),
    )
    ends = [of_margins(rng.normal(size=45) + distance * y, y).auc_interval for _ in range(200)]
    assert 0.92 <= np.mean([low <= truth <= high for low, high in ends]) <= 0.99


def test_a_threshold_moved_afterwards_equals_a_validation_at_that_threshold(draw):
    samples = Samples.of(*draw((15, 18), 40, shift=0.5))
    plain, moved = (
        validate(samples, Procedure("ridge", threshold=at), quick=False) for at in (0, 1.5)
    )
    assert not np.allclose(plain.classes["error"], moved.classes["error"])
    for result in (plain, moved):
        table = result.at_threshold(1.5)
        assert table["measure"].tolist() == ["sensitivity", "specificity"]
        assert_allclose(1 - table[["value", "high", "low"]][::-1], moved.classes.iloc[:, 3:])
    assert plain.auc == pytest.approx(moved.auc)


def test_repeats_average_their_draws_and_steady_the_estimate(draw):
    samples = Samples.of(*draw((15, 15), 30, shift=0.4))
    results = [
        validate(
            samples,
            "nearest_neighbour",
            RepeatedStratifiedKFold(n_splits=3, n_repeats=8, random_state=seed),
        )
        for seed in range(8)
    ]
    draws = [(result.outcomes.predicted != samples.classes).mean(axis=1) for result in results]
    assert_allclose([result.balanced_error for result in results], np.mean(draws, axis=1))
    assert np.std(np.mean(draws, axis=1)) < 0.6 * np.std(draws)
    assert_allclose(results[0].confusion.sum(axis=1), 15)


def test_more_classes_have_a_curve_each_and_no_threshold(draw):
    result = validate(Samples.of(*draw((8, 9, 10), 30, shift=0.5)), Procedure())
    curves = [curve for _, curve in result.roc.groupby("class")]
    areas = [np.trapezoid(curve.sensitivity, 1 - curve.specificity) for curve in curves]
    assert_allclose(result.aucs["auc"], areas)
    assert result.auc_interval[0] < result.auc == pytest.approx(np.mean(areas))
    with pytest.raises(hdviz.InputError, match="needs two classes"):
        result.at_threshold(0)


@pytest.mark.parametrize("model", [hdviz.DistanceClassifier(threshold=0.5), GaussianNB()])
def test_external_figures_match_scikit_learn(model, draw):
    model.fit(*draw((15, 15), 20, shift=0.6))
    X, y = draw((20, 12), 20, shift=0.6, seed=1)
    result, predicted = hdviz.validate_external(model, X, y.astype(str)), model.predict(X)
    assert (result.confusion.to_numpy() == confusion_matrix(y, predicted)).all()
    assert_allclose(1 - result.classes["error"], recall_score(y, predicted, average=None))
    assert result.auc == pytest.approx(roc_auc_score(y, model.predict_proba(X)[:, 1]))


def test_the_sentence_cannot_hide_a_sensitivity_of_zero():
    result = of_margins(-np.ones(34), np.repeat([0, 1], [20, 14]))
    assert result.headline.startswith("The model misses every sample of “1”.")
    assert "0 of 14 “1” (0%)" in result.headline and result.balanced_error == 0.5


def test_classes_that_one_side_lacks_are_said_and_left_out(draw):
    X, y = draw((6, 6), 5, shift=5)
    model = hdviz.DistanceClassifier().fit(X + 0.01, np.array(["a", "b"])[y])
    result = hdviz.validate_external(model, X[y == 0], ["a", "a", "a", "c", "c", None])
    assert result.classes["samples"].tolist() == [3] and np.isnan(result.auc) and result.roc.empty
    assert result.unknown.loc["c"].tolist() == [2, 0]
    assert [note.code for note in result.notes] == ["unknown_classes", "absent_classes"]
    assert all(note in result.headline for note in result.notes) and "3 of 3" in str(result)
    with pytest.raises(hdviz.InputError, match="Theirs are “x”"):
        hdviz.validate_external(model, X, ["x"] * 12)
    for unfitted in (hdviz.DistanceClassifier(), GaussianNB(), "auto"):
        with pytest.raises(hdviz.InputError) as caught:
            hdviz.validate_external(unfitted, X, y)
        assert caught.value.argument == "model"


def test_samples_unlike_the_training_data_reach_the_sentence(draw):
    X, y = draw((10, 10), 50, shift=1)
    result = hdviz.validate_external(hdviz.DistanceClassifier().fit(X, y), 100 * X + 500, y)
    assert "unlike the training data" in result.headline


@pytest.mark.parametrize("rule", ["corrected", "ridge", "auto", LogisticRegression()])
def test_held_out_probabilities_give_the_brier_score(rule, draw):
    X, y = draw((14, 22), 40, shift=0.8)
    result = validate(Samples.of(X, y), rule, cv=KFold(4), quick=False)
    stated = result.samples[["probability 0", "probability 1"]].to_numpy()
    assert_allclose(stated.sum(axis=1), 1)
    assert (stated.argmax(axis=1) == result.samples.predicted).all()
    weights = 1 / np.bincount(y)[y]
    assert result.brier == pytest.approx(brier_score_loss(y, stated[:, 1], sample_weight=weights))
    assert result.calibration.samples.sum() == 36


@pytest.mark.parametrize("rule", ["corrected", "diagonal_linear"])
@pytest.mark.parametrize("shift", [0, 0.5])
def test_held_out_probabilities_are_right_as_often_as_they_say(rule, shift, draw):
    tables = (Samples.of(*draw((20, 20), 60, shift, seed=seed)) for seed in range(effort(20, 300)))
    bands = pd.concat(validate(samples, rule, quick=False).calibration for samples in tables)
    assert bands.stated.mean() == pytest.approx(bands.observed.mean(), abs=effort(0.07, 0.04))


def test_predictive_values_follow_bayes_rule_and_their_intervals_hold():
    model = hdviz.DistanceClassifier().fit([[-1.1], [-0.9], [0.9], [1.1]], list("aabb"))
    y, right, covered = np.repeat(["a", "b"], [60, 30]), norm.cdf(1), []
    truth = np.array([0.1 * right, 0.9 * right]) / [
        0.1 * right + 0.9 * (1 - right),
        0.9 * right + 0.1 * (1 - right),
    ]
    for seed in range(effort(60, 1000)):
        X = np.random.default_rng(seed).normal(np.where(y == "a", -1, 1))[:, None]
        result = hdviz.validate_external(model, X, y)
        values = result.predictive_values(0.1)
        covered.append((values.low <= truth) & (truth <= values.high))
    assert np.mean(covered) >= effort(0.9, 0.935)
    found, spared = result.at_threshold().value
    assert values.value[0] == pytest.approx(0.1 * found / (0.1 * found + 0.9 * (1 - spared)))
    assert_allclose(result.predictive_values(0.9, "a").value[::-1], values.value)
