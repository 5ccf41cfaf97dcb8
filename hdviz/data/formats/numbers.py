"""Which cells are numbers, in any of their spellings, with Arrow doing the work for each cell."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdviz.arrays import Flags, Floats, Integers
from hdviz.data.formats.grid import EMPTY, MARK, TEXT, Kinds, number_kinds
from hdviz.data.layout import Question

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
SWAP = bytes.maketrans(b".,", b",.")


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which a cell is a number."""
    cell = cell.strip().replace("−", "-")
    spellings = {".": cell, ",": cell.encode().translate(SWAP).decode()}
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


def as_written(words: pa.Array, decimal: str | None) -> pa.Array:
    """Undo `SWAP`."""
    if decimal != "," or not len(words):
        return words
    valid, offsets, text = words.buffers()
    restored = pa.py_buffer(text.to_pybytes().translate(SWAP))
    return pa.Array.from_buffers(words.type, len(words), [valid, offsets, restored])


def parse(cells: pa.Array, doubtful: Integers, decimal: str | None) -> tuple[Floats, Kinds]:
    """Cast at once the cells that begin and end as numbers do, and take care over the others.

    `doubtful` are the cells where an id such as 1-2, which spoils the cast, is likeliest.
    """
    _, offsets, text = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1)
    filled = bounds[1:] > bounds[:-1]
    if not filled.any():
        return np.full(len(cells), np.nan), np.full(len(cells), EMPTY, np.uint8)
    letters = np.frombuffer(text, np.uint8)
    first, last = letters.take(bounds[:-1], mode="clip"), letters.take(bounds[1:] - 1, mode="clip")
    hopeful = filled & (first <= ord("9")) & (last >= ord("0")) & (last <= ord("9"))
    for quick in _narrowing(cells, hopeful, doubtful):
        # The cast passes over null cells, which is cheaper than taking the others out.
        valid = pa.py_buffer(np.packbits(quick, bitorder="little"))
        masked = pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, text])
        with suppress(pa.ArrowInvalid):
            numbers = np.frombuffer(masked.cast(pa.float64()).buffers()[1], float, len(cells))
            break
    others = np.flatnonzero(~quick)
    numbers[others] = np.nan
    kinds, rest = number_kinds(numbers), others[filled[others]]
    if len(rest):
        distinct = cells.take(rest).dictionary_encode()
        values, found = _parse_carefully(distinct.dictionary, decimal)
        which = distinct.indices.to_numpy()
        numbers[rest], kinds[rest] = values[which], found[which]
    return numbers, kinds


def _narrowing(cells: pa.Array, hopeful: Flags, doubtful: Integers) -> Iterator[Flags]:
    """Ever fewer cells to cast, at ever greater cost. The last choice cannot fail."""
    yield hopeful
    hopeful[doubtful] = False
    yield hopeful
    yield hopeful & _matching(cells, _PLAIN)


def _matching(cells: pa.Array, pattern: str) -> Flags:
    return pc.match_substring_regex(cells, f"^({pattern})$").to_numpy(zero_copy_only=False)


def _parse_carefully(cells: pa.Array, decimal: str | None) -> tuple[Floats, Kinds]:
    lowered = pc.replace_substring(pc.ascii_lower(cells), "−", "-")
    marks = as_written(pa.array(MISSING_MARKS, cells.type), decimal)
    marked = pc.is_in(lowered, marks).to_numpy(zero_copy_only=False)
    numbers, kinds = np.full(len(cells), np.nan), np.where(marked, MARK, TEXT).astype(np.uint8)
    # Most are names, and compiling the patterns would cost more than all the rest.
    named = pc.ascii_is_alpha(pc.utf8_slice_codeunits(lowered, 0, 1))
    if pc.all(pc.and_not(named, pc.starts_with(lowered, "inf"))).as_py():
        return numbers, kinds
    numeric = _matching(lowered, _WITH_POINT.pattern if decimal else f"{_PLAIN} ?%?")
    written = lowered.filter(pa.array(numeric))
    digits = pc.replace_substring_regex(written, f"[,%{_SPACERS}]", "")
    percent = pc.ends_with(written, "%").to_numpy(zero_copy_only=False)
    numbers[numeric] = digits.cast(pa.float64()).to_numpy() / np.where(percent, 100, 1)
    kinds[numeric] = number_kinds(numbers[numeric])
    return numbers, kinds
