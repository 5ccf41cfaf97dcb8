"""What separates the cells of a text file."""

import csv
import re
from collections import Counter

from hdviz.data.formats.numbers import marks_that_fit
from hdviz.data.layout import SEPARATORS

_LINES, _BYTES = 20, 300_000
# How much of a line is searched for numbers.
_START_BYTES, _START_CELLS = 1500, 20
_QUOTED = re.compile(r'"[^"]*"')


def line_around(text: bytes, at: int) -> tuple[int, int]:
    stop = text.find(b"\n", at)
    return text.rfind(b"\n", 0, at) + 1, len(text) if stop < 0 else stop


def sample_lines(text: bytes) -> list[bytes]:
    """The first lines, which hold the header, and others from all over the file."""
    spans: list[tuple[int, int]] = []
    at = 0
    while len(spans) < 10 and at < min(len(text), _BYTES):
        spans.append(line_around(text, at))
        at = spans[-1][1] + 1
    longest = max((stop - start for start, stop in spans), default=0)
    count = min(_LINES, _BYTES // (longest + 1) + 3)
    spans += [line_around(text, len(text) * step // count) for step in range(count)]
    lines = [text[start:stop].rstrip(b"\r") for start, stop in dict.fromkeys(spans)]
    lines = [line for line in lines if line.strip()]
    return [line for line in lines if not line.startswith((b"#", b"!"))] or lines


def usual_width(lines: list[bytes], separator: str) -> tuple[int, int]:
    """The commonest number of cells above 1, and how many lines have it.

    R leaves out the corner of a header, so a line just before the first such may lack a cell.
    """
    widths = [_width(line, separator) for line in lines]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return 1, 0
    width = max(counts, key=lambda width: (counts[width], width))
    first = widths.index(width)
    return width, counts[width] + (first > 0 and 1 < widths[first - 1] == width - 1)


def _width(line: bytes, separator: str) -> int:
    bare = b"_".join(line.split(b'"')[::2]) if line.count(b'"') % 2 == 0 else line
    return len(bare.split()) if separator == " " else bare.count(separator.encode()) + 1


def propose_separator(lines: list[bytes]) -> str:
    """The one that uncovers numbers and splits most lines, the header among them, to one width."""
    starts = [line[:_START_BYTES].decode(errors="ignore").replace("\r", " ") for line in lines]

    def merit(separator: str) -> tuple[bool, bool, int, int]:
        rows = [_cells(line, separator) for line in starts if separator in line]
        rows = [row for row in rows if len(row) > 1]
        if not rows or (separator == " " and not _blanks_separate(starts, rows)):
            return False, False, 0, 0
        digits = sum(len(cell.strip()) for row in rows for cell in row if marks_that_fit(cell))
        fitting = usual_width(lines, separator)[1]
        most = 2 * len(rows) >= len(lines)
        return most, digits > 0 or fitting == len(lines), fitting, digits

    present = [mark for mark in SEPARATORS if any(mark in line for line in starts)]
    return present[0] if len(present) == 1 else max(present or SEPARATORS, key=merit)


def _cells(line: str, separator: str) -> list[str]:
    reader = csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True)
    return next(reader, [])[:_START_CELLS]


def _blanks_separate(lines: list[str], rows: list[list[str]]) -> bool:
    """Blanks also occur inside names, as in "Stage 1", so they need evidence of their own."""
    unquoted = [_QUOTED.sub("", line) for line in lines]
    if any(all(mark in line for line in unquoted) for mark in "\t;|"):
        return False
    if 2 * sum(cell.endswith((",", ";", "|")) for row in rows for cell in row) >= sum(
        map(len, rows)
    ):
        return False
    numbers = sum(bool(marks_that_fit(cell)) for row in rows for cell in row)
    if 2 * numbers > sum(map(len, rows)):
        return True
    others = sum(any(mark in line for mark in "\t;,|") for line in unquoted)
    named = len({row[0] for row in rows}) == len(rows)
    return 2 * others < len(lines) and (named or numbers > len(rows))
