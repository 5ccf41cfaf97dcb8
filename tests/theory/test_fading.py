"""A shared fading correlation at any p, against the whole eigenproblem and against closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdviz
from hdviz.experiments.assumption_ratios import assumption_ratios
from hdviz.model.presets import FIGURE_2_1
from hdviz.simulation.groups import groups_of
from hdviz.theory.exact import exact_errors, exact_laws, why_no_exact
from hdviz.theory.moments import moments_of
from tests import twin
from tests.twin import IDENTITY, ZERO, dense, fixed_count, scenario, sparse, toeplitz

SHAPES = [(0.3, 1 / 3), (0.6, 1 / 3), (-0.6, 1 / 3), (0.9, 1), (-0.7, 1), (0.99, 1), (0.9, 0.2)]
SHAPES += [(0.99, 2), (0.9999, 2), (0.9999, 1), (0.1, 1.5)]
CORRELATIONS = [*(toeplitz(*shape) for shape in SHAPES), twin.block(0.9, 7), twin.block(-0.3)]
CORRELATIONS += [twin.equal_correlation(rho) for rho in (0.01, 0.5, 0.999)]
RESCALED = [twin.spread(each, amount) for each in CORRELATIONS for amount in (0.05, 0.9)]


def model_with_z(shape, mean, sizes, z, p, second=None):
    """With a signal for which the first error is about Φ(−z), so that a fault would show."""
    size, sigma = 1.0, shape if isinstance(shape, dict) else toeplitz(*shape)
    for _ in range(5):
        other = second or sigma | {"scale": 1.5}
        model = scenario((sizes[0], ZERO, sigma), (sizes[1], mean(size), other))
        moments = moments_of(model.at(p))
        size *= (2 * z * moments.kappa(sizes)[0, 1] ** 0.5 / moments.separation[0, 1]) ** 0.5
    return model


def cases(dims, shapes=SHAPES):
    return st.tuples(
        st.sampled_from(shapes),
        st.sampled_from([dense, sparse, fixed_count, lambda size: sparse(size, 0.9, "first")]),
        st.sampled_from([(2, 2), (5, 10), (2, 30), (100, 100)]),
        st.sampled_from([0.1, 0.7, 1.5, 3]),
        st.sampled_from(dims),
        st.sampled_from([None, None, IDENTITY]),
    )


def whole_errors(model, p):
    """From all p eigenvalues and eigenvectors of the literal matrices."""
    means, sigma = twin.matrices(model, p)
    vectors = np.linalg.eigh(sigma[0])[1]
    variances = np.maximum(((sigma @ vectors) * vectors).sum(axis=1), 0)
    delta = (means[0] - means[1]) @ vectors
    return twin.diagonal_errors(model.at(p).sizes, delta, variances, np.ones(p))


def grouped_errors(setting):
    means, variances, floors, counts = groups_of(setting)
    delta = np.append(means[0] - means[1], 0 * counts)
    counts = np.append(np.ones(means.shape[1]), counts)
    return twin.diagonal_errors(setting.sizes, delta, np.hstack([variances, floors]), counts)


@given(cases([129, 200, 333]) | cases([129, 200], RESCALED))
def test_exact_and_grouped_errors_agree_with_the_whole_eigenproblem(case):
    model, p = model_with_z(*case), case[4]
    expected = whole_errors(model, p)
    np.testing.assert_allclose(exact_errors([model.at(p)])[0], expected, rtol=0, atol=2e-7)
    if groups_of(model.at(p)):
        np.testing.assert_allclose(grouped_errors(model.at(p)), expected, rtol=0, atol=3e-5)


@settings(max_examples=25)
@given(cases([3000, 10**5, 10**7, 10**9]).filter(lambda case: abs(case[0][0]) < 0.999))
def test_at_large_p_the_law_has_the_papers_moments_and_grouping_keeps_its_errors(case):
    setting = model_with_z(*case).at(case[4])
    if why_no_exact(setting):
        assert case[0] == (0.9, 0.2)
        return
    law, moments = exact_laws([setting]), moments_of(setting)
    np.testing.assert_allclose(law.variance, moments.kappa(setting.sizes)[[0, 1], [1, 0]], 2e-6)
    np.testing.assert_allclose(grouped_errors(setting), law.exceeds(), rtol=0, atol=3e-5)


@pytest.mark.parametrize(("rho", "p"), [(0.9, 20_000), (-0.99, 30_000)])
def test_against_the_known_eigenvectors_of_an_autoregression(rho, p):
    model = model_with_z((rho, 1), dense, (2, 3), 0.7, p)
    index, theta = np.arange(1, p + 1), np.zeros(p)
    for _ in range(60):  # each eigenvector is sin(jθ + φ), and its two ends fix θ
        phase = np.arctan2(rho * np.sin(theta), 1 - rho * np.cos(theta))
        theta = (index * np.pi - 2 * phase) / (p + 1)
    values = (1 - rho**2) / (1 - 2 * rho * np.cos(theta) + rho**2)
    sums = index % 2 * np.sin(p * theta / 2) / np.sin(theta / 2)
    squares = p / 2 - (-1.0) ** index * np.sin(p * theta) / np.sin(theta) / 2
    delta = twin.mean_vector(model.to_dict()["populations"][1]["mean"], p)[0] * sums / squares**0.5
    expected = twin.diagonal_errors((2, 3), delta, [values, 1.5 * values], np.ones(p))
    np.testing.assert_allclose(exact_errors([model.at(p)])[0], expected, rtol=0, atol=1e-7)


@pytest.mark.parametrize(("p", "spread"), [(256, 0), (256, 0.8), (10**4, 0), (10**9, 0)])
def test_simulation_meets_the_exact_error_at_any_p(p, spread):
    model = model_with_z(twin.spread(toeplitz(0.3, 1 / 3), spread), dense, (2, 5), 0.8, p)
    assert groups_of(model.at(p))
    found = hdviz.simulate_errors(model, [p], 60_000).error
    twin.assert_within_monte_carlo_error(found, hdviz.predict_errors(model, [p]).exact, 60_000)


def test_grouped_simulation_of_many_populations_agrees_with_whole_training_sets():
    means = [ZERO, dense(0.3, 0), sparse(0.9, 0.7), fixed_count(1.5)]
    shapes = [toeplitz(0.5), toeplitz(0.5, scale=2), IDENTITY, toeplitz(0.5)]
    model = scenario(*zip([2, 3, 4, 2], means, shapes, strict=True))
    assert groups_of(model.at(140))
    expected = twin.errors_of(twin.literal_scores(model, 140, 5000))
    found = hdviz.simulate_errors(model, [140], 20_000).error
    twin.assert_within_monte_carlo_error(found, expected, 5000, 20_000)


def test_a_correlation_that_lingers_gives_its_reason():
    model = scenario((3, ZERO, toeplitz(0.9, 0.2)), (3, dense(), toeplitz(0.9, 0.2)))
    assert why_no_exact(model.at(2**17)) is None
    assert "dies out too slowly" in why_no_exact(model.at(2**17 + 1))
    assert hdviz.predict_errors(model, [10**9]).exact.isna().all()
    with pytest.raises(hdviz.InputError, match="p = 1,000,000,000 is too large"):
        hdviz.simulate_errors(model, [10**9])


def test_the_spikiness_of_the_papers_model_is_computed():
    table = assumption_ratios(FIGURE_2_1, [500, 10**9]).query("condition == 'spikiness'")
    assert not table.asymptotic.any()
    square = np.linalg.matrix_power(twin.matrices(FIGURE_2_1, 500)[1][0], 2)
    symbol = 2 * np.fft.rfft(0.3 ** (np.arange(2**16) ** (1 / 3))).real - 1
    squares, fourths = (np.trapezoid(symbol**power) / 2**15 for power in (2, 4))
    expected = [(square**2).sum() / square.trace() ** 2, fourths / squares**2 / 1e9]
    np.testing.assert_allclose(table.ratio, expected, rtol=1e-4)
