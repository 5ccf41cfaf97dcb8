"""Typed columns, such as a DataFrame's, to a grid."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hdviz.data.formats.cells import grid_from_records, record
from hdviz.data.formats.grid import EMPTY, TEXT, WHOLE, Declared, Grid, number_kinds, spell
from hdviz.data.limits import check_grid

_CELLS_AT_ONCE = 1 << 18


def spelled(values: Iterable[Any]) -> list[str]:
    cells = pd.Series(values if isinstance(values, pd.Series | pd.Index) else list(values))
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return ["" if absent else spell(cell).strip() for cell, absent in pairs]


def grid_from_columns(
    heads: Sequence[Sequence[str]],
    numbers: np.ndarray,
    texts: Mapping[int, list[str]],
    naming: Collection[int] = (),
) -> Grid:
    """Under the rows `heads`, the columns `texts` at their places and `numbers` in the others.

    The columns `naming` hold names or categories, which are text even where they are digits.
    """
    top, width = len(heads), numbers.shape[1] + len(texts)
    check_grid(top + len(numbers), width)
    values = np.full((top + len(numbers), width), np.nan)
    kinds = np.empty(values.shape, np.uint8)
    values[top:, ~np.isin(np.arange(width), list(texts))] = numbers
    step = _CELLS_AT_ONCE // max(width, 1) + 1
    for row in range(0, len(values), step):
        some = values[row : row + step]
        some[np.isnan(some)] = np.nan  # R's NA is a NaN that raises a warning at each use.
        kinds[row : row + step] = number_kinds(some)
    names = [name for row in heads for name in row]
    kinds[:top] = np.reshape([TEXT if name else EMPTY for name in names], (top, width))
    places, words = np.arange(top * width), pa.array(names, pa.large_string())
    if texts and len(numbers):
        columns = np.array(sorted(texts))
        cells = [texts[column] for column in columns]
        part = grid_from_records(map(record, zip(*cells, strict=True)), len(numbers))
        as_text = np.isin(columns, list(naming)) & (part.kinds >= WHOLE)
        part.kinds[as_text], part.numbers[as_text] = TEXT, np.nan
        values[top:, columns], kinds[top:, columns] = part.numbers, part.kinds
        rows, within = np.nonzero((part.kinds > EMPTY) & (part.kinds <= WHOLE))
        places = np.concatenate([places, (rows + top) * width + columns[within]])
        written = np.array(cells, dtype=object)[within, rows]
        words = pa.concat_arrays([words, pa.array(written, pa.large_string())])
    return Grid(values, kinds, places, words, declared=Declared(rows=range(len(values))))


def grid_from_frame(frame: pd.DataFrame) -> Grid:
    """A stored index comes first. It names things, as do flags and categories unless most are."""
    check_grid(*frame.shape)
    index = frame.index
    counts = index.name is None and index.equals(pd.RangeIndex(len(index)))
    levels = [] if counts else [index.get_level_values(at) for at in range(index.nlevels)]
    types = frame.dtypes.tolist()
    flags = sum(kind.kind == "b" for kind in types)
    numeric = np.array(
        [kind.kind in ("iufb" if 2 * flags > len(types) else "iuf") for kind in types]
    )
    texts = dict(enumerate(map(spelled, levels)))
    factors = [at for at, t in enumerate(types, len(levels)) if isinstance(t, pd.CategoricalDtype)]
    naming = [*texts, *(factors if 2 * len(factors) <= len(types) else ())]
    for at in np.flatnonzero(~numeric.astype(bool)).tolist():
        texts[len(levels) + at] = spelled(frame.iloc[:, at])
    heads = []
    for at, name in enumerate(frame.columns.names):
        corner = spelled([name if at or level.name is None else level.name for level in levels])
        heads.append([*corner, *spelled(frame.columns.get_level_values(at))])
    numbers = frame.iloc[:, np.flatnonzero(numeric)].to_numpy(dtype=float, na_value=np.nan)
    return grid_from_columns(heads, numbers, texts, naming)


def grid_of_samples(
    about: Mapping[str, list[str]], names: list[str], values: np.ndarray, has_ids: bool
) -> Grid:
    """Samples in rows: what is said `about` them, their ids first, and then their features."""
    places = range(len(about))
    grid = grid_from_columns([[*about, *names]], values, dict(enumerate(about.values())))
    declared = replace(
        grid.declared,
        samples_in="rows",
        header=0,
        first_sample=1,
        sample_id=0 if has_ids else None,
        annotations=tuple(places),
        closed=has_ids,
    )
    return replace(grid, declared=declared)
