"""A stand-in against the model itself: its dense matrices, and whole training sets."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from scipy import stats
from sklearn.neighbors import NearestCentroid

import hdviz
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.rules.catalog import RULES
from hdviz.rules.distance import decide
from hdviz.rules.split import Split
from hdviz.simulation import cost, trials
from hdviz.simulation.draws import Chunk
from hdviz.simulation.stand_in import stand_in
from hdviz.simulation.training_sets import StandInSets
from tests import twin
from tests.strength import effort
from tests.twin import (
    IDENTITY,
    ZERO,
    block,
    dense,
    equal_correlation,
    power_law,
    scenario,
    sparse,
    spiked,
    spread,
    toeplitz,
)

P = 1100
# Pairs of covariances, and the signal at which the errors are far from both 0 and one half.
MODELS = {
    "spikes": (spiked(0.8, 0.4), spiked(0.7, scale=1.05), 1),
    "fading": (toeplitz(0.3, 1 / 3), toeplitz(0.3, 1 / 3, 1.05), 1),
    "two fadings": (toeplitz(0.2), toeplitz(-0.6), 1),
    "rising": (spread(toeplitz(0.4)), spread(toeplitz(0.5), 0.2), 1),
    "blocks": (block(0.5, 8), IDENTITY, 1),
    "steep": (power_law(2), power_law(2, 1.5), 0.15),
    "factor": (spread(equal_correlation(0.2)), equal_correlation(0.1), 1.5),
}


def model_of(name, exponent=-0.25):
    first, second, size = MODELS[name]
    return scenario((5, ZERO, first), (9, dense(1.3 * size, exponent), second))


@settings(max_examples=effort(12, 150))
@given(twin.scenarios())
def test_it_keeps_the_moments_of_every_inner_product(model):
    small = stand_in(model.at(P), 8)
    assume(small)
    means, sigmas = twin.matrices(model, P)
    own = [each.dense() for each in small.operators]
    gaps, own_gaps = np.subtract(means, means[0]), small.means - small.means[0]
    np.testing.assert_allclose(own_gaps @ own_gaps.T, gaps @ gaps.T, 1e-6, 1e-9)
    for i, sigma in enumerate(sigmas):
        assert np.trace(own[i]) + small.floors[i] @ small.counts == pytest.approx(np.trace(sigma))
        np.testing.assert_allclose(
            own_gaps @ own[i] @ own_gaps.T, gaps @ sigma @ gaps.T, 1e-5, 1e-6
        )
    for i, j in itertools.combinations_with_replacement(range(model.k), 2):
        found = np.vdot(own[i], own[j]) + small.floors[i] * small.floors[j] @ small.counts
        assert found == pytest.approx(np.vdot(sigmas[i], sigmas[j]), rel=2e-3)
    third = np.trace(own[0] @ own[0] @ own[0]) + small.floors[0] ** 3 @ small.counts
    assert third == pytest.approx(np.vdot(sigmas[0] @ sigmas[0], sigmas[0]), rel=0.1)


def literal_split(model, sets):
    rng, train, new = np.random.default_rng(1), [], []
    for mean, sigma, n in zip(*twin.matrices(model, P), model.at(P).sizes, strict=True):
        root = np.linalg.cholesky(sigma).T.astype(np.float32)
        x = (rng.standard_normal((sets * (n + 1), P), np.float32) @ root).reshape(
            sets, -1, P
        ) + mean
        train.append(x[:, :n])
        new.append(x[:, n:])
    return Split(np.hstack(train), np.repeat([0, 1], model.at(P).sizes), np.hstack(new))


@pytest.mark.parametrize("name", MODELS)
def test_every_rule_scores_as_on_whole_training_sets(name):
    model, sets = model_of(name), effort(300, 3000)
    setting, whole = model.at(P), literal_split(model, sets)
    drawn = StandInSets.of(setting, stand_in(setting, 14), Chunk(0, 0, sets))
    small = drawn.products(slice(None)).split
    slow = effort({"linear_svm", "linear_svm_corrected", "dwd"}, set())
    for key, rule in RULES.items():
        if rule.from_gram and key not in slow:
            found, expected = rule.scores(small)[:, [0, -1]], rule.scores(whole)
            for i in (0, 1):
                sides = (np.diff(scores[:, i])[:, 0] for scores in (found, expected))
                assert stats.ks_2samp(*sides).pvalue > 1e-4, key


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("p", [131_072, 10**9])
def test_at_any_p_the_papers_rule_has_its_own_error(name, p):
    """Against the sampler of distances, and that against theory."""
    model = model_of(name)
    found = hdviz.compare_rules(model, [p], ["corrected"], 8000)[1:]
    theory = hdviz.predict_errors(model, [p])
    distances = hdviz.simulate_errors(model, [p], 8000).error
    twin.assert_within_monte_carlo_error(found.error, distances, 2000, 8000)
    if name not in ("steep", "factor"):  # without spikes (2.3) is all but exact at such p
        twin.assert_within_monte_carlo_error(distances, theory.exact.fillna(theory.normal), 8000)


def test_the_features_of_an_exact_stand_in_have_the_models_law_and_its_products():
    model = scenario((3, ZERO, spiked(0.9)), (4, sparse(2), equal_correlation(0.4, 2)))
    setting, chunk = model.at(40), Chunk(0, 0, 3000)
    drawn = StandInSets.of(setting, stand_in(setting), chunk)
    whole, small = drawn.features(slice(None), chunk), drawn.products(slice(None)).split
    np.testing.assert_allclose(whole.split.gram, small.gram, atol=1e-8)
    np.testing.assert_allclose(whole.split.cross, small.cross, atol=1e-8)
    x = whole.split.train + whole.origin
    for own, mean, sigma in zip((x[:, :3], x[:, 3:]), *twin.matrices(model, 40), strict=True):
        z = np.linalg.solve(np.linalg.cholesky(sigma), (own - mean).reshape(-1, 40).T)
        assert abs(z @ z.T / z.shape[1] - np.eye(40)).max() < 0.06
        assert stats.kstest(z[-1], "norm").pvalue > 1e-3
    laws = map(stats.multivariate_normal, *twin.matrices(model, 40))
    scores = np.stack([-law.logpdf(whole.split.queries + whole.origin) for law in laws], axis=-1)
    assert np.mean(decide(scores) == decide(whole.bayes_scores())) > 0.9999


def test_a_users_classifier_sees_the_same_draws_as_the_stand_in():
    rules = ["centroid", NearestCentroid()]
    table = hdviz.compare_rules(model_of("spikes"), [3000], rules, 300)
    assert table.error.between(0.05, 0.95).all()
    assert (table.difference == 0).all()


@pytest.mark.parametrize("model", [model_of("spikes"), model_of("steep")])
def test_adding_a_rule_that_reads_features_changes_no_number(model):
    few = ["fisher", "bayes"]
    alone = hdviz.compare_rules(model, [3000], few, 1230)
    together = hdviz.compare_rules(model, [3000], [*few, "diagonal_linear"], 1230)
    pd.testing.assert_frame_equal(together[: len(alone)], alone, check_exact=True)
    first = hdviz.compare_rules(model, [3000], few[:1], 1230)
    pd.testing.assert_frame_equal(alone[: len(first)], first, check_exact=True)


def test_other_rules_stop_and_say_why_while_the_rest_go_on():
    rules = {"svm": "linear_svm", "diagonal": "diagonal_linear", "mine": NearestCentroid()}
    table = hdviz.compare_rules(FIGURE_2_1, [8, 10**9], rules | {"floor": "bayes"}, 100)
    assert table[table.p == 8].error.notna().all() and not any(table[table.p == 8].stopped)
    far = table.query("p > 8 and population == 1").set_index("rule")
    assert far.error.dropna().to_dict() == {"svm": 1}
    assert "reads every feature" in far.stopped["diagonal"] == far.stopped["mine"]
    assert "too large to invert" in far.stopped["floor"]


def test_a_study_with_nothing_to_give_is_refused():
    with pytest.raises(hdviz.InputError, match="not Gaussian") as refusal:
        hdviz.compare_rules(PRESETS["Skewed noise"], [10**9], ["ridge"])
    assert refusal.value.code == "too_large"


@pytest.mark.parametrize(
    "pair", [(toeplitz(0.9, 0.1),) * 2, (toeplitz(0.5), block()), (power_law(1), toeplitz())]
)
def test_no_stand_in_is_made_where_it_would_not_be_true(pair):
    assert not stand_in(scenario((5, ZERO, pair[0]), (5, dense(), pair[1])).at(10**9), 10)


def test_given_variances_have_a_stand_in():
    rng = np.random.default_rng(0)
    means, variances = rng.normal(0, 0.2, (2, 5000)), rng.lognormal(0, 1, (2, 5000))
    model = hdviz.Scenario.from_moments(means, variances, [4, 7])
    assert stand_in(model.at(5000), 11).means.shape[1] < 300
    found = hdviz.compare_rules(model, [5000], ["corrected"], 20_000).error[1:]
    twin.assert_within_monte_carlo_error(found, hdviz.predict_errors(model, [5000]).exact, 5000)


def test_the_work_does_not_grow_with_p():
    experiment = trials.RuleTrials((trials.CatalogRule("dwd"), trials.CatalogRule("fisher")))
    for name in MODELS:
        near, far = (experiment.cost(model_of(name).at(p)) for p in (1000, 10**9))
        assert far.cells <= near.cells


@pytest.mark.parametrize("factor", [0.01, 100])
def test_retuning_the_costs_changes_no_number(factor):
    def tables():
        model = PRESETS["Skewed noise"]
        return hdviz.simulate_errors(model, [200], 600), hdviz.compare_rules(
            model, [200], ["ridge"], 300
        )

    before = tables()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hdviz.ChiSquare, "nanoseconds", factor * hdviz.ChiSquare.nanoseconds)
        patch.setattr(cost, "CHUNK_SECONDS", factor * cost.CHUNK_SECONDS)
        for found, expected in zip(tables(), before, strict=True):
            pd.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize("scale", [1e12, 1])
def test_huge_variances_do_not_overflow(scale):
    weak = twin.factors(1, weak=1e12) | {"scale": scale, "weak_exponent": 2}
    model = scenario((5, ZERO, weak), (5, dense(), weak))
    twin.assert_within_monte_carlo_error(hdviz.simulate_errors(model, [10**9]).error, 0.5, 2000)
    errors = hdviz.compare_rules(model, [10**9], ["corrected", "nearest_neighbour"]).error
    assert errors.between(0.4, 0.6).all()
