"""Steps before a rule: those that look at one sample, and those learned from a training set."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from hdviz.analysis.samples import require_variation
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.rules.geometry import Geometry, central_point, reciprocal, squared_norms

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
            return _ranks(values)
        if self.log:
            values = np.sign(values) * np.log1p(np.abs(values)) / np.log(2)
        if self.normalise == "standard" and len(values):
            _, columns = Preprocessing(scale=True).learn(values.T)
            values = np.where(np.isnan(values), np.nan, columns.T)
        return values

    def checked_per_sample(self, values: Floats) -> Floats:
        """`per_sample` for a whole study, which must still vary afterwards."""
        values = self.per_sample(values)
        if self.normalise:
            require_variation(values, " once each sample is normalised")
        return values

    def learn(self, train: Floats, classes: Integers | None = None) -> tuple["Transform", Floats]:
        """Fit the other steps to the output of `per_sample`, and apply them to it.

        Only selection needs `classes`.
        """
        rows, origin, means, counts = _imputed(train)
        weights = (counts > 0).astype(float)
        kept: Integers | slice = slice(None)
        if self.scale or self.select:
            rows -= means
            origin, means = origin + means, np.zeros_like(means)
            scatter = squared_norms(rows.T)
            if self.select and classes is not None:
                kept = _most_separating(rows, scatter, classes, self.select)
                rows = rows[:, kept]
            if self.scale:
                weights = np.sqrt(counts * reciprocal(scatter))
                rows *= weights[kept]
        return Transform(kept, origin[kept], means[kept], weights[kept]), rows


@dataclass(frozen=True, eq=False)
class Transform:
    """What a training set taught. A missing value becomes the training mean of its feature."""

    kept: Integers | slice
    origin: Floats
    means: Floats  # measured from the origin
    weights: Floats

    def __call__(self, values: Floats) -> Floats:
        result = values[:, self.kept] - self.origin
        np.copyto(result, self.means, where=np.isnan(result))
        result *= self.weights
        return result


def _imputed(train: Floats) -> tuple[Floats, Floats, Floats, Integers]:
    """Rows from an origin, with gaps filled; that origin; column means; counts of values present.

    The origin is made of values that occur, so a constant feature is exactly 0 and ties stay exact.
    """
    origin = central_point(train)[0]
    if np.isnan(origin).any():
        origin = np.where(np.isnan(origin), np.fmax.reduce(train), origin)
    rows = train - origin
    means, counts = rows.mean(axis=0), np.full(len(origin), len(rows))
    if np.isnan(means).any():
        absent = np.isnan(rows)
        counts -= absent.sum(axis=0)
        means = np.nansum(rows, axis=0) * reciprocal(counts)
        np.copyto(rows, means, where=absent)
    return rows, origin, means, counts


def _most_separating(centred: Floats, scatter: Floats, classes: Integers, count: int) -> Integers:
    """The share of variance that lies between classes orders features as F does."""
    layout = Geometry(classes, centred.shape[1])
    share = layout.sizes @ layout.class_means(centred) ** 2 * reciprocal(scatter)
    count = min(count, len(share))
    return np.sort(np.argpartition(-share, count - 1)[:count])


def _ranks(values: Floats) -> Floats:
    """Mid-ranks among a row's values, as fractions, so that gaps do not shift the scale."""
    ranks = np.full(values.shape, np.nan)
    for row, ranked, absent in zip(values, ranks, np.isnan(values), strict=True):
        present = ~absent if absent.any() else slice(None)
        if not absent.all():
            ranked[present] = _row_ranks(row[present])
    return ranks


def _row_ranks(row: Floats) -> Floats:
    n, low = len(row), row.min()
    if row.max() - low < 4 * n and (np.rint(row) == row).all():  # counts need no sorting
        codes = (row - low).astype(np.intp)
        counts = np.bincount(codes)
        return ((2 * counts.cumsum() - counts) / (2 * n)).take(codes)
    order = np.argsort(row)
    ordered = row.take(order)
    edges = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]).nonzero()[0]
    ranks = np.empty(n)
    ranks[order] = ((edges[:-1] + edges[1:]) / (2 * n)).repeat(np.diff(edges))
    return ranks
