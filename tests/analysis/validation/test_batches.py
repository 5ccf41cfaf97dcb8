import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import hdviz
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import Shuffler
from hdviz.analysis.validation.batches import batch_splits


def study(counts, signal, effect, seed=0):
    """`counts` has a row for each batch and a column for each class."""
    rng, counts = np.random.default_rng(seed), np.array(counts)
    batches, y = np.unravel_index(np.arange(counts.size).repeat(counts.ravel()), counts.shape)
    X = rng.normal(size=(len(y), 100)) + signal * y[:, None]
    return X + effect * rng.normal(size=(len(counts), 100))[batches], y, batches


def assess(*arguments):
    X, y, batches = study(*arguments)
    return hdviz.cross_validate("corrected", X, y, batches=batches)


def test_leaving_out_batches_matches_scikit_learn_and_reaches_the_headline():
    X, y, batches = study([[20, 8], [0, 12], [8, 20]], 0.6, 2, seed=1)
    result = hdviz.cross_validate("corrected", X, y, batches=batches)
    folds = LeaveOneGroupOut().split(X, y, batches)
    predicted = cross_val_predict(hdviz.DistanceClassifier(), X, y, cv=folds)
    found = result.batches
    assert found.balanced_error == pytest.approx(1 - balanced_accuracy_score(y, predicted))
    assert found.errors["error"][1] == np.mean(predicted[batches == 1] != 1)
    assert (found.counts.to_numpy() == pd.crosstab(batches, y).to_numpy()).all()
    assert found.confounded and found.worse and "clearly worse" in result.headline
    assert [note.code for note in result.notes] == ["confounded", "batch_worse"]


def test_a_signal_that_holds_in_every_batch_is_claimed_without_a_warning():
    result = assess([[10, 10]] * 3, 1, 0.2)
    assert result.headline.startswith("The classes separate very well") and not result.notes


@pytest.mark.parametrize(
    "counts", [[[20, 0], [0, 20]], [[17, 3], [3, 17]], [[10, 0], [10, 0], [0, 10], [0, 10]]]
)
def test_a_batch_effect_is_not_claimed_as_separation(counts):
    result = assess(counts, 0, 1)
    assert result.balanced_error < 0.2
    assert result.verdict == "confounded" and "cannot tell class from batch" in result.headline


def test_without_a_class_to_train_on_there_is_no_error_for_a_new_batch():
    result = assess([[15, 15], [15, 0]], 1, 0.2)
    assert np.isnan(result.batches.balanced_error)
    assert result.batches.errors["error"].isna().tolist() == [True, False]
    assert result.separates and "cannot be estimated" in result.headline


@pytest.mark.parametrize("signal", [0, 2])
def test_many_batches_of_one_class_are_evidence_as_wholes(signal):
    result = assess([[4, 0], [0, 4]] * 7, signal, 1)
    assert result.balanced_error < 0.2 and result.test.batches == "between"
    assert result.separates == bool(signal)


def test_a_subject_in_two_batches_does_not_train_for_itself_and_a_gap_is_a_batch():
    X, y, batches = study([[6, 6]] * 3, 0, 0)
    samples = Samples.of(X, y, np.arange(36) % 24, np.where(batches == 1, np.nan, batches))
    assert samples.batch_names.tolist() == [0, 2, "not given"]
    splits = batch_splits(samples)
    assert len(splits) == 3
    assert not any(set(samples.subjects[a]) & set(samples.subjects[b]) for a, b in splits)


@given(st.integers(0, 999))
def test_shuffles_keep_the_classes_of_each_batch(seed):
    rng = np.random.default_rng(seed)
    classes, batches = rng.integers(0, 3, (2, 24))
    subjects = np.arange(24) // 2 if seed % 2 else np.arange(24)
    for shuffled in Shuffler(classes, subjects, subjects, batches).draw(rng, 3):
        assert sorted(zip(batches, shuffled, strict=True)) == sorted(
            zip(batches, classes, strict=True)
        )
