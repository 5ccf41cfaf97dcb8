"""Named arrays, as NumPy, MATLAB and R save them: each matrix or data frame is a table."""

import io
from collections.abc import Callable, Collection, Iterator, Mapping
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
from hdviz.data.headings import looks_like_classes
from hdviz.data.ids import Keys
from hdviz.data.limits import check_grid
from hdviz.data.reasons import OTHER_VARIABLE, LeftOut
from hdviz.errors import InputError

Tables = dict[str, Callable[..., Grid]]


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
    vectors = {name: _cells(value) for name, value in found.items() if _is_vector(value)}
    matrices = {name: value for name, value in found.items() if _is_table(value)}
    others = [name for name in found if name not in matrices]
    if matrices:
        frames = [value for value in matrices.values() if isinstance(value, pd.DataFrame)]
        read = partial(_read, vectors=vectors, frames=frames, others=others)
        return {name: partial(read, value) for name, value in matrices.items()}
    if len({len(vector) for vector in vectors.values()}) != 1:
        raise InputError(
            "The file holds no table or two-dimensional matrix of numbers. Save one, such as X, "
            "with its classes as a vector beside it.",
            code="no_table",
        )
    ids = _ids(next(iter(vectors.values())).index)
    columns = {name or "class": _aligned(vector, ids) for name, vector in vectors.items()}
    return {"": partial(grid_from_frame, pd.DataFrame(columns, ids))}


def _flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}." if name else prefix)
        elif isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "OSU":
            # A matrix of text is a table on whichever side is the longer.
            lying = value.T if len(value) < value.shape[1] else value
            yield f"{prefix}{name}", pd.DataFrame(lying).rename(columns=lambda at: f"V{at + 1}")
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


def _cells(vector: Any) -> pd.Series:
    if isinstance(vector, pd.Series):
        return pd.Series(spelled(vector), vector.index)
    return pd.Series(spelled(np.asarray(cell).item() if np.size(cell) else "" for cell in vector))


def _ids(axis: pd.Index) -> list[str] | None:
    return None if isinstance(axis, pd.RangeIndex) else spelled(axis)


def _aligned(vector: pd.Series, ids: list[str] | None) -> list[str]:
    """Its cells by id if both have ids, and none if those differ; otherwise as they stand."""
    own = _ids(vector.index)
    if own is None or ids is None or not vector.index.is_unique:
        return vector.tolist()
    rows, cells = Keys(own).match(ids), vector.tolist()
    return [] if set(rows) == {None} else ["" if at is None else cells[at] for at in rows]


def _read(
    table: Any, vectors: Mapping[str, pd.Series], frames: list[pd.DataFrame], others: list[str]
) -> Grid:
    """A matrix, with each vector that has one entry for each sample as a further column."""
    check_grid(*table.shape)
    framed = isinstance(table, pd.DataFrame)
    axes = [_ids(table.axes[at]) if framed else None for at in (0, 1)]
    along = [
        {
            name: cells
            for name, vector in vectors.items()
            if len(cells := _aligned(vector, ids)) == size
        }
        for ids, size in zip(axes, table.shape, strict=True)
    ]
    used: Collection[str] = ()
    if framed and any(kind.kind not in "biuf" for kind in table.dtypes):
        # What else a workspace holds may have been worked out from the frame's own classes.
        used = [name for name, cells in along[0].items() if looks_like_classes(cells)]
        more = pd.DataFrame({name: along[0][name] for name in used}, table.index)
        grid = grid_from_frame(pd.concat([table, more], axis=1) if used else table)
    elif any(along):
        grid, used = _with_vectors(dense(table), axes, along, frames)
    elif axes[1]:
        grid = grid_from_frame(table)
    else:
        # Columns without names get no numbers, which a label table's ids would seem to match.
        names = {0: axes[0]} if axes[0] else {}
        grid = grid_from_columns([], dense(table), names, names)
    unused = (LeftOut(name, OTHER_VARIABLE) for name in others if name not in used)
    return replace(grid, left_out=tuple(unused))


def dense(matrix: Any) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return matrix
    if isinstance(matrix, pd.DataFrame):
        return matrix.to_numpy(dtype=float, na_value=np.nan)
    check_grid(*matrix.shape)
    # SciPy trusts the stored positions, and one out of range would crash it.
    sparse = matrix if matrix.format == "csr" else matrix.tocsc()
    sparse.check_format(full_check=True)
    return sparse.toarray()


def _with_vectors(
    matrix: np.ndarray,
    axes: list[list[str] | None],
    along: list[dict[str, list[str]]],
    frames: list[pd.DataFrame],
) -> tuple[Grid, list[str]]:
    """The grid, and the names of the vectors in it. `along` has those that fit each axis."""
    classed = [any(map(_few_classes, vectors.values())) for vectors in along]
    sure = classed[0] != classed[1]
    if classed[1] if sure else len(matrix) > matrix.shape[1]:
        matrix, axes, along = matrix.T, axes[::-1], along[::-1]
    about = along[0]
    # A table of annotation may name the features as well as a vector does.
    annotation = {
        f"{at}:{title}": spelled(column)
        for at, frame in enumerate(frames)
        if len(frame) == matrix.shape[1] != len(matrix)
        for title, column in frame.select_dtypes(exclude="number").items()
    }
    naming = {
        name: cells
        for name, cells in (along[1] | annotation).items()
        if not axes[1] and name not in about and not looks_like_classes(cells)
    }
    best = sorted(naming, key=lambda name: _naming_merit(naming[name]), reverse=True)[:1]
    numbered = [f"feature {number + 1}" for number in range(matrix.shape[1])]
    names = axes[1] or (naming[best[0]] if best else numbered)
    grid = grid_of_samples(
        {"": axes[0], **about} if axes[0] else about, names, matrix, bool(axes[0])
    )
    # A square matrix fits its classes either way, and then the samples are the rows.
    sure |= all(classed) and len(matrix) == matrix.shape[1]
    declared = replace(grid.declared, samples_in="rows" if sure else None)
    return replace(grid, declared=declared), [*about, *best]


def _few_classes(cells: list[str]) -> bool:
    """The genes of transcripts repeat too, but a study has far fewer classes than samples."""
    return looks_like_classes(cells) and len(set(cells)) ** 2 <= 9 * len(cells)


def _naming_merit(cells: list[str]) -> tuple[bool, int, int]:
    return any(letter.isalpha() for letter in cells[0]), len(set(cells)), -sum(map(len, cells))
