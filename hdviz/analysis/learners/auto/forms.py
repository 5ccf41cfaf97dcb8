"""The forms of a table that the automatic choice works on. None of them looks at the classes.

A form is held as features × samples in single precision, after centring and scaling in double:
that halves the memory and the time, and choosing features then means choosing whole rows.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from hdviz.analysis.blocks import blocks
from hdviz.analysis.preprocessing.summary import standardised, summarise
from hdviz.arrays import Floats, Integers
from hdviz.progress import Steps
from hdviz.rules.geometry import reciprocal, squared_norms

GIVEN, TAMED, RANKED, FLOORED = "given", "tamed", "ranked", "floored"
FORM_NAMES = {
    GIVEN: "the values as given",
    TAMED: "scaled values with their extremes pulled in",
    RANKED: "ranks within each sample",
    FLOORED: "scaled values with gaps taken as low",
}
_FEWEST_COLUMNS = 64  # narrower strips of a tall table are slow to gather
_FAINTEST = 1e-12  # a feature this much smaller than another adds nothing but slow arithmetic


@dataclass(frozen=True, eq=False)
class Form:
    """How to put new samples in a form. Each array has an entry for each of `columns`.

    A value becomes z = (x − origin)·unit, or `fill` if it is missing. The tamed form goes on to
    asinh((z − median)·steepness) − mean. Every form is then multiplied by `weight`.
    """

    kind: str
    columns: Integers
    origin: Floats
    unit: Floats
    median: Floats
    steepness: Floats
    mean: Floats
    weight: Floats
    fill: Floats | None = None  # 0 in all but the floored form

    def __call__(self, table: Floats) -> Floats:
        """(m, p), already ranked for the ranked form → (m, len(columns))."""
        some = table if len(self.columns) == table.shape[1] else table.take(self.columns, axis=1)
        rows: Floats = some - self.origin
        rows *= self.unit
        if (absent := np.isnan(rows)).any():
            np.copyto(rows, 0 if self.fill is None else self.fill, where=absent)
        if self.kind == TAMED:
            rows = _asinh((rows - self.median) * self.steepness) - self.mean
        rows *= self.weight
        return rows

    def only(self, positions: Integers) -> Self:
        arrays = (getattr(self, field.name) for field in fields(self)[1:])
        return type(self)(self.kind, *(array[positions] for array in arrays if array is not None))


@dataclass(eq=False)
class FormTable:
    """Training rows in a form, as (features, n), with the work on them that needs no classes."""

    form: Form
    values: Floats
    gram: Floats | None = None


def scaled_steps(kind: str, table: Floats, train: Integers, columns: Integers) -> Steps[FormTable]:
    """The rows `train` with each feature at mean 0 and variance 1, where every form starts."""
    values = np.empty((len(columns), len(train)), np.float32)
    origin, unit, fill = np.zeros((3, len(columns)))
    for block in blocks(len(values), values.shape[1], 2**16, _FEWEST_COLUMNS):
        cells = _cells(table, train, columns[block])
        if kind == FLOORED:
            floors = _floors(cells)
            cells = np.where(np.isnan(cells), floors, cells)
        rows, features = standardised(cells)
        origin[block], unit[block], values[block] = (
            features.means,
            reciprocal(features.spreads),
            rows.T,
        )
        if kind == FLOORED:
            fill[block] = (floors - origin[block]) * unit[block]
        yield block.stop / len(columns)
    zeros, ones = np.zeros(len(columns), np.float32), np.ones(len(columns), np.float32)
    form = Form(kind, columns, origin, unit, zeros, ones, zeros, ones)
    return FormTable(replace(form, fill=fill) if kind == FLOORED else form, values)


def _floors(cells: Floats) -> Floats:
    """What a gap is worth if it means "too little to measure": a spread below the least value."""
    least, spreads = np.nan_to_num(np.fmin.reduce(cells)), summarise(cells)[-1].spreads
    return least - np.where(spreads > 0, spreads, np.abs(least) + (least == 0))


def tamed_steps(scaled: FormTable) -> Steps[FormTable]:
    """Linear near each feature's median and logarithmic far from it, then scaled again."""
    values = np.empty_like(scaled.values)
    learned = np.empty((4, len(values)), np.float32)
    for block in blocks(len(values), values.shape[1], 2**16):
        values[block], learned[:, block] = _tame(scaled.values[block])
        yield block.stop / len(values)
    form = scaled.form
    return FormTable(Form(TAMED, form.columns, form.origin, form.unit, *learned), values)


def restore_sizes(scaled: FormTable, weights: Floats) -> None:
    """Give the features their relative sizes back, times their `weights`, in place."""
    spread = reciprocal(scaled.form.unit) * weights
    weight = (spread * reciprocal(spread.max())).astype(np.float32)
    weight[weight < _FAINTEST] = 0
    scaled.values *= weight[:, None]
    scaled.form = replace(scaled.form, weight=weight)


def _cells(table: Floats, rows: Integers, columns: Integers) -> Floats:
    first, last = columns[0], columns[-1]
    in_a_run = last - first + 1 == len(columns)  # a slice is copied several times as fast
    cells = table[rows, first : last + 1] if in_a_run else table[np.ix_(rows, columns)]
    return np.asarray(cells, dtype=float)


def _tame(values: Floats) -> tuple[Floats, tuple[Floats, ...]]:
    n = values.shape[1]
    ordered, evenly = np.sort(values, axis=1), np.full(n, 1 / n, np.float32)
    median = (ordered[:, (n - 1) // 2] + ordered[:, n // 2]) / 2
    values = values - median[:, None]
    steepness = reciprocal(np.abs(values) @ evenly).astype(np.float32)
    values = _asinh(values * steepness[:, None])
    mean = values @ evenly
    values -= mean[:, None]
    weight = np.sqrt(n * reciprocal(squared_norms(values))).astype(np.float32)
    values *= weight[:, None]
    return values, (median, steepness, mean, weight)


def _asinh(values: Floats) -> Floats:
    """Several times as fast as NumPy's own, which few processors can run on whole vectors."""
    result = values * values
    result += 1
    np.sqrt(result, out=result)
    result += np.abs(values)
    return np.copysign(np.log(result, out=result), values, out=result)
