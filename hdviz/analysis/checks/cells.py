"""Cells far from everything else in a table, such as a mark for "missing" read as a number.

Skewed and heavy-tailed data have large values too, but these thin out gradually. A wild cell lies
beyond a gap that the tail of the other values could not have left.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hdviz.analysis.blocks import blocks
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError, Note
from hdviz.phrases import counted, listed
from hdviz.progress import Steps
from hdviz.rules.geometry import reciprocal

_CELLS_AT_ONCE = 1_000_000
_ROWS_FOR_A_MEDIAN = 400
_FAR = 30  # in a feature's median deviations; 20 standard deviations of Gaussian values
_GAP = 6  # the least ratio of a wild deviation to the largest ordinary one
_SURPRISE = 9  # minus the log of the chance that the tail leaves such a gap
_TAIL = 40  # the values under a gap that show how fast the tail thins
_MARKS = (-99, -999, -9999, -99999, 999, 9999, 99999)
# Past this ratio, one row's squares swallow the digits of all the others.
_UNCOMPUTABLE = 1e6


class WildCells(Note):
    """A note whose `values` can be given to the reader as marks for a missing value."""

    values: tuple[float, ...] = ()


class Spread(NamedTuple):
    """Each feature's median, and its median deviation from that."""

    centre: Floats
    scale: Floats


def column_blocks(values: Floats) -> list[slice]:
    """Enough columns at a time for speed, and few enough that copies of them stay small."""
    return blocks(values.shape[1], len(values), _CELLS_AT_ONCE)


def centred(values: Floats) -> Floats:
    """Each column less its mean, with 0 for a missing value."""
    present = ~np.isnan(values)
    means = np.nansum(values, axis=0) * reciprocal(present.sum(axis=0))
    return np.where(present, values - means, 0)


def spread_steps(values: Floats) -> Steps[Spread]:
    """A feature that is mostly one value, as sparse counts are, gets the table's usual step."""
    rows = values[:: -(-len(values) // _ROWS_FOR_A_MEDIAN)]
    centre, scale, step = np.zeros((3, values.shape[1]))
    for block in column_blocks(rows):
        centre[block] = medians(rows[:, block])
        deviations = np.abs(rows[:, block] - centre[block])
        scale[block] = medians(deviations)
        if (flat := block.start + np.flatnonzero(scale[block] == 0)).size:
            deviations = deviations[:, flat - block.start]
            step[flat] = medians(np.where(deviations > 0, deviations, np.nan))
        yield block.start / len(centre)
    usual = np.maximum(scale, step)
    return Spread(centre, np.where(scale > 0, scale, medians(usual[usual > 0, None])))


def medians(columns: Floats) -> Floats:
    """Of the values present, or 0. Several times as fast as `nanmedian`."""
    if not len(columns):
        return np.zeros(columns.shape[1])
    ordered, counts = np.sort(columns.T), (~np.isnan(columns)).sum(axis=0)
    middle = np.column_stack([np.maximum(counts - 1, 0) // 2, counts // 2])
    return np.nan_to_num(np.take_along_axis(ordered, middle, axis=1).mean(axis=1))


def wild_cell_steps(values: Floats, spread: Spread) -> Steps[tuple[Integers, Integers]]:
    """Rows and columns of the cells that are wild as measured, or on their feature's own scale."""
    weights, found = reciprocal(spread.scale), []
    tails: list[list[Floats]] = [[], []]
    for block in column_blocks(values):
        deviations = np.abs(values[:, block] - spread.centre[block])
        scaled = deviations * weights[block]
        far = scaled > _FAR
        found.append(np.argwhere(far) + np.array([0, block.start]))
        for tail, sizes in zip(tails, (deviations, scaled), strict=True):
            tail.append(_largest(sizes[scaled <= _FAR]))
        yield block.start / len(weights)
    rows, columns = np.vstack(found).T
    deviations = np.abs(values[rows, columns] - spread.centre[columns])
    wild = np.zeros(len(rows), dtype=bool)
    for tail, sizes in zip(tails, (deviations, deviations * weights[columns]), strict=True):
        wild |= sizes >= _beyond_a_gap(sizes, _largest(np.concatenate(tail)))
    rows, columns = rows[wild], columns[wild]
    # Many different values in one feature are its nature; in one sample, an outlying sample.
    cells = pd.Series(values[rows, columns])
    alone = (cells.groupby(columns).transform("nunique") <= 2) & (
        cells.groupby(rows).transform("nunique") <= max(2, values.shape[1] / 10)
    )
    marked = np.isin(values[rows, columns], _MARKS) | alone.to_numpy()
    both = np.vstack([np.column_stack([rows[marked], columns[marked]]), _lonely_marks(values)])
    rows, columns = np.unique(both, axis=0).T
    return rows, columns


def _largest(sizes: Floats) -> Floats:
    return np.partition(sizes, -_TAIL - 1)[-_TAIL - 1 :] if len(sizes) > _TAIL else sizes


def _beyond_a_gap(far: Floats, ordinary: Floats) -> float:
    """The least size above the lowest gap that the tail cannot explain; infinity without one.

    Under a tail of index α, the m-th largest value is r times the next with chance r^(−mα).
    """
    sizes, candidates = np.append(far, ordinary), np.count_nonzero(far > ordinary.max(initial=0))
    logs = np.log(np.sort(sizes[sizes > 0])[::-1])
    gaps = -np.diff(logs)
    for above in np.flatnonzero(gaps[:candidates] >= np.log(_GAP))[::-1] + 1:
        under = logs[above : above + _TAIL + 1]
        thinning = (under - under[-1]).sum() / max(len(under) - 1, 1)  # Hill's estimate of 1/α
        if len(under) > 3 and above * gaps[above - 1] > _SURPRISE * thinning:
            return float(np.exp(logs[above - 1] - gaps[above - 1] / 2))
    return np.inf


def _lonely_marks(values: Floats) -> Integers:
    """Among large measurements −999 is not far, but it is wild if few other values are near it."""
    found = [np.empty((0, 2), dtype=int)]
    for mark in _MARKS:
        if count := np.count_nonzero(values == mark):
            low, high = sorted([mark / 2, mark * 1.5])
            if count > np.count_nonzero((values > low) & (values < high)) - count:
                found.append(np.argwhere(values == mark))
    return np.vstack(found)


def describe_cells(cells: pd.DataFrame, consequence: str) -> WildCells:
    """`cells` has the columns sample, feature and value."""
    first = cells.iloc[0:1].to_dict("records")[0]
    where = f"sample “{first['sample']}” has {first['value']:g} for “{first['feature']}”"
    values = tuple(float(value) for value in cells["value"].value_counts().index)
    if len(cells) == 1:
        text = f"One cell lies far from all other values: {where}."
    else:
        held = listed((f"{value:g}" for value in values), 3)
        text = f"{counted(len(cells), 'cell')}, holding {held}, lie far from all others: {where}"
        text += ", for one."
    remedy = (
        f"Correct {'it, or count it' if len(cells) == 1 else 'them, or count them'} as missing."
    )
    note = WildCells(f"{text} {consequence} {remedy}", code="wild_cells", argument="missing")
    note.values = values
    return note


def refuse_uncomputable(values: Floats, ids: pd.Index, names: pd.Index, extent: float) -> None:
    """Refuse cells beside which distances are rounding error. `extent` is the table's range."""
    steps = np.fmax.reduce(np.abs(np.diff(values[:4], axis=0)), axis=1)
    if not len(steps) or extent <= _UNCOMPUTABLE * steps.min():  # nearly always settles it
        return
    centre = medians(values[:: max(len(values) // 9, 1)])
    reach = np.array([np.fmax.reduce(np.abs(row - centre)) for row in values])
    limit = _UNCOMPUTABLE * medians(reach[reach > 0, None])[0]
    cells = [
        (ids[row], names[column], values[row, column])
        for row in np.flatnonzero(reach > limit)
        for column in np.flatnonzero(np.abs(values[row] - centre) > limit)
    ]
    if cells:
        raise refusal(cells, "Beside that, the rest of the table is lost in rounding.")


def refusal(cells: list[tuple[object, object, float]], consequence: str) -> InputError:
    """An error whose `note` offers the values of these cells (sample, feature, value) as marks."""
    note = describe_cells(pd.DataFrame(cells, columns=["sample", "feature", "value"]), consequence)
    error = InputError(note, code=note.code, argument=note.argument)
    error.note = note
    return error
