import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdviz
from hdviz.analysis.learners.procedure import TITLES
from hdviz.analysis.preprocessing.pipeline import STEPS, Preprocessing
from tests.strength import effort


@pytest.mark.parametrize("options", [{"scale": True}, {"scale": True, "select": 8}, {}])
@pytest.mark.parametrize("rule", [rule for rule in TITLES if rule != "quadratic"])
def test_a_feature_that_differs_only_by_rounding_is_constant(rule, options, draw):
    X, y = draw((16, 16), 12, shift=1)
    exact = np.column_stack([X, np.full((32, 40), 0.3)])
    rounded = exact.copy()
    rounded[:, 12:][np.random.default_rng(0).random((32, 40)) < 0.1] = 0.1 + 0.2
    rounded[:20, 12][y[:20] == 1] = 0.1 + 0.2
    exact[:, 12:] *= 2.0 ** np.arange(-20, 20)  # or they would tie in the ranks
    rounded[:, 12:] *= 2.0 ** np.arange(-20, 20)
    model = hdviz.DistanceClassifier(rule, **options)
    expected, found = (model.fit(t[:20], y[:20]).class_scores(t[20:]) for t in (exact, rounded))
    assert_allclose(found, expected, atol=1e-5)


def test_totals_and_medians_are_evened_out_before_the_log():
    row = np.array([0, 1, 3, np.nan, 6.0])
    rows = np.array([row, 7 * row, 0 * row])
    for normalise, unit in (("total", 1e5), ("median", 1000 / 3)):
        found = Preprocessing(normalise=normalise, log=True).per_sample(rows)
        assert_allclose(found, np.log2(1 + unit * np.array([row, row, 0 * row])))


def test_the_log_for_proportions_finds_rare_taxa(draw):
    X, y = draw((40, 40), 60, shift=1.5)
    X = np.exp(X + np.linspace(0, 9, 60))
    X /= X.sum(axis=1, keepdims=True)
    errors = {
        log: np.mean(hdviz.leave_one_out(hdviz.DistanceClassifier(log=log), X, y) != y)
        for log in (True, "proportions")
    }
    assert errors["proportions"] < 0.05 < 0.3 < errors[True]


VALUES = [
    (name, v)
    for name, step in STEPS.items()
    if isinstance(step.control, dict)
    for v in step.control
]


@pytest.mark.parametrize("kind", [hdviz.DistanceClassifier, hdviz.AutoClassifier])
@pytest.mark.parametrize(("name", "value"), VALUES)
def test_training_validation_and_a_saved_panel_apply_the_same_step(kind, name, value, draw):
    X, y = draw((7, 7), 30, shift=1)
    X, model, file = np.exp(X), kind(select=6, **{name: value}), io.BytesIO()
    margins = hdviz.cross_validate(model, X, y, cv=14).outcomes.scores[0, 0]
    hdviz.save_model(model.fit(X[1:], y[1:]), file)
    again = hdviz.load_model(io.BytesIO(file.getvalue()))
    assert_allclose(again.class_scores(X[:1, again.features_])[0], margins, atol=1e-6)


def proteins(kind, seed, n=20, p=500):
    rng, y = np.random.default_rng(seed), np.repeat([0, 1], n)
    X = np.random.default_rng(0).normal(25, 2, p) + rng.normal(size=(2 * n, p))
    if kind == "absent":
        X[n:, :20] = np.nan
    else:
        X[:, :20] = 23 + rng.normal(size=(2 * n, 20)) + np.where(y, -1.2, 1.2)[:, None]
        X[X < 23] = np.nan
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y


@pytest.mark.parametrize("options", [{}, {"select": 10}])
@pytest.mark.parametrize("kind", ["absent", "below the limit"])
def test_the_automatic_rule_reads_what_is_missing(kind, options):
    new, truth = proteins(kind, 99, 100)
    for seed in range(effort(2, 20)):
        model, file = hdviz.AutoClassifier(**options).fit(*proteins(kind, seed)), io.BytesIO()
        assert model.score(new, truth) >= 0.95
    hdviz.save_model(model, file)
    found = hdviz.predict(hdviz.load_model(io.BytesIO(file.getvalue())), new).table
    assert_array_equal(found.predicted, model.predict(new))


def test_markers_that_one_class_lacks_are_a_finding_and_head_the_table():
    X, y = proteins("absent", 0)
    result = hdviz.cross_validate("auto", X, y)
    assert result.separates and result.balanced_error <= 0.05 and not result.notes
    assert "missing" not in result.headline
    ranking = hdviz.rank_features("auto", X, y, resamples=0)
    found = ranking[ranking.fdr < 0.001]
    assert set(found.index) == set(range(20)) and (found.highest == 0).all()
    assert found.weight.sum() > 0.5 and set(ranking.index[:15]) < set(found.index)


def test_gaps_alone_do_not_flatter_the_automatic_choice():
    errors = []
    for seed in range(effort(6, 60)):
        rng = np.random.default_rng(seed)
        X = np.where(rng.random((40, 2000)) < 0.55, np.nan, rng.normal(size=(40, 2000)))
        found = hdviz.AutoClassifier().fit(X, np.arange(40) % 2).candidates_
        errors.append(found.inner_error[found.candidate.str.contains("gaps")].mean())
    assert np.mean(errors) > 0.42


@pytest.mark.parametrize(
    ("step", "constant"), [(0.1 + 0.2 - 0.3, True), (100.1 + 0.2 - 100.3, True), (3e-17, False)]
)
def test_what_is_left_of_a_zero_is_constant_but_a_tiny_measurement_is_not(step, constant, draw):
    X, y = draw((16, 16), 12)
    model, table = hdviz.DistanceClassifier(scale=True), np.column_stack([X, step * y])
    without, found = (model.fit(t, y).class_scores(t) for t in (X, table))
    assert np.allclose(without, found) == constant
