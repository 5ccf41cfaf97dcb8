"""A sweep equals its points, each worked out as a scenario of its own."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdviz
from hdviz.model.parameters import parameters
from hdviz.model.presets import FIGURE_2_1, PRESETS
from tests.twin import IDENTITY, ZERO, dense, scenario, scenarios

COLUMNS = ["value", "rule", "population", "error", "low", "high", "normal", "exact"]


@settings(max_examples=15)
@given(scenarios(), st.data())
def test_any_number_can_be_swept(model, data):
    parameter = data.draw(st.sampled_from(list(parameters(model).values())))
    values = [parameter.number.usual[1], parameter.number.usual[0]]
    table = hdviz.sweep_errors(model, parameter.key, values, p=6, replicates=50, seed=2)
    assert list(table.columns[:8]) == COLUMNS
    for value in values:
        one, rows = parameter.set(model, value), table[table.value == value]
        np.testing.assert_array_equal(rows.error, hdviz.simulate_errors(one, [6], 50, 2).error)
        theory = hdviz.predict_errors(one, [6])[["normal", "exact"]]
        np.testing.assert_allclose(rows[["normal", "exact"]], theory, atol=1e-7)


def test_settings_that_share_a_slow_preparation_are_told_apart():
    table = hdviz.sweep_errors(FIGURE_2_1, "all.covariance.rho", [0.1, 0.6], p=400)
    assert (abs(table.error - table.exact) < 0.04).all()
    assert table.exact[2] > table.exact[0] + 0.1


def test_the_ratio_keeps_the_proportions_of_the_samples():
    def model(first, second):
        return scenario((first, ZERO, IDENTITY), (second, dense(), IDENTITY))

    table = hdviz.sweep_errors(model(5, 10), "p/n", np.array([0.5, 10]), p=60, simulate=False)
    expected = [hdviz.predict_errors(model(n, 2 * n), [60]).exact for n in (40, 2)]
    np.testing.assert_allclose(table.exact, np.ravel(expected))
    assert table.error.isna().all()


def test_rules_are_compared_and_the_papers_has_its_theory():
    rules = {"ours": "corrected", "theirs": "ridge"}
    table = hdviz.sweep_errors(FIGURE_2_1, "1.n", [3, 5], p=16, replicates=100, rules=rules)
    expected = hdviz.compare_rules(FIGURE_2_1, [16], rules, 100)
    last = table[table.value == 5].reset_index()
    pd.testing.assert_frame_equal(last[expected.columns], expected)
    exact = hdviz.predict_errors(FIGURE_2_1, [16]).exact
    np.testing.assert_allclose(last.exact, [exact.mean(), *exact, *[np.nan] * 3])


@pytest.mark.parametrize("rules", [None, ["ridge"], ["quadratic"]])
def test_p_itself_can_be_swept(rules):
    table = hdviz.sweep_errors(PRESETS["Three populations"], "p", [8, 16], None, 20, rules=rules)
    assert list(table.columns[:8]) == COLUMNS
    assert table.value.tolist() == table.p.tolist()


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (({}, "all.n", [3]), "scenario"),
        ((FIGURE_2_1, "n", [3]), "over"),
        ((FIGURE_2_1, "all.n", 3), "values"),
        ((FIGURE_2_1, "all.n", np.array(3)), "values"),
        ((FIGURE_2_1, "all.n", []), "values"),
        ((FIGURE_2_1, "all.n", [2.5]), "values"),
        ((FIGURE_2_1, "all.covariance.rho", [np.nan]), "values"),
        ((FIGURE_2_1, "p/n", [100], 64), "values"),
        ((FIGURE_2_1, "p/n", [1e-320], 64), "values"),
        ((FIGURE_2_1, "all.n", [3], 0), "p"),
        ((FIGURE_2_1, "all.n", [3], 8, 0), "replicates"),
    ],
)
def test_wrong_arguments_are_named(arguments, fault):
    with pytest.raises(hdviz.InputError) as refusal:
        hdviz.sweep_errors(*arguments)
    assert refusal.value.argument == fault


@pytest.mark.parametrize(
    ("over", "values", "key"),
    [
        ("rule.penalty", [0.05, 3], "regularised.penalty{}"),
        ("rule.select", [2, 99], "ridge.best{}"),
    ],
)
def test_a_rules_own_number_is_an_axis(over, values, key):
    rule, columns = key.partition(".")[0], ["error", "low", "difference", "theory"]
    table = hdviz.sweep_errors(FIGURE_2_1, over, values, 30, 200, rules=["bayes", rule])
    for value in values:
        alone = hdviz.compare_rules(FIGURE_2_1, [30], ["bayes", key.format(value)], 200)
        np.testing.assert_allclose(table[table.value == value][columns], alone[columns], 1e-6)
    assert table.query("rule == @rule and population == 0").error.nunique() == 2


def test_a_penalty_reaches_a_rule_that_has_further_steps():
    rules = {"mine": hdviz.DistanceClassifier("regularised", scale=True, penalty=7)}
    table = hdviz.sweep_errors(FIGURE_2_1, "rule.penalty", [0.1], 9, 200, rules=rules)
    alone = hdviz.compare_rules(FIGURE_2_1, [9], ["regularised.scaled.penalty0.1"], 200)
    np.testing.assert_array_equal(table.error, alone.error)


def test_an_axis_that_changes_no_rule_is_refused():
    assert set(hdviz.sweep_errors(FIGURE_2_1, "rule.penalty", [1], 8, 20).rule) == {"regularised"}
    with pytest.raises(hdviz.InputError, match="changes none"):
        hdviz.sweep_errors(FIGURE_2_1, "rule.penalty", [1], rules=["ridge"])


@pytest.mark.parametrize("simulate", [True, False])
@pytest.mark.parametrize("rules", [None, ["centroid", "fisher", "ridge"]])
def test_every_row_has_its_rules_own_line(rules, simulate):
    model = PRESETS["Ten informative features"]
    table = hdviz.sweep_errors(model, "all.n", [10], 90, 20, rules=rules, simulate=simulate)
    assert set(table.rule) == set(rules or ["corrected"])
    for rule, rows in table[table.population > 0].groupby("rule"):
        expected = hdviz.predict_errors(model, [90], rule=rule)
        np.testing.assert_allclose(rows.theory, expected.theory)
        assert list(rows.method) == list(expected.method)
        assert rows.theory.isna().all() == (rule == "ridge") == all(rows.reason)


@pytest.mark.parametrize(
    ("over", "named", "free"),
    [
        ("rule.penalty", "regularised.penalty3", "regularised"),
        ("rule.select", "corrected.best3", "corrected"),
    ],
)
def test_an_axis_leaves_alone_a_number_that_a_rules_name_shows(over, named, free):
    table = hdviz.sweep_errors(FIGURE_2_1, over, [1, 3, 12], 16, 200, rules=[named, free])
    errors = table.query("population == 0").pivot(index="value", columns="rule", values="error")
    assert (errors[named] == errors[free][3]).all() and errors[free].nunique() > 1
    with pytest.raises(hdviz.InputError, match=f"Add '{free}'"):
        hdviz.sweep_errors(FIGURE_2_1, over, [2], rules=["bayes", named])
