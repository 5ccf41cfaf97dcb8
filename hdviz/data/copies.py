"""Rows that are exact copies of each other, and so one subject whatever their ids."""

import numpy as np

from hdviz.arrays import Floats, Integers

_CHANCE_OF_EQUAL_ROWS = 1e-3
_PRODUCTS, FEWEST_COLUMNS, _MOST_COLUMNS = 1e9, 32, 1000


def connected(*groupings: Integers) -> Integers:
    """Codes from 0 that join rows which share a code in any of the groupings."""
    codes, before = groupings[0], groupings[0] - 1
    while not np.array_equal(codes, before):
        before = codes
        for grouping in groupings:
            lowest = np.full(grouping.max() + 1, codes.max())
            np.minimum.at(lowest, grouping, codes)
            codes = lowest[grouping]
    return np.unique(codes, return_inverse=True)[1]


def some_columns(values: Floats) -> Floats:
    """Few enough to compare every pair of rows. At random, since columns may repeat a pattern."""
    n, p = values.shape
    width = int(np.clip(_PRODUCTS / n**2, FEWEST_COLUMNS, _MOST_COLUMNS))
    return values[:, np.sort(np.random.default_rng(0).permutation(p)[:width])]


def exact_copies(values: Floats) -> tuple[Integers, Integers]:
    """Each row's group of copies, and the first row that equals it, be that only by chance."""
    n, part = len(values), some_columns(values)
    equal, alone = _equal_rows(values, part), np.arange(n)
    if np.array_equal(equal, alone):
        return alone, equal
    # Few features, or few levels, make rows equal by chance.
    chance = n**2 * _chance_of_recurring(part, equal)
    # Samples with nothing in them, such as failed libraries, are equal but no copies.
    chance[~(np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1))] = 1
    return connected(np.where(chance < _CHANCE_OF_EQUAL_ROWS, equal, alone)), equal


def _equal_rows(values: Floats, part: Floats) -> Integers:
    """For each row, the first that equals it. `part` holds some of the columns."""
    first = np.arange(len(values))
    seen: dict[bytes, int] = {}
    for row in range(len(values)):
        earlier = seen.setdefault(part[row].tobytes(), row)
        if earlier < row and np.array_equal(values[earlier], values[row], equal_nan=True):
            first[row] = earlier
    return first


def _chance_of_recurring(rows: Floats, equal: Integers) -> Floats:
    """For each row, the chance that a new one has all its values, if features were unrelated."""
    distinct, log_chance = np.unique(equal), np.zeros(len(rows))
    m = len(distinct)
    for column in rows.T:
        codes = np.unique(column, return_inverse=True)[1]
        counts = np.bincount(codes[distinct])
        any_tie = (counts @ (counts - 1) + 1) / m**2
        log_chance += np.log(np.maximum((counts[codes] - 1) / m, any_tie))
    return np.exp(log_chance)
