"""Rules compared on the same draws."""

import numpy as np
import pytest
from scipy import stats

import hdviz
from hdviz.experiments import normality
from hdviz.experiments.contestants import RULE_TITLES
from hdviz.model.presets import FIGURE_2_1, PRESETS
from tests import twin
from tests.twin import IDENTITY, ZERO, dense, scenario, toeplitz


def balanced(name, p, rules):
    table = hdviz.compare_rules(PRESETS[name].scenario, [p], rules, 1000)
    return table[table.population == 0].set_index("rule")


@pytest.mark.parametrize(
    ("name", "winner", "loser"),
    [
        ("Unequal sample sizes", "corrected", "centroid"),
        ("Equal means, unequal spread", "geometric", "corrected"),
        ("Unequal feature variances", "diagonal_linear_corrected", "corrected"),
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
    table = hdviz.compare_rules(FIGURE_2_1, [2, 4, 5, 8], list(RULE_TITLES), 30)
    assert set(table.p[table.rule == "quadratic"]) == {2, 4}
    assert set(table.rule[table.p == 8]) == set(RULE_TITLES) - {"quadratic"}
