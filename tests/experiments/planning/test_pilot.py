import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

import hdviz
from benchmarks.classifying import read_study, study_index
from hdviz.experiments.planning.extrapolation import LEARNING, LikelyCurves
from hdviz.experiments.planning.subsampling import Observed
from tests.twin import IDENTITY, ZERO, dense, scenario

PAPER, P = "corrected", 300


def model(n, size=0.25):
    return scenario((n, ZERO, IDENTITY), (n, dense(size, 0), IDENTITY))


def pilot(n, seed=0, size=0.25):
    X, y = hdviz.draw_samples(model(n, size), P, seed=seed)
    return np.asarray(X), np.asarray(y)


def true_error(n):
    return hdviz.predict_errors(model(n), [P]).exact.mean()


def test_the_curve_follows_the_true_error_and_its_range_usually_covers_it():
    sizes = [4, 12, 48]
    truth = np.array([true_error(n) for n in sizes])
    curves = [hdviz.learning_curve(PAPER, *pilot(16, seed), sizes) for seed in range(20)]
    error, low, high = np.array(
        [c[["error", "low", "high"]].to_numpy().T for c in curves]
    ).swapaxes(0, 1)
    assert np.abs(error.mean(axis=0) - truth).max() < 0.05
    assert 0.65 <= ((low <= truth) & (truth <= high)).mean() <= 0.97


def test_noise_promises_nothing():
    curves = pd.concat(hdviz.learning_curve(PAPER, *pilot(12, s, 0), [36]) for s in range(15))
    assert curves.error.mean() > 0.41 and (curves.high >= 0.5).mean() >= 0.6
    for method in ("curve", "formula"):
        answer = hdviz.plan_from_pilot(*pilot(12, 0, 0), 0.2, classifier=PAPER, method=method)
        assert (answer.verdict, answer.plan.sizes, answer.plan.floor) == ("no_signal", None, None)
        assert "%" not in repr(answer)


def test_nothing_is_predicted_past_what_was_tested():
    curve = hdviz.learning_curve(PAPER, *pilot(10), [5, 40, 41])
    assert curve.error.notna().tolist() == [True, True, False]
    tiny = pilot(3, size=2)
    assert hdviz.learning_curve(PAPER, *tiny, [2, 6]).error.notna().tolist() == [True, False]
    for method in ("curve", "formula"):
        assert (
            hdviz.plan_from_pilot(*tiny, 0.2, classifier=PAPER, method=method).verdict
            == "too_small"
        )
    strict = hdviz.plan_from_pilot(*pilot(20), 0.001, classifier=PAPER)
    assert (strict.verdict, strict.plan.sizes, strict.curve["size"].max()) == (
        "uncertain",
        None,
        80,
    )


@pytest.mark.parametrize("method", ["curve", "formula"])
def test_recommended_sizes_are_usually_enough(method):
    plans = [
        hdviz.plan_from_pilot(*pilot(24, seed), 0.2, 1, False, classifier=PAPER, method=method)
        for seed in range(8)
    ]
    made = [each for each in plans if each.plan.sizes]
    assert len(made) >= 4 and all(each.chance >= 0.8 for each in made)
    assert all(each.low <= each.plan.sizes <= (each.high or (np.inf,)) for each in made)
    assert np.mean([true_error(min(each.plan.sizes)) <= 0.2 for each in made]) >= 0.75


def test_the_formulas_range_usually_covers_the_true_plan_and_narrows_with_more_samples():
    truth, widths = sum(hdviz.plan_samples(model(2), P, 0.1).sizes), []
    for n in (24, 64):
        plans = [hdviz.plan_from_pilot(*pilot(n, s), 0.1, method="formula") for s in range(4)]
        low, high = np.array([[sum(end or [1e6]) for end in (p.low, p.high)] for p in plans]).T
        assert np.mean((low <= truth) & (truth <= high)) >= 0.75
        widths.append(np.median(high / low))
    assert widths[1] < widths[0]


def test_the_plan_is_for_the_classifier_in_use():
    X, y = pilot(16, size=0)
    X, y = X[:, :60], y == y[0]
    X[:, :5] += 3 * y[:, None]
    X[:, 5:] += 4 * np.random.default_rng(0).normal(size=(32, 1))
    assert hdviz.plan_from_pilot(X, y, 0.2).plan.sizes
    assert hdviz.plan_from_pilot(X, y, 0.2, classifier=PAPER).plan.sizes is None
    selecting = hdviz.DistanceClassifier(select=5)
    each, mean = (
        hdviz.plan_from_pilot(X, y, 0.05, classifier=selecting, balanced=balanced).plan.sizes
        for balanced in (False, True)
    )
    assert mean <= each


def test_subjects_and_copies_are_never_split():
    X, y = pilot(10, size=0)
    rows = np.arange(20).repeat(3)
    jitter = np.random.default_rng(0).normal(0, 0.7, (60, P))
    for values, groups in [(X[rows] + jitter, rows), (X[rows], None)]:
        curve = hdviz.learning_curve(PAPER, values, y[rows], [8, 41], groups)
        assert curve.error[0] > 0.3 and np.isnan(curve.error[1])


def test_with_batches_the_error_is_that_in_a_new_batch():
    X, y = pilot(24, size=0)
    batches = np.arange(48) % 4
    X += (
        np.random.default_rng(0).normal(0, 1, (4, P))[batches] * np.where(y == y[0], 1, -1)[:, None]
    )
    mixed, apart = (hdviz.learning_curve(PAPER, X, y, [16], batches=b) for b in (None, batches))
    assert mixed.error[0] < 0.05 < 0.2 < apart.error[0]
    assert (
        hdviz.plan_from_pilot(
            *pilot(8, size=1), 0.2, classifier=PAPER, batches=[0] * 8 + [1] * 8
        ).verdict
        == "confounded"
    )


@pytest.mark.parametrize("method", ["curve", "formula"])
def test_an_artefact_gets_no_plan_but_a_real_difference_beside_it_does(method):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    about = pd.DataFrame({"age": 50 + 16 * y + rng.normal(0, 6, 60)})
    X = rng.normal(size=(60, 100)) + 0.1 * about.to_numpy() * rng.normal(size=100)

    def verdict(X, **more):
        return hdviz.plan_from_pilot(X, y, 0.3, classifier=PAPER, method=method, **more).verdict

    assert verdict(X) == verdict(X, covariates=about, consequences=["age"]) == "enough"
    assert verdict(X, covariates=about) == "explained"
    assert verdict(X + np.outer(y, rng.normal(size=100)), covariates=about) == "enough"


def test_any_scikit_learn_classifier_will_do():
    X, y = pilot(8, size=0.4)
    theirs, ours = (hdviz.learning_curve(c, X, y, [4, 6]) for c in (NearestCentroid(), PAPER))
    assert theirs.error.to_numpy() == pytest.approx(ours.error, abs=0.04)
    choosy = hdviz.learning_curve(KNeighborsClassifier(5), X, y, [2, 6])
    assert choosy.error.notna().tolist() == [False, True]


@pytest.mark.parametrize("sizes", [[], [1], [2.5], "many"])
def test_bad_sizes_are_named(sizes):
    with pytest.raises(hdviz.InputError) as refusal:
        hdviz.learning_curve(PAPER, *pilot(4), sizes)
    assert refusal.value.argument == "sizes"


def test_a_large_pilot_that_has_levelled_off_promises_little():
    flat = Observed(
        np.geomspace(5, 875, 6), np.full((6, 2), 0.1), np.array([1000, 1000]), np.full(2, 0.05)
    )
    assert np.median(LikelyCurves(flat, LEARNING).balanced([3000])) > 0.08


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 6), st.integers(4, 3000), st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_curves_are_errors_and_never_rise_beyond_the_pilot(k, n, errors):
    sizes = np.geomspace(0.85 * n, 2, len(errors))[::-1]
    observed = Observed(sizes, np.outer(errors, np.ones(k)), np.full(k, n), np.full(k, min(errors)))
    curves = LikelyCurves(observed, LEARNING)
    each = curves.by_class([2, n, 2 * n, 6 * n])
    assert ((each >= 0) & (each <= 1)).all()
    assert (np.diff(curves.balanced([n, 2 * n, 6 * n])) <= 1e-12).all()


def unequal_pilot(large_class_errors):
    errors = np.column_stack([[0.2, 0.1, 0.02, 0]] * 3 + [large_class_errors])
    sizes, counts = np.array([2, 4, 7, 10.5]), np.array([10, 10, 10, 30])
    return LikelyCurves(Observed(sizes, errors, counts, errors[1:].min(axis=0)), LEARNING)


def test_a_class_is_not_promised_an_error_that_its_own_mistakes_refute():
    curves = unequal_pilot([4 / 30] * 4)
    each = curves.by_class([12, 25, 45])
    assert (
        np.quantile(each[..., 3], 0.1, axis=0) > 0.95 * binomtest(4, 30).proportion_ci(0.8).low
    ).all()
    assert np.median(each[:, 1, :3]) < np.median(each[:, 1, 3]) / 3
    assert (each.mean(axis=-1) >= curves.balanced([12, 25, 45]) - 1e-9).all()


def test_within_the_pilot_a_class_is_held_to_its_mistakes_at_that_size():
    hard_at_first = unequal_pilot([0.6, 0.6, 0, 0]).by_class([4])[..., 3]
    assert np.quantile(hard_at_first, 0.1) > 0.98 * binomtest(18, 30).proportion_ci(0.8).low


def test_samples_that_are_always_wrong_set_a_floor():
    X, y = pilot(30, size=0.5)
    swapped = y.copy()
    swapped[[0, 1, 2, -3, -2, -1]] = y[[-1, -1, -1, 0, 0, 0]]
    rule = hdviz.DistanceClassifier(select=100)
    clean, mislabelled = (hdviz.learning_curve(rule, X, each, [120]) for each in (y, swapped))
    assert clean.error[0] < 0.01 and 0.08 < mislabelled.error[0] < 0.12
    assert hdviz.plan_from_pilot(X, swapped, 0.08, classifier=rule).verdict == "uncertain"


@pytest.mark.skipif("alon" not in study_index(), reason="the public studies are absent")
def test_the_colon_study_is_not_forecast_far_below_its_seven_stubborn_samples():
    assert hdviz.learning_curve("auto", *read_study("alon")).error.min() > 0.08


def test_a_small_pilot_gets_a_forecast_but_no_plan_however_good_it_looks():
    small, usual = (
        hdviz.plan_from_pilot(*pilot(n, size=2), 0.3, classifier=PAPER) for n in (9, 10)
    )
    assert (small.verdict, small.plan.sizes, usual.verdict) == ("too_small", None, "enough")
    assert "Predicted" in [trace.name for trace in hdviz.plot_pilot_plan(small).data]


def test_plots_take_results_and_draw_what_they_would_have_computed():
    X, y = pilot(10, size=0.5)
    for plot, compute, arguments in [
        (hdviz.plot_learning_curve, hdviz.learning_curve, (PAPER, X, y)),
        (hdviz.plot_pilot_plan, hdviz.plan_from_pilot, (X, y, 0.2)),
        (hdviz.plot_plan, hdviz.plan_samples, (model(2), P, 0.2)),
    ]:
        assert plot(compute(*arguments)).to_json() == plot(*arguments).to_json()
    with pytest.raises(hdviz.InputError, match="plot_pilot_plan"):
        hdviz.plot_plan(hdviz.plan_from_pilot(X, y, 0.2, classifier=PAPER).plan)


@pytest.mark.parametrize("errors", [(0.2, 0.2), (0.1, 0.3), (0.05, 0.1, 0.2)])
def test_the_classes_forecasts_average_to_the_balanced_line(errors):
    sizes, counts = np.array([4, 8, 13.5]), np.full(len(errors), 15)
    seen = np.outer([1.6, 1.2, 1], errors)
    curves = LikelyCurves(Observed(sizes, seen, counts, seen[-1] / 2), LEARNING)
    classes = np.median(curves.by_class([15, 30, 60]), axis=0).mean(axis=-1)
    assert classes == pytest.approx(np.median(curves.balanced([15, 30, 60]), axis=0), abs=0.015)
