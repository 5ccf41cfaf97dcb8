"""The forms of a table that the automatic choice works on. None of them looks at the classes.

A form is held as features × samples in single precision, after centring and scaling in double:
that halves the memory and the time, and choosing features then means choosing whole rows.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.training.blocks import blocks
from hdviz.arrays import Floats, Integers
from hdviz.jobs import Steps
from hdviz.rules.geometry import reciprocal, squared_norms

GIVEN, TAMED, RANKED = "given", "tamed", "ranked"
FORM_NAMES = {
    GIVEN: "the values as given",
    TAMED: "scaled values with their extremes pulled in",
    RANKED: "ranks within each sample",
}
_STANDARDISE = Preprocessing(scale=True, max_missing=1)


@dataclass(frozen=True, eq=False)
class Form:
    """How to put new samples in a form. Each array has an entry for each of `columns`.

    A value becomes z = (x − origin)·unit, or 0 if it is missing. The tamed form goes on to
    asinh((z − median)·steepness). Every form ends by subtracting `mean` and applying `weight`.
    """

    kind: str
    columns: Integers
    origin: Floats
    unit: Floats
    median: Floats
    steepness: Floats
    mean: Floats
    weight: Floats

    def __call__(self, table: Floats) -> Floats:
        """(m, p), already ranked for the ranked form → (m, len(columns))."""
        rows: Floats = (table.take(self.columns, axis=1) - self.origin) * self.unit
        np.copyto(rows, 0, where=np.isnan(rows))
        if self.kind == TAMED:
            rows = _asinh((rows - self.median) * self.steepness)
        return (rows - self.mean) * self.weight

    def only(self, positions: Integers) -> Self:
        arrays = (getattr(self, field.name)[positions] for field in fields(self)[1:])
        return type(self)(self.kind, *arrays)


def form_steps(
    kind: str, table: Floats, train: Integers, columns: Integers, scale: bool
) -> Steps[tuple[Form, Floats]]:
    """Learn a form from the rows `train`, and give those rows in it, as (len(columns), n).

    Only the given form keeps the features' relative sizes, and not if `scale`.
    """
    values = np.empty((len(columns), len(train)), np.float32)
    origin, unit = np.empty((2, len(columns)))
    median, steepness, mean, weight = (np.full(len(columns), x, np.float32) for x in (0, 1, 0, 1))
    for block in blocks(*values.shape):
        transform, rows = _STANDARDISE.learn(_cells(table, train, columns[block]))
        origin[block], unit[block], values[block] = transform.origin, transform.weights, rows.T
        if kind == TAMED:
            median[block], steepness[block], mean[block], weight[block] = _tame(values[block])
        yield block.stop / len(columns)
    if kind == GIVEN and not scale:
        spread = reciprocal(unit)
        weight[:] = spread * reciprocal(spread.max())
        values *= weight[:, None]
    return Form(kind, columns, origin, unit, median, steepness, mean, weight), values


def _cells(table: Floats, rows: Integers, columns: Integers) -> Floats:
    first, last = columns[0], columns[-1]
    in_a_run = last - first + 1 == len(columns)  # a slice is copied several times as fast
    cells = table[rows, first : last + 1] if in_a_run else table[np.ix_(rows, columns)]
    return np.asarray(cells, dtype=float)


def _tame(values: Floats) -> tuple[Any, ...]:
    """In place: linear near each feature's median, logarithmic far from it, then unit variance."""
    n = values.shape[1]
    median = np.sort(values, axis=1)[:, [(n - 1) // 2, n // 2]].mean(axis=1)
    values -= median[:, None]
    steepness = reciprocal(np.abs(values).mean(axis=1)).astype(np.float32)
    values *= steepness[:, None]
    values[:] = _asinh(values)
    mean = values.mean(axis=1)
    values -= mean[:, None]
    weight = np.sqrt(n * reciprocal(squared_norms(values))).astype(np.float32)
    values *= weight[:, None]
    return median, steepness, mean, weight


def _asinh(values: Floats) -> Floats:
    """Several times as fast as NumPy's own, which few processors can run on whole vectors."""
    size = np.abs(values)
    return np.copysign(np.log(size + np.sqrt(size * size + 1)), values)
