"""Rules compared on the same draws."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier

import hdviz
from hdviz.caching import clear_caches
from hdviz.experiments import normality
from hdviz.experiments.contestants import RULE_TITLES, read_entrants
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.rules.catalog import RULES
from hdviz.rules.split import Split
from hdviz.simulation.draws import Chunk
from hdviz.simulation.populations import Populations
from hdviz.simulation.training_sets import whole_sets
from hdviz.simulation.trials import RuleTrials
from tests import twin
from tests.twin import IDENTITY, ZERO, block, dense, scenario, spiked, toeplitz


def balanced(name, p, rules):
    table = hdviz.compare_rules(PRESETS[name].scenario, [p], rules, 1000)
    return table[table.population == 0].set_index("rule")


@pytest.mark.parametrize(
    ("name", "winner", "loser"),
    [
        ("Unequal sample sizes", "corrected", "centroid"),
        ("Equal means, unequal spread", "geometric", "corrected"),
        ("Unequal feature variances", "diagonal_linear_corrected", "corrected"),
        ("Strong spikes", "transformed", "corrected"),
        ("One strong common factor", "ridge", "corrected"),
    ],
)
def test_each_preset_shows_its_winner(name, winner, loser):
    table = balanced(name, 512, [loser, winner, "bayes"])
    assert table.difference_high[winner] < -0.1
    assert table.error["bayes"] <= table.error[winner]


def test_whole_training_sets_give_the_exact_and_the_bayes_error():
    model = scenario((4, ZERO, toeplitz(0.6)), (9, dense(), toeplitz(0.6)))
    table = hdviz.compare_rules(model, [30], ["corrected", "bayes"], 40_000).query("population > 0")
    means, sigma = twin.matrices(model, 30)
    bayes = stats.norm.sf(np.sqrt(means[1] @ np.linalg.solve(sigma[0], means[1])) / 2)
    expected = [*hdviz.predict_errors(model, [30]).exact, bayes, bayes]
    np.testing.assert_allclose(table.error, expected, atol=0.012)


@pytest.mark.parametrize("noise", ["student_t", "chi_square", "multivariate_t", "uniform"])
def test_the_bayes_rule_knows_each_noise(noise):
    fields = {} if noise == "uniform" else {"df": 5}
    model = scenario(
        (50, ZERO, IDENTITY), (50, dense(1, 0), IDENTITY | {"scale": 2}), noise=noise, **fields
    )
    law = {"chi_square": stats.chi2(5), "uniform": stats.uniform()}.get(noise, stats.t(5))
    x = np.linspace(-30, 30, 60_001)
    densities = [
        law.pdf(law.mean() + law.std() * (x - centre) / sd) * law.std() / sd
        for centre, sd in ((0, 1), (1, 2**0.5))
    ]
    found = hdviz.compare_rules(model, [1], ["bayes"], 20_000).error[0]
    assert found == pytest.approx(np.trapezoid(np.minimum(*densities), x) / 2, abs=0.008)


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    model, p = PRESETS["Unequal sample sizes"].scenario, 16
    exact = hdviz.predict_errors(model, [p]).exact.mean()
    laws = normality.theoretical_laws(model, p, (0, 1), corrected=False)
    difference = np.mean([law.exact_error for law in laws]) - exact
    covered = []
    for seed in range(100):
        table = hdviz.compare_rules(model, [p], ["corrected", "centroid"], 500, seed)
        own, other = table[table.population == 0].itertuples()
        covered.append(
            [
                own.low <= exact <= own.high,
                other.difference_low <= difference <= other.difference_high,
            ]
        )
    assert np.all(np.mean(covered, axis=0) >= 0.88)


def test_the_classical_rule_stops_when_p_reaches_n():
    table = hdviz.compare_rules(FIGURE_2_1, [2, 4, 5, 8], list(RULE_TITLES), 20)
    assert set(table.p[table.rule == "quadratic"]) == {2, 4}
    assert set(table.rule[table.p == 8]) == set(RULE_TITLES) - {"quadratic"}


def test_selection_makes_the_classical_rule_defined():
    table = hdviz.compare_rules(FIGURE_2_1, [50], ["quadratic", "quadratic.best3"], 20)
    assert set(table.rule) == {"quadratic.best3"}


@pytest.mark.parametrize(
    "second",
    [
        toeplitz(0.7, scale=2),
        spiked(0.8, direction="along"),
        toeplitz(0.2, scale=1.5) | {"spread": 0.8},
        block(0.5, 3) | {"spread": 0.6},
    ],
)
def test_the_bayes_rule_with_different_covariances(second):
    model = scenario((3, ZERO, toeplitz(0.2)), (3, dense(0.5), second))
    laws = list(map(stats.multivariate_normal, *twin.matrices(model, 7)))
    points = [law.rvs(20_000, random_state=1) for law in laws]
    expected = [np.mean(laws[i].logpdf(x) < laws[1 - i].logpdf(x)) for i, x in enumerate(points)]
    errors = hdviz.compare_rules(model, [7], ["bayes", "corrected"], 20_000).error
    twin.assert_within_monte_carlo_error(errors[1:3], expected, 20_000, 20_000)
    np.testing.assert_allclose(errors[4:], hdviz.predict_errors(model, [7]).exact, atol=0.02)


def test_a_huge_spike_does_not_round_the_rest_away():
    huge, mild = (spiked(0, size=size, direction="along") for size in (1e12, 1e4))
    first, second = (
        hdviz.compare_rules(
            scenario((9, ZERO, sigma), (9, dense(), sigma | {"scale": 3})), [40], ["bayes"], 2000
        ).error
        for sigma in (huge, mild)
    )
    np.testing.assert_allclose(first, second, atol=0.002)


@pytest.mark.parametrize("sigma", [toeplitz(0.5, scale=3), twin.spread(toeplitz(-0.5)), spiked(1)])
def test_the_summary_of_a_training_set_gives_every_rule_the_scores_of_its_samples(sigma):
    model = scenario((2, ZERO, sigma), (7, dense(), sigma), (4, dense(-1), IDENTITY))
    summarised = whole_sets(Populations.at(model.at(40)), Chunk(0, 0, 4), 3).split
    literal = Split(summarised.train, summarised.classes, summarised.queries)
    for rule in RULES.values():
        if rule.defined(40, literal.sizes):
            found, expected = rule.scores(summarised), rule.scores(literal)
            solver = 5e-3 if "svm" in rule.key else 1e-4
            np.testing.assert_allclose(found, expected, 2e-3, solver, err_msg=rule.key)


class Vandal(NearestCentroid):
    def fit(self, X, y):
        super().fit(X, y)
        X[:], y[:] = 0, 0
        return self


def own_rows(table, names):
    return table[table.rule.isin(names)].reset_index(drop=True)


@pytest.mark.parametrize("name", ["Figure 2.1", "Skewed noise", "Three populations"])
def test_adding_rules_changes_no_bit_of_the_others(name):
    few = {"paper": "corrected", "tree": ExtraTreeClassifier(), "floor": "bayes", "f": "fisher"}
    many = {"paper": "corrected", "vandal": Vandal(), "other tree": ExtraTreeClassifier()}
    many |= {key: key for key in ("dwd", "shrunken_centroids", "linear_svm", "ridge.scaled")} | few
    alone = hdviz.compare_rules(PRESETS[name], [3, 400], few, 230, seed=4)
    clear_caches()
    with ThreadPoolExecutor(2) as executor:
        together = hdviz.compare_rules(PRESETS[name], [3, 400], many, 230, 4, executor)
    pd.testing.assert_frame_equal(own_rows(together, few), alone, check_exact=True)


def test_every_way_to_name_a_rule_sees_the_same_draws():
    alike = [
        ["centroid", NearestCentroid(), hdviz.DistanceClassifier("centroid")],
        ["centroid.scaled", make_pipeline(StandardScaler(), NearestCentroid())],
        ["ridge.best5", hdviz.DistanceClassifier("ridge", select=5)],
        ["auto", hdviz.AutoClassifier()],
        [hdviz.DistanceClassifier(log=True), make_pipeline(hdviz.DistanceClassifier(log=True))],
    ]
    for rules in alike:
        table = hdviz.compare_rules(PRESETS["Three populations"], [20], dict(enumerate(rules)), 50)
        assert table.error.min() > 0
        assert (table.difference == 0).all()


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ([], "wrong_type"),
        ("corrected", "wrong_type"),
        (None, "wrong_type"),
        (["corected"], "unknown_choice"),
        (["bayes.scaled"], "unknown_choice"),
        (["ridge.best0"], "unknown_choice"),
        (["ridge.penalty2"], "unknown_choice"),
        (["regularised.penalty0"], "out_of_range"),
        ({"mine": 3}, "wrong_type"),
        ({"mine": NearestCentroid}, "wrong_type"),
        ({"mine": LinearRegression()}, "rule_failed"),
        ({"mine": QuadraticDiscriminantAnalysis(priors=[1, 2, 3], solver="none")}, "rule_failed"),
    ],
)
def test_wrong_rules_are_refused(rules, code):
    with pytest.raises(hdviz.InputError) as refusal:
        hdviz.compare_rules(FIGURE_2_1, [8], rules, 20)
    assert (refusal.value.code, refusal.value.argument) == (code, "rules")


def test_singular_covariances_give_the_bayes_error_of_their_subspace():
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.normal(size=(9, 2))).Q
    means, sigmas = np.array([[0, 0], [1, 0.5]]), [np.eye(2), np.array([[2, 1], [1, 2]])]
    flat = hdviz.Scenario.from_moments(means @ basis.T, [basis @ s @ basis.T for s in sigmas], 3)
    full = hdviz.Scenario.from_moments(means, sigmas, 3)
    found, expected = (
        hdviz.compare_rules(each, [each.fixed_p], ["bayes"], 8000).error for each in (flat, full)
    )
    twin.assert_within_monte_carlo_error(found, expected, 8000, 8000)


def test_a_slow_rule_can_be_stopped_between_training_sets():
    trials, setting = RuleTrials((read_entrants(["auto"])["auto"].contestant,)), FIGURE_2_1.at(8)
    cost = trials.cost(setting)
    assert cost.stretch < cost.chunk_size * cost.replicate / 10
    assert len(list(trials.steps(trials.prepare(setting), Chunk(0, 0, 4), 3))) == 3


def case(name, values):
    """The simulated balanced errors of a case along its own axis, by rule."""
    preset = PRESETS[name]
    table = hdviz.sweep_errors(preset, preset.over, values, preset.p, 600, rules=preset.rules)
    return table[table.population == 0].pivot(index="value", columns="rule", values="error")


def test_unequal_classes_ruin_the_margin_rules_until_they_are_corrected():
    errors = case("Unequal classes and the margin", [64, 10**6])
    assert errors.loc[64].max() < 0.42
    assert errors.loc[10**6].to_dict() == {"dwd": 0.5, "linear_svm": 0.5, "linear_svm_corrected": 0}


@pytest.mark.parametrize(
    ("name", "rule", "values", "sign"),
    [
        ("Fisher's peak at p = n", "fisher", [0.5, 1, 2], 1),
        ("The best penalty", "regularised", [0.01, 0.3, 1000], -1),
        ("Noise accumulation", "diagonal_linear", [1, 32, 1024], -1),
    ],
)
def test_each_case_turns_where_it_says(name, rule, values, sign):
    first, middle, last = sign * case(name, values)[rule]
    assert middle > max(first, last) + 0.04


def test_the_bayes_error_does_not_move_with_n():
    model = scenario((5, ZERO, IDENTITY), (5, dense(3, -0.5), IDENTITY))
    table = hdviz.sweep_errors(model, "all.n", [3, 20, 50, 200], 256, rules=["bayes"])
    np.testing.assert_allclose(table.theory, stats.norm.sf(1.5))
    twin.assert_within_monte_carlo_error(table.error, table.theory, 2000)
