"""Steps before a rule: those that look at one sample, and those learned from a training set."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from hdviz.analysis.checks.samples import require_variation
from hdviz.analysis.preprocessing.ranks import ranks
from hdviz.arrays import Flags, Floats, Integers
from hdviz.errors import Argument, InputError, quoted
from hdviz.rules.geometry import Geometry, central_point, reciprocal, squared_norms

NORMALISATIONS = {
    None: "left as measured",
    "standard": "centred and scaled to unit variance",
    "rank": "replaced by the ranks of its values",
}


@dataclass(frozen=True)
class Preprocessing:
    """In order: log, per-sample normalisation, missing values, feature scaling and selection."""

    log: bool = False  # sign(x)·log₂(1 + |x|), which is defined for any value
    normalise: str | None = None  # a key of NORMALISATIONS
    scale: bool = False  # each feature to unit variance
    select: int | None = None  # keep this many features, by the F statistic
    max_missing: float = 0.5  # drop a feature that is missing in a larger share of the samples

    def __post_init__(self) -> None:
        count, share = self.select, self.max_missing
        whole = isinstance(count, Integral) and count is not True
        for name, valid, remedy in [
            ("log", self.log in (True, False), "Give True or False."),
            ("scale", self.scale in (True, False), "Give True or False."),
            (
                "normalise",
                self.normalise in list(NORMALISATIONS),
                f"Choose one of {list(NORMALISATIONS)}.",
            ),
            (
                "select",
                count is None or (whole and count >= 1),
                "Give a number of features from 1 up, or None.",
            ),
            (
                "max_missing",
                isinstance(share, Real) and 0 <= share <= 1,
                "Give a share from 0 to 1.",
            ),
        ]:
            if not valid:
                value = quoted(getattr(self, name))
                raise InputError(Argument(name), f" is {value}. {remedy}", code="out_of_range")

    def complete_enough(self, counts: Integers, n: int) -> Flags:
        """Which features to keep, from their counts of values in n samples. Never none."""
        return counts >= min((1 - self.max_missing) * n - 1e-9, counts.max())

    def width(self, p: int) -> int:
        """How many of p features reach the rule."""
        return min(self.select or p, p)

    def per_sample(self, values: Floats) -> Floats:
        """The steps that learn nothing, and so may run before the folds are made."""
        if self.normalise == "rank":  # a log would not change the ranks
            return ranks(values)
        if self.log:
            values = np.sign(values) * np.log1p(np.abs(values)) / np.log(2)
        if self.normalise == "standard" and len(values):
            _, columns = Preprocessing(scale=True, max_missing=1).learn(values.T)
            values = np.where(np.isnan(values), np.nan, columns.T)
        return values

    def checked_per_sample(self, values: Floats) -> Floats:
        """`per_sample` for a whole study, which must still vary afterwards."""
        return self.checked(self.per_sample(values))

    def checked(self, table: Floats) -> Floats:
        """A whole study after `per_sample`, if it still varies."""
        if self.normalise:
            require_variation(table, " once each sample is normalised")
        return table

    def learn(self, train: Floats, classes: Integers | None = None) -> tuple["Transform", Floats]:
        """Fit the other steps to the output of `per_sample`, and apply them to it.

        Only selection needs `classes`.
        """
        rows, origin, means, counts = _imputed(train)
        weights, usable = (counts > 0).astype(float), self.complete_enough(counts, len(rows))
        kept: Integers | slice = slice(None) if usable.all() else np.flatnonzero(usable)
        if self.scale or self.select:
            rows -= means
            origin, means = origin + means, np.zeros_like(means)
            scatter = squared_norms(rows.T)
            if self.select and classes is not None:
                kept = _most_separating(rows, scatter, classes, usable, self.select)
            if self.scale:
                weights = np.sqrt(counts * reciprocal(scatter))
        rows = rows[:, kept]
        if self.scale:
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
        if (absent := np.isnan(result)).any():
            np.copyto(result, self.means, where=absent)
        if (self.weights != 1).any():
            result *= self.weights
        return result


def _imputed(train: Floats) -> tuple[Floats, Floats, Floats, Integers]:
    """Rows from an origin, with gaps filled; that origin; column means; counts of values present.

    The origin is made of values that occur, so a constant feature is exactly 0 and ties stay exact.
    """
    origin = central_point(train)[0]
    if np.isnan(origin).any():
        origin = np.nan_to_num(np.where(np.isnan(origin), np.fmax.reduce(train), origin))
    rows = train - origin
    means, counts = rows.mean(axis=0), np.full(len(origin), len(rows))
    if np.isnan(means).any():
        absent = np.isnan(rows)
        counts -= absent.sum(axis=0)
        means = np.nansum(rows, axis=0) * reciprocal(counts)
        np.copyto(rows, means, where=absent)
    return rows, origin, means, counts


def _most_separating(
    centred: Floats, scatter: Floats, classes: Integers, usable: Flags, count: int
) -> Integers:
    """The share of variance that lies between classes orders features as F does."""
    layout = Geometry(classes, centred.shape[1])
    share = layout.sizes @ layout.class_means(centred) ** 2 * reciprocal(scatter)
    # Rounded, so that features that tie do so in any unit.
    return best(np.where(usable, share.round(12), -1), min(count, int(usable.sum())))


def best(statistics: Floats, count: int) -> Integers:
    """The positions of the `count` largest, in order of position. Ties go to the earlier."""
    if count >= len(statistics):
        return np.arange(len(statistics))
    least = np.partition(statistics, -count)[-count]
    found = (statistics >= least).nonzero()[0]
    if len(found) > count:
        tied = (statistics[found] == least).nonzero()[0]
        found = np.delete(found, tied[count - len(found) :])
    return found
