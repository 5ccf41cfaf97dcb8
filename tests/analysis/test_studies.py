"""Published counts on the public studies, which are kept outside the project."""

from functools import cache

import numpy as np
import pytest

from benchmarks.classifying import STUDIES, balanced_error, read_study, study_index
from hdviz import (
    AutoClassifier,
    DistanceClassifier,
    check_data,
    cross_validate,
    leave_one_out,
    predict,
    rank_features,
)

INDEX = study_index()
pytestmark = pytest.mark.skipif(not INDEX, reason=f"{STUDIES} is absent")
read = cache(read_study)


@pytest.mark.filterwarnings("ignore:.*near-copies")
@pytest.mark.parametrize("name", INDEX)
def test_leave_one_out_counts(name):
    X, y = read(name)
    predicted = leave_one_out(DistanceClassifier(), X, y)
    assert (predicted == cross_validate("corrected", X, y).samples.predicted).all()
    # One of Khan's test arrays is a training array again, and the published count leaves it in.
    twins = check_data(X, y).copies["sample"].tolist()
    assert twins == (["EWS-T13", "TEST-21"] if name == "khan" else [])
    for twin in twins:
        alone = DistanceClassifier().fit(X.drop(twin), y.drop(twin))
        predicted[X.index.get_loc(twin)] = alone.predict(X.loc[[twin]])[0]
    assert (predicted != y).sum() == INDEX[name]["leave_one_out_errors"]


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
    assert np.mean([balanced_error(AutoClassifier(), X, y, seed=0) for X, y in studies]) <= 0.07


def test_hepsin_leads_in_singh():
    assert rank_features(AutoClassifier(), *read("singh"), resamples=0).index[0] == "37639_at"


@pytest.mark.parametrize("select", [None, 20])
def test_golubs_test_set_is_flagged_only_in_log2(select):
    X, y = read("golub")
    model = AutoClassifier(select=select).fit(X[:38], y[:38])
    assert not predict(model, X[38:]).table.unlike.any()
    assert predict(model, np.log2(X[38:].clip(lower=1))).table.unlike.all()
