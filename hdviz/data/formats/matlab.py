"""The matrices of a MATLAB file, up to version 7, to grids."""

import io
import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from hdviz.data import limits
from hdviz.data.formats.cells import grid_from_columns
from hdviz.data.formats.grid import Declared, Grid, spell
from hdviz.data.inference.classes import looks_like_classes
from hdviz.errors import InputError

# Codes of the MAT-file format: the types of elements, and the classes of arrays.
_ARRAY, _COMPRESSED = 14, 15
_DATA_TYPES = {*range(1, 8), 9, 12, 13, 16, 17, 18}
_SPARSE, _CLASSES_WITH_DATA = 5, range(4, 16)


def matrix_names(content: bytes) -> tuple[str, ...]:
    names = tuple(name for name, value in _variables(content).items() if _is_matrix(value))
    if not names:
        raise InputError("The MATLAB file holds no matrix of numbers. Save X and its labels Y.")
    return names


def read_matrix(content: bytes, name: str) -> Grid:
    """A matrix, with each vector that has one entry for each sample as a further column."""
    variables = _variables(content)
    matrix = variables[name]
    limits.check_grid(*matrix.shape)
    if not isinstance(matrix, np.ndarray):
        matrix = matrix.tocsc()
        matrix.check_format(full_check=True)
        matrix = matrix.toarray()
    vectors = {
        key: [spell(np.asarray(cell).item()).strip() if np.size(cell) else "" for cell in value]
        for key, value in variables.items()
        if isinstance(value, np.ndarray) and value.ndim == 1 and len(value) in matrix.shape
        if all(np.size(cell) <= 1 for cell in value)
    }
    if not vectors:
        return grid_from_columns(None, matrix, {})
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
    grid = grid_from_columns([*about, *names], numbers, dict(enumerate(about.values())))
    labels = tuple(place for place, key in enumerate(about) if key in classes)
    declared = Declared("rows", header=0, labels=labels, annotations=tuple(range(len(about))))
    return replace(grid, declared=declared) if classes else grid


def _variables(content: bytes) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB 7.3 files are not read. In MATLAB, use save(name, '-v7').")
    _check_structure(content)
    for _, shape, _ in whosmat(io.BytesIO(content)):
        limits.check_grid(shape[0], math.prod(shape[1:]))
    return dict(_flatten(loadmat(io.BytesIO(content), simplify_cells=True)))


def _check_structure(content: bytes) -> None:
    """Bound the inflated size, and check what SciPy trusts: a wrong type code crashes it."""
    order = "<" if content[126:128] == b"IM" else ">"
    total = 0
    for kind, body in _elements(memoryview(content)[128:], order):
        if kind == _COMPRESSED:
            inflated = zlib.decompressobj().decompress(body, limits.MAX_BYTES - total + 1)
            total += len(inflated)
            limits.check_bytes(total)
            (_, body), *_ = _elements(memoryview(inflated), order)
        _check_array(body, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    start = 0
    while start < len(data):
        kind, size = struct.unpack_from(order + "II", data, start)
        if kind >> 16:
            # Up to four bytes are packed into the tag itself.
            yield kind & 0xFFFF, data[start + 4 : start + 8]
            size = 0
        elif start + 8 + size > len(data):
            raise EOFError
        else:
            yield kind, data[start + 8 : start + 8 + size]
        start += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _check_array(body: memoryview, order: str) -> None:
    parts = list(_elements(body, order))
    if not parts:
        return
    (flags,) = struct.unpack_from(order + "I", parts[0][1])
    array_class, is_complex = flags & 0xFF, bool(flags & 0x800)
    if array_class in _CLASSES_WITH_DATA:
        # Flags, shape, name and values; two lists of indices if sparse; an imaginary part.
        needed = 4 + 2 * (array_class == _SPARSE) + is_complex
        if len(parts) < needed or any(kind not in _DATA_TYPES for kind, _ in parts):
            raise ValueError("malformed array")
    for kind, part in parts:
        if kind == _ARRAY:
            _check_array(part, order)


def _flatten(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif not name.startswith("__"):
            yield prefix + name, value


def _is_matrix(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf" and min(value.shape) > 0
