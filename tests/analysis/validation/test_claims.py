"""What `cross_validate` claims. benchmarks/claims.py measures the same on many more tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import hdviz
from benchmarks import claims
from hdviz.analysis.checks.data_check import check_steps
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import Folds
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.validation import permutation
from hdviz.analysis.validation.cross_validation import figure_steps, verdict_steps
from hdviz.progress import finish
from tests.analysis.validating import validate
from tests.strength import effort


def test_noise_and_its_accidents_are_seldom_said_to_separate():
    rows = [
        claims.judge(case, *trial)
        for case in claims.CASES
        if case.accident
        for trial in claims.trials("corrected", case, 5)
    ]
    assert pd.DataFrame(rows)["said to separate"].sum() <= 3


@pytest.mark.parametrize(("shift", "repeats"), [(0, 1), (0.5, 2)])
def test_the_intervals_hold_the_error_of_the_trained_rule(shift, repeats, draw):
    new, truth = draw((500, 500), 40, shift, seed=1000)
    covered = []
    for seed in range(effort(100, 1000)):
        X, y = draw((12, 18), 40, shift, seed=seed)
        rows = np.arange(30).repeat(repeats)
        samples = Samples.of(X[rows], y[rows], rows)
        low, high = validate(samples, Procedure(), 5 if repeats > 1 else None).balanced_interval
        model = hdviz.DistanceClassifier().fit(X[rows], y[rows])
        covered.append(low <= np.mean(model.predict(new) != truth) <= high)
    assert effort(0.9, 0.935) <= np.mean(covered) < 1


@pytest.mark.parametrize("design", ["plain", "paired", "batches"])
def test_the_forward_test_is_calibrated_whatever_the_design(design):
    p_values = []
    for seed in range(count := effort(60, 1500)):
        rng = np.random.default_rng(seed)
        y, rows = np.arange(48) % 2, np.arange(48)
        groups = rows // 2 if design == "paired" else rows
        batches = y ^ (rows % 3 == 0) if design == "batches" else 0 * y
        X = rng.normal(size=(48, 20)) + rng.normal(size=(48, 20))[groups] + 2 * batches[:, None]
        learner = learner_of("nearest_neighbour", Samples.of(X, y, groups, batches))
        test = finish(permutation.permutation_steps(learner, Folds(groups), seed))
        assert test.forward
        p_values.append(test.p_value)
    # Each bound is 2.5 standard errors: at full strength, 12% of rejections at a nominal 10%.
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.02 + 2.5 * (12 * count) ** -0.5)
    assert np.mean(np.array(p_values) <= 0.1) <= 0.1 + 2.5 * 0.3 / count**0.5


def test_nothing_is_claimed_until_the_test_is_done(draw):
    X, y = draw((14, 14), 40, shift=2)
    learner = learner_of("auto", Samples.of(X, y))
    next(figure_steps(learner, 3))  # abandoned
    pending = finish(figure_steps(learner, 3))
    assert (pending.verdict, pending.separates, pending.p_value) == ("pending", False, None)
    assert "separate" not in pending.headline
    shares = list(verdict_steps(learner, pending, finish(check_steps(learner.samples))))
    assert shares == sorted(shares) and shares[-1] <= 1
    result = hdviz.cross_validate(hdviz.AutoClassifier(), X, y, seed=3)
    pd.testing.assert_frame_equal(result.samples, pending.samples)
    assert result.headline.startswith("The classes separate very well") and not result.notes
    assert (result.p_value, result.repeats) == (0.001, 5)
    assert "seed 3" in str(result) and "repeated 5 times" in str(result)

    doubtful = replace(result, test=replace(result.test, as_good=200))
    assert not doubtful.separates and "p = 0.2, and a claim needs p ≤ 0.05" in doubtful.headline


@pytest.mark.parametrize(
    ("size", "shift", "opening"),
    [
        (2, 5, "These data are too few"),
        (7, 5, "The classes separate well"),
        (20, 0, "There is no clear sign"),
        (60, 0.25, "The classes separate only partly"),
    ],
)
def test_the_headline_follows_the_evidence(size, shift, opening, draw):
    result = hdviz.cross_validate("corrected", *draw((size, size), 100, shift))
    assert result.headline.startswith(opening)
    assert result.separates == opening.startswith("The classes")


def test_a_class_that_is_not_recognised_is_named(draw):
    X, y = draw((20, 20, 20), 50)
    X[y == 0] += 3
    X[y == 1] -= 3
    X[y == 2] += np.resize([3, -3], (20, 1))  # like either of the others, never like itself
    result = hdviz.cross_validate("corrected", X, np.array(list("abc"))[y])
    assert result.separates and "100% of “c” is misclassified" in result.headline


def test_a_large_study_gets_its_verdict_from_one_more_validation(draw):
    result = hdviz.cross_validate("corrected", *draw((1500, 1500), 300, shift=0.2))
    assert result.separates and result.test.forward


@pytest.mark.parametrize("twin", [False, True])
@pytest.mark.parametrize("rule", ["corrected", "auto"])
def test_one_feature_that_gives_the_result_is_named(rule, twin, draw):
    X, y = draw((10, 10), 30)
    X = pd.DataFrame(X).rename(columns=str)
    X["<b>code</b>"] = 100 * y + np.arange(20)
    if twin:
        X["again"] = X["<b>code</b>"] / 2 + X["0"]
    result = hdviz.cross_validate(rule, X, y)
    assert "“<b>code</b>”" in result.headline and ("“again”" in result.headline) == twin
    assert result.notes[0].code == "lone_feature"


def test_a_strong_feature_among_others_is_not_named(draw):
    assert hdviz.cross_validate("corrected", *draw((15, 15), 30, shift=4)).lone_feature is None


@pytest.mark.parametrize("unit", [1e-85, 1e25])
def test_the_unit_changes_nothing(unit, draw):
    X, y = draw((12, 12), 60, shift=0.7)
    X, y = np.vstack([X, X[:3]]), np.append(y, y[:3])
    first, second = (hdviz.cross_validate("corrected", X * scale, y) for scale in (1, unit))
    assert str(first) == str(second)


@pytest.mark.parametrize(
    "classifier", [RidgeClassifier(class_weight={"a": 1, "b": 3}), GaussianNB()]
)
def test_a_scikit_learn_classifier_is_validated_as_scikit_learn_would(classifier, draw):
    X, y = draw((15, 20), 10, shift=1.5)
    y = np.array(["a", "b"])[y]
    once = validate(Samples.of(X, y), classifier)
    expected = cross_val_predict(clone(classifier), X, y, cv=PredefinedSplit(once.samples.fold))
    assert once.samples.predicted.tolist() == expected.tolist()
    result = hdviz.cross_validate(classifier, X, y)
    assert result.separates and result.auc > 0.85 and not hasattr(classifier, "classes_")


def test_class_frequencies_alone_give_chance(draw):
    result = validate(Samples.of(*draw((6, 12), 5)), DummyClassifier())
    assert_allclose([result.balanced_error, result.auc], 0.5)


@pytest.mark.parametrize(
    ("change", "argument"),
    [
        ({"classifier": {}}, "classifier"),
        ({"classifier": GaussianNB}, "classifier"),
        ({"classifier": GaussianNB(priors=[1, 1])}, "classifier"),
        ({"X": np.eye(8) * 1e-200}, "X"),
        ({"seed": -1}, "seed"),
        ({"seed": 0.5}, "seed"),
        ({"batches": [1, 2]}, "batches"),
        ({"groups": [None] * 8}, "groups"),
    ],
)
def test_a_wrong_argument_is_named(change, argument, draw):
    X, y = draw((4, 4), 5)
    with pytest.raises(hdviz.InputError) as caught:
        hdviz.cross_validate(**{"classifier": "corrected", "X": X, "y": y} | change)
    assert caught.value.argument == argument
