import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata, zscore
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from hdviz import AutoClassifier, DistanceClassifier, InputError, leave_one_out
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.rules.catalog import RULES


@parametrize_with_checks([DistanceClassifier(), AutoClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "classifier", [DistanceClassifier(), DistanceClassifier(scale=True, select=9), AutoClassifier()]
)
def test_adding_a_billion_changes_nothing(classifier, draw):
    X, y = draw((9, 12, 8), 60, shift=0.4)
    X[3, 5] = np.nan
    assert_array_equal(leave_one_out(classifier, X + 1e9, y), leave_one_out(classifier, X, y))
    scores = classifier.fit(X, y).class_scores(X + 0.5)
    assert_allclose(classifier.fit(X + 1e9, y).class_scores(X + 0.5 + 1e9), scores, atol=1e-4)


@pytest.mark.parametrize(
    "classifier",
    [DistanceClassifier(rule) for rule in RULES if rule != "quadratic"]
    + [
        DistanceClassifier("quadratic", select=2),
        DistanceClassifier(log=True, normalise="standard", scale=True),
        DistanceClassifier(normalise="rank", select=5),
        AutoClassifier(),
        AutoClassifier(select=10),
    ],
    ids=repr,
)
@pytest.mark.parametrize(("p", "gaps"), [(40, False), (40, True), (6, False)])
def test_leave_one_out_equals_refitting(classifier, p, gaps, draw):
    X, y = draw((4, 5, 4), p, shift=0.3)
    if gaps:
        X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    y = np.array(["b", "a", "c"])[y]
    expected = cross_val_predict(classifier, X, y, cv=LeaveOneOut())
    assert_array_equal(leave_one_out(classifier, pd.DataFrame(X), pd.Series(y)), expected)


@pytest.mark.parametrize(
    "classifier", [DistanceClassifier(), AutoClassifier(), KNeighborsClassifier(1)]
)
def test_leave_one_out_drops_whole_subjects(classifier, draw):
    X, y = draw((12, 12), 30, shift=0.3)
    groups = np.arange(24) // 2
    params = None if isinstance(classifier, KNeighborsClassifier) else {"groups": groups}
    folds = list(LeaveOneGroupOut().split(X, y, groups))
    expected = cross_val_predict(classifier, X, y, cv=folds, params=params)
    assert_array_equal(leave_one_out(classifier, X, y, groups), expected)


def test_learned_steps_match_scikit_learns(draw):
    X, y = draw((10, 12, 9), 50, shift=0.5)
    X *= np.arange(1, 51)
    pipeline = make_pipeline(StandardScaler(), SelectKBest(k=8)).fit(X, y)
    transform, rows = Preprocessing(scale=True, select=8).learn(X, y)
    assert_allclose(rows - transform.means * transform.weights, pipeline.transform(X))
    assert_allclose(transform(X + 1) - rows.mean(axis=0), pipeline.transform(X + 1))
    X[::4, ::3] = np.nan
    imputer = SimpleImputer().fit(X[:20])
    transform, _ = Preprocessing().learn(X[:20])
    assert_allclose(transform(X) + transform.origin, imputer.transform(X))


def test_per_sample_steps_match_scipy(draw):
    X = draw((3, 3), 20)[0].round(1)
    X[2, :4] = np.nan
    ranks = (rankdata(X, axis=1, nan_policy="omit") - 0.5) / np.isfinite(X).sum(1, keepdims=True)
    assert_allclose(Preprocessing(normalise="rank").per_sample(X), ranks)
    standard = Preprocessing(normalise="standard").per_sample(X)
    assert_allclose(standard, zscore(X, axis=1, nan_policy="omit"), atol=1e-12)
    assert_allclose(Preprocessing(log=True).per_sample(np.array([[-7.0, 0, 3]])), [[-3, 0, 2]])


@given(st.lists(st.floats(-1e30, 1e30), min_size=1) | st.lists(st.integers(-9, 9), min_size=1))
def test_ranks_are_exact_for_measurements_and_for_counts(row):
    ranks = Preprocessing(normalise="rank").per_sample(np.array([row * 30], float))[0]
    assert_allclose(ranks * len(ranks) + 0.5, rankdata(row * 30))


@pytest.mark.parametrize("rule", ["auto", *RULES])
def test_results_do_not_depend_on_the_unit(rule, draw):
    X, y = draw((12, 14), 30, shift=0.7)
    X[3, 5] = np.nan
    model = DistanceClassifier(rule, select=4 if rule == "quadratic" else None)
    expected = model.fit(X[:20], y[:20]).predict_proba(X[20:])
    for unit in (1e-85, 1e29):
        found = model.fit(X[:20] * unit, y[:20]).predict_proba(X[20:] * unit)
        assert_allclose(found, expected, atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*unlike the training data")
@pytest.mark.parametrize("kind", [DistanceClassifier, AutoClassifier])
def test_one_large_cell_is_refused_or_agrees_with_refitting(kind, draw):
    X, y = draw((6, 6), 100, shift=0.3)
    X[4, 7] = 1e5
    expected = cross_val_predict(kind(), X, y, cv=LeaveOneOut())
    assert_array_equal(leave_one_out(kind(), X, y), expected)
    X[4, 7] = 1e20
    with pytest.raises(InputError) as caught:
        leave_one_out(kind(), X, y)
    assert caught.value.code == "wild_cells"


@pytest.mark.parametrize("kind", [DistanceClassifier, AutoClassifier])
def test_mostly_missing_features_are_dropped_by_the_training_samples(kind, draw):
    X, y = draw((10, 10), 12, shift=1)
    X[:11, 0], X[:10, 1] = np.nan, np.nan
    assert list(kind(select=12).fit(X, y).features_) == list(range(1, 12))
    assert list(kind(select=12).fit(X[:19], y[:19]).features_) == list(range(2, 12))
    assert len(kind(select=12, max_missing=1).fit(X, y).features_) == 12


def test_ranks_tell_apart_values_that_differ_in_the_last_bit():
    row = np.array([np.nextafter(1.5, 2), 1.5, -0.0, 0.0, np.nextafter(1.5, 1), -1.5])
    ranks = Preprocessing(normalise="rank").per_sample(row[None])[0]
    assert_allclose(ranks * 6 + 0.5, rankdata(row))


def test_a_tie_goes_to_the_last_label():
    for p in (1, 10):
        X = np.outer([-3, -1, 1, 3, 20, 21], np.ones(p))
        assert DistanceClassifier().fit(X, list("bbaacc")).predict(np.zeros((1, p))) == ["b"]


def test_data_frames_are_matched_by_name_even_with_repeats(draw):
    X, y = draw((6, 6), 3, shift=1)
    frame = pd.DataFrame(X, columns=["a", "b", "a"])
    classifier = DistanceClassifier().fit(frame, y)
    assert list(classifier.feature_names_in_) == ["a", "b", "a"]
    assert_allclose(classifier.class_scores(frame.assign(z=1)), classifier.class_scores(X))
    with pytest.raises(InputError, match="share a name"):
        classifier.predict(frame.iloc[:, [1, 0, 2]])
    with pytest.raises(InputError, match="“b”"):
        classifier.predict(frame.rename(columns={"b": "c"}))


FOUR = [[1.0, 2], [2, 4], [3, 6], [4, 8]]


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, FOUR, list("AAAC"), "Class “C” has only 1 sample"),
        ({}, FOUR, list("AAAA"), "only one class"),
        ({}, FOUR, list("AAB"), "4 samples but 3 labels"),
        ({}, FOUR, ["A", "A", "B", np.nan], "label is missing for 1 of 4"),
        ({}, np.ones((4, 2)), list("AABB"), "No feature varies"),
        ({}, [[1.0], [np.inf], [2], [3]], list("AABB"), "has inf for"),
        ({}, [["x"], ["y"], ["z"], ["w"]], list("AABB"), "must be numbers"),
        ({"normalise": "rank"}, FOUR, list("AABB"), "No feature varies.*normalised"),
        ({"rule": "quadratic"}, FOUR, list("AABB"), "2 features when class “A” has 2"),
        ({"rule": "best"}, FOUR, list("AABB"), "no rule 'best'"),
        ({"select": 0}, FOUR, list("AABB"), "select is 0"),
        ({"normalise": True}, FOUR, list("AABB"), "normalise is True"),
    ],
)
def test_bad_input_is_named(options, X, y, message):
    with pytest.raises(InputError, match=message):
        leave_one_out(DistanceClassifier(**options), X, y)


def test_the_core_loads_neither_scikit_learn_nor_scipy_stats():
    code = (
        "import sys\nfrom hdviz.analysis.upload import workbench\n"
        "print('sklearn' in sys.modules, 'scipy.stats' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False"] * 2
