"""scikit-learn's classifiers, validated as hdviz's own are."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import hdviz
from hdviz.analysis.checks.samples import Samples
from hdviz.rules import shrunken
from tests.analysis.validating import validate


@pytest.mark.parametrize(
    "classifier",
    [
        ExtraTreesClassifier(3),
        make_pipeline(StandardScaler(), ExtraTreesClassifier(3)),
        GridSearchCV(
            Pipeline([("last", LogisticRegression())]), {"last": [ExtraTreesClassifier(2)]}, cv=2
        ),
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 5]}, cv=KFold(2, shuffle=True)),
    ],
)
def test_the_seed_fixes_what_the_classifier_leaves_to_chance(classifier, draw):
    samples, before = Samples.of(*draw((10, 10), 20)), repr(classifier)
    first, again = (validate(samples, classifier, cv=4).samples for _ in range(2))
    assert first.equals(again) and repr(classifier) == before


@pytest.mark.parametrize("cv", [None, LeaveOneOut()])
def test_the_folds_intercepts_do_not_spoil_the_ranking(cv, draw):
    X, y = draw((23, 34), 30, shift=2)
    result = validate(Samples.of(X * 1e-3, y), LogisticRegression(), cv, quick=False)
    assert result.auc > 0.99 and result.balanced_error == 0.5
    assert result.at_threshold().value.tolist() == [1, 0]


class Spy(ClassifierMixin, BaseEstimator):
    """Fails when asked about a subject that it was trained on. The first feature names it."""

    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), X[:, 0]
        return self

    def predict(self, X):
        assert not np.isin(X[:, 0], self.seen_).any()
        return self.classes_[np.zeros(len(X), int)]


@pytest.fixture
def repeated(draw):
    X, _ = draw((24, 24), 8)
    groups = np.random.default_rng(0).permutation(48) % 12
    X[:, 0] = groups
    return X, groups % 2, groups


@pytest.mark.parametrize("cv", [GroupKFold(3), 3, None])
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: make_pipeline(StandardScaler(), x)])
def test_groups_reach_an_inner_search(cv, wrap, repeated):
    search = GridSearchCV(Spy(), {"level": [0, 1]}, cv=cv, error_score="raise")
    assert validate(Samples.of(*repeated), wrap(search), cv=3).balanced_error == 0.5


@pytest.mark.parametrize(
    "classifier",
    [
        GridSearchCV(hdviz.DistanceClassifier(), {"select": [2, 4]}, cv=GroupKFold(4)),
        make_pipeline(StandardScaler(), hdviz.DistanceClassifier()),
        StackingClassifier([("ridge", RidgeClassifier())], cv=2),
        AdaBoostClassifier(n_estimators=2),
    ],
)
def test_groups_trouble_no_classifier(classifier, repeated):
    assert len(validate(Samples.of(*repeated), classifier, cv=3).samples) == 48


def test_shrunken_centroids_keep_subjects_together_in_their_own_folds(repeated, monkeypatch):
    folds, real = [], shrunken._inner_folds

    def watched(split):
        folds.extend((split.train[held, 0], split.train[~held, 0]) for held in real(split))
        return real(split)

    monkeypatch.setattr(shrunken, "_inner_folds", watched)
    validate(Samples.of(*repeated), "shrunken_centroids", cv=3)
    hdviz.DistanceClassifier("shrunken_centroids").fit(*repeated).class_scores(repeated[0])
    assert len(folds) == 20 and not any(np.isin(*fold).any() for fold in folds)


def test_a_splitter_gives_scikit_learns_folds_and_cannot_part_a_subject(draw, repeated):
    X, y = draw((12, 15), 10, shift=1)
    cv = KFold(3, shuffle=True, random_state=1)
    for given in (cv, list(cv.split(X))):
        found = hdviz.cross_validate(RidgeClassifier(), X, y, cv=given)
        assert_array_equal(
            found.samples.predicted, cross_val_predict(RidgeClassifier(), X, y, cv=cv)
        )
    twice = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
    assert validate(Samples.of(*repeated), Spy(), twice).repeats == 2


@pytest.mark.parametrize(
    ("change", "argument"),
    [
        ({"cv": 1}, "cv"),
        ({"cv": "ten"}, "cv"),
        ({"cv": ShuffleSplit(3, random_state=0)}, "cv"),
        ({"cv": KFold(2)}, "cv"),
        ({"test": "full"}, "test"),
        ({"test": hdviz.ForwardTest()}, "test"),
    ],
)
def test_folds_or_a_test_that_cannot_work_are_named(change, argument):
    X = np.random.default_rng(0).normal(size=(6, 5))
    with pytest.raises(hdviz.InputError) as caught:
        hdviz.cross_validate("corrected", X, list("aaabbb"), **change)
    assert caught.value.argument == argument


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: make_pipeline(StandardScaler(), x)])
def test_groups_reach_the_splitter_of_a_stack(wrap, repeated):
    stack = StackingClassifier([("spy", Spy())], cv=GroupKFold(3))
    assert len(validate(Samples.of(*repeated), wrap(stack), cv=3).samples) == 48


def test_the_seed_fixes_a_splitter_that_has_none(draw):
    samples, cv = Samples.of(*draw((10, 10), 20)), KFold(4, shuffle=True)
    first, again = (validate(samples, "corrected", cv=cv).samples for _ in range(2))
    assert first.equals(again) and cv.random_state is None
