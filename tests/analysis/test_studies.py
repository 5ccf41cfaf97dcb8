"""Published counts on the public studies, which are kept outside the project."""

from functools import cache

import numpy as np
import pytest

from benchmarks.classifying import STUDIES, balanced_error, read_study, study_index
from hdviz import AutoClassifier, DistanceClassifier, leave_one_out

INDEX = study_index()
pytestmark = pytest.mark.skipif(not INDEX, reason=f"{STUDIES} is absent")
read = cache(read_study)


@pytest.mark.parametrize("name", INDEX)
def test_leave_one_out_counts(name):
    X, y = read(name)
    errors = (leave_one_out(DistanceClassifier(), X, y) != y).sum()
    assert errors == INDEX[name]["leave_one_out_errors"]


@pytest.mark.parametrize(("name", "train"), [("golub", 38), ("khan", 63)])
def test_errors_on_the_test_files(name, train):
    X, y = read(name)
    predicted = DistanceClassifier().fit(X[:train], y[:train]).predict(X[train:])
    assert (predicted != y[train:]).sum() == INDEX[name]["test_errors"]


@pytest.mark.parametrize(
    ("rule", "errors"),
    [
        ("centroid", 3),
        ("geometric", 6),
        ("diagonal_linear_corrected", 11),
        ("diagonal_quadratic_corrected", 1),
    ],
)
def test_other_rules_on_golub(rule, errors):
    X, y = read("golub")
    assert (leave_one_out(DistanceClassifier(rule), X, y) != y).sum() == errors


def test_the_automatic_choice_meets_its_target():
    studies = [(X.to_numpy(), y.to_numpy()) for X, y in map(read, INDEX)]
    errors = [balanced_error(AutoClassifier(), X, y, seed) for X, y in studies for seed in (0, 1)]
    assert np.mean(errors) <= 0.075
