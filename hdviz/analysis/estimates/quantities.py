"""The quantities in the paper's theorems, estimated from a study's Gram matrix."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.spectrum import spectrum_of
from hdviz.analysis.folds import draw_rows, thinned
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.arrays import Floats, Integers
from hdviz.caching import cached_property
from hdviz.errors import InputError
from hdviz.model.scenario import MOST_POPULATIONS
from hdviz.progress import finish
from hdviz.rules.geometry import NEGLIGIBLE, Geometry, GramSplit, inner
from hdviz.theory.joint import normal_confusion
from hdviz.theory.moments import Moments

# Beyond this many samples, estimates come from a random subset: their cost grows as n³.
MOST_ESTIMATED_SAMPLES = 1000
FEWEST_FOR_TRACE = 4


@dataclass(frozen=True, eq=False)
class EstimationSet:
    """Independent, preprocessed samples, as the theory assumes. Build it with `EstimationSet.of`.

    `values` are in multiples of `unit`, so that their eighth powers fit in a float.
    """

    values: Floats
    classes: Integers
    labels: pd.Index
    sizes: Integers  # subjects in each class of the whole study, which may exceed the rows here
    unit: float = 1.0

    @classmethod
    def of(
        cls, samples: Samples, preprocessing: Preprocessing | None = None, seed: int = 0
    ) -> "EstimationSet":
        """Takes one sample of each subject. Selection is skipped: it would inflate Δ."""
        preprocessing = preprocessing or Preprocessing()
        rng = np.random.default_rng(seed)
        rows = _one_per_subject(samples, rng)
        sizes = np.bincount(samples.classes[rows], minlength=len(samples.labels))
        if sizes.min() < 2:
            raise InputError(
                f"With one sample from each subject, class “{samples.labels[sizes.argmin()]}” has "
                f"{sizes.min()}, and the estimates need 2. Add subjects.",
                code="small_class",
            )
        rows = rows[thinned(samples.classes[rows], MOST_ESTIMATED_SAMPLES, rng)]
        values = preprocessing.learn(finish(preprocessing.table_steps(samples.values[rows])))[1]
        values -= values.mean(axis=0)
        unit = 2.0 ** int(np.frexp(max(values.max(), -values.min()))[1])  # so nothing is rounded
        values /= unit
        return cls(values, samples.classes[rows], samples.labels, sizes, unit)

    @cached_property
    def geometry(self) -> Geometry:
        return geometry_of(self.values, self.classes)


@dataclass(frozen=True, eq=False)
class Estimates:
    """What a study says about its populations, in the data's own units."""

    moments: Moments
    classes: pd.DataFrame  # class, samples, trace, trace_squared, predicted
    pairs: pd.DataFrame  # class, other, delta (may be negative), signal_variance, kappa
    spectrum: pd.DataFrame  # component, sample, noise_reduced, cross_data, share


def geometry_of(centred: Floats, classes: Integers) -> Geometry:
    gram = inner(centred, centred)
    return GramSplit(gram, classes, gram[:0], np.empty(0), centred.shape[1])


def _one_per_subject(samples: Samples, rng: np.random.Generator) -> Integers:
    """A subject seen in several classes goes to the one that has the fewest so far."""
    if not samples.repeated:
        return np.arange(len(samples.classes))
    counts = np.zeros(len(samples.labels), dtype=int)
    chosen = []
    for subject in range(samples.subjects.max() + 1):
        rows = rng.permutation(np.flatnonzero(samples.subjects == subject))
        chosen.append(rows[counts[samples.classes[rows]].argmin()])
        counts[samples.classes[chosen[-1]]] += 1
    return np.sort(chosen)


def unbiased_products(geometry: Geometry, index: int) -> Floats:
    """One class's Gram matrix, U-centred: a zero diagonal, and rows that sum to zero.

    Entries then behave as (xₐ − μ)′(x_b − μ), free of the squared norms that swamp them.
    """
    rows = geometry.classes == index
    products = geometry.residual_gram[np.ix_(rows, rows)]
    np.fill_diagonal(products, 0)
    n, sums = len(products), products.sum(axis=0)
    products += sums.sum() / ((n - 1) * (n - 2)) - (sums + sums[:, None]) / (n - 2)
    np.fill_diagonal(products, 0)
    return products


def separations(geometry: Geometry) -> Floats:
    """Δᵢⱼ = ‖mᵢ − mⱼ‖² − tr(Sᵢ)/nᵢ − tr(Sⱼ)/nⱼ, unbiased and so sometimes negative."""
    noise = geometry.traces / geometry.sizes
    gaps = geometry.distances_to_means(geometry.mean_norms, geometry.mean_products)
    return (gaps - noise - noise.T) * (1 - np.eye(len(gaps)))


def _cross_traces(geometry: Geometry) -> Floats:
    """tr(SᵢSⱼ), with the unbiased estimate of tr(Σᵢ²) on the diagonal.

    That needs four samples; a smaller class takes its mean tr(SᵢSⱼ) with the other classes.
    """
    df = geometry.sizes - 1
    traces = geometry.members @ geometry.residual_gram**2 @ geometry.members.T / np.outer(df, df)
    for i, n in enumerate(geometry.sizes):
        if n >= FEWEST_FOR_TRACE:
            traces[i, i] = (unbiased_products(geometry, i) ** 2).sum() / (n * (n - 3))
        else:
            traces[i, i] = np.delete(traces[i], i).mean()
    return traces


def _signals(geometry: Geometry, traces: Floats) -> Floats:
    """δᵢⱼ′Σᵢδᵢₗ, indexed [i, j, l]: dᵢⱼ′Sᵢdᵢₗ less its sampling noise, for dᵢⱼ = mᵢ − mⱼ."""
    sizes, k = geometry.sizes, len(traces)
    along = geometry.within_classes(geometry.train_products)
    along = along[geometry.members.T > 0][:, None] - along
    parts = (along[geometry.classes == i] for i in range(k))
    signals = np.array([part.T @ part / max(len(part) - 1, 1) for part in parts])
    signals -= (traces.diagonal() / sizes)[:, None, None] + (traces / sizes)[:, None] * np.eye(k)
    rivals = 1 - np.eye(k)
    return signals * rivals[:, :, None] * rivals[:, None, :]


def estimated_moments(geometry: Geometry) -> Moments:
    """Δ and δ′Σᵢδ are floored at 0."""
    traces = _cross_traces(geometry)
    signal = np.diagonal(_signals(geometry, traces), 0, 1, 2)
    return Moments(np.maximum(separations(geometry), 0), traces, np.maximum(signal, 0))


def predicted_errors(geometry: Geometry, sizes: ArrayLike) -> Floats:
    """The paper's rule at these sizes: (2.3) for two classes, the joint estimate for more."""
    moments, k = estimated_moments(geometry), len(geometry.sizes)
    if k == 2 or k > MOST_POPULATIONS:
        return np.minimum(moments.normal_errors(sizes), 1 if k == 2 else 1 - 1 / k)
    # Estimates made pair by pair need not form a covariance matrix, so take the nearest that does.
    values, vectors = np.linalg.eigh(_signals(geometry, moments.cross_traces))
    signals = inner(vectors * np.maximum(values, 0)[:, None], vectors)
    # Classes that do not vary would leave nothing to divide by.
    noisy = replace(moments, cross_traces=moments.cross_traces + NEGLIGIBLE**2)
    return (normal_confusion(sizes, noisy, signals) * (1 - np.eye(k))).sum(axis=-1)


def estimate(study: EstimationSet) -> Estimates:
    """A fourth power that is too small for a float, in the data's own units, is NaN."""
    geometry, labels, square = study.geometry, study.labels, study.unit**2
    moments, fourth = estimated_moments(geometry), square**2 if square > 1e-140 else np.nan
    own, other = np.nonzero(1 - np.eye(len(labels)))
    by_class = {
        "class": labels,
        "samples": study.sizes,
        "trace": geometry.traces[0] * square,
        "trace_squared": moments.cross_traces.diagonal() * fourth,
        "predicted": predicted_errors(geometry, study.sizes),
    }
    by_pair = {
        "class": labels[own],
        "other": labels[other],
        "delta": separations(geometry)[own, other] * square,
        "signal_variance": moments.signal_variance[own, other] * fourth,
        "kappa": moments.kappa(study.sizes)[own, other] * fourth,
    }
    measured = Moments(
        moments.separation * square, moments.cross_traces * fourth, moments.signal_variance * fourth
    )
    return Estimates(
        measured, pd.DataFrame(by_class), pd.DataFrame(by_pair), spectrum_of(geometry, square)
    )


def resampled_moments(study: EstimationSet, draws: int = 200, seed: int = 0) -> Moments:
    """Estimates from random halves of each class, stacked along a leading axis.

    Halves vary about the full estimate at least as much as it varies about the truth (the
    delete-half jackknife). A bootstrap would repeat samples, and so bias Δ upwards.
    """
    sizes = study.geometry.sizes
    if sizes.min() < FEWEST_FOR_TRACE:
        raise InputError(
            f"Class “{study.labels[sizes.argmin()]}” has {sizes.min()} samples, and a range needs "
            f"at least {FEWEST_FOR_TRACE} in every class. Use a larger pilot study.",
            code="small_class",
        )
    rng = np.random.default_rng(seed)
    halves = (draw_rows(study.classes, sizes // 2, rng) for _ in range(draws))
    each = [estimated_moments(study.geometry.hold_out(rows, rows[:0])) for rows in halves]
    return Moments(
        np.array([moments.separation for moments in each]),
        np.array([moments.cross_traces for moments in each]),
        np.array([moments.signal_variance for moments in each]),
    )
