"""Excel sheets to grids."""

import datetime
import io
import re
import zipfile
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from hdviz.data.formats.cells import grid_from_records, record
from hdviz.data.formats.grid import Grid, spell
from hdviz.data.formats.numbers import marks_that_fit, propose_decimal
from hdviz.data.limits import check_grid

_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*>')
_PLACE = re.compile(rb'( r=")([A-Z]*)(\d+)"')
_WIDEST_GAP = 100


def workbook_tables(content: bytes) -> dict[str, Callable[[str | None], Grid]]:
    """Each sheet's reader, which takes the decimal mark of numbers that are stored as text."""
    content = _closed_up(content) if content.startswith(b"PK") else content
    return {name: partial(_read, content, name) for name in _open(content).sheet_names}


def _read(content: bytes, name: str, decimal: str | None) -> Grid:
    sheet = _open(content).get_sheet_by_name(name, load_merged_cells=True)
    if not sheet.height:
        return grid_from_records([b""], 1)
    check_grid(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False)
    texts = (cell for row in rows for cell in row if isinstance(cell, str) and cell)
    stored_as_text = list(filter(marks_that_fit, islice(texts, 200_000)))[:2000]
    decimal, questions = (decimal, ()) if decimal else propose_decimal(stored_as_text, None)
    _fill_merged(rows, sheet.merged_cell_ranges or [])
    records = (record(_cell_text(cell, decimal) for cell in row) for row in rows)
    grid = grid_from_records(records, len(rows), decimal)
    return replace(grid, decimal=decimal, questions=questions)


def _open(content: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _closed_up(content: bytes) -> bytes:
    """The workbook without vast empty stretches, for which the library would allot memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        moves = {name: _moves(archive, name) for name in archive.namelist()}
        if not any(moves.values()):
            return content
        with zipfile.ZipFile(closed := io.BytesIO(), "w") as copy:
            for name, move in moves.items():
                text = archive.read(name)
                copy.writestr(name, _PLACE.sub(partial(_moved, move), text) if move else text)
    return closed.getvalue()


def _moves(archive: zipfile.ZipFile, name: str) -> dict[bytes, bytes]:
    """The new names of the rows and columns of a sheet that lie past a wide gap."""
    letters: set[bytes] = set()
    digits: set[bytes] = set()
    with archive.open(name) as member:
        text = b""
        while chunk := member.read(1 << 22):
            text = text[-100:] + chunk
            if cells := _FILLED_CELL.findall(text):
                letters.update(cell[0] for cell in cells)
                digits.update(cell[1] for cell in cells)
                check_grid(len(digits), len(letters))
    rows, columns = _closed({int(row) for row in digits}), _closed(set(map(_number, letters)))
    check_grid(max(rows.values(), default=0), max(columns.values(), default=0))
    return {b"%d" % old: b"%d" % new for old, new in rows.items() if old != new} | {
        _letters(old): _letters(new) for old, new in columns.items() if old != new
    }


def _closed(places: Collection[int]) -> dict[int, int]:
    moved, old, new = {}, 0, 0
    for place in sorted(places):
        old, new = place, new + (place - old if place - old <= _WIDEST_GAP else 2)
        moved[old] = new
    return moved


def _moved(moves: dict[bytes, bytes], place: re.Match[bytes]) -> bytes:
    return b"".join(moves.get(part, part) for part in place.groups()) + b'"'


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _letters(number: int) -> bytes:
    return _letters((number - 1) // 26) + bytes([65 + (number - 1) % 26]) if number else b""


def _fill_merged(rows: list[list[Any]], merged: list[Any]) -> None:
    """A class written once across merged cells belongs to each of them; a title does not."""
    for (top, left), (bottom, right) in merged:
        if top < len(rows) and left < len(rows[top]) and isinstance(rows[top][left], str):
            text, alone = rows[top][left], sum(cell != "" for cell in rows[top]) == 1
            for row in [] if alone else rows[top : bottom + 1]:
                row[left : right + 1] = [text] * len(row[left : right + 1])


def _cell_text(cell: Any, decimal: str | None) -> str:
    if isinstance(cell, float):
        return spell(cell).replace(".", decimal or ".")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime.date) else str(cell)
