"""Records of text cells to a grid, with Arrow doing the work for each cell."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdviz.arrays import Flags, Floats, Integers
from hdviz.data.formats.grid import EMPTY, MARK, NUMBER, TEXT, Grid
from hdviz.data.layout import Question
from hdviz.data.limits import check_grid
from hdviz.errors import InputError

# A record is a row of UTF-8 cells with the unit separator between them, so it needs no quoting.
JOINT = b"\x1f"
MISSING_MARKS = (
    *("na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "\\n", "?", "-", "--", ".", "–", "—"),
    *("none", "missing", "nd", "n.d.", "filtered"),
    *("#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"),
)
_PLAIN = r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)"
_SPACERS = " '’\u00a0\u202f\u2009"
_GROUPED = rf"[+-]?[1-9]\d{{0,2}}((,\d\d)*(,\d{{3}})+|([{_SPACERS}]\d{{3}})+)(\.\d*)?"
_WITH_POINT = re.compile(f"({_PLAIN}|{_GROUPED}) ?%?", re.IGNORECASE)
# Exchanging the two marks turns every decimal comma into the case of a decimal point.
_SWAP = bytes.maketrans(b".,", b",.")
_BLOCK_CELLS = 200_000
# Ids and names stand in the first few rows and outer columns, where 007 keeps its spelling.
_EDGE = 4


def record(cells: Iterable[str]) -> bytes:
    return JOINT.join(cell.encode(errors="replace").replace(JOINT, b" ") for cell in cells)


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which a cell is a number."""
    cell = cell.strip().replace("−", "-")
    spellings = {".": cell, ",": cell.encode().translate(_SWAP).decode()}
    return "".join(mark for mark, text in spellings.items() if _WITH_POINT.fullmatch(text))


def propose_decimal(
    cells: Sequence[str], separator: str | None
) -> tuple[str | None, tuple[Question, ...]]:
    """The decimal mark that some cells show; None if they have neither mark."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    fits = [(cell, marks_that_fit(cell)) for cell in marked[:: len(marked) // 500 + 1]]
    points, commas = (sum(marks == mark for _, marks in fits) for mark in ".,")
    if points or commas:
        return ("." if points >= commas else ","), ()
    doubtful = next((cell for cell, marks in fits if marks), None)
    if doubtful is None:
        return None, ()
    mark = "." if "." in doubtful else ","
    # Where a mark groups thousands, the smaller numbers go without it.
    bare = any(cell.strip().isdigit() for cell in cells)
    settled = not bare if separator == ";" else mark == "."
    text = f"Which is the decimal mark? The mark in {doubtful.strip()} could also group thousands."
    return mark, () if settled else (Question("decimal", text, (".", ",")),)


def grid_from_records(records: Sequence[bytes], decimal: str | None = ".") -> Grid:
    """Parse records in blocks. With no decimal mark given, a comma makes a cell text."""
    if not records:
        raise InputError("The file is empty. Choose a file that holds a table.")
    widths = np.array([row.count(JOINT) + 1 for row in records])
    shape = len(records), int(widths.max())
    check_grid(*shape)
    numbers, kinds = np.empty(shape), np.zeros(shape, np.uint8)
    places_in_row = np.arange(shape[1])
    top = np.flatnonzero(2 * widths > shape[1])[:_EDGE][-1]

    def fill(block: slice) -> tuple[Integers, pa.Array]:
        cells = _split(JOINT.join(records[block]), decimal)
        present = places_in_row < widths[block, None]
        sides = np.zeros_like(present)
        sides[:, :_EDGE] = sides[:, -_EDGE:] = True
        edge = (sides | (np.arange(block.start, block.stop) <= top)[:, None])[present]
        values, found = _parse(cells, sides[present], decimal)
        if present.all():
            numbers[block], kinds[block] = (part.reshape(present.shape) for part in (values, found))
        else:
            numbers[block] = np.nan
            numbers[block][present], kinds[block][present] = values, found
        kept = np.flatnonzero((found != EMPTY) & (edge | (found != NUMBER)))
        places = kept if present.all() else np.flatnonzero(present)[kept]
        return places + block.start * shape[1], _as_written(cells.take(kept), decimal)

    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        places, words = zip(*pool.map(fill, _blocks(*shape)), strict=True)
    return Grid(numbers, kinds, np.concatenate(places), pa.concat_arrays(words))


def grid_from_columns(
    names: Sequence[str] | None, numbers: Floats, texts: Mapping[int, list[str]]
) -> Grid:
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


def _blocks(rows: int, columns: int) -> Iterator[slice]:
    starts = [*range(0, rows, max(_BLOCK_CELLS // columns, 1)), rows]
    return (slice(start, stop) for start, stop in pairwise(starts))


def _split(text: bytes, decimal: str | None) -> pa.Array:
    joints = np.flatnonzero(np.frombuffer(text, np.uint8) == JOINT[0])
    joints -= np.arange(len(joints))
    packed = text.translate(_SWAP if decimal == "," else None, JOINT)
    bounds = np.concatenate([[0], joints, [len(packed)]])
    cells = pa.LargeStringArray.from_buffers(len(joints) + 1, *map(pa.py_buffer, (bounds, packed)))
    return pc.utf8_trim_whitespace(cells) if b" " in text or not text.isascii() else cells


def _as_written(words: pa.Array, decimal: str | None) -> pa.Array:
    if decimal != "," or not len(words):
        return words
    valid, offsets, text = words.buffers()
    restored = pa.py_buffer(text.to_pybytes().translate(_SWAP))
    return pa.Array.from_buffers(words.type, len(words), [valid, offsets, restored])


def _parse(cells: pa.Array, doubtful: Flags, decimal: str | None) -> tuple[Floats, Integers]:
    """Cast at once the cells that begin and end as numbers do, and take care over the others."""
    _, offsets, text = cells.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(cells) + 1)
    filled = bounds[1:] > bounds[:-1]
    numbers = np.full(len(cells), np.nan)
    kinds = np.where(filled, np.uint8(NUMBER), np.uint8(EMPTY))
    if not filled.any():
        return numbers, kinds
    letters = np.frombuffer(text, np.uint8)
    first, last = letters.take(bounds[:-1], mode="clip"), letters.take(bounds[1:] - 1, mode="clip")
    quick = filled & ~doubtful & (first <= ord("9")) & (last >= ord("0")) & (last <= ord("9"))
    # The cast passes over null cells, which is cheaper than taking the others out.
    valid = pa.py_buffer(np.packbits(quick, bitorder="little"))
    try:
        masked = pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, text])
        numbers[:] = np.frombuffer(masked.cast(pa.float64()).buffers()[1], float, len(cells))
        numbers[~filled] = np.nan
    except pa.ArrowInvalid:
        quick[:] = False
    rest = np.flatnonzero(filled & ~quick)
    distinct = cells.take(rest).dictionary_encode()
    values, found = _parse_carefully(distinct.dictionary, decimal)
    which = distinct.indices.to_numpy()
    numbers[rest], kinds[rest] = values[which], found[which]
    return numbers, kinds


def _parse_carefully(cells: pa.Array, decimal: str | None) -> tuple[Floats, Integers]:
    lowered = pc.replace_substring(pc.ascii_lower(cells), "−", "-")
    pattern = _WITH_POINT.pattern if decimal else f"{_PLAIN} ?%?"
    numeric = pc.match_substring_regex(lowered, f"^({pattern})$").to_numpy(zero_copy_only=False)
    written = lowered.filter(pa.array(numeric))
    digits = pc.replace_substring_regex(written, f"[,%{_SPACERS}]", "")
    percent = pc.ends_with(written, "%").to_numpy(zero_copy_only=False)
    numbers = np.full(len(cells), np.nan)
    numbers[numeric] = digits.cast(pa.float64()).to_numpy() / np.where(percent, 100, 1)
    marks = _as_written(pa.array(MISSING_MARKS, cells.type), decimal)
    marked = pc.is_in(lowered, marks).to_numpy(zero_copy_only=False)
    return numbers, np.select([numeric, marked], [NUMBER, MARK], TEXT)
