"""Delimited text to a grid."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import charset_normalizer
import numpy as np

from hdviz.data.formats.cells import (
    JOINT,
    grid_from_records,
    marks_that_fit,
    propose_decimal,
    record,
)
from hdviz.data.formats.grid import Grid
from hdviz.data.layout import SEPARATORS
from hdviz.data.limits import check_grid
from hdviz.errors import InputError

# A table has too few words to tell one-byte code pages apart, so only the usual ones compete.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp932"]
_SAMPLE_LINES, _SAMPLE_BYTES, _SAMPLE_CELLS = 40, 1500, 20
_QUOTED = re.compile(r'"[^"]*"')


def as_utf8(content: bytes) -> bytes:
    """The text in UTF-8, with line feeds."""
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1)
    # Text in another encoding is hardly ever valid UTF-8, so UTF-8 outranks the library's scores.
    match = min(matches, key=lambda found: "utf_8" not in found.could_be_from_charset, default=None)
    text = content if match is None or match.encoding == "utf_8" else str(match).encode()
    text = text.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    if match is None or b"\0" in text:
        raise InputError(
            "The file is neither text nor an Excel, Parquet or MATLAB file. Save it as UTF-8 CSV."
        )
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def read_delimited(text: bytes, separator: str | None, decimal: str | None) -> Grid:
    line_count = text.count(b"\n")
    check_grid(line_count, 1)
    if re.match(rb'\s*(<(!doctype|html|\?xml)|[\[{]\s*[\[{"])', text, re.IGNORECASE):
        raise InputError("The file holds HTML, XML or JSON. Save the table as CSV.")
    separator = separator or _propose_separator(_sample_lines(text, line_count))
    records = list(split_records(text, separator))
    _align_short_header(records)
    cells = list(_cells_near_marks(records[1:] or records))
    decimal, questions = (decimal, ()) if decimal else propose_decimal(cells, separator)
    grid = grid_from_records(records, decimal)
    return replace(grid, separator=separator, decimal=decimal, questions=questions)


def _sample_lines(text: bytes, line_count: int) -> list[str]:
    """The beginnings of lines from all over the file."""
    step = max(line_count // _SAMPLE_LINES, 1)
    lines = islice(io.BytesIO(text), 0, None, step)
    cut = [line[:_SAMPLE_BYTES].decode(errors="ignore").rstrip("\n") for line in lines]
    cut = [line for line in cut if line.strip()]
    return [line for line in cut if not line.startswith(("#", "!"))] or cut


def _cells_near_marks(records: list[bytes]) -> Iterator[str]:
    """Cells around the first and last point or comma of rows from all over the file."""
    for mark in (b".", b","):
        marked = [row for row in records if mark in row]
        for row in marked[:: len(marked) // _SAMPLE_LINES + 1]:
            for at in {row.find(mark), row.rfind(mark)}:
                start, stop = row.rfind(JOINT, 0, max(at - 100, 0)), row.find(JOINT, at + 100)
                yield from row[start + 1 : stop if stop > 0 else None].decode().split("\x1f")


def _sample_cells(line: str, separator: str) -> list[str]:
    reader = csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True)
    return next(reader, [])[:_SAMPLE_CELLS]


def _propose_separator(lines: list[str]) -> str:
    """The separator that uncovers most numbers, and then the one that gives equal widths."""

    def merit(separator: str) -> tuple[bool, int, int]:
        rows = [_sample_cells(line, separator) for line in lines]
        rows = [row for row in rows if len(row) > 1]
        digits = sum(len(cell.strip()) for row in rows for cell in row if marks_that_fit(cell))
        if separator == " " and not _blanks_separate(lines, rows):
            return False, -1, 0
        widths = Counter(map(len, rows))
        return 2 * len(rows) >= len(lines), digits, max(widths.values(), default=0)

    return max(SEPARATORS, key=merit)


def _blanks_separate(lines: list[str], rows: list[list[str]]) -> bool:
    """Blanks also occur inside names, as in "Stage 1", so they need evidence of their own."""
    unquoted = [_QUOTED.sub("", line) for line in lines]
    if any(all(mark in line for line in unquoted) for mark in "\t;|"):
        return False
    numbers = sum(bool(marks_that_fit(cell)) for row in rows for cell in row)
    if 2 * numbers > sum(map(len, rows)):
        return True
    others = sum(any(mark in line for mark in "\t;,|") for line in unquoted)
    named = len({row[0] for row in rows}) == len(rows)
    return 2 * others < len(lines) and (named or numbers > len(rows))


def split_records(text: bytes, separator: str) -> Iterator[bytes]:
    """One record for each row. Only rows whose quotes matter go through the csv module."""
    mark = separator.encode()
    if mark != b" " and b'"' not in text:
        yield from _plain_records(text, mark)
        return
    other_bytes = bytes(set(range(256)) - set(mark + b'"'))
    to_joint = bytes.maketrans(mark, JOINT)
    lines = io.BytesIO(text)
    for line in lines:
        bare = line.strip() if mark == b" " else line.removesuffix(b"\n")
        if b'"' not in bare:
            yield JOINT.join(bare.split()) if mark == b" " else bare.translate(to_joint)
        elif mark != b" " and _quotes_are_idle(bare, mark, other_bytes):
            yield bare.translate(to_joint, b'"')
        else:
            yield _quoted_record(chain([bare + b"\n"], lines), separator)


def _plain_records(text: bytes, mark: bytes) -> Iterator[bytes]:
    """Without quotes, many lines can be done at once."""
    lines = io.BytesIO(text)
    while block := lines.read(1 << 18) + lines.readline():
        letters = np.frombuffer(block.removesuffix(b"\n"), np.uint8)
        shift = (letters == mark[0]).view(np.uint8) * np.uint8(mark[0] ^ JOINT[0])
        yield from (letters ^ shift).tobytes().split(b"\n")


def _quotes_are_idle(line: bytes, mark: bytes, other_bytes: bytes) -> bool:
    """Whether each pair of quotes opens a cell and holds neither a separator nor a quote."""
    skeleton = line.translate(None, other_bytes)
    opened = line.count(mark + b'"') + line.startswith(b'"')
    return skeleton.count(b'"') == 2 * opened == 2 * skeleton.count(b'""') and (
        b'"""' not in skeleton
    )


def _quoted_record(lines: Iterable[bytes], separator: str) -> bytes:
    def decoded() -> Iterator[str]:
        yield from (line.decode() for line in lines)
        raise csv.Error

    try:
        cells = next(csv.reader(decoded(), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise InputError(
            "A quotation mark in the file is never closed, so the file may be cut short. "
            "Save it again."
        ) from None
    return record(cell.replace("\n", " ") for cell in cells)


def _align_short_header(records: list[bytes]) -> None:
    """R's write.table leaves out the header cell above the row names: put it back."""

    rows = [(index, row) for index, row in enumerate(records[:30]) if row.strip(JOINT)]
    if len(rows) < 2 or records[0].startswith(b"#1."):
        return
    widths = [row.count(JOINT) + 1 for _, row in rows]
    full = max(widths)
    first = widths.index(full)
    if first == 0 or widths[first - 1] != full - 1 or 2 * widths.count(full) < len(rows) - first:
        return
    index, header = rows[first - 1]
    last_cells = [row.rpartition(JOINT)[2].strip() for _, row in rows[first:]]
    # Above two columns a lone cell may be a title, and then a header follows it.
    titled = full == 2 and last_cells.count(last_cells[0]) == 1
    if any(last_cells) and JOINT * 2 not in header and not titled:
        records[index] = JOINT + header
