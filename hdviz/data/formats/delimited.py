"""Delimited text to a grid."""

import codecs
import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import charset_normalizer
import numpy as np
import pyarrow as pa

from hdviz.data.formats import cells
from hdviz.data.formats.cells import (
    JOINT,
    TextBlock,
    count_lines,
    grid_from_blocks,
    grid_of_each,
    record,
)
from hdviz.data.formats.grid import EMPTY, Grid
from hdviz.data.formats.numbers import propose_decimal
from hdviz.data.formats.separator import line_around, propose_separator, sample_lines, usual_width
from hdviz.data.limits import check_grid
from hdviz.errors import InputError

# A table has too few words to tell one-byte code pages apart, so only the usual ones compete.
_ENCODINGS = ["utf_16", "utf_32", "cp1252", "cp932"]
_PLACES, _SAMPLE_BYTES = 20, 300_000


def as_utf8(content: bytes) -> bytes | None:
    """The text in UTF-8, with a line feed in each line ending; None if it is no text."""
    text = content
    if not _is_utf8(content):
        match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
        if match is None:
            return None
        text = str(match).encode()
    text = text.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    if b"\0" in text:
        return None
    first_return = text.find(b"\r")
    return text if first_return < 0 or text.startswith(b"\r\n", first_return) else _with_feeds(text)


def _is_utf8(content: bytes) -> bool:
    """Without decoding it, which could take four times the file's size."""
    parts = [None, pa.py_buffer(np.array([0, len(content)])), pa.py_buffer(content)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, parts).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _with_feeds(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    letters = np.frombuffer(text, np.uint8)
    following = letters.take(np.flatnonzero(letters == ord("\r")) + 1, mode="clip")
    paired = (following == ord("\n")).all()  # Looking for one byte is much the faster.
    return (
        text.replace(b"\r", b"") if paired else text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    )


def read_delimited(text: bytes, separator: str | None, decimal: str | None) -> Grid:
    return next(delimited_pieces(text, separator, decimal, whole=True))


def delimited_pieces(
    text: bytes, separator: str | None, decimal: str | None, whole: bool = False
) -> Iterator[Grid]:
    """The grid `whole`, or some thousand rows at a time."""
    rows = count_lines(text) - text.endswith(b"\n")
    check_grid(rows, 1)
    lines = sample_lines(text)
    separator = separator or propose_separator(lines)
    width = usual_width(lines, separator)[0]
    check_grid(rows, width)
    marked = [] if decimal else list(_cells_near_marks(text, separator))
    decimal, questions = (decimal, ()) if decimal else propose_decimal(marked, separator)
    # Parsing a block takes some fifteen times its size, which must stay small beside the table.
    size = min(max(len(text) // 64 if whole else 0, cells.BLOCK_BYTES // 4), cells.BLOCK_BYTES)
    blocks = split_blocks(text, separator, width, size)
    grids = (
        iter([grid_from_blocks(blocks, rows, decimal)]) if whole else grid_of_each(blocks, decimal)
    )
    _align_short_header(head := next(grids))
    yield replace(head, separator=separator, decimal=decimal, questions=questions)
    yield from grids


def _cells_near_marks(text: bytes, separator: str) -> Iterator[str]:
    """Cells around the first and last point or comma of rows from all over the file."""
    below_header = text.find(b"\n", 0, len(text) - 1) + 1
    step = (len(text) - below_header) // _PLACES + 1
    for mark in (b".", b","):
        # A comma that also separates is a decimal mark only inside quotes.
        sought = b'"' if mark == separator.encode() else mark
        found = (text.find(sought, at, at + step) for at in range(below_header, len(text), step))
        size = 0
        for start, stop in dict.fromkeys(line_around(text, at) for at in found if at >= 0):
            row = _line_record(text[start:stop].replace(b"\r", b""), separator, 0) or b""
            for at in {row.find(mark), row.rfind(mark)} - {-1}:
                left, right = row.rfind(JOINT, 0, max(at - 30, 0)), row.find(JOINT, at + 30)
                yield from row[left + 1 : right if right > 0 else None].decode().split("\x1f")
            if (size := size + stop - start) > _SAMPLE_BYTES:
                break


def split_blocks(
    text: bytes, separator: str, width: int, size: int = cells.BLOCK_BYTES
) -> Iterator[TextBlock]:
    """Blocks of rows, most of `width` cells. Only where quotes matter is it done line by line."""
    mark, stream = separator.encode(), io.BytesIO(text)
    while (start := stream.tell()) < len(text):
        _, stop = line_around(text, min(start + size, len(text) - 1))
        block = _with_feeds(text[start : stop - text.startswith(b"\r", stop - 1, stop)])
        stream.seek(stop + 1)
        if mark != b" " and b'"' not in block:
            yield TextBlock(block, mark)
        elif mark != b" " and _quotes_are_idle(block, mark):
            yield TextBlock(block, mark, quoted=True)
        else:
            lines, records = io.BytesIO(block + b"\n"), []
            following = chain(lines, map(_with_feeds, stream))
            for line in lines:
                row = _line_record(line.removesuffix(b"\n"), separator, width)
                records += _open_quote(line, following, separator, width) if row is None else [row]
            yield TextBlock(b"\n".join(records))


def _quotes_are_idle(text: bytes, mark: bytes) -> bool:
    """Whether each pair of quotes encloses a cell that holds no separator, line feed or quote."""
    letters = np.frombuffer(b"\n" + text + b"\n", np.uint8)
    ends = (letters == mark[0]) | (letters == ord("\n"))
    quotes = np.flatnonzero(letters == ord('"'))
    opening, closing = quotes[::2], quotes[1::2]
    if len(quotes) % 2 or not (ends[opening - 1].all() and ends[closing + 1].all()):
        return False
    places = np.flatnonzero(ends)
    return bool((places[np.searchsorted(places, opening)] == closing + 1).all())


def _line_record(line: bytes, separator: str, width: int) -> bytes | None:
    """None if a quoted cell is still open at the end of the line."""
    mark = separator.encode()
    if b'"' not in line:
        return line.replace(mark, JOINT) if mark != b" " else JOINT.join(_unhashed(line).split())
    try:
        row = _quoted_record(iter([line.strip() if mark == b" " else line]), separator)
    except csv.Error:
        return None
    # Programs that write tabs seldom quote, so there a full row outranks its quotes.
    full = mark == b"\t" and line.count(mark) + 1 == width
    return line.replace(mark, JOINT) if full and row.count(JOINT) + 1 < width else row


def _unhashed(line: bytes) -> bytes:
    """The "#" that NumPy puts before a header is no cell."""
    return b"#" + line[1:].lstrip() if line.startswith(b"#") else line


def _open_quote(line: bytes, following: Iterator[bytes], separator: str, width: int) -> list[bytes]:
    """The records of a line whose quote stays open: it is a stray, or its cell holds line feeds."""
    mark, lines = separator.encode(), [line]
    while lines[-1].count(mark) + 1 == width and (after := next(following, None)):
        lines.append(after)
        if _line_record(after.removesuffix(b"\n"), separator, width) is not None:
            break
    stray = width > 1 and all(each.count(mark) + 1 == width for each in lines)
    if stray and mark == b"\t":
        bare = [each.removesuffix(b"\n") for each in lines]
        return [_line_record(each, separator, width) or each.replace(mark, JOINT) for each in bare]
    try:
        if not stray and len(lines) <= 2:
            return [_quoted_record(chain(lines, following), separator)]
    except csv.Error:
        pass
    start = line[:30].decode(errors="ignore").strip()
    raise InputError(
        f"A quotation mark in the row that begins “{start}” is never closed. Remove it or, if the "
        "file is cut short, save it again.",
        code="open_quote",
    )


def _quoted_record(lines: Iterator[bytes], separator: str) -> bytes:
    def decoded() -> Iterator[str]:
        yield from (line.decode() for line in lines)
        raise csv.Error

    return record(next(csv.reader(decoded(), delimiter=separator, skipinitialspace=True)))


def _align_short_header(grid: Grid) -> None:
    """R's write.table leaves out the header cell above the row names: put it back, in place."""
    rows = np.flatnonzero((grid.kinds[:30] > EMPTY).any(axis=1))
    if len(rows) < 2 or grid.texts(0, 0)[0].startswith("#1."):
        return
    widths = np.count_nonzero(grid.kinds[rows], axis=1).tolist()
    full = max(widths)
    first = widths.index(full)
    if first == 0 or widths[first - 1] != full - 1 or 2 * widths.count(full) < len(rows) - first:
        return
    header, last_cells = rows[first - 1], grid.texts(rows[first:], full - 1)
    # Above two columns a lone cell may be a title, and then a header follows it.
    titled = full == 2 and last_cells.count(last_cells[0]) == 1
    if any(last_cells) and EMPTY not in grid.kinds[header, 1:] and not titled:
        for matrix in (grid.kinds, grid.numbers):
            matrix[header] = np.roll(matrix[header], 1)
        grid.kinds[header, 0] = EMPTY
        grid.places[grid.places // grid.shape[1] == header] += 1
