"""Text cells to a grid, a block of rows at a time, so that only the grid is ever whole."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from hdviz.arrays import Floats, Integers
from hdviz.data.formats.grid import EMPTY, WHOLE, Grid, Kinds
from hdviz.data.formats.numbers import Cells, parse
from hdviz.data.limits import MAX_SAMPLES, check_grid
from hdviz.errors import InputError

# A record is a row of UTF-8 cells with the unit separator between them, so it needs no quoting.
JOINT = b"\x1f"
BLOCK_BYTES = 1 << 20
# Ids and names stand in the first few rows and outer columns, where 007 keeps its spelling.
_EDGE = 4


class TextBlock(NamedTuple):
    """Rows with a line feed between them, whose cells have `joint` between them.

    If `quoted`, a quote is at one end of a cell and no part of it.
    """

    text: bytes
    joint: bytes = JOINT
    quoted: bool = False


@dataclass(frozen=True, eq=False)
class _Parsed:
    widths: Integers
    numbers: Floats
    kinds: Kinds
    rows: Integers  # of the words
    columns: Integers
    words: pa.Array


def record(cells: Iterable[str]) -> bytes:
    joined = JOINT.join(cell.encode(errors="replace").replace(JOINT, b" ") for cell in cells)
    return joined.replace(b"\n", b" ")


def grid_from_records(records: Iterable[bytes], rows: int, decimal: str | None = ".") -> Grid:
    return grid_from_blocks(_gathered(records), rows, decimal)


def _gathered(records: Iterable[bytes]) -> Iterator[TextBlock]:
    batch, size = [], 0
    for row in records:
        batch.append(row)
        if (size := size + len(row) + 1) >= BLOCK_BYTES:
            yield TextBlock(b"\n".join(batch))
            batch, size = [], 0
    if batch:
        yield TextBlock(b"\n".join(batch))


def grid_from_blocks(blocks: Iterable[TextBlock], rows: int, decimal: str | None) -> Grid:
    """`rows` is how many to expect. With no decimal mark given, a comma makes a cell text."""
    return _grid(_parsed(blocks, decimal), rows)


def grid_of_each(blocks: Iterable[TextBlock], decimal: str | None) -> Iterator[Grid]:
    """One at a time and in this thread, so that next to nothing is held."""
    for block in blocks:
        part = _parse_block(block, 0, decimal)
        yield _grid([part], len(part.widths))


def _grid(parts: Iterable[_Parsed], rows: int) -> Grid:
    numbers: Floats = np.empty((0, 0))
    kinds: Kinds = np.zeros((0, 0), np.uint8)
    downs, acrosses, words, stop = [], [], [], 0
    for part in parts:
        start, stop, width = stop, stop + len(part.widths), int(part.widths.max())
        if stop > len(kinds) or width > kinds.shape[1]:
            rows = rows if stop <= rows else 2 * stop
            numbers, kinds = _enlarged(numbers[:start], kinds[:start], rows, width)
        if (part.widths == kinds.shape[1]).all():
            numbers[start:stop] = part.numbers.reshape(-1, width)
            kinds[start:stop] = part.kinds.reshape(-1, width)
        else:
            present = np.arange(kinds.shape[1]) < part.widths[:, None]
            numbers[start:stop] = np.nan
            numbers[start:stop][present], kinds[start:stop][present] = part.numbers, part.kinds
        downs.append(part.rows + start)
        acrosses.append(part.columns)
        words.append(part.words)
    if not stop:
        raise InputError("The file is empty. Choose a file that holds a table.", code="empty")
    places = np.concatenate(downs) * kinds.shape[1] + np.concatenate(acrosses)
    return Grid(numbers[:stop], kinds[:stop], places, pa.concat_arrays(words))


def _enlarged(numbers: Floats, kinds: Kinds, rows: int, width: int) -> tuple[Floats, Kinds]:
    done, before = kinds.shape
    shape = rows, max(width, before)
    check_grid(*shape)
    # NumPy is slow to go through short lines, so the longer side lies together.
    order: Literal["C", "F"] = "F" if rows > shape[1] else "C"
    more_numbers, more_kinds = np.empty(shape, order=order), np.zeros(shape, np.uint8, order)
    more_numbers[:done, before:] = np.nan
    more_numbers[:done, :before], more_kinds[:done, :before] = numbers, kinds
    return more_numbers, more_kinds


def _parsed(blocks: Iterable[TextBlock], decimal: str | None) -> Iterator[_Parsed]:
    """In order, and only a few blocks ahead."""
    threads, row = min(os.cpu_count() or 1, 4), 0
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[_Parsed]] = deque()
        for block in blocks:
            waiting.append(pool.submit(_parse_block, block, row, decimal))
            if row <= MAX_SAMPLES:
                row += count_lines(block.text)
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def count_lines(text: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    letters = np.frombuffer(text, np.uint8)
    parts = (letters[at : at + BLOCK_BYTES] for at in range(0, len(letters), BLOCK_BYTES))
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in parts) + 1


def _parse_block(block: TextBlock, row: int, decimal: str | None) -> _Parsed:
    cells, stops = _split(block)
    widths = np.diff(stops, prepend=0)
    starts = stops - widths
    # Past the most samples there can be, a row is a feature, which has its name on the left.
    steps = np.arange(_EDGE if row <= MAX_SAMPLES else 2)
    sides = np.minimum(starts[:, None] + steps, stops[:, None] - 1).ravel()
    if row <= MAX_SAMPLES:
        sides = np.append(sides, np.maximum(stops[:, None] - 1 - steps, starts[:, None]))
    numbers, kinds, careful = parse(cells, sides, decimal)
    spelled = np.zeros(len(kinds), bool)
    # A fraction is a name only if it is the first cell, or in a header.
    spelled[sides[kinds[sides] == WHOLE]] = spelled[starts] = spelled[careful] = True
    if row < _EDGE:
        spelled[: stops[np.flatnonzero(2 * widths > widths.max())[: _EDGE - row][-1]]] = True
    kept = np.flatnonzero(spelled)
    kept = kept[kinds[kept] != EMPTY]
    rows = np.searchsorted(stops, kept, side="right")
    words = cells.take(kept).cast(pa.large_string())
    return _Parsed(widths, numbers, kinds, rows, kept - starts[rows], words)


def _split(block: TextBlock) -> tuple[Cells, Integers]:
    """The cells, and how many there are up to the end of each row."""
    text = b"".join([b"\n", block.text, b"\n"])
    letters = np.frombuffer(text, np.uint8)
    joints = np.flatnonzero((letters == ord("\n")) | (letters == block.joint[0]))
    padding = (b'"' if block.quoted else b"") + (b" " if b" " in text else b"")
    return Cells(text, joints, padding), np.flatnonzero(letters.take(joints) == ord("\n"))[1:]
