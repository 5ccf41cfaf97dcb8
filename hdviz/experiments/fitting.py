"""A Gaussian scenario with a study's sample sizes, spikes, mean differences and other noise."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.estimates.quantities import EstimationSet, estimated_moments, separations
from hdviz.analysis.estimates.subsets import growth_steps
from hdviz.analysis.estimates.summary import estimation_set
from hdviz.arrays import Floats
from hdviz.errors import InputError
from hdviz.model.covariances import MOST_SPIKES
from hdviz.model.covariances.factors import WEAK_PATTERNS, Factor, FactorMean, Factors, Shift
from hdviz.model.runs import PATTERN_BLOCKS
from hdviz.model.scenario import MOST_POPULATIONS, Population, Scenario
from hdviz.progress import Steps, finish
from hdviz.rules.covariance import noise_reduced
from hdviz.rules.geometry import NEGLIGIBLE, Geometry, reciprocal
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import run_experiment

REPLICATES = 4000
LEAST_FLOOR = 1e-4  # of the mean variance of a feature


def _rounded(value: float) -> float:
    """Short in a link, and the same whatever the data's unit."""
    return float(f"{value:.4g}") if abs(value) > 1e-9 else 0.0


def _spike_count(geometry: Geometry) -> int:
    """How many leading eigenvalues stand clear of what the noise behind them could reach."""
    values, df, p = geometry.principal.eigenvalues, geometry.pooled_df, geometry.p
    most = min(MOST_SPIKES, df - 2, p - len(geometry.sizes) + 1, p - 1)
    for j in range(max(most, 0)):
        rows, columns = df - j, p - j
        # The edge of Marchenko and Pastur's law, and three of Tracy and Widom's units past it.
        root = rows**0.5 + columns**0.5
        edge = root**2 + 3 * root * (rows**-0.5 + columns**-0.5) ** (1 / 3)
        if values[j] <= edge * values[j:].sum() / (rows * columns):
            return j
    return max(most, 0)


def _means(geometry: Geometry, spikes: Floats) -> Floats:
    """Each class mean's coordinates along the spikes, and in k − 1 further directions."""
    k, count = len(geometry.sizes), len(spikes)
    centring, principal = np.eye(k) - 1 / k, geometry.principal
    measured = principal.eigenvalues[:count]
    # A sample eigenvector leans into the noise, which shortens what lies along it.
    along = centring @ principal.means[:, :count] * np.sqrt(measured * reciprocal(spikes))
    noise = measured * (1 - 1 / k) * (1 / geometry.sizes).sum()
    along *= np.sqrt(np.maximum(1 - noise * reciprocal((along**2).sum(axis=0)), 0))
    products = -centring @ separations(geometry) @ centring / 2
    values, vectors = np.linalg.eigh(products - along @ along.T)
    rest = (vectors * np.sqrt(np.maximum(values, 0)))[:, :0:-1][:, : geometry.p - count]
    # Flooring the parts at zero lengthens the whole, which is known better than any of them.
    means = np.hstack([along, rest])
    return means * np.sqrt(max(np.trace(products), 0) * reciprocal((means**2).sum()))


def _variances_along(rest: Floats, unexplained: Floats) -> Floats:
    """The variance in each further direction, from what the spikes leave of each pair's δ′Σδ."""
    centring = np.eye(len(rest)) - 1 / len(rest)
    products = -centring @ unexplained @ centring / 2
    return np.einsum("ia,ij,ja->a", rest, products, rest) * reciprocal((rest**2).sum(axis=0) ** 2)


def _level_and_weak(trace: float, squares: float, dimensions: int) -> tuple[float, float]:
    """The floor and the weak spikes' height above it that give this trace and sum of squares."""
    count = len(WEAK_PATTERNS)
    excess = max(squares - trace**2 / dimensions, 0)
    height = min(np.sqrt(excess / (count * (1 - count / dimensions))), trace / count)
    return (trace - count * height) / dimensions, height


def _remainder(geometry: Geometry, spikes: Floats, means: Floats) -> tuple[Floats, float, float]:
    """The variance in each further direction of the means, the floor, and the weak spikes' height.

    They keep the study's δ′Σδ, tr(Σ) and tr(Σ²), as far as the spikes leave room.
    """
    moments, p, count = estimated_moments(geometry), geometry.p, len(spikes)
    eigenvalues, (along, rest) = geometry.principal.eigenvalues, np.hsplit(means, [count])
    left, dimensions = max(eigenvalues.sum() - spikes.sum(), 0), max(p - count, 1)
    level, squares = left / dimensions, moments.cross_traces.mean() - spikes @ spikes
    # Independent features of equal variance must not get spikes out of their sampling noise.
    if not count and squares <= level * left * (1 + 8 / geometry.pooled_df):
        return np.full(rest.shape[1], level), level, 0.0
    signal = (moments.signal_variance + moments.signal_variance.T) / 2
    others = _variances_along(rest, signal - (along[:, None] - along) ** 2 @ spikes)
    others = np.clip(others, 0, spikes[-1] if count else eigenvalues[0])
    if p < PATTERN_BLOCKS:  # no room for the weak spikes
        return others, level, 0.0
    others *= min(1, left / 2 * float(reciprocal(others.sum())))
    left, squares = left - others.sum(), squares - others @ others
    return others, *_level_and_weak(left, squares, dimensions - len(others))


def fit_scenario(study: EstimationSet) -> Scenario:
    """In units of a feature's typical standard deviation within the classes."""
    geometry, k = study.geometry, len(study.labels)
    if k > MOST_POPULATIONS:
        raise InputError(
            f"The data have {k} classes, and a scenario holds at most {MOST_POPULATIONS}. "
            "Leave some out.",
            code="too_many_classes",
        )
    eigenvalues = geometry.principal.eigenvalues
    spikes = noise_reduced(eigenvalues, geometry.pooled_df)[: _spike_count(geometry)]
    means = _means(geometry, spikes)
    others, floor, height = _remainder(geometry, spikes, means)
    trace = max(eigenvalues.sum(), NEGLIGIBLE * geometry.total_trace.item())
    floor = max(floor, LEAST_FLOOR * trace / geometry.p)
    heights = np.maximum(np.concatenate([spikes, others]) - floor, 0) / trace
    means = (means - means[0]) / trace**0.5
    means *= np.where(means[1] < 0, -1, 1)  # an eigenvector's sign is arbitrary
    shape = Factors(
        spikes=tuple(Factor(size=_rounded(size)) for size in heights),
        weak_size=_rounded(height / trace),
        floor=_rounded(floor * geometry.p / trace),
    )
    populations = [
        Population(
            n=int(n),
            mean=FactorMean(shifts=tuple(Shift(size=_rounded(size)) for size in mean)),
            covariance=replace(shape, scale=_rounded(max(own / trace, LEAST_FLOOR))),
        )
        for n, mean, own in zip(study.sizes, means, geometry.traces[0], strict=True)
    ]
    return Scenario(name=f"A model like my data (p = {geometry.p:,})", populations=populations)


def fit_steps(study: EstimationSet, observed: pd.DataFrame) -> Steps[pd.DataFrame]:
    """The table of `subsets.by_samples`, with the fitted scenario's errors as `predicted`."""
    setting, errors = fit_scenario(study).at(study.geometry.p), []
    if observed.empty:
        return observed
    counts = observed["samples"].unique().tolist()
    for count in counts:
        sized = replace(setting, sizes=(count,) * len(study.labels))
        batches = run_experiment(Confusion(), [sized], REPLICATES, seed=0)
        errors.append(1 - np.sum([b.result for b in batches], axis=0).diagonal() / REPLICATES)
        yield len(errors) / len(counts)
    return observed.assign(predicted=np.concatenate(errors))


def misfit(table: pd.DataFrame) -> tuple[float, float]:
    """The mean distance of predicted from observed: in balanced error, and for a single class."""
    gaps = table["predicted"] - table["observed"]
    return float(gaps.groupby(table["samples"]).mean().abs().mean()), float(gaps.abs().mean())


def scenario_from_data(X: Any, y: Any, groups: Any = None, classifier: Any = None) -> Scenario:
    """A Gaussian scenario like a data set, to explore as any other.

    It has the data's sample sizes, their noise-reduced spikes, the part of each mean along every
    spike, and the remaining spectrum. It matches the data at their own number of features, and
    grows in proportion at any other p. It holds summary numbers only, in units of a feature's
    typical standard deviation. Population i is the i-th class in sorted order.

    Parameters
    ----------
    X : DataFrame or array, samples × features
    y : sequence
        Each sample's class. There may be 2 to 8.
    groups : sequence, optional
        Each sample's subject. One sample of each is used.
    classifier : DistanceClassifier or AutoClassifier, optional
        Its preprocessing is applied first, except for feature selection.

    Returns
    -------
    Scenario

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> scenario = hdviz.scenario_from_data(data.features, data.labels)
    >>> [population.n for population in scenario.populations]
    [29, 27]
    """
    return fit_scenario(estimation_set(X, y, groups, classifier))


def scenario_fit(X: Any, y: Any, groups: Any = None, classifier: Any = None) -> pd.DataFrame:
    """How well `scenario_from_data` predicts the paper's rule, at several training sizes.

    Parameters
    ----------
    X, y, groups, classifier
        As for `scenario_from_data`.

    Returns
    -------
    DataFrame
        For each `class` and number of `samples` a class: the error `observed` on the data, its
        95% interval from `low` to `high`, and the one `predicted` by simulating the scenario.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> fit = hdviz.scenario_fit(data.features, data.labels)
    >>> bool(abs((fit.predicted - fit.observed).mean()) < 0.05)
    True
    """
    study = estimation_set(X, y, groups, classifier)
    return finish(fit_steps(study, finish(growth_steps(study, "samples"))))
