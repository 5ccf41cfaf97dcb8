"""Theory, simulation and planning, against plain NumPy and against themselves at another size."""

import itertools
import statistics
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import ndtr

import hdviz
from benchmarks.timing import Comparison, median_seconds
from hdviz.caching import clear_caches
from hdviz.experiments.plane import with_spikes
from hdviz.model.parameters import parameters, with_value
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.model.scenario import Scenario

DIMS = [2**power for power in range(1, 11)]
CHOLESKY = "NumPy, Cholesky factor, whole training sets in batches of 250"
rng = np.random.default_rng()


def matrices(scenario: Scenario, p: int) -> tuple[np.ndarray, list[np.ndarray], tuple[int, ...]]:
    setting = scenario.at(p)
    return setting.whole_space().means, [o.dense() for o in setting.operators], setting.sizes


def cholesky_errors(scenario: Scenario, dims: list[int], replicates: int = 2000) -> np.ndarray:
    errors = np.zeros((len(dims), scenario.k))
    for row, p in enumerate(dims):
        means, covariances, sizes = matrices(scenario, p)
        roots = [np.linalg.cholesky(matrix).T for matrix in covariances]
        for _ in range(replicates // 250):
            new, centres, corrections = [], [], []
            for mean, root, n in zip(means, roots, sizes, strict=True):
                x = (rng.standard_normal((250 * (n + 1), p)) @ root).reshape(250, n + 1, p)
                centre = x[:, 1:].mean(axis=1)
                scatter = np.einsum("rnp,rnp->r", x[:, 1:], x[:, 1:]) - n * (centre**2).sum(axis=1)
                new.append(x[:, 0] + mean)
                centres.append(centre + mean)
                corrections.append(scatter / (n * (n - 1)))
            for i, point in enumerate(new):
                scores = ((point - np.array(centres)) ** 2).sum(axis=-1) - corrections
                errors[row, i] += (scores.argmin(axis=0) != i).sum() / replicates
    return errors


def dense_kappa(scenario: Scenario, p: int, sizes: np.ndarray) -> tuple[float, np.ndarray]:
    means, (a, b), _ = matrices(scenario, p)
    delta, n, m = means[0] - means[1], sizes[..., 0], sizes[..., 1]
    aa, ab, bb, da, db = (
        np.vdot(a, a),
        np.vdot(a, b),
        np.vdot(b, b),
        delta @ a @ delta,
        delta @ b @ delta,
    )
    both = aa / (2 * n * (n - 1)) + bb / (2 * m * (m - 1))
    return delta @ delta, both + np.array(
        [aa / n + ab / m + da + db / m, bb / m + ab / n + db + da / n]
    )


def dense_normal_errors(scenario: Scenario, dims: list[int]) -> list[np.ndarray]:
    terms = [dense_kappa(scenario, p, np.array(scenario.at(p).sizes)) for p in dims]
    return [ndtr(-separation / 2 / np.sqrt(kappa)) for separation, kappa in terms]


def dense_spikiness(scenario: Scenario) -> list[float]:
    pairs = (matrices(scenario, p)[1] for p in DIMS)
    return [((a @ b) ** 2).sum() / np.vdot(a, b) ** 2 for a, b in pairs]


def grid_plan(scenario: Scenario, p: int, target: float) -> np.ndarray:
    sizes = np.stack(np.meshgrid(*[np.arange(2, 1001)] * 2), axis=-1).reshape(-1, 2)
    separation, kappa = dense_kappa(scenario, p, sizes)
    feasible = sizes[(ndtr(-separation / 2 / np.sqrt(kappa)) <= target).all(axis=0)]
    return feasible[feasible.sum(axis=1).argmin()]


def scikit_learn_trials(scenario: Scenario, p: int, sets: int) -> None:
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

    means, covariances, sizes = matrices(scenario, p)
    roots, labels = [np.linalg.cholesky(c).T for c in covariances], np.repeat([0, 1], sizes)
    for _ in range(sets):
        x = [
            m + rng.standard_normal((n + 10, p)) @ r
            for m, r, n in zip(means, roots, sizes, strict=True)
        ]
        train, new = np.vstack([a[10:] for a in x]), np.vstack([a[:10] for a in x])
        for model in (NearestCentroid(), GaussianNB(), KNeighborsClassifier(1)):
            model.fit(train, labels).predict(new)


def cold(function, *arguments, repeats=5, **options) -> float:
    """The median time with no cached eigenvectors or draws."""

    def work() -> None:
        clear_caches()
        function(*arguments, **options)

    return median_seconds(work, repeats)


def afresh(name: str) -> Scenario:
    """A preset with a scale that nothing has been tuned to."""
    path = ("populations", 1, "covariance", "scale")
    return with_value(PRESETS[name].scenario, path, rng.uniform(0.8, 1.4))


def new_figure_2_1() -> Scenario:
    return parameters(FIGURE_2_1)["all.covariance.rho"].set(FIGURE_2_1, rng.uniform(0.2, 0.5))


def whole_figure(scenario: Scenario) -> None:
    hdviz.predict_errors(scenario, DIMS)
    hdviz.simulate_errors(scenario, DIMS, seed=int(rng.integers(10**6)))


def comparisons() -> Iterator[Comparison]:
    whole_figure(FIGURE_2_1)  # so that no import is timed
    runs = [
        (cold(whole_figure, model, repeats=1), cold(cholesky_errors, model, DIMS, repeats=1))
        for model in (new_figure_2_1() for _ in range(5))
    ]
    seconds, baseline = map(statistics.median, zip(*runs, strict=True))
    yield Comparison(
        "Figure 2.1 whole, with a new ρ and seed each time", CHOLESKY, seconds, baseline
    )
    for function in (hdviz.predict_errors, hdviz.simulate_errors):
        model = new_figure_2_1()
        times = (cold(function, model, [p], repeats=9) for p in (10**9, 10**4))
        yield Comparison(f"`{function.__name__}`, Figure 2.1, p = 10⁹", "itself at p = 10⁴", *times)
    for (name, model), p in itertools.product(
        [("a spike", with_spikes(FIGURE_2_1)), ("fading correlation", FIGURE_2_1)], (1000, 10**9)
    ):
        yield Comparison(
            f"40 × 40 exact phase diagram, {name}, p = {p:,}",
            "batched Cholesky, for Figure 2.1",
            cold(hdviz.phase_diagram, model, p=p, cells=40, repeats=3),
            baseline,
        )
    for name, dims in [
        ("Figure 2.1", [16]),
        ("Figure 2.1", [3000]),
        ("Different eigenvectors", [700]),
        ("Three populations", DIMS),
        ("Strong spikes", DIMS),
    ]:
        model, where = afresh(name), f"p = {dims[0]}" if len(dims) == 1 else "ten p"
        times = (
            cold(hdviz.simulate_errors, model, dims, repeats=3),
            median_seconds(partial(cholesky_errors, model, dims), 1),
        )
        yield Comparison(f"`simulate_errors`, {name}, {where}", "batched Cholesky", *times)
    model = afresh("Figure 2.1")
    for dims in (DIMS, [4000]):
        times = (
            cold(hdviz.predict_errors, model, dims, exact=False),
            cold(dense_normal_errors, model, dims),
        )
        yield Comparison(
            f"`predict_errors`, without exact errors, to p = {dims[-1]}", "dense matrices", *times
        )
    times = cold(hdviz.predict_errors, model, DIMS), baseline
    yield Comparison(
        "`predict_errors` with exact errors, ten p", "simulating them by batched Cholesky", *times
    )
    times = cold(hdviz.check_assumptions, model), cold(dense_spikiness, model)
    yield Comparison("`check_assumptions`", "one ratio from dense matrices, ten p", *times)
    for name, p in [("Strong spikes", 500), ("Figure 2.1", 2000)]:
        model = afresh(name)
        times = (
            cold(hdviz.plan_samples, model, p, 0.1, move_threshold=False, exact=False),
            cold(grid_plan, model, p, 0.1),
        )
        yield Comparison(
            f"`plan_samples` by (2.3), {name}, p = {p}", "(2.3) on a 1000 × 1000 grid", *times
        )
    model = afresh("Figure 2.1")
    plan = hdviz.plan_samples(model, 1000, 0.1, move_threshold=False)
    for index, size in enumerate(plan.sizes):
        model = with_value(model, ("populations", index, "n"), size)
    times = (
        cold(hdviz.simulate_plan, plan, model, 1000, 2000, repeats=3),
        cold(cholesky_errors, model, [1000], repeats=1),
    )
    yield Comparison("`simulate_plan`, Figure 2.1, p = 1000", "batched Cholesky", *times)
    model, rules = afresh("Figure 2.1"), ["centroid", "diagonal_quadratic", "nearest_neighbour"]
    for p in (20, 1000):
        times = (
            cold(hdviz.compare_rules, model, [p], rules, repeats=3),
            cold(scikit_learn_trials, model, p, 200, repeats=1),
        )
        yield Comparison(
            f"`compare_rules`, three rules, p = {p}", "a loop over scikit-learn's", *times
        )
    for name, function in itertools.product(
        ("Signal of order p", "Strong spikes", "Equal correlation"),
        (hdviz.predict_errors, hdviz.simulate_errors),
    ):
        times = (cold(function, afresh(name), [p], repeats=21) for p in (10**9, 1000))
        yield Comparison(f"`{function.__name__}`, {name}, p = 10⁹", "itself at p = 1000", *times)
