"""Rows that are copies or near-copies of each other, as technical replicates are.

Ordinary neighbours must stay apart, so closeness alone is not enough: it has to be closeness that
chance would not produce in a table of this kind.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from hdviz.analysis.checks.cells import centred
from hdviz.arrays import Floats, Integers
from hdviz.data.copies import FEWEST_COLUMNS, connected, exact_copies, some_columns
from hdviz.rules.geometry import inner, reciprocal, squared_norms

_LARGEST_GROUP = 6  # more close rows than this are a cluster, not replicates
# Surprise is minus the log of a chance. Real studies have relatives that the formula does not know,
# so groups count only if they are very surprising together, or are all but identical: if their
# width is under this share of their distance from any other row.
_TABLE_SURPRISE, _ALL_BUT_IDENTICAL = 130.0, 0.08
_ITS_SURPRISE = 12.0  # among a few features, rows are that close by chance
# A tight group's most rows, its width as such a share, and the least share of rows in such groups.
_LARGEST_TIGHT_GROUP, _TIGHTNESS, _SHARE_IN_GROUPS = 100, 0.6, 0.25
_CLOSE_IN_RANKS = 0.9  # unrelated neighbours are all about equally far, to within this
_FEWEST_RANKS = 12  # fewer features have too few orders to tell rows apart by
_ROWS_FOR_ALL_VIEWS = 4000
_ROWS_AT_ONCE = 500


def find_copies(values: Floats, classes: Integers) -> tuple[Integers, Integers]:
    """Each row's group of exact copies, and its group once near-copies are counted too."""
    n, part = len(values), some_columns(values)
    exact, equal = exact_copies(values)
    first = np.unique(equal)
    # Rows that are mostly gaps look alike once these are filled.
    gaps = np.isnan(part[first]).mean(axis=1)
    rows = first[gaps <= (1 + np.median(gaps)) / 2]
    groupings = [exact]
    if len(rows) > _LARGEST_GROUP:
        for view in _views(part[rows]):
            codes = np.arange(n)
            codes[rows] = rows[_confirmed(_close_rows(view, classes[rows]), part[rows])]
            groupings.append(codes)
    return exact, connected(*groupings)


def _confirmed(groups: Integers, rows: Floats) -> Integers:
    """Two samples that one feature dominates lie close together too, but only replicates are also
    close in the ranks of their values, where every feature has the same say.
    """
    sizes = np.bincount(groups)[groups]
    if sizes.max() == 1 or rows.shape[1] < _FEWEST_RANKS:
        return groups
    ranked = centred(pd.DataFrame(rows).rank(axis=1).to_numpy())
    neighbours, distances = _nearest(ranked, sizes.max())
    outside = np.where(groups[neighbours] == groups[:, None], np.inf, distances).min(axis=1)
    agreed = np.bincount(groups, distances[:, 0] < _CLOSE_IN_RANKS * outside)[groups] == sizes
    return np.where(agreed, groups, np.arange(len(groups)))


def tight_groups(values: Floats, classes: Integers, subjects: Integers) -> list[Integers]:
    """The rows of groups that are too large to merge: they may be replicates, or real subtypes.

    Only those count that could flatter a validation: part of one class, and several subjects.
    """
    n, sizes = len(values), np.bincount(classes)
    if len(sizes) < 2 or n <= 2 * _LARGEST_GROUP or values.shape[1] < FEWEST_COLUMNS:
        return []
    rows = _scaled(some_columns(values))
    neighbours, distances = _nearest(rows, min(_LARGEST_TIGHT_GROUP, int(sizes.max()), n - 1))
    proposed: Counter[tuple[int, ...]] = Counter()
    for row, last in np.argwhere(distances[:, :-1] < _TIGHTNESS * distances[:, 1:]).tolist():
        if last + 2 > _LARGEST_GROUP:
            proposed[tuple(sorted([row, *neighbours[row, : last + 1]]))] += 1
    groups, taken = [], np.zeros(n, bool)
    for group in map(np.array, sorted(proposed, key=len)):
        agreed = proposed[tuple(group)] == len(group) and not taken[group].any()
        within_class = np.ptp(classes[group]) == 0 and len(group) < sizes[classes[group[0]]]
        if agreed and within_class and np.ptp(subjects[group]):
            groups.append(group)
            taken[group] = True
    return groups if len(groups) > 1 and taken.mean() >= _SHARE_IN_GROUPS else []


def _views(rows: Floats) -> Iterator[Floats]:
    """Each feature on one scale; as measured; and each sample scaled first, to undo a gain."""
    yield _scaled(rows)
    if len(rows) > _ROWS_FOR_ALL_VIEWS:
        return
    yield centred(rows)
    if rows.shape[1] >= FEWEST_COLUMNS:
        yield _scaled(np.where(np.isnan(rows), np.nan, _scaled(rows.T).T))


def _scaled(rows: Floats) -> Floats:
    offsets = centred(rows)
    return offsets * reciprocal(np.sqrt(squared_norms(offsets.T)))


def _close_rows(rows: Floats, classes: Integers) -> Integers:
    """The first row of each row's group.

    Among points that fill d dimensions, one neighbour is r times as far as the next with chance
    r^d. So a close pair means little among spectra, where d is small, and much among genes.
    """
    m = len(rows)
    neighbours, distances = _nearest(rows, min(2 * _LARGEST_GROUP, m - 1))
    near = min(_LARGEST_GROUP, m // 2)
    growth = np.median(distances[:, -1] * reciprocal(distances[:, near - 1]))
    dimension = np.log(distances.shape[1] / near) / np.log(max(growth, 1 + 1e-9))
    ratios = 1 - (np.diff(distances) * reciprocal(distances[:, 1:]))[:, : _LARGEST_GROUP - 1]
    others, ratio = ratios.argmin(axis=1) + 1, ratios.min(axis=1)
    proposed: dict[tuple[int, ...], list[int]] = {}
    surprises = -min(dimension, rows.shape[1]) * np.log(np.maximum(ratio, 1e-8))
    for row in np.flatnonzero(surprises >= np.log(m)).tolist():
        proposed.setdefault(tuple(sorted([row, *neighbours[row, : others[row]]])), []).append(row)

    likely, certain, total, sizes = np.arange(m), np.arange(m), 0.0, np.bincount(classes)
    for group, members in proposed.items():
        whole_class = (np.bincount(classes[members], minlength=len(sizes)) == sizes)[sizes > 0]
        width, surprise = ratio[members].max(), surprises[members].min()
        if len(members) < len(group) or whole_class.any():
            continue
        likely[members], total = group[0], total + surprise
        if width < _ALL_BUT_IDENTICAL and surprise > np.log(m) + _ITS_SURPRISE:
            certain[members] = group[0]
    return likely if total > _TABLE_SURPRISE else certain


def _nearest(rows: Floats, count: int) -> tuple[Integers, Floats]:
    """Each row's `count` nearest others and their distances, the nearest first."""
    norms, found, lengths = squared_norms(rows), [], []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        squared = inner(-2 * rows[block], rows)
        squared += norms
        np.fill_diagonal(squared[:, start:], np.inf)
        nearest = np.argpartition(squared, count - 1)[:, :count]
        squared = np.take_along_axis(squared, nearest, axis=1) + norms[block, None]
        found.append(np.take_along_axis(nearest, squared.argsort(axis=1), axis=1))
        lengths.append(np.sqrt(np.maximum(np.sort(squared, axis=1), 0)))
    return np.vstack(found), np.vstack(lengths)
