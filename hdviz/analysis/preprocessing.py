"""Steps before a rule: those that look at one sample, and those learned from a training set."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from hdviz.analysis.samples import require_variation
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.rules.geometry import Geometry, reciprocal

NORMALISATIONS = {
    None: "left as measured",
    "standard": "centred and scaled to unit variance",
    "rank": "replaced by the ranks of its values",
}


@dataclass(frozen=True)
class Preprocessing:
    """In order: log, per-sample normalisation, imputation, feature scaling, feature selection."""

    log: bool = False  # sign(x)·log₂(1 + |x|), which is defined for any value
    normalise: str | None = None  # a key of NORMALISATIONS
    scale: bool = False  # each feature to unit variance
    select: int | None = None  # keep this many features, by the F statistic

    def __post_init__(self) -> None:
        if self.normalise not in list(NORMALISATIONS):
            raise InputError(
                f"normalise is {self.normalise!r}. Choose one of {list(NORMALISATIONS)}."
            )
        count = self.select
        if count is not None and (count is True or not isinstance(count, Integral) or count < 1):
            raise InputError(f"select is {count!r}. Give a number of features from 1 up, or None.")

    def width(self, p: int) -> int:
        """How many of p features reach the rule."""
        return min(self.select or p, p)

    def per_sample(self, values: Floats) -> Floats:
        """The steps that learn nothing, and so may run before the folds are made."""
        if self.normalise == "rank":  # a log would not change the ranks
            return np.array([_ranks(row) for row in values])
        if self.log:
            values = np.sign(values) * np.log1p(np.abs(values)) / np.log(2)
        if self.normalise == "standard":
            columns = Preprocessing(scale=True).learn(values.T)(values.T)
            values = np.where(np.isnan(values), np.nan, columns.T)
        return values

    def checked_per_sample(self, values: Floats) -> Floats:
        """`per_sample` for a whole study, which must still vary afterwards."""
        values = self.per_sample(values)
        if self.normalise:
            require_variation(values, " once each sample is normalised")
        return values

    def learn(self, train: Floats, classes: Integers | None = None) -> "Transform":
        """Fit the other steps to the output of `per_sample`. Only selection needs `classes`."""
        # From a value that occurs, a constant feature is exactly 0, so scaling cannot inflate it.
        origin = np.fmax.reduce(train)
        centred = train - origin
        absent = np.isnan(centred)
        counts = (
            len(train) - absent.sum(axis=0) if absent.any() else np.full(len(origin), len(train))
        )
        centred[absent] = 0
        offset = centred.sum(axis=0) * reciprocal(counts)
        weights = (counts > 0).astype(float)
        kept: Integers | slice = slice(None)
        if self.scale or self.select:
            centred -= offset
            centred[absent] = 0
            scatter = np.einsum("nl,nl->l", centred, centred)
            if self.scale:
                weights = np.sqrt(counts * reciprocal(scatter))
            if self.select and classes is not None:
                kept = _most_separating(centred, scatter, classes, self.select)
        return Transform(kept, (origin + offset)[kept], weights[kept])


@dataclass(frozen=True, eq=False)
class Transform:
    """What a training set taught. A missing value becomes the training mean of its feature."""

    kept: Integers | slice
    means: Floats
    weights: Floats

    def __call__(self, values: Floats) -> Floats:
        result = values[:, self.kept] - self.means
        result[np.isnan(result)] = 0
        result *= self.weights
        return result


def _most_separating(centred: Floats, scatter: Floats, classes: Integers, count: int) -> Integers:
    """The share of variance that lies between classes orders features as F does."""
    layout = Geometry(classes, centred.shape[1])
    share = layout.sizes @ layout.class_means(centred) ** 2 * reciprocal(scatter)
    count = min(count, len(share))
    return np.sort(np.argpartition(-share, count - 1)[:count])


def _ranks(row: Floats) -> Floats:
    """Mid-ranks among the values present, as fractions, so that gaps do not shift the scale."""
    order = np.argsort(row)[: np.count_nonzero(~np.isnan(row))]
    ordered = row[order]
    ranks = np.full(len(row), np.nan)
    if len(order):
        edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
        ranks[order] = np.repeat((edges[:-1] + edges[1:]) / (2 * len(order)), np.diff(edges))
    return ranks
