"""Every call settles ids, copies and mixtures alike."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier

import hdviz
from hdviz.analysis.checks.samples import Samples


@pytest.mark.filterwarnings("ignore:.*as one subject")
@pytest.mark.parametrize("jitter", [0, 0.1])
@pytest.mark.parametrize("classifier", ["corrected", "nearest_neighbour", KNeighborsClassifier(1)])
def test_leaving_one_out_joins_copies_as_cross_validation_does(classifier, jitter, draw):
    X, y = draw((9, 9), 300)
    X, y = X.repeat(2, axis=0) + jitter * draw((18, 18), 300, seed=1)[0], y.repeat(2)
    with pytest.warns(UserWarning, match="count.* as one subject"):
        predicted = hdviz.leave_one_out(classifier, X, y)
    assert_array_equal(predicted, hdviz.cross_validate(classifier, X, y, cv=18).samples.predicted)
    assert_array_equal(predicted, hdviz.leave_one_out(classifier, X, y, np.arange(36) // 2))


@pytest.fixture
def named(draw):
    X, y = draw((12, 12), 40, shift=2)
    ids = pd.Index([f"s{i}" for i in range(24)])
    fields = pd.DataFrame({"y": y, "subject": np.arange(24) // 2, "site": np.arange(24) // 12}, ids)
    return pd.DataFrame(X, ids), fields.assign(age=np.arange(24.0))


@pytest.mark.parametrize("numbered", [False, True])
def test_pandas_objects_are_joined_by_id(named, numbered):
    X, fields = (part.reset_index(drop=True) if numbered else part for part in named)
    shuffled = fields.sample(frac=1, random_state=0)
    results = [
        hdviz.cross_validate("corrected", X, f.y, f.subject, f.site, covariates=f[["age"]])
        for f in (fields, shuffled)
    ]
    assert str(results[0]) == str(results[1]) and results[0].balanced_error == 0
    assert results[0].explanation.table.equals(results[1].explanation.table)
    model = hdviz.DistanceClassifier().fit(X, shuffled.y, shuffled.subject)
    assert_array_equal(model.predict(X), fields.y)
    assert_array_equal(hdviz.leave_one_out(model, X, shuffled.y), fields.y)
    assert hdviz.validate_external(model, X + 0.1, shuffled.y).balanced_error == 0


def test_labels_of_more_samples_are_joined_too_and_rows_without_ids_go_in_order(named):
    X, fields = named
    assert_array_equal(Samples.of(X[4:], fields.y[::-1]).classes, fields.y[4:])
    for labels in (fields.y.reset_index(drop=True), fields.y.rename(str.upper)):
        assert_array_equal(Samples.of(X, labels).classes, fields.y)


def test_ids_that_only_partly_agree_in_another_order_are_refused(named):
    X, fields = named
    with pytest.raises(hdviz.InputError, match="“s3” not in it") as caught:
        Samples.of(X, fields.y.rename({"s3": "S3"})[::-1])
    assert (caught.value.code, caught.value.argument) == ("unmatched_ids", "y")


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_sparse_matrix_is_taken_within_the_limits(kind, draw):
    X, y = draw((8, 8), 30, shift=1)
    X[X < 0.5] = 0
    assert str(hdviz.cross_validate("corrected", kind(X), y)) == str(
        hdviz.cross_validate("corrected", X, y)
    )
    model = hdviz.AutoClassifier().fit(kind(X), y)
    assert_array_equal(model.predict(kind(X)), hdviz.predict(model, kind(X)).table.predicted)
    with pytest.raises(hdviz.InputError) as caught:
        hdviz.cross_validate("corrected", kind((20_000, 100_000)), y)
    assert caught.value.code == "too_large"


@given(st.integers(0, 999), st.sampled_from([15, 60, 400]), st.integers(2, 5), st.integers(2, 9))
def test_mixtures_are_left_out_and_only_they(seed, p, parents, digits):
    rng, y = np.random.default_rng(seed), np.repeat([0, 1], 12)
    X = rng.lognormal(rng.normal(2, 1, p), 0.5, (24, p))
    weights = rng.dirichlet(np.full(parents, 5), 6)
    made = [each @ X[12 + rng.choice(12, parents, replace=False)] for each in weights]
    found = Samples.of(np.vstack([X, made]).round(digits), np.append(y, [1] * 6))
    # Among few features only a sample's nearest few can be tried as its parents.
    assert set(found.mixtures) == set(range(24, 30)) or (
        p < 30 and min(found.mixtures, default=24) >= 24
    )


@pytest.mark.parametrize("noise", [0, 1e-4, 1e-2])
def test_a_table_of_few_dimensions_has_no_mixtures(noise):
    rng = np.random.default_rng(0)
    X = rng.random((80, 3)) @ rng.normal(size=(3, 200)) + noise * rng.normal(size=(80, 200))
    assert not Samples.of(X, np.arange(80) % 2).mixtures


def test_two_people_whom_one_taxon_dominates_are_not_copies():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = rng.lognormal(rng.normal(0, 1.5, 150), 2, (40, 150)) * (rng.random((40, 150)) < 0.4)
        X[[0, 2], 7] = X[[0, 2]].sum(axis=1) * [60, 150]
        X = np.vstack([X, X[5] * rng.lognormal(0, 0.01, 150)])
        X /= X.sum(axis=1, keepdims=True)
        assert hdviz.check_data(X).copies["sample"].tolist() == [5, 40]


@pytest.mark.parametrize("spelling", ["{}", "{:05}"])
def test_ids_are_joined_whether_they_are_text_or_numbers(named, spelling):
    X, fields = (part.set_axis(np.arange(100, 124)) for part in named)
    shuffled = fields.y.sample(frac=1, random_state=0)
    assert_array_equal(Samples.of(X.rename(spelling.format), shuffled).classes, fields.y)
    assert_array_equal(Samples.of(X, shuffled.rename(spelling.format)).classes, fields.y)


def test_a_score_joins_by_id_too(named):
    X, fields = named
    assert hdviz.DistanceClassifier().fit(X, fields.y).score(X, fields.y[::-1]) == 1
