"""Scenarios from the whole of their valid range, and damaged ones: an answer or a message."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdviz
from hdviz.experiments.assumption_ratios import assumption_ratios
from hdviz.experiments.normality import theoretical_laws
from hdviz.model.covariances import Covariance
from hdviz.model.means import Mean
from hdviz.model.noise import Noise
from hdviz.model.parts import Choice, Number
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.model.sizes import GrowingSize
from hdviz.report.sentences.limits import limit_sentence
from hdviz.rules.catalog import PENALTY_RANGE, RULES
from hdviz.ui.links import decode_scenario, encode_scenario
from tests import twin
from tests.strength import effort


def values(declared):
    if isinstance(declared, Choice):
        return st.sampled_from(list(declared.options))
    if not isinstance(declared, Number):
        return st.lists(specs(declared.part), max_size=declared.most)
    low = declared.low + 1e-9 * declared.above_low
    return st.sampled_from([low, declared.high, *declared.usual, *declared.usual])


def specs(part, **fixed):
    fields = {name: values(declared) for name, declared in part.declarations().items()}
    return st.fixed_dictionaries(fields | {name: st.just(value) for name, value in fixed.items()})


def any_kind(family):
    kinds = [specs(part, kind=kind) for kind, part in family.kinds().items() if part.in_menu]
    # Only some blocks can have a negative correlation.
    return st.one_of(*kinds).filter(
        lambda s: s["kind"] != "block" or s["rho"] * (s["size"] - 1) > -1
    )


def extreme(sizes, noise, most=3):
    population = {"n": sizes, "mean": any_kind(Mean), "covariance": any_kind(Covariance)}
    populations = st.lists(st.fixed_dictionaries(population), min_size=2, max_size=most)
    spec = {"format": st.just(1), "noise": noise, "populations": populations}
    return st.fixed_dictionaries(spec).map(hdviz.Scenario.from_dict)


ANY_SIZE = st.one_of(st.sampled_from([2, 2, 5, 10**9]), specs(GrowingSize))
GAUSSIAN = st.just({"kind": "gaussian"})


LINED = [key for key, rule in RULES.items() if rule.form] + ["bayes"]
ANY_P = st.sampled_from([1, 2, 7, 40, 200, 10**9, 10**12])


def assert_is_a_line(table):
    known = table.theory.notna()
    assert table.theory[known].between(0, 1).all()
    assert ((table.method != "") == known).all() and ((table.reason == "") == known).all()


@settings(max_examples=effort(20, 600))
@given(extreme(ANY_SIZE, GAUSSIAN, most=2) | extreme(ANY_SIZE, any_kind(Noise)), ANY_P)
def test_every_rule_has_a_line_and_a_limit_or_says_why_not(model, p):
    for rule in LINED:
        assert_is_a_line(hdviz.predict_errors(model, [p], rule=rule))
        limits = hdviz.error_limits(model, rule)
        assert (limits.limit.between(0, 1) | limits.reason.str.contains("not known")).all()
    for key in ["corrected.scaled", "centroid.best5", "diagonal_linear_corrected.best30"]:
        assert_is_a_line(hdviz.predict_errors(model, [p], rule=key))
    for penalty in PENALTY_RANGE:
        assert_is_a_line(hdviz.predict_errors(model, [p], rule="regularised", penalty=penalty))


def test_a_term_with_next_to_no_mass_leaves_the_limit_finite():
    tiny = {"scale": 1e-12}
    first = 2, twin.ZERO, twin.equal_correlation(0.9999) | tiny
    second = 10**9, twin.dense(-2, -2), twin.spread(twin.IDENTITY, 0.9) | tiny
    for rule in ["diagonal_linear", "diagonal_linear_corrected"]:
        limits = hdviz.error_limits(twin.scenario(first, second), rule)
        assert (limits.limit.between(0, 1) | limits.reason.str.contains("not known")).all()


def test_selection_stops_where_rounding_cannot_rank_the_features():
    tiny, many = twin.IDENTITY | {"scale": 1e-12}, {"size": 1e9, "exponent": 2}
    model = twin.scenario((2, twin.ZERO, tiny), (many, twin.dense(-1e12, 1), tiny))
    for key in ["corrected.scaled", "centroid.best5", "diagonal_linear_corrected.best30"]:
        assert_is_a_line(hdviz.predict_errors(model, [10**9], rule=key))


@settings(max_examples=effort(25, 300))
@given(extreme(ANY_SIZE, GAUSSIAN, most=4), st.sampled_from([1, 2, 7, 40]))
def test_the_line_of_any_number_of_populations_meets_the_simulation(model, p):
    theory = hdviz.predict_errors(model, [p]).theory
    found = hdviz.simulate_errors(model, [p], 2000).error[theory.notna()]
    twin.assert_within_monte_carlo_error(found, theory.dropna(), 2000, 4000, sigmas=5)


@given(extreme(ANY_SIZE, GAUSSIAN, most=4), ANY_P)
def test_theory_is_finite(model, p):
    table = hdviz.predict_errors(model, [p])
    assert table.normal.between(0, model.k / 2).all()
    if model.k > 2:
        assert table.joint.between(0, 1.05).all()
    elif p < 100:
        assert table.exact.between(0, 1).all()
    assert limit_sentence(model)
    assert not assumption_ratios(model, [2, 16, 10**6]).ratio.isna().any()
    for law in theoretical_laws(model, p, (0, 1), corrected=p != 2):
        assert law.exact is None or np.isfinite(law.exact).all(axis=None)


@settings(max_examples=70)
@given(extreme(ANY_SIZE, GAUSSIAN, most=2), st.sampled_from([1, 2, 7, 40]))
def test_simulation_meets_the_exact_error(model, p):
    found = hdviz.simulate_errors(model, [p], 2000).error
    twin.assert_within_monte_carlo_error(
        found, hdviz.predict_errors(model, [p]).exact, 2000, sigmas=5
    )


@given(extreme(st.integers(2, 4), any_kind(Noise)), st.sampled_from([1, 2, 30]))
def test_every_rule_gives_an_error(model, p):
    assert hdviz.simulate_errors(model, [p], 100).error.between(0, 1).all()
    table = hdviz.compare_rules(model, [p], ["corrected", "geometric", "ridge", "bayes"], 20)
    assert len(table) == 4 * (model.k + 1)
    assert np.isfinite(table.loc[:, "error":"difference_high"]).all(axis=None)


@given(
    extreme(ANY_SIZE, GAUSSIAN), st.sampled_from([1, 30, 10**9]), st.sampled_from([1e-9, 0.1, 0.49])
)
def test_a_plan_meets_its_targets_or_says_that_none_does(model, p, target):
    plan = hdviz.plan_samples(model, p, [target] + [0.2] * (model.k - 1))
    assert np.isfinite([*plan.errors, *plan.floor, plan.threshold]).all()
    assert plan.sizes is None or np.all(np.array(plan.errors) <= plan.goal.targets)


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=4,
)


@settings(max_examples=200)
@given(st.sampled_from(list(PRESETS.values())), JSON, st.data())
def test_any_damaged_field_gives_a_scenario_or_a_message(preset, junk, data):
    spec = node = preset.scenario.to_dict()
    while True:
        key = data.draw(st.sampled_from(list(node if isinstance(node, dict) else range(len(node)))))
        if not isinstance(node[key], dict | list) or data.draw(st.integers(0, 3)) == 0:
            break
        node = node[key]
    node[key] = junk
    try:
        model = hdviz.Scenario.from_json(json.dumps(spec))
    except hdviz.InputError as error:
        assert "Use " in str(error) or "field" in str(error) or "format" in str(error)
    else:
        assert np.isfinite(hdviz.predict_errors(model, [3]).normal).all()


@given(extreme(ANY_SIZE, any_kind(Noise), most=8))
def test_a_link_holds_the_whole_scenario(model):
    assert decode_scenario(encode_scenario(model)) == model


@given(st.integers(0, len(encode_scenario(FIGURE_2_1)) - 2), st.text(max_size=2))
def test_a_cut_link_is_refused(length, junk):
    with pytest.raises(hdviz.InputError, match="cut short or altered"):
        decode_scenario(encode_scenario(FIGURE_2_1)[:length] + junk[: length // 100])


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe\xfd", b"[" * 50_000, b" " * 10**6, b"a,b\n1,2"]
)
def test_a_file_that_is_no_scenario_is_refused(content):
    with pytest.raises(hdviz.InputError, match=r"JSON|bytes"):
        hdviz.Scenario.from_json(content)
