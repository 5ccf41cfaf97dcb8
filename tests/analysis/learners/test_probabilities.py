"""Probabilities and thresholds, where the truth is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from hdviz import AutoClassifier, DistanceClassifier, InputError, leave_one_out

CLASSIFIERS = [DistanceClassifier(), DistanceClassifier(select=10), AutoClassifier()]


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)
@pytest.mark.parametrize("shift", [0, 0.45])
def test_confidence_is_near_the_share_that_is_right(classifier, shift, draw):
    gaps = []
    for seed in range(20):
        X, y = draw((120, 120), 100, shift=shift, seed=seed)
        probabilities = classifier.fit(X[:50], y[:50]).predict_proba(X[50:])
        assert_array_equal(probabilities.argmax(axis=1), classifier.predict(X[50:]))
        gaps.append(probabilities.max(axis=1).mean() - classifier.score(X[50:], y[50:]))
    assert abs(np.mean(gaps)) < 0.05


def test_unequal_training_classes_still_assume_equal_frequencies(draw):
    X, y = draw((10, 60), 100)
    model = DistanceClassifier().fit(X, y)
    assert model.frequencies_.tolist() == [0.5, 0.5]
    assert abs(model.predict_proba(draw((50, 50), 100, seed=1)[0])[:, 0].mean() - 0.5) < 0.05


def test_copies_and_later_changes_to_the_table_lend_no_confidence(draw):
    X, y = draw((15, 15), 300)
    X, y, new = X.repeat(2, axis=0), y.repeat(2), draw((20, 20), 300, seed=1)[0]
    model = DistanceClassifier().fit(X, y)
    X += 5 * y[:, None]
    assert model.predict_proba(new).max(axis=1).mean() < 0.6


def test_a_tie_is_most_probably_the_class_that_is_chosen():
    model = DistanceClassifier().fit([[-3.0], [-1], [1], [3]], [0, 0, 1, 1])
    assert model.predict([[0.0]]) == model.predict_proba([[0.0]]).argmax() == 1


@pytest.mark.parametrize("kind", [DistanceClassifier, AutoClassifier])
def test_a_threshold_cuts_w_and_moves_the_probabilities_with_it(kind, draw):
    X, y = draw((60, 60), 50, shift=0.6)
    plain = kind().fit(X[:40], y[:40])
    w = plain.decision_function(X[40:])
    threshold = np.quantile(w, 0.8)
    moved = kind(threshold=threshold).fit(X[:40], y[:40])
    assert_array_equal(moved.predict(X[40:]), w >= threshold)
    assert_allclose(moved.decision_function(X[40:]), w - threshold)
    assert_array_equal(moved.predict_proba(X[40:]).argmax(axis=1), w >= threshold)
    weighed = plain.predict_proba(X[40:]) * moved.frequencies_.to_numpy()
    assert_allclose(moved.predict_proba(X[40:]), weighed / weighed.sum(axis=1)[:, None], atol=1e-8)
    assert_allclose(plain.fitted_.with_threshold(threshold).scores(X), moved.class_scores(X))


@pytest.mark.parametrize("options", [{"threshold": 2.0}, {"targets": (0.02, 0.3)}])
def test_leave_one_out_with_a_threshold_equals_refitting(options, draw):
    X, y = draw((9, 11), 40, shift=0.5)
    expected = cross_val_predict(DistanceClassifier(**options), X, y, cv=LeaveOneOut())
    assert_array_equal(leave_one_out(DistanceClassifier(**options), X, y), expected)
    assert (expected != leave_one_out(DistanceClassifier(), X, y)).any()


def test_the_adjusted_threshold_uses_the_unbiased_distance(draw):
    X, y = draw((9, 14), 60, shift=1)
    first, second = X[y == 0], X[y == 1]
    delta = ((first.mean(axis=0) - second.mean(axis=0)) ** 2).sum()
    delta -= sum(rows.var(axis=0, ddof=1).sum() / len(rows) for rows in (first, second))
    alpha, beta = norm.isf([0.02, 0.1])
    model = DistanceClassifier(targets=(0.02, 0.1)).fit(X, y)
    assert model.threshold_ == pytest.approx(delta * (alpha - beta) / (2 * (alpha + beta)))


def test_the_adjusted_rule_meets_its_targets_at_the_size_that_allows_them():
    # Δ = 25 and p = 400 with 25 samples a class give κ = 7.6, and Δ/κ = z(2%) + z(10%).
    rng, errors, y = np.random.default_rng(0), [], np.arange(50) % 2
    for _ in range(100):
        X = rng.normal(size=(50, 400)) + 0.25 * y[:, None]
        model = DistanceClassifier(targets=(0.02, 0.1)).fit(X, y)
        # w is linear, so each class's true error follows from its slopes.
        slopes = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
        w = model.decision_function(np.outer([0, 0.25], np.ones(400)))
        errors.append(norm.cdf(w * [1, -1] / np.linalg.norm(slopes)))
    assert_allclose(np.mean(errors, axis=0), [0.02, 0.1], rtol=0.2)


@pytest.mark.parametrize(
    ("options", "code", "argument"),
    [
        ({"threshold": 1}, "not_two", "threshold"),
        ({"targets": (0.1, 0.2)}, "not_two", "targets"),
        ({"threshold": np.nan}, "out_of_range", "threshold"),
        ({"threshold": "high"}, "out_of_range", "threshold"),
        ({"targets": (2, 10)}, "out_of_range", "targets"),
        ({"targets": 0.1}, "out_of_range", "targets"),
        ({"targets": (0.1, 0.2), "threshold": 1}, "conflict", "targets"),
        ({"max_missing": 50}, "out_of_range", "max_missing"),
        ({"log": "no"}, "out_of_range", "log"),
    ],
)
def test_a_wrong_setting_is_named(options, code, argument, draw):
    with pytest.raises(InputError) as caught:
        DistanceClassifier(**options).fit(*draw((3, 3, 3), 4))
    assert (caught.value.code, caught.value.argument) == (code, argument)
