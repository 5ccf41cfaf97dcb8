"""Every rule's line: against counted errors, against closed forms, and where it must stop."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import ndtr

import hdviz
from hdviz.experiments.lines import theory_line
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.rules.catalog import RULES
from hdviz.theory.lines.methods import METHODS
from tests import twin
from tests.strength import effort
from tests.twin import (
    IDENTITY,
    ZERO,
    block,
    dense,
    equal_correlation,
    fixed_count,
    power_law,
    scenario,
    sparse,
    spiked,
    spread,
    toeplitz,
)

LINED = [key for key, rule in RULES.items() if rule.form] + ["bayes"]
BY_MEANS = ["corrected", "centroid", "saranadasa"]


def pair(first, second=None, mean=None, sizes=(10, 14), **noise):
    return scenario((sizes[0], ZERO, first), (sizes[1], mean or dense(), second or first), **noise)


def line(model, p, rule="corrected", **more):
    return hdviz.predict_errors(model, [p], rule=rule, **more).theory.to_numpy()


def assert_meets_simulation(model, p, rules, replicates, slack=0.008):
    table = hdviz.compare_rules(model, [p], rules, replicates).query("population > 0")
    allowed = slack + 0.9 * (table.high - table.low)  # three and a half standard errors
    assert ((table.theory - table.error).abs() <= allowed).all(), table


@pytest.mark.parametrize(
    ("model", "p"),
    [
        (pair(toeplitz(0.3), toeplitz(0.3, scale=1.1), dense(0.8)), 100),
        (pair(spread(IDENTITY), block(0.3), sparse(0.9), (12, 9)), 96),
    ],
)
def test_every_line_meets_its_simulation(model, p):
    assert_meets_simulation(model, p, LINED, effort(5000, 40_000))


@pytest.mark.parametrize("p", [3, 15, 22, 30])
def test_the_linear_rules_on_both_sides_of_p_equal_to_n(p):
    rules = ["fisher", "regularised.penalty0.03", "regularised.penalty3", "dwd", "linear_svm"]
    model = pair(power_law(0.3), mean=dense(2, -0.5))
    assert_meets_simulation(model, p, rules, effort(3000, 40_000), slack=0.015)


def test_the_lines_hold_at_a_billion_features():
    model = pair(toeplitz(0.4), mean=dense(1.1, -0.25), sizes=(9, 9))
    rules = [key for key, rule in RULES.items() if rule.form and rule.from_gram]
    assert_meets_simulation(model, 10**9, rules, effort(4000, 40_000))


@pytest.mark.parametrize(
    "key",
    ["diagonal_linear.best5", "centroid.best20", "corrected.scaled.best60", "corrected.scaled"],
)
def test_selected_and_scaled_features(key):
    model = pair(power_law(0.2), mean=fixed_count(0.7, 10, "first"), sizes=(12, 18))
    assert_meets_simulation(model, 150, [key], effort(4000, 40_000))


@pytest.mark.parametrize(
    ("covariance", "mean", "noise", "k"),
    [
        (spiked(0.8), sparse(1, 0.8), {}, 3),
        (spiked(0.8), sparse(1, 0.8), {"noise": "chi_square", "df": 2}, 2),
        (power_law(0.9), sparse(0.2, 0.5), {"noise": "student_t", "df": 5}, 2),
        (spread(equal_correlation(0.4)), dense(1, 0), {}, 3),
        (IDENTITY, sparse(1, 0.5), {"noise": "multivariate_t", "df": 6}, 2),
    ],
)
def test_the_limit_law_is_within_a_point_and_a_half(covariance, mean, noise, k):
    means = [ZERO, mean, mean | {"size": -mean["size"]}][:k]
    model = scenario(*((3 + i, each, covariance) for i, each in enumerate(means)), **noise)
    table, count = hdviz.predict_errors(model, [1024]), effort(4000, 40_000)
    assert set(table.method) == {"limit law"}
    found = hdviz.simulate_errors(model, [1024], count)
    assert ((table.theory - found.error).abs() < 0.005 + 0.9 * (found.high - found.low)).all()


def test_the_limit_law_finds_a_common_factor_among_rising_variances():
    model = pair(spread(equal_correlation(0.4), 0.9), mean=sparse(2.5, 0.7), sizes=(7, 9))
    assert_allclose(line(model, 1100, exact=False), line(model, 1100), atol=0.005)


@pytest.mark.parametrize("p", [4, 300])
def test_uncorrected_rules_feel_skewed_noise(p):
    model = pair(IDENTITY, mean=dense(1.2, -0.25), sizes=(4, 5), noise="chi_square", df=2)
    assert_meets_simulation(model, p, BY_MEANS, effort(10_000, 100_000))


@settings(max_examples=effort(25, 200))
@given(twin.scenarios(most=2), st.sampled_from([2, 9, 60, 200]), st.sampled_from(BY_MEANS))
def test_the_limit_law_meets_the_exact_error(model, p, rule):
    assert_allclose(line(model, p, rule, exact=False), line(model, p, rule), atol=0.02)


@settings(max_examples=effort(15, 200))
@given(twin.covariances, twin.means, st.sampled_from([5, 150, 260]), st.sampled_from([1, 1.2]))
def test_a_line_from_the_structure_is_that_from_the_whole_matrices(covariance, mean, p, scale):
    model = pair(covariance, covariance | {"scale": scale}, mean)
    given_whole = hdviz.Scenario.from_moments(*twin.matrices(model, p), model.at(p).sizes)
    for rule in LINED:
        fast, slow = line(model, p, rule), line(given_whole, p, rule)
        exact = rule in [*BY_MEANS, "bayes"]
        assert not (np.abs(fast - slow) > (1e-4 if exact else 0.006)).any(), rule


@pytest.mark.parametrize("p", [8, 500, 10**5])
def test_the_bayes_line_of_ar1_is_its_closed_form(p):
    rho, shift = 0.8, 3 / p**0.5
    distance = shift**2 * (p * (1 - rho) + 2 * rho) / (1 + rho)
    found = line(pair(toeplitz(rho), mean=dense(3, -0.5)), p, "bayes")
    assert_allclose(found, ndtr(-(distance**0.5) / 2), rtol=1e-4)


@pytest.mark.parametrize("rule", ["fisher", "regularised", "diagonal_linear", "linear_svm", "dwd"])
def test_with_a_billion_samples_a_linear_rule_is_the_bayes_rule(rule):
    model = pair(IDENTITY, mean=dense(3, -0.5), sizes=(10**9, 10**9))
    assert_allclose(line(model, 50, rule), ndtr(-1.5), atol=1e-4)


def test_fishers_error_peaks_where_p_meets_the_degrees_of_freedom():
    model = pair(IDENTITY, mean=fixed_count(3, 1), sizes=(20, 20))
    table = hdviz.predict_errors(model, range(10, 70), rule="fisher").query("population == 1")
    assert table.p[table.theory.idxmax()] in (38, 39)


def test_each_setting_takes_its_own_penalty():
    setting, penalties = FIGURE_2_1.at(16), [1e-3, 1, 1e15]
    together = theory_line([setting] * 3, "regularised", penalties).errors
    assert_allclose(together, [line(FIGURE_2_1, 16, "regularised", penalty=x) for x in penalties])
    assert_allclose(together[-1], line(FIGURE_2_1, 16, "centroid"), atol=0.003)


@pytest.mark.parametrize(
    ("model", "p", "rule", "reason"),
    [
        (FIGURE_2_1, 64, "ridge", "no formula"),
        (FIGURE_2_1, 64, "corrected.best5", "independent features"),
        (FIGURE_2_1, 16, "nearest_neighbour", "many directions"),
        (PRESETS["Three populations"], 64, "dwd", "two populations"),
        (PRESETS["Skewed noise"], 64, "fisher", "Gaussian"),
        (PRESETS["Dependent heavy tails"], 64, "geometric", "varies too much"),
        (pair(IDENTITY, sizes=(3, 3)), 64, "diagonal_linear", "few samples"),
        (pair(equal_correlation(0.5)), 500, "diagonal_linear", "strong spike"),
        (pair(equal_correlation(0.5), spiked(0.9)), 500, "regularised", "different directions"),
        (pair(IDENTITY, IDENTITY | {"scale": 100}), 2, "dwd", "differ too much in spread"),
        (pair(toeplitz(0.99, 2)), 60, "bayes", "singular"),
        (pair(IDENTITY, mean=dense(0.3, 0), sizes=(200, 5000)), 3, "linear_svm", "given up"),
    ],
)
def test_a_line_stops_where_it_cannot_be_trusted(model, p, rule, reason):
    table = hdviz.predict_errors(model, [p], rule=rule)
    assert table.theory.isna().all() and table.reason.str.contains(reason).all()


def test_the_papers_own_example_has_every_line_and_each_is_named():
    for rule in LINED:
        table = hdviz.predict_errors(FIGURE_2_1, [256, 1024, 10**9], rule=rule)
        assert set(table.method) <= set(METHODS)
        assert (table.exact.notna() == (table.method == "exact")).all()


@pytest.mark.parametrize("rule", ["svm", 3, None])
def test_an_unknown_rule_is_refused(rule):
    with pytest.raises(hdviz.InputError, match="rule"):
        hdviz.predict_errors(FIGURE_2_1, [4], rule=rule)


def test_a_distant_third_population_does_not_round_the_others_spread_away():
    model = scenario(*((10, mean, IDENTITY) for mean in (ZERO, dense(1, -0.25), dense(1, 1))))
    assert_meets_simulation(model, 10**9, ["geometric"], 2000)


@pytest.mark.parametrize(("size", "scale"), [(1e-6, 1), (1e-12, 1), (0, 1 + 1e-8)])
def test_the_bayes_rule_tells_apart_populations_that_hardly_differ(size, scale):
    model = pair(IDENTITY, IDENTITY | {"scale": scale}, dense(size, 0))
    assert_meets_simulation(model, 18, ["bayes"], 4000)


FACTOR = equal_correlation(0.9)


@pytest.mark.parametrize(
    ("model", "p", "rule"),
    [
        (pair(power_law(1) | {"scale": 0.5}, toeplitz(0.3, 0.2), ZERO, (3, 6)), 9, "corrected"),
        (pair(IDENTITY | {"scale": 0.5}, FACTOR, ZERO, (3, 4)), 20, "centroid"),
        (pair(IDENTITY, toeplitz(0.9, 0.2, scale=0.5), dense(0.4, 0), (4, 2)), 20, "centroid"),
        (pair(spread(FACTOR, 0.9), block(0.9, 6), ZERO, (3, 3)), 200, "saranadasa"),
    ],
)
def test_the_limit_law_follows_a_spike_through_the_other_populations_noise(model, p, rule):
    assert_allclose(line(model, p, rule, exact=False), line(model, p, rule), atol=0.016)


MARGINS = ["linear_svm", "linear_svm_corrected", "dwd"]
FIRST = fixed_count(2, 1, "first")


@pytest.mark.parametrize(
    ("model", "p", "stopped", "kept"),
    [
        (
            pair(spiked(1), IDENTITY, dense(1, -0.2), (10, 20)),
            10**6,
            ["fisher", "geometric"],
            ["regularised"],
        ),
        (pair(spiked(0.8), IDENTITY, dense(1, -0.2), (10, 20)), 10**9, ["fisher"], ["regularised"]),
        (pair(spiked(0.6), IDENTITY, dense(0.05, 0), (31, 31)), 30_000, ["dwd"], ["geometric"]),
        (pair(IDENTITY | {"scale": 30}, IDENTITY, dense(6, -0.25), (9, 9)), 10**7, ["fisher"], []),
        (PRESETS["One strong common factor"], 1024, ["linear_svm_corrected"], ["linear_svm"]),
        (PRESETS["Strong spikes"], 10**9, ["linear_svm_corrected"], ["linear_svm"]),
        (pair(power_law(3), mean=fixed_count(0.02, 2, "last")), 300, ["linear_svm_corrected"], []),
        (pair(block(0.95, 20), IDENTITY, dense(0.5, 0), (12, 20)), 8, MARGINS, ["regularised"]),
        (pair(toeplitz(0.8), toeplitz(-0.8), dense(0.5, 0), (12, 20)), 5, MARGINS, ["fisher"]),
        (pair(IDENTITY, mean=dense(1, 0), sizes=(10, 20)), 1, ["linear_svm"], ["fisher"]),
        (FIGURE_2_1, 2, ["linear_svm_corrected"], ["dwd"]),
        (
            pair(IDENTITY, None, FIRST, (3, 6), noise="student_t", df=4.1),
            200,
            ["centroid"],
            ["corrected"],
        ),
        (pair(IDENTITY, None, FIRST, (3, 6), noise="chi_square", df=0.1), 200, ["corrected"], []),
        (pair(IDENTITY, sizes=(11, 11), noise="chi_square", df=0.2), 285, ["geometric"], []),
    ],
)
def test_a_line_that_would_be_far_off_stops_and_its_neighbours_stay(model, p, stopped, kept):
    for rule in stopped:
        assert np.isnan(line(model, p, rule)).all(), rule
    if kept:
        assert_meets_simulation(model, p, kept, effort(3000, 40_000), slack=0.015)
