import itertools
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hdviz
from hdviz.analysis.validation.intervals import wilson
from hdviz.caching import clear_caches
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.model.variates import sample_variances, standard_normals
from hdviz.simulation import samplers
from hdviz.simulation.experiments import Confusion, Statistic
from hdviz.simulation.factors import CirculantFactor, factor_of
from hdviz.simulation.runner import CORES, gather, run_experiment
from hdviz.theory.moments import moments_of
from tests import twin
from tests.twin import IDENTITY, ZERO, block, dense, equal_correlation, scenario, spiked, toeplitz

DRAWS = {
    "student_t": lambda rng, shape: rng.standard_t(5, shape) * np.sqrt(3 / 5),
    "chi_square": lambda rng, shape: (rng.chisquare(5, shape) - 5) / np.sqrt(10),
    "uniform": lambda rng, shape: rng.uniform(-np.sqrt(3), np.sqrt(3), shape),
    "multivariate_t": lambda rng, shape: (
        rng.standard_normal(shape) * np.sqrt(3 / rng.chisquare(5, (*shape[:-1], 1)))
    ),
}


def draws_of_w(model, p, replicates, corrected=True):
    return gather(run_experiment(Statistic((0, 1), corrected), [model.at(p)], replicates, 0))[p]


def assert_same_law(model, p, scores):
    w = draws_of_w(model, p, len(scores))
    for i in (0, 1):
        literal = (scores[:, i, 0] - scores[:, i, 1]) / 2
        assert stats.ks_2samp(w[:, i], literal, method="asymp").pvalue > 1e-4


@given(twin.scenarios(most=4), st.sampled_from([1, 3, 20, 70]))
def test_fast_samplers_agree_with_whole_training_sets(model, p):
    scores = twin.literal_scores(model, p, 4000)
    found = hdviz.simulate_errors(model, [p], 4000).error
    twin.assert_within_monte_carlo_error(found, twin.errors_of(scores), 4000, 4000)
    assert_same_law(model, p, scores)


@pytest.mark.parametrize("noise", DRAWS)
@pytest.mark.parametrize(
    "pair",
    [
        (toeplitz(0.7), toeplitz(0.7, scale=2)),
        (equal_correlation(), block()),
        (IDENTITY, spiked(1)),
    ],
)
def test_other_noise_is_drawn_along_the_eigenvectors(noise, pair):
    fields = {} if noise == "uniform" else {"df": 5}
    model = scenario((2, ZERO, pair[0]), (3, dense(), pair[1]), noise=noise, **fields)
    p = 20
    roots = [o.rotate(np.diag(np.sqrt(o.eigenvalues()))).T for o in model.at(p).operators]
    assert_same_law(model, p, twin.literal_scores(model, p, 8000, DRAWS[noise], roots))


@pytest.mark.parametrize("second", [toeplitz(0.7, scale=2), block()])
def test_each_population_draws_its_own_noise(second):
    kinds, p = ("chi_square", "multivariate_t"), 6
    model = twin.with_noises(scenario((2, ZERO, toeplitz(0.7)), (3, dense(), second)), *kinds)
    roots = [o.rotate(np.diag(np.sqrt(o.eigenvalues()))).T for o in model.at(p).operators]
    turns = iter(kinds)

    def draw(rng, shape):
        return DRAWS[next(turns)](rng, shape)

    assert_same_law(model, p, twin.literal_scores(model, p, 20_000, draw, roots))


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        (hdviz.Gaussian(), stats.norm()),
        (hdviz.StudentT(df=5), stats.t(5, scale=0.6**0.5)),
        (hdviz.ChiSquare(df=5), stats.chi2(5, -(2.5**0.5), 0.1**0.5)),
        (hdviz.Uniform(), stats.uniform(-(3**0.5), 12**0.5)),
        (hdviz.MultivariateT(df=5), stats.multivariate_t(shape=0.6 * np.eye(3), df=5)),
    ],
)
def test_densities_are_normalised(noise, law):
    z = np.array([0.3, -1.2, 1.5])
    assert noise.log_density(z) == pytest.approx(law.logpdf(z).sum())


@pytest.mark.parametrize("shape", [toeplitz(-0.8, 0.5), equal_correlation(), block(-0.2)])
def test_rising_variances_keep_their_covariance_without_eigenvectors(shape):
    model = scenario(*[(2, ZERO, twin.spread(shape | {"scale": 2}))] * 2)
    factor = factor_of(model.at(21).operators[0], reach=8)
    root = factor(np.eye(factor.width))
    np.testing.assert_allclose(root.T @ root, twin.matrices(model, 21)[1][0], atol=1e-5)


@pytest.mark.parametrize(
    ("rho", "q"), [(0.3, 1 / 3), (-0.9, 1), (0.9, 1), (0.999, 2), (0.99, 1.5), (0.9, 0.1)]
)
@pytest.mark.parametrize("p", [2, 37, 64])
def test_circulant_embedding_has_the_exact_covariance(rho, q, p):
    operator = scenario(*[(2, ZERO, toeplitz(rho, q, 3))] * 2).at(p).operators[0]
    factor = CirculantFactor.of(operator)
    root = factor(np.eye(factor.width))
    np.testing.assert_allclose(root.T @ root, operator.dense(), atol=1e-5)


def test_the_embedding_sampler_agrees_with_the_exact_error(monkeypatch):
    monkeypatch.setattr(samplers, "ROTATION_REACH", 8)
    model = PRESETS["Different eigenvectors"].scenario
    assert isinstance(samplers.make_sampler(model.at(64)).factors[0], CirculantFactor)
    found = hdviz.simulate_errors(model, [64], 4000).error
    twin.assert_within_monte_carlo_error(found, hdviz.predict_errors(model, [64]).exact, 4000)


@pytest.mark.parametrize("covariance", [IDENTITY, spiked(0.5, 0.4), spiked(0.4, direction="along")])
def test_a_billion_features(covariance):
    model = scenario((3, ZERO, covariance), (6, dense(1.2, -0.25), covariance | {"scale": 1.3}))
    found = hdviz.simulate_errors(model, [10**9], 20_000).error
    exact = hdviz.predict_errors(model, [10**9]).exact
    assert exact.between(0.05, 0.45).all()
    twin.assert_within_monte_carlo_error(found, exact, 20_000)


@pytest.mark.parametrize(("noise", "departs"), [("gaussian", False), ("uniform", True)])
def test_large_toeplitz_has_the_right_moments_and_owns_up(noise, departs):
    model = scenario((2, ZERO, toeplitz(0.5)), (3, dense(), toeplitz(0.5)), noise=noise)
    setting, w = model.at(5000), draws_of_w(model, 5000, 600)
    moments = moments_of(setting)
    z = (w - moments.separation[0, 1] * np.array([-0.5, 0.5])) / np.sqrt(
        moments.kappa(setting.sizes)[[0, 1], [1, 0]]
    )
    assert stats.kstest(z[:, 0], "norm").pvalue > 1e-3
    assert stats.kstest(z[:, 1], "norm").pvalue > 1e-3
    assert samplers.draws_another_population(setting) == departs


def test_results_depend_on_the_seed_but_not_on_the_other_p_or_the_caches():
    together = hdviz.simulate_errors(FIGURE_2_1, [300, 8, 64], 700, seed=5)
    clear_caches()
    alone = hdviz.simulate_errors(FIGURE_2_1, [64], 700, seed=5)
    pd.testing.assert_frame_equal(together[together.p == 64].reset_index(drop=True), alone)
    assert (alone.replicates == 700).all()
    assert not alone.equals(hdviz.simulate_errors(FIGURE_2_1, [64], 700, seed=6))


JOBS = [(FIGURE_2_1, [4, 300]), (PRESETS["Different eigenvectors"].scenario, [130])]
JOBS += [(PRESETS[name].scenario, [40]) for name in ("Skewed noise", "Unequal feature variances")]


def assert_same_tables(executor):
    for model, dims in JOBS:
        found = hdviz.simulate_errors(model, dims, 1200, 3, executor=executor)
        pd.testing.assert_frame_equal(
            found, hdviz.simulate_errors(model, dims, 1200, 3), check_exact=True
        )


def test_threads_and_processes_give_the_same_table():
    with ThreadPoolExecutor(3) as threads:
        assert_same_tables(threads)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert_same_tables(processes)


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_gives_the_same_table_after_losing_a_worker():
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        executor = client.get_executor()
        assert_same_tables(executor)
        victim = psutil.Process(next(iter(cluster.workers.values())).pid)
        submit, finished, unfinished_at_the_kill = executor.submit, itertools.count(1), []
        futures, killed = [], threading.Event()

        def kill_midway(future):
            if next(finished) == 10:
                victim.kill()
                unfinished_at_the_kill.extend(each for each in futures if not each.done())
                killed.set()

        def watched(*arguments):
            futures.append(submit(*arguments))
            futures[-1].add_done_callback(kill_midway)
            return futures[-1]

        executor.submit = watched
        found = hdviz.simulate_errors(FIGURE_2_1, [512], 30_000, executor=executor)
    assert killed.is_set()
    assert unfinished_at_the_kill
    expected = hdviz.simulate_errors(FIGURE_2_1, [512], 30_000)
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_abandoned_work_stops():
    started = []

    class Counting(Confusion):
        def run(self, prepared, chunk, keep):
            started.append(chunk)
            return super().run(prepared, chunk, keep)

    outcomes = run_experiment(Counting(), [FIGURE_2_1.at(64)], 10**8, 0)
    next(outcomes)
    outcomes.close()
    assert len(started) <= CORES + 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([10**13],), "A value of p in dims is 10000000000000"),
        (([4], 0), "replicates is 0"),
        (([4], 10, -1), "seed is -1"),
    ],
)
def test_impossible_simulations_are_refused(arguments, message):
    with pytest.raises(hdviz.InputError, match=message):
        hdviz.simulate_errors(FIGURE_2_1, *arguments)


@pytest.mark.parametrize("n", [2, 3, 5, 10, 12, 13, 500])
def test_variates_have_their_laws(n):
    rng = np.random.default_rng(n)
    normals, variances = standard_normals(rng, (3, 70_001)), sample_variances(rng, (210_003,), n)
    assert stats.kstest(normals.ravel(), "norm").pvalue > 1e-3
    assert stats.kstest(variances * (n - 1), "chi2", (n - 1,)).pvalue > 1e-3
    cosines, sines = normals.ravel()[: 2**16].reshape(2, -1)
    assert abs(np.corrcoef(cosines**2, sines**2)[0, 1]) < 0.02


@given(st.integers(1, 5000), st.floats(0, 1))
def test_wilson_interval_agrees_with_scipy(trials, share):
    errors = round(share * trials)
    expected = stats.binomtest(errors, trials).proportion_ci(method="wilson")
    np.testing.assert_allclose(wilson(errors, trials), expected, atol=1e-12)
