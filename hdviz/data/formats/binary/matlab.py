"""The matrices of a MATLAB file, from version 4 to 7."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hdviz.data import limits
from hdviz.data.formats.binary.arrays import Tables, array_tables
from hdviz.data.formats.grid import Grid
from hdviz.errors import InputError, Note
from hdviz.phrases import named

# Codes of the MAT-file format: the types of elements, and the classes of arrays.
_ARRAY, _COMPRESSED = 14, 15
_DATA_TYPES = {*range(1, 8), 9, 12, 13, 16, 17, 18}
_SPARSE, _CLASSES_WITH_DATA, _OBJECT = 5, range(4, 16), 17


def matlab_tables(content: bytes) -> Tables:
    from scipy.io import loadmat, whosmat

    content, objects = _checked(content) if content.startswith(b"MATLAB") else (content, [])
    for _, shape, _ in whosmat(io.BytesIO(content)):
        limits.check_grid(shape[0], math.prod(shape[1:]))
    unread = Note(
        f"Only MATLAB can read a string, table or categorical variable, such as {named(objects)}. "
        "Convert it with cellstr or table2array, or save it with writetable.",
        code="unread_format",
    )
    try:
        tables = array_tables(loadmat(io.BytesIO(content), simplify_cells=True))
    except InputError as error:
        raise (InputError(unread, code=unread.code) if objects else error) from None

    def noted(name: str) -> Grid:
        return replace(tables[name](), notes=(unread,))

    return {name: partial(noted, name) for name in tables} if objects else tables


def _checked(content: bytes) -> tuple[bytes, list[str]]:
    """The file without its objects, which SciPy cannot list, and their names.

    This also bounds the inflated size, and checks what SciPy trusts: a wrong type code crashes it.
    """
    order = "<" if content[126:128] == b"IM" else ">"
    kept: list[bytes | memoryview] = [content[:128]]
    total, objects = 0, []
    for kind, stored in _elements(memoryview(content)[128:], order):
        body = stored
        if kind == _COMPRESSED:
            inflated = zlib.decompressobj().decompress(body, limits.MAX_BYTES - total + 1)
            total += len(inflated)
            limits.check_bytes(total)
            (_, body), *_ = _elements(memoryview(inflated), order)
        parts = list(_elements(body, order))
        if parts and _flags(parts, order) & 0xFF == _OBJECT:
            objects.append(bytes(parts[1][1]).rstrip(b"\0").decode())
        else:
            _check_array(parts, order)
            kept += [struct.pack(order + "II", kind, len(stored)), stored]
    return b"".join(kept) if objects else content, objects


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


def _flags(parts: list[tuple[int, memoryview]], order: str) -> int:
    return struct.unpack_from(order + "I", parts[0][1])[0]


def _check_array(parts: list[tuple[int, memoryview]], order: str) -> None:
    flags = _flags(parts, order) if parts else 0
    array_class, is_complex = flags & 0xFF, bool(flags & 0x800)
    if array_class in _CLASSES_WITH_DATA:
        # Flags, shape, name and values; two lists of indices if sparse; an imaginary part.
        needed = 4 + 2 * (array_class == _SPARSE) + is_complex
        if len(parts) < needed or any(kind not in _DATA_TYPES for kind, _ in parts):
            raise ValueError("malformed array")
    for kind, part in parts:
        if kind == _ARRAY:
            _check_array(list(_elements(part, order)), order)
