"""Rows that were made from other rows: by oversampling such as SMOTE, averaging or pooling.

Measured samples with many features are affinely independent. So a row that lies inside the hull
of others of its class, far more exactly than those predict one another, was not measured.
"""

import numpy as np

from hdviz.analysis.checks.cells import centred
from hdviz.arrays import Flags, Floats, Integers
from hdviz.data.copies import some_columns
from hdviz.rules.geometry import inner, reciprocal, squared_norms

_FEWEST_FEATURES = 12  # with fewer, or fewer that differ, discrete values are mixtures by chance
_MOST_PARENTS, _MOST_ROWS, _COMPARED = 100, 2000, 9  # these only bound the work
_EXACT = 0.1  # of what a measured row leaves unexplained: this allows for rounding to two digits
_APART = 0.3  # of the distance to the nearest row: one that is as close to that is a near-copy


def find_mixtures(values: Floats, classes: Integers) -> Flags:
    part, made = some_columns(values), np.zeros(len(values), bool)
    for label in range(classes.max() + 1):
        rows = np.flatnonzero(classes == label)
        own = part[rows][:, ~np.isnan(part[rows]).any(axis=0)]
        if 3 <= len(rows) <= _MOST_ROWS and own.shape[1] >= _FEWEST_FEATURES:
            made[rows] = _mixtures(centred(own))
    return made


def _mixtures(rows: Floats) -> Flags:
    rows = rows * reciprocal(np.sqrt(squared_norms(rows.T)))
    gram, n = inner(rows, rows), len(rows)
    squared = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
    squared[squared <= 1e-12 * squared.mean()] = np.inf  # a row itself, and its copies
    nearest, each = squared.argmin(axis=1), np.arange(n)
    # Seen from inside a hull, some row lies at an obtuse angle to the nearest one.
    angles = gram[nearest] - gram - (gram[nearest, each] - gram.diagonal())[:, None]
    inside = ((angles < 0) & np.isfinite(squared)).any(axis=1)
    most, left = min(_MOST_PARENTS, rows.shape[1] // 2), np.full(n, np.inf)

    def unexplained(row: int, among: Flags, convex: bool) -> float:
        from scipy.optimize import nnls

        others = np.flatnonzero(among & np.isfinite(squared[row]))
        offsets = rows[others[np.argsort(squared[row, others])[:most]]] - rows[row]
        if not len(offsets) or np.count_nonzero(offsets[0]) < _FEWEST_FEATURES:
            return np.inf
        # The last equation makes the weights add up to 1, once they are rescaled.
        system = np.vstack([offsets.T, np.ones(len(offsets))])
        target = np.append(np.zeros(rows.shape[1]), 1)
        weights = nnls(system, target)[0] if convex else np.linalg.lstsq(system, target)[0]
        return float(np.linalg.norm(weights @ offsets) / weights.sum())

    for row in np.flatnonzero(inside).tolist():
        left[row] = unexplained(row, np.ones(n, bool), convex=True)
    made = left < _APART * np.sqrt(squared[each, nearest])
    if not made.any():
        return made
    usual = [
        unexplained(row, ~made, convex=False) for row in np.flatnonzero(~made)[:_COMPARED].tolist()
    ]
    # Where the other rows depend on each other too, the table has few dimensions by its nature.
    return made & (left < _EXACT * np.median(usual)) & (np.median(usual) > 1e-6)
