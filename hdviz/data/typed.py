"""Parquet and MATLAB files, whose numbers need no parsing, to grids."""

import io
import math
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from hdviz.arrays import Floats
from hdviz.data.cells import grid_from_records, record
from hdviz.data.classes import looks_like_classes
from hdviz.data.grid import EMPTY, NUMBER, TEXT, Declared, Grid, spell
from hdviz.data.limits import check_bytes, check_grid
from hdviz.errors import InputError

_COMPRESSED_ELEMENT = 15


def read_parquet(content: bytes) -> Grid:
    import pyarrow.parquet as pq

    about = pq.read_metadata(pa.BufferReader(content))
    check_grid(about.num_rows, about.num_columns)
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups))
    schema = about.schema.to_arrow_schema()
    if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
        raise InputError(f"Column {nested[0]!r} holds lists. Save one column for each feature.")
    # Text stays a dictionary until it is measured: one long word can be repeated for free.
    worded = [field.name for field in schema if not _is_numeric(field.type)]
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=worded).read()
    check_bytes(sum(map(_expanded_size, table.columns)))
    # pandas stores its index last, under a name of its own if it had none.
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    order = sorted(range(len(schema)), key=lambda at: schema.field(at).name not in index)
    numbers = np.full((table.num_rows, len(order)), np.nan)
    texts = {}
    for place, column in enumerate(map(table.column, order)):
        if _is_numeric(column.type):
            numbers[:, place] = column.cast(pa.float64(), safe=False).to_numpy()
        else:
            texts[place] = ["" if cell is None else spell(cell) for cell in column.to_pylist()]
    names = [schema.field(at).name for at in order]
    return _grid(["" if name[:14] == "__index_level_" else name for name in names], numbers, texts)


def _is_numeric(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _expanded_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return sum(
        len(chunk) * chunk.dictionary.nbytes // max(len(chunk.dictionary), 1)
        for chunk in column.chunks
    )


def matrix_names(content: bytes) -> tuple[str, ...]:
    names = tuple(name for name, value in _variables(content).items() if _is_matrix(value))
    if not names:
        raise InputError("The MATLAB file holds no matrix of numbers. Save X and its labels Y.")
    return names


def read_matrix(content: bytes, name: str) -> Grid:
    """A matrix, with each vector that has one entry for each sample as a further column."""
    variables = _variables(content)
    matrix = variables[name]
    check_grid(*matrix.shape)
    matrix = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)
    vectors = {
        key: [spell(np.asarray(cell).item()).strip() if np.size(cell) else "" for cell in value]
        for key, value in variables.items()
        if isinstance(value, np.ndarray) and value.ndim == 1 and len(value) in matrix.shape
        if all(np.size(cell) <= 1 for cell in value)
    }
    if not vectors:
        return _grid(None, matrix, {})
    classes = [key for key, cells in vectors.items() if looks_like_classes(cells)]
    counts = {len(vectors[key]) for key in classes} or {min(matrix.shape)}
    if len(matrix) not in counts:
        matrix = matrix.T
    about = {key: cells for key, cells in vectors.items() if len(cells) == len(matrix)}
    names = next(
        (cells for key, cells in vectors.items() if key not in about),
        [f"feature {number + 1}" for number in range(matrix.shape[1])],
    )
    numbers = np.hstack([np.full((len(matrix), len(about)), np.nan), matrix])
    grid = _grid([*about, *names], numbers, dict(enumerate(about.values())))
    labels = tuple(place for place, key in enumerate(about) if key in classes)
    declared = Declared("rows", header=0, labels=labels, annotations=tuple(range(len(about))))
    return replace(grid, declared=declared) if classes else grid


def _variables(content: bytes) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB 7.3 files are not read. In MATLAB, use save(name, '-v7').")
    _check_inflated_size(content)
    for _, shape, _ in whosmat(io.BytesIO(content)):
        check_grid(shape[0], math.prod(shape[1:]))
    return dict(_flatten(loadmat(io.BytesIO(content), simplify_cells=True)))


def _check_inflated_size(content: bytes) -> None:
    order = "<" if content[126:128] == b"IM" else ">"
    start, total = 128, 0
    while start + 8 <= len(content):
        kind, size = struct.unpack_from(order + "II", content, start)
        start += 8
        if kind == _COMPRESSED_ELEMENT:
            inflater = zlib.decompressobj()
            for at in range(start, start + size, 1 << 16):
                total += len(inflater.decompress(content[at : min(at + (1 << 16), start + size)]))
                check_bytes(total)
        start += size
    if start > len(content) + 7:
        raise EOFError


def _flatten(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif not name.startswith("__"):
            yield prefix + name, value


def _is_matrix(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf" and min(value.shape) > 0


def _grid(names: Sequence[str] | None, numbers: Floats, texts: Mapping[int, list[str]]) -> Grid:
    """A grid of numbers under a row of names, in which some columns are given as text."""
    top, width = int(names is not None), numbers.shape[1]
    numbers = np.vstack([np.full((top, width), np.nan), numbers])
    kinds = np.where(np.isnan(numbers), np.uint8(EMPTY), np.uint8(NUMBER))
    kinds[:top] = [TEXT if name else EMPTY for name in names or [""] * width]
    places, words = np.arange(top * width), pa.array(names or [], pa.large_string())
    if texts and len(numbers) > top:
        columns = np.array(list(texts))
        part = grid_from_records([record(row) for row in zip(*texts.values(), strict=True)])
        numbers[top:, columns], kinds[top:, columns] = part.numbers, part.kinds
        rows, within = np.divmod(part.places, len(columns))
        places = np.concatenate([places, (rows + top) * width + columns[within]])
        words = pa.concat_arrays([words, part.words])
    return Grid(numbers, kinds, places, words)
