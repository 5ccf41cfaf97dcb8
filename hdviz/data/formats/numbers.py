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
_MOST_PADDING = 30  # A cell with more is trimmed the slow way.
_MARKS = pa.array(["", *MISSING_MARKS])
# Exchanging the two marks turns every decimal comma into the case of a decimal point.
_SWAP = bytes.maketrans(b".,", b",.")


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which a cell is a number."""
    cell = cell.strip().replace("−", "-")
    point = _WITH_POINT.fullmatch(cell)
    comma = _WITH_POINT.fullmatch(cell.encode().translate(_SWAP).decode())
    return ("." if point else "") + ("," if comma else "")


def propose_decimal(
    cells: Sequence[str], separator: str | None
) -> tuple[str | None, tuple[Question, ...]]:
    """The decimal mark that some cells show; None if they have neither mark."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    fits = [(cell, marks_that_fit(cell)) for cell in marked[:: len(marked) // 150 + 1]]
    points, commas = (sum(marks == mark for _, marks in fits) for mark in ".,")
    if points or commas:
        return ("." if points >= commas else ","), ()
    doubtful = next((cell for cell, marks in fits if marks), None)
    if doubtful is None:
        return None, ()
    mark = "." if "." in doubtful else ","
    # Where a mark groups thousands, the smaller numbers go without it.
    bare = [cell for cell in map(str.strip, cells) if cell.isdigit()]
    hundreds = 5 * sum(len(cell) == 3 for cell in bare) > len(marked)
    settled = not bare if separator == ";" else mark == "." and (separator == "," or not hundreds)
    text = f"Which is the decimal mark? The mark in {doubtful.strip()} could also group thousands."
    return mark, () if settled else (Question("decimal", text, (".", ",")),)


class Cells:
    """Cells where they lie in a text, between the `joints`, so that none is copied."""

    def __init__(self, text: bytes, joints: Integers, padding: bytes) -> None:
        self.text, self.count = text, len(joints) - 1
        # Arrow's strings must adjoin, so every other one is the gap between two cells.
        self.bounds = np.empty(2 * self.count + 1, np.int32)
        starts, stops = self.bounds[:-1:2], self.bounds[1::2]
        np.add(joints, 1, out=self.bounds[::2], casting="unsafe")
        stops[:] = joints[1:]
        letters = np.frombuffer(text, np.uint8)
        first, last = letters[1:].take(joints[:-1]), letters.take(joints[1:] - 1)
        for pad in padding:
            for places, outer, step in ((starts, first, 1), (stops, last, -1)):
                padded = np.flatnonzero(outer == pad)
                for _ in range(_MOST_PADDING):
                    padded = padded[(outer[padded] == pad) & (starts[padded] < stops[padded])]
                    if not len(padded):
                        break
                    places[padded] += step
                    outer[padded] = letters[places[padded] + min(step, 0)]
        self.hopeful = (first - ord("+") <= ord("9") - ord("+")) & (last - ord("0") <= 9)
        self.first, self.last = first, last

    def _strings(self, text: bytes, valid: pa.Buffer | None = None) -> pa.Array:
        buffers = [valid, pa.py_buffer(self.bounds), pa.py_buffer(text)]
        return pa.Array.from_buffers(pa.string(), 2 * self.count, buffers)

    def take(self, places: Integers) -> pa.Array:
        return pc.utf8_trim_whitespace(self._strings(self.text).take(2 * places))

    def cast(self, chosen: Flags, decimal: str | None) -> Floats:
        """The chosen cells as numbers, or ArrowInvalid. The cast passes over the others."""
        valid = pa.py_buffer(np.packbits(chosen.astype("<u2").view(np.uint8), bitorder="little"))
        strings = self._strings(self.text.translate(_SWAP) if decimal == "," else self.text, valid)
        return np.frombuffer(strings.cast(pa.float64()).buffers()[1], float)[: 2 * self.count : 2]


def parse(cells: Cells, doubtful: Integers, decimal: str | None) -> tuple[Floats, Kinds, Integers]:
    """Each cell's number and kind, and the places of those that needed care.

    Cells that begin and end as numbers do are cast at once. An id such as 1-2
    spoils that, and is likeliest among the `doubtful`.
    """
    for quick in _narrowing(cells, doubtful, decimal):
        with suppress(pa.ArrowInvalid):
            numbers = cells.cast(quick, decimal).copy()
            break
    kinds, rest = number_kinds(numbers), np.flatnonzero(~quick)
    # No number or mark begins with a letter and ends with a digit, as most names do.
    empty = cells.bounds[2 * rest] == cells.bounds[2 * rest + 1]
    named = ((cells.first[rest] | 32) - ord("a") < 26) & (cells.last[rest] - ord("0") <= 9)
    numbers[rest], kinds[rest] = np.nan, np.where(empty, EMPTY, TEXT)
    if len(unsure := rest[~empty & ~named]):
        distinct = cells.take(unsure).dictionary_encode()
        values, found = _parse_carefully(distinct.dictionary, decimal)
        which = distinct.indices.to_numpy()
        numbers[unsure], kinds[unsure] = values[which], found[which]
    return numbers, kinds, rest[~empty]


def _narrowing(cells: Cells, doubtful: Integers, decimal: str | None) -> Iterator[Flags]:
    """Ever fewer cells to cast, at ever greater cost. The last choice cannot fail."""
    hopeful = cells.hopeful
    yield hopeful
    hopeful[doubtful] = False
    yield hopeful
    yield hopeful & _matching(_with_points(cells.take(np.arange(cells.count)), decimal), _PLAIN)


def _with_points(words: pa.Array, decimal: str | None) -> pa.Array:
    valid, offsets, text = words.buffers()
    if decimal != "," or text is None:
        return words
    swapped = pa.py_buffer(text.to_pybytes().translate(_SWAP))
    return pa.Array.from_buffers(words.type, len(words), [valid, offsets, swapped])


def _matching(cells: pa.Array, pattern: str) -> Flags:
    return pc.match_substring_regex(cells, f"^({pattern})$").to_numpy(zero_copy_only=False)


def _parse_carefully(cells: pa.Array, decimal: str | None) -> tuple[Floats, Kinds]:
    lowered = pc.ascii_lower(cells)
    marked = pc.index_in(lowered, _MARKS).fill_null(-1).to_numpy()
    numbers, kinds = np.full(len(cells), np.nan), np.full(len(cells), TEXT, np.uint8)
    kinds[marked == 0], kinds[marked > 0] = EMPTY, MARK
    # Most are names, and compiling the patterns would cost more than all the rest.
    named = pc.ascii_is_alpha(pc.utf8_slice_codeunits(lowered, 0, 1))
    named = pc.and_not(named, pc.starts_with(lowered, "inf")).to_numpy(zero_copy_only=False)
    if not len(rest := np.flatnonzero(~named & (marked < 0))):
        return numbers, kinds
    lowered = _with_points(pc.replace_substring(lowered.take(rest), "−", "-"), decimal)
    numeric = _matching(lowered, _WITH_POINT.pattern)
    if not decimal:
        numeric = numeric & _matching(lowered, "[^,]*")
    written, rest = lowered.filter(pa.array(numeric)), rest[numeric]
    digits = pc.replace_substring_regex(written, f"[,%{_SPACERS}]", "")
    percent = pc.ends_with(written, "%").to_numpy(zero_copy_only=False)
    numbers[rest] = digits.cast(pa.float64()).to_numpy() / np.where(percent, 100, 1)
    kinds[rest] = number_kinds(numbers[rest])
    return numbers, kinds
