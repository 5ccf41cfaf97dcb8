import gx2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import hdviz
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.theory.exact import exact_laws, why_no_exact
from hdviz.theory.joint import all_below
from hdviz.theory.moments import moments_of
from tests import twin
from tests.twin import IDENTITY, ZERO, dense, equal_correlation, scenario, sparse, spiked, toeplitz


@given(twin.scenarios(), st.integers(1, 40))
def test_kappa_is_the_papers_formula(model, p):
    means, sigma = twin.matrices(model, p)
    setting = model.at(p)
    n, kappa = setting.sizes, moments_of(setting).kappa(setting.sizes)
    for i, j in [(0, 1), (model.k - 1, 0)]:
        delta = means[i] - means[j]
        expected = (
            np.trace(sigma[i] @ sigma[i]) / n[i]
            + np.trace(sigma[i] @ sigma[j]) / n[j]
            + sum(np.trace(sigma[m] @ sigma[m]) / (2 * n[m] * (n[m] - 1)) for m in (i, j))
            + delta @ (sigma[i] + sigma[j] / n[j]) @ delta
        )
        assert kappa[i, j] == pytest.approx(expected)


def test_kappa_is_the_variance_of_w_under_skewed_noise():
    model = scenario((3, ZERO, toeplitz(0.5)), (5, sparse(), spiked(0.5, scale=1.5)))
    scores = twin.literal_scores(model, 6, 300_000, lambda rng, s: rng.exponential(size=s) - 1)
    w = (scores[..., 0] - scores[..., 1]) / 2
    moments = moments_of(model.at(6))
    np.testing.assert_allclose(w.var(axis=0), moments.kappa((3, 5))[[0, 1], [1, 0]], rtol=0.02)
    np.testing.assert_allclose(
        w.mean(axis=0), moments.separation[0, 1] * np.array([-0.5, 0.5]), 0.03
    )


def literal_quadratic_form(model, p):
    """w for a point from population 1, as a form in all the samples' standard normals at once."""
    means, sigma = twin.matrices(model, p)
    n1, n2 = model.at(p).sizes
    group = np.array([0] + [1] * n1 + [2] * n2)

    def score(g, n):
        own = 1.0 * (group == g)
        gap = (group == 0) - own / n
        return np.outer(gap, gap) - (np.diag(own) - np.outer(own, own) / n) / (n * (n - 1))

    form = np.kron((score(1, n1) - score(2, n2)) / 2, np.eye(p))
    roots = [v * np.sqrt(np.maximum(w, 0)) for w, v in map(np.linalg.eigh, sigma)]
    root = sum(np.kron(np.diag(1.0 * ((group == 2) == m)), roots[m]) for m in (0, 1))
    centre = np.concatenate([means[int(g == 2)] for g in group])
    weights, vectors = np.linalg.eigh(root.T @ form @ root)
    return weights, 2 * centre @ form @ root @ vectors, centre @ form @ centre


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=25)
@given(twin.scenarios(most=2), st.integers(1, 7))
def test_exact_error_agrees_with_gx2(model, p):
    weights, linear, constant = literal_quadratic_form(model, p)
    kept = np.abs(weights) > 1e-9
    weights, linear = weights[kept], linear[kept]
    offset = constant - (linear**2 / (4 * weights)).sum()
    noncentrality, dofs = (linear / (2 * weights)) ** 2, np.ones(len(weights))
    expected = gx2.cdf(0, weights, dofs, noncentrality, 0, offset, side="upper", method="imhof")
    assert hdviz.predict_errors(model, [p]).exact[0] == pytest.approx(expected, abs=1e-6)


@settings(max_examples=15)
@given(twin.scenarios(most=2), st.sampled_from([1, 9, 33]))
def test_exact_error_agrees_with_literal_simulation(model, p):
    found = twin.errors_of(twin.literal_scores(model, p, 10_000))
    twin.assert_within_monte_carlo_error(found, hdviz.predict_errors(model, [p]).exact, 10_000)


@given(twin.scenarios(most=2), st.sampled_from([1, 2, 5, 40, 70]))
def test_the_exact_law_has_the_mean_and_variance_of_the_paper(model, p):
    setting = model.at(p)
    law, moments = exact_laws([setting]), moments_of(setting)
    np.testing.assert_allclose(law.mean, -moments.separation[0, 1] / 2, atol=1e-12)
    np.testing.assert_allclose(law.variance, moments.kappa(setting.sizes)[[0, 1], [1, 0]], 1e-8)


def contour_integral(variances, counts, deltas, n):
    """P(D > 0) from the cumulant function written by coordinate, by adaptive quadrature."""
    own, other = variances
    a, b = own / n[0], other / n[1]
    uu, vv, uv, mu, mv = a + b, own + (a + b) / 4, (a - b) / 2, -deltas, deltas / 2

    def cumulant(t):
        low, high = 1 - t * (uv + np.sqrt(uu * vv)), 1 - t * (uv - np.sqrt(uu * vv))
        shift = t * mu * mv + t**2 * (mu**2 * vv + mv**2 * uu - 2 * mu * mv * uv) / 2
        logs = np.log(low) + np.log(high) + (n[0] - 1) * np.log(1 + t * a / (n[0] - 1))
        logs += (n[1] - 1) * np.log(1 - t * b / (n[1] - 1))
        return (shift / low / high - counts * logs / 2).sum()

    edge = 1 / max((uv + np.sqrt(uu * vv)).max(), (b / (n[1] - 1)).max())
    c = min(edge * np.geomspace(1e-5, 0.98, 300), key=cumulant)
    area = integrate.quad(
        lambda y: (np.exp(cumulant(c + 1j * c * y) - cumulant(c)) / (1 + 1j * y)).real,
        0,
        np.inf,
        limit=5000,
        epsrel=1e-6,
    )[0]
    return np.exp(cumulant(c)) * area / np.pi


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("p", "alpha", "size", "n"),
    [
        (100, 0, 1.65, (5, 10)),
        (10**6, 0.3, 0.1, (5, 10)),
        (10**4, 0.8, 2.3, (5, 10)),
        (4, 1, 9, (2, 2)),
    ],
)
def test_far_tails_keep_their_digits(p, alpha, size, n):
    model = scenario((n[0], ZERO, spiked(alpha)), (n[1], dense(size, 0), spiked(alpha, scale=1.2)))
    spectrum = np.array([p**alpha, 1.0])
    expected = contour_integral(
        (spectrum, 1.2 * spectrum), np.array([1, p - 1]), size * np.sqrt([1, p - 1]), n
    )
    assert 1e-17 < expected < 1e-7
    assert hdviz.predict_errors(model, [p]).exact[0] == pytest.approx(expected, rel=2e-4, abs=0)


def test_density_and_distribution_function_agree_with_the_tail():
    law = exact_laws([PRESETS["Strong spikes"].scenario.at(256)])
    z = np.linspace(-8, 8, 641)
    density, below = law.standard_curves(z)
    for index in (200, 330, 400):
        tail = law.exceeds(law.mean + z[index] * np.sqrt(law.variance))
        np.testing.assert_allclose(1 - below[:, index], tail, atol=2e-5)
        np.testing.assert_allclose(np.trapezoid(density[:, index:], z[index:]), tail, atol=1e-3)


def test_the_reach_of_the_exact_error():
    def reaches(first, second, p, **noise):
        return why_no_exact(scenario((3, ZERO, first), (4, dense(), second), **noise).at(p)) is None

    assert reaches(spiked(0.7), equal_correlation(), 10**9)
    assert reaches(toeplitz(), toeplitz(scale=2), 10**12)
    assert reaches(twin.power_law(0.3), twin.power_law(1), 2**15)
    assert reaches(twin.block(), twin.block(), 10**9)
    assert reaches(toeplitz(), toeplitz(0.6), 1024)
    assert not reaches(toeplitz(), toeplitz(0.6), 1025)
    assert not reaches(IDENTITY, IDENTITY, 4, noise="uniform")


def test_the_normal_error_reaches_a_billion_for_every_covariance():
    setting = FIGURE_2_1.at(10**9)
    row = 0.3 ** (np.arange(1, 100_000) ** (1 / 3))
    moments = moments_of(setting)
    assert moments.cross_traces[0, 0] == pytest.approx(1e9 * (1 + 2 * row @ row), rel=1e-6)
    assert moments.signal_variance[0, 1] == pytest.approx(1e6 * (1 + 2 * row.sum()), rel=1e-6)


def test_equal_means_give_an_error_of_one_half():
    model = scenario((5, dense(), IDENTITY), (5, dense(), IDENTITY))
    table = hdviz.predict_errors(model, [1, 100, 10**9])
    np.testing.assert_allclose(table[["normal", "exact"]], 0.5, atol=1e-7)


@pytest.mark.parametrize("size", [1, 2, 4, 7])
def test_joint_normal_probabilities_agree_with_scipy(size):
    rng = np.random.default_rng(size)
    roots = rng.standard_normal((5, size, size + 3)) + 0.5
    covariances, limits = roots @ roots.transpose(0, 2, 1), rng.normal(1, 2, (5, size))
    expected = [
        stats.multivariate_normal(cov=c, seed=0).cdf(x)
        for x, c in zip(limits, covariances, strict=True)
    ]
    np.testing.assert_allclose(all_below(limits, covariances), expected, atol=3e-3)


def test_the_joint_estimate_is_below_the_bound_and_near_the_truth():
    model = scenario(*[(6, dense(size), IDENTITY) for size in (0, 0.6, -0.6, 1.2)])
    theory, simulated = (
        hdviz.predict_errors(model, [512]),
        hdviz.simulate_errors(model, [512], 40_000),
    )
    assert (theory.joint <= theory.normal + 1e-3).all()
    for j in range(1, 5):
        np.testing.assert_allclose(theory[f"joint_as_{j}"], simulated[f"as_{j}"], atol=0.012)
