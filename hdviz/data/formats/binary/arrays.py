"""Named arrays, as NumPy, MATLAB and R save them: each matrix or data frame is a table."""

import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hdviz.data.formats.binary.frames import (
    grid_from_columns,
    grid_from_frame,
    grid_of_samples,
    spelled,
)
from hdviz.data.formats.grid import Grid
from hdviz.data.inference.labels.classes import looks_like_classes
from hdviz.data.limits import check_grid
from hdviz.errors import InputError

Tables = dict[str, Callable[[], Grid]]


def npy_tables(content: bytes) -> Tables:
    return array_tables({"": npy_array(content)})


def npy_array(content: bytes) -> Any:
    stream = io.BytesIO(content)
    first = np.lib.format.read_magic(stream) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    if read(stream)[2].hasobject:
        raise InputError(
            "The NumPy file holds pickled objects, which could run code and are never opened. "
            "Save text as text, with astype(str).",
            code="unread_format",
        )
    array = np.load(io.BytesIO(content), allow_pickle=False)
    return pd.DataFrame(array) if array.dtype.names else array.squeeze()


def array_tables(variables: Mapping[str, Any]) -> Tables:
    """Without any matrix, the vectors are a table, which may serve as a label file."""
    found = dict(_flattened(variables))
    vectors = {name: value for name, value in found.items() if _is_vector(value)}
    tables: Tables = {
        name: partial(_read, value, vectors) for name, value in found.items() if _is_table(value)
    }
    if tables:
        return tables
    if len({len(vector) for vector in vectors.values()}) != 1:
        raise InputError(
            "The file holds no table or two-dimensional matrix of numbers. Save one, such as X, "
            "with its classes as a vector beside it.",
            code="no_table",
        )
    columns = {name or "class": _cells(vector) for name, vector in vectors.items()}
    return {"": partial(grid_from_frame, pd.DataFrame(columns))}


def _flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}." if name else prefix)
        elif not str(name).startswith("__"):
            yield f"{prefix}{name}", value


def _is_table(value: Any) -> bool:
    if isinstance(value, pd.DataFrame):
        return not value.empty
    return getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf" and min(value.shape) > 0


def _is_vector(value: Any) -> bool:
    if getattr(value, "ndim", 0) != 1 or len(value) < 2 or value.dtype.kind == "V":
        return False
    return value.dtype != object or all(np.size(cell) <= 1 for cell in value)


def _cells(vector: Any) -> list[str]:
    return spelled(np.asarray(cell).item() if np.size(cell) else "" for cell in vector)


def _read(table: Any, vectors: Mapping[str, Any]) -> Grid:
    """A matrix, with each vector that has one entry for each sample as a further column."""
    check_grid(*table.shape)
    fitting = {name: _cells(value) for name, value in vectors.items() if len(value) in table.shape}
    if isinstance(table, pd.DataFrame):
        if not fitting or any(kind.kind not in "biuf" for kind in table.dtypes):
            return grid_from_frame(table)
        axes = [None if isinstance(axis, pd.RangeIndex) else spelled(axis) for axis in table.axes]
        return _with_vectors(table.to_numpy(dtype=float, na_value=np.nan), axes, fitting)
    if not isinstance(table, np.ndarray):
        table = dense(table.tocsc())
    return (
        _with_vectors(table, [None, None], fitting) if fitting else grid_from_columns([], table, {})
    )


def dense(sparse: Any) -> np.ndarray:
    check_grid(*sparse.shape)
    # SciPy trusts the stored positions, and one out of range would crash it.
    sparse.check_format(full_check=True)
    return sparse.toarray()


def _with_vectors(
    matrix: np.ndarray, axes: list[list[str] | None], vectors: dict[str, list[str]]
) -> Grid:
    classes = [name for name, cells in vectors.items() if looks_like_classes(cells)]
    counts = {len(vectors[name]) for name in classes}
    if len(matrix) not in (counts if len(counts) == 1 else {min(matrix.shape)}):
        matrix, axes = matrix.T, axes[::-1]
    about = {name: cells for name, cells in vectors.items() if len(cells) == len(matrix)}
    others = [cells for name, cells in vectors.items() if name not in about and name not in classes]
    numbered = [f"feature {number + 1}" for number in range(matrix.shape[1])]
    names = axes[1] or max(others, key=_naming_merit, default=numbered)
    grid = grid_of_samples(
        {"": axes[0], **about} if axes[0] else about, names, matrix, bool(axes[0])
    )
    if len(counts) == 1:
        return grid
    # Nothing shows which way the samples lie, so that stays open.
    return replace(grid, declared=replace(grid.declared, samples_in=None))


def _naming_merit(cells: list[str]) -> tuple[bool, int]:
    return any(letter.isalpha() for letter in cells[0]), len(set(cells))
