import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import balanced_accuracy_score, confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from hdviz import DistanceClassifier, FullTest, InputError, cross_validate
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import Folds, Shuffler, deal_folds
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.procedure import TITLES, Procedure
from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.models.prediction import predict
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.analysis.validation.held_out import held_out_steps
from hdviz.analysis.validation.intervals import wilson
from hdviz.progress import finish
from hdviz.report.sentences.methods import methods_paragraph
from tests.analysis.validating import validate
from tests.strength import effort

SELECTING = Procedure("corrected", Preprocessing(scale=True, select=10))


def test_results_match_scikit_learn_on_the_same_folds(draw):
    X, y = draw((14, 21), 80, shift=0.4)
    X[::5, 3] = np.nan
    result = validate(Samples.of(X, y), SELECTING)
    classifier = DistanceClassifier(scale=True, select=10)
    folds = PredefinedSplit(result.samples.fold)
    w = cross_val_predict(classifier, X, y, cv=folds, method="decision_function")
    assert_allclose(result.samples.margin, np.where(y == 1, w, -w))
    assert_array_equal(result.confusion, confusion_matrix(y, w >= 0))
    assert result.balanced_error == pytest.approx(1 - balanced_accuracy_score(y, w >= 0))
    low, high = wilson(result.classes.errors, [14, 21])
    assert (result.classes.low < low).all() and (result.classes.high > high).all()
    assert result.missing == result.samples.missing.sum() == 7
    assert result.scheme == "stratified 10-fold cross-validation"


@pytest.mark.parametrize("rule", ["corrected", "auto"])
def test_selection_on_pure_noise_stays_at_chance(rule, draw):
    procedure = Procedure(rule, SELECTING.preprocessing)
    studies = [Samples.of(*draw((15, 15), 1000, seed=seed)) for seed in range(20)]
    errors = [validate(samples, procedure, cv=5).balanced_error for samples in studies]
    assert np.mean(errors) == pytest.approx(0.5, abs=0.07)


def test_repeated_measurements_do_not_leak(draw):
    X, y = draw((20, 20), 200)
    X, y, groups = X.repeat(3, axis=0), y.repeat(3), np.arange(40).repeat(3)
    procedure = Procedure("nearest_neighbour")
    assert validate(Samples.of(X, y), procedure).balanced_error > 0.3
    result = validate(Samples.of(X, y, groups), procedure)
    assert result.balanced_error > 0.3
    single = validate(Samples.of(X[::3], y[::3]), procedure)
    assert_allclose(result.classes[["low", "high"]], single.classes[["low", "high"]])


@given(st.integers(0, 999), st.integers(2, 12))
def test_folds_and_permutations_respect_subjects(seed, count):
    rng = np.random.default_rng(seed)
    subjects = np.arange(12).repeat(rng.integers(1, 4, 12))
    classes = np.where(subjects < 6, subjects % 3, rng.integers(0, 3, len(subjects)))
    folds = deal_folds(classes, subjects, count, seed)
    permuted = Shuffler(classes, subjects, folds).draw(rng)[0]
    table = pd.DataFrame({"fold": folds, "old": classes, "new": permuted}).groupby(subjects)
    assert (table.fold.nunique() == 1).all()
    assert_array_equal(table.old.nunique(), table.new.nunique())
    for labels in (classes, permuted):
        assert all(set(labels[folds != fold]) == {0, 1, 2} for fold in set(folds))


@pytest.mark.parametrize(
    "procedure", [Procedure("auto"), Procedure("ridge", Preprocessing(scale=True)), SELECTING]
)
def test_cached_work_does_not_remember_the_labels(procedure, draw):
    samples = Samples.of(*draw((12, 12), 50, shift=1))
    used, fresh = learner_of(procedure, samples), learner_of(procedure, samples)
    folds, other = Folds(np.arange(24) % 4), samples.classes[::-1]
    for _ in range(3):
        finish(held_out_steps(used, folds))
    assert_allclose(*(finish(held_out_steps(each, folds, other)).scores for each in (used, fresh)))


@pytest.mark.parametrize(("procedure", "repeats"), [(Procedure(), 1), (SELECTING, 2)])
def test_p_values_are_calibrated_on_noise(procedure, repeats, draw):
    def p_value(seed):
        X, y = draw((8, 10), 30, seed=seed)
        rows = np.arange(18).repeat(repeats)
        learner = learner_of(procedure, Samples.of(X[rows], y[rows], rows))
        folds = Folds(deal_folds(y[rows], rows, 3, seed))
        return finish(FullTest(19).steps(learner, folds, seed)).p_value

    p_values = np.array([p_value(seed) for seed in range(effort(80, 1000))])
    assert (p_values <= 0.1).mean() <= effort(0.17, 0.12)
    assert 0.45 < p_values.mean() < 0.68


def test_a_real_difference_gets_the_smallest_p_value_and_a_paragraph(draw):
    samples = Samples.of(*draw((12, 13), 60, shift=2))
    result = cross_validate(SELECTING, samples.values, samples.classes, cv=4, test=FullTest(99))
    assert result.p_value == 0.01
    text = methods_paragraph(samples, result)
    for fact in ("25 samples", "top 10", "4-fold", "error was 0.0%", "99 permutations", "p = 0.01"):
        assert fact in text


@pytest.mark.parametrize("rule", [rule for rule in TITLES if rule != "quadratic"])
@pytest.mark.parametrize("p", [1, 50])
def test_two_samples_a_class_are_enough(rule, p, draw):
    result = cross_validate(rule, *draw((2, 2), p, shift=30))
    assert result.balanced_error == 0
    assert result.p_value > 0.15


def test_a_job_too_large_is_refused_or_takes_a_cheaper_route(draw):
    samples = Samples.of(*draw((2500, 2500), 6, shift=3))
    with pytest.raises(InputError, match="5,000 samples"):
        validate(samples, Procedure("linear_svm"))
    assert validate(samples, Procedure("auto"), cv=2).balanced_error < 0.02


def test_new_samples_are_matched_by_name(draw):
    X, y = draw((6, 6, 6), 4, shift=9)
    features = pd.DataFrame(X, columns=["a", "b", "d", "c"])
    fitted = Fitted(Samples.of(features, y), Procedure())
    result = predict(fitted, features.iloc[:, [3, 0, 1, 2]].assign(extra="text"))
    scores = DistanceClassifier().fit(X, y).class_scores(X)
    assert_allclose(result.table.filter(like="score"), scores)
    assert_allclose(result.table.margin, np.diff(np.sort(scores))[:, 0] / 2)
    assert_array_equal(result.table.predicted, y)
    assert result.ignored == ("extra",)
    with pytest.raises(InputError, match="lack 1 of 4 features"):
        predict(fitted, features.drop(columns="c"))
    with pytest.raises(InputError, match="is missing for"):
        predict(fitted, features * np.nan)
