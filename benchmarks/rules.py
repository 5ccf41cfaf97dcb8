"""The further rules: `python -m benchmarks.rules [speed] [spikes] [coverage]`.

Speed is against a loop over the usual library, on the same training sets, in processor time.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestCentroid

import hdviz
from benchmarks.timing import Comparison
from hdviz.arrays import Floats, Integers
from hdviz.model.parameters import with_value
from hdviz.rules.catalog import RULES
from hdviz.rules.distance import decide
from hdviz.rules.split import Split
from hdviz.simulation.draws import Chunk
from hdviz.simulation.populations import Populations

SPIKES = hdviz.PRESETS["Strong spikes"].scenario


def lda(train: Floats, classes: Integers, new: Floats) -> Integers:
    return LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(train, classes).predict(new)


def cone_program(train: Floats, classes: Integers, new: Floats) -> Integers:
    """In the span of the samples, which is far quicker for the solver than all p features."""
    import cvxpy as cp

    basis, signs = np.linalg.qr(train.T).Q, 2 * classes - 1
    penalty = 100 / np.median(cdist(train[signs < 0], train[signs > 0], "sqeuclidean"))
    w, b, slack = cp.Variable(basis.shape[1]), cp.Variable(), cp.Variable(len(train), nonneg=True)
    margins = cp.multiply(signs, train @ basis @ w + b) + slack
    loss = cp.sum(cp.inv_pos(margins)) + penalty * cp.sum(slack)
    cp.Problem(cp.Minimize(loss), [cp.norm(w) <= 1]).solve()
    return (new @ basis @ w.value + b.value > 0).astype(int)


def tuned_centroids(train: Floats, classes: Integers, new: Floats) -> Integers:
    largest = abs(NearestCentroid().fit(train, classes).deviations_).max()
    grid = {"shrink_threshold": np.linspace(1e-9, largest, 20, endpoint=False)}
    search = GridSearchCV(NearestCentroid(), grid, scoring="balanced_accuracy")
    return search.fit(train, classes).predict(new)


def without_components(train: Floats, classes: Integers, new: Floats) -> Integers:
    """It is told that there are two spikes, and makes no correction."""
    means = np.array([train[classes == i].mean(axis=0) for i in (0, 1)])
    axes = PCA(2, svd_solver="full").fit(train - means[classes]).components_
    train, new = (x - x @ axes.T @ axes for x in (train, new))
    return NearestCentroid().fit(train, classes).predict(new)


LIBRARIES = {
    "fisher": ("`LinearDiscriminantAnalysis`", lda, 40),
    "dwd": ("CVXPY", cone_program, 40),
    "shrunken_centroids": ("`GridSearchCV` of `NearestCentroid`", tuned_centroids, 2),
    "transformed": ("`PCA`, then `NearestCentroid`", without_components, 40),
}


def studies(sizes: tuple[int, int], p: int, sets: int) -> tuple[Floats, Integers, Floats]:
    """Training sets under strong spikes, their classes, and ten new points from each class."""
    model = SPIKES.to_dict()
    for population, n in zip(model["populations"], sizes, strict=True):
        population["n"] = n + 10
    drawn = Populations.at(hdviz.Scenario.from_dict(model).at(p)).draw(Chunk(0, 0, sets))
    train, new = (np.hstack([x[:, rows] for x in drawn]) for rows in np.s_[10:, :10])
    return train, np.repeat([0, 1], sizes), new


def processor_seconds(work: Callable[..., object], *arguments: object) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return statistics.median(times)


def comparisons() -> Iterator[Comparison]:
    def ours(key: str, *study: np.ndarray) -> None:
        decide(RULES[key].scores(Split(*study)))

    def theirs(library: Callable, train: Floats, classes: Integers, new: Floats) -> None:
        for own, fresh in zip(train, new, strict=True):
            library(own, classes, fresh)

    for sizes, p in [((5, 10), 1024), ((30, 30), 16), ((30, 30), 2048)]:
        train, classes, new = studies(sizes, p, 40)
        for key, (name, library, sets) in LIBRARIES.items():
            study = train[:sets], classes, new[:sets]
            times = processor_seconds(ours, key, *study), processor_seconds(theirs, library, *study)
            job = f"`{key}`, n = {sum(sizes)}, p = {p:,}, a training set"
            yield Comparison(job, name, times[0] / sets, times[1] / sets)


def speed() -> None:
    print("| Job | hdviz | Baseline | Its time | Times as fast |\n|---|--:|---|--:|--:|")
    for comparison in comparisons():
        print(comparison, flush=True)


def spikes() -> None:
    """The preset's signal is cut to 0.35, so that the errors do not vanish as n grows."""
    keys, truth = ("corrected", "ridge", "transformed"), np.repeat([0, 1], 10)
    print("| n₁, n₂ |", " | ".join(keys), "| True spikes removed |\n|---|--:|--:|--:|--:|")
    for n in (3, 5, 10, 20, 40):
        train, classes, new = studies((n, 2 * n), 1024, 400)
        shift = 0.65 * Populations.at(SPIKES.at(1024)).means[1]
        train[:, n:] -= shift
        new[:, 10:] -= shift
        split, known = Split(train, classes, new), Split(train[..., 2:], classes, new[..., 2:])
        scores = [*(RULES[key].scores(split) for key in keys), RULES["corrected"].scores(known)]
        errors = " | ".join(f"{np.mean(decide(each) != truth):.1%}" for each in scores)
        print(f"| {n}, {2 * n} | {errors} |", flush=True)


def coverage() -> None:
    """How often Compare's interval holds the exact error of the paper's rule, over 400 seeds."""
    print("| Scenario | Signal | p | Replicates | Exact | Covered |\n|---|--:|--:|--:|--:|--:|")
    for name, p, signal in [("Figure 2.1", 16, 1), *(("Strong spikes", 32, s) for s in (1, 3, 4))]:
        model = with_value(hdviz.PRESETS[name], ("populations", 1, "mean", "size"), signal)
        exact = hdviz.predict_errors(model, [p]).exact.mean()
        for replicates in (200, 2000):
            runs = [
                hdviz.compare_rules(model, [p], ["corrected"], replicates, s) for s in range(400)
            ]
            covered = np.mean([run.low[0] <= exact <= run.high[0] for run in runs])
            print(f"| {name} | {signal} | {p} | {replicates} | {exact:.2%} | {covered:.1%} |")


def main() -> None:
    for name in sys.argv[1:] or ["speed"]:
        {"speed": speed, "spikes": spikes, "coverage": coverage}[name]()


if __name__ == "__main__":
    main()
