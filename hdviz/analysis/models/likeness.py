"""Whether new samples resemble the training data enough for their scores to mean anything."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hdviz.arrays import Flags, Floats, Integers
from hdviz.rules.geometry import reciprocal

_MOST_FEATURES, _MOST_SAMPLES = 250, 200  # these only bound the work
# How far past the training samples one new sample may lie, and the middle one of a file.
_FARTHER = 3.0, 2.0
_FLATTER = 5.0, 3.0
_FEW_FEATURES = 50  # so few counts or genotypes can all be equal by chance
# A file has another unit if its middle gain passes this ratio and these standard errors together.
_GAIN, _STANDARD_ERRORS = 1.6, 3.5
_SAME_PROFILE = 0.5  # below this correlation, a sample's profile does not tell its class
_FILE = 5  # fewer samples than this are judged one by one


@dataclass(frozen=True, eq=False)
class Likeness:
    """Two measures of a sample, on features spread evenly through the table.

    Its distance is how many standard deviations its values typically lie from the training means,
    which shows a larger unit or another origin. Its spread is how much its values differ from one
    another, which shows a smaller unit or a logarithm. Nine in ten training samples of each class
    have a distance below `farthest` and a spread above `flattest`.

    A sample's gain is the log of its width plus `floor`, less the `usual` one of its class, which
    is told from the classes' `profiles` whatever the unit. Gains vary by `scatter`, so a file shows
    a change of unit that no one sample would. `doubt` is the standard error of `usual`.
    """

    columns: Integers
    means: Floats
    units: Floats
    farthest: float
    flattest: float
    profiles: Floats
    floor: float
    usual: Floats
    scatter: float
    doubt: float

    @classmethod
    def of(cls, table: Floats, classes: Integers, columns: Integers) -> Self:
        columns = evenly(columns, _MOST_FEATURES)
        most = max(_MOST_SAMPLES // (classes.max() + 1), 20)
        groups = [evenly(np.flatnonzero(classes == i), most) for i in range(classes.max() + 1)]
        rows = table.take(columns, axis=1)[np.concatenate(groups)]
        means = np.nan_to_num(_mean(rows, axis=0))
        scales = np.sqrt(_mean((rows - means) ** 2, axis=0))
        units = reciprocal(np.where(scales > 1e-12 * np.abs(means), scales, 0))
        ends = np.cumsum([len(group) for group in groups])[:-1]
        distances, spreads = (np.split(x, ends) for x in _measures(rows, means, units))
        # Few samples understate how far the next may lie, and so do few features.
        slack = (1 + 4 / len(rows)) * (1 + 1 / max(int(np.count_nonzero(units)), 1))
        flatter = (1 + 4 / len(rows)) * 10 ** (3 / max(len(columns) - 1, 1) ** 1.5)
        farthest = max(_decile(each, 9) for each in distances) * slack
        flattest = min(_decile(each, 1) for each in spreads) / flatter
        filled = np.where(np.isnan(rows), means, rows)
        profiles = _directions(np.array([part.mean(axis=0) for part in np.split(filled, ends)]))
        widths = _widths(filled)
        floor = widths.mean() / 100 or 1.0
        logs = np.split(np.log(widths + floor), ends)
        usual = np.array([each.mean() for each in logs])
        scatter = float(np.sqrt(np.mean([each.var(ddof=1) for each in logs])))
        doubt = scatter / min(map(len, groups)) ** 0.5
        if len(columns) < _FEW_FEATURES:  # sparse counts get into a panel by being high by chance
            doubt = float(np.hypot(doubt, np.mean(rows == 0) / 2))
        return cls(
            columns, means, units, farthest, flattest, profiles, floor, usual, scatter, doubt
        )

    def unlike(self, table: Floats) -> Flags:
        """For each row. If the file as a whole is unlike the training data, so is every row."""
        rows = table.take(self.columns, axis=1)
        distances, spreads = _measures(rows, self.means, self.units)
        if len(table) >= _FILE and self._another_unit(rows):
            return np.ones(len(table), bool)
        if len(self.columns) < _FEW_FEATURES:
            spreads[spreads == 0] = np.inf
        alone, together = (
            (distances > farther * self.farthest) | (spreads * flatter < self.flattest)
            for farther, flatter in zip(_FARTHER, _FLATTER, strict=True)
        )
        return alone | (len(table) >= _FILE and together.mean() > 0.5)

    def _another_unit(self, rows: Floats) -> bool:
        filled = np.where(np.isnan(rows), self.means, rows)
        gains = np.log(_widths(filled) + self.floor)[:, None] - self.usual
        alike = _directions(filled) @ self.profiles.T
        # Where profiles do not tell the class, a sample has the benefit of the doubt.
        best = alike.max(axis=1, keepdims=True)
        possible = (best < _SAME_PROFILE) | (1 - alike <= 2 * (1 - best) + 1e-9)
        nearest = np.where(possible, np.abs(gains), np.inf).argmin(axis=1)
        gains = gains[np.arange(len(rows)), nearest]
        # A few wild samples move the mean, and many rows of zeros the median.
        middle = min(abs(np.mean(gains)), abs(np.median(gains)))
        error = np.hypot(self.scatter / len(rows) ** 0.5, self.doubt)
        return bool(middle > np.hypot(np.log(_GAIN), _STANDARD_ERRORS * error))


def _directions(rows: Floats) -> Floats:
    """Inner products of these are correlations."""
    offsets = rows - rows.mean(axis=1, keepdims=True)
    return offsets * reciprocal(np.linalg.norm(offsets, axis=1, keepdims=True))


def _widths(rows: Floats) -> Floats:
    """A spread that the few largest features do not decide."""
    return np.sqrt(np.abs(rows - np.median(rows, axis=1, keepdims=True))).mean(axis=1) ** 2


def _measures(rows: Floats, means: Floats, units: Floats) -> tuple[Floats, Floats]:
    """Distance and spread. Square roots keep a few extreme features from deciding the first."""
    distances = _mean(np.sqrt(np.abs(rows - means) * units), axis=1) ** 2
    filled = np.where(absent, means, rows) if (absent := np.isnan(rows)).any() else rows
    return distances, np.abs(filled - filled.mean(axis=1, keepdims=True)).mean(axis=1)


def _mean(values: Floats, axis: int) -> Floats:
    """Of the values present, or 0."""
    means = values.mean(axis=axis)
    if np.isnan(means).any():
        return np.nansum(values, axis=axis) * reciprocal((~np.isnan(values)).sum(axis=axis))
    return means


def _decile(values: Floats, tenths: int) -> float:
    return float(np.sort(values)[round((len(values) - 1) * tenths / 10)])


def evenly(items: Integers, most: int) -> Integers:
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]
