"""Excel sheets to grids."""

import datetime
import io
import re
import zipfile
from dataclasses import replace
from itertools import islice
from typing import Any

from hdviz.data.formats.cells import grid_from_records, marks_that_fit, propose_decimal, record
from hdviz.data.formats.grid import Grid, spell
from hdviz.data.limits import check_bytes, check_grid
from hdviz.errors import InputError

_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*>')


def sheet_names(content: bytes) -> tuple[str, ...]:
    if content.startswith(b"PK"):
        _check_archive(content)
    return tuple(_open(content).sheet_names)


def read_sheet(content: bytes, name: str, decimal: str | None) -> Grid:
    """A sheet's grid. The decimal mark concerns only numbers that are stored as text."""
    sheet = _open(content).get_sheet_by_name(name, load_merged_cells=True)
    if not sheet.height:
        return grid_from_records([b""])
    check_grid(sheet.total_height, sheet.total_width)
    texts = (cell for row in sheet.iter_rows() for cell in row if isinstance(cell, str))
    stored_as_text = list(filter(marks_that_fit, islice(filter(None, texts), 200_000)))[:2000]
    decimal, questions = (decimal, ()) if decimal else propose_decimal(stored_as_text, None)
    rows = sheet.to_python(skip_empty_area=False)
    _fill_merged(rows, sheet.merged_cell_ranges or [])
    records = [record(_cell_text(cell, decimal) for cell in row) for row in rows]
    return replace(grid_from_records(records, decimal), decimal=decimal, questions=questions)


def _open(content: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _check_archive(content: bytes) -> None:
    """Measure the sheets first, because the reader allots memory for all that they span."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if not any(name.startswith("xl/") for name in names):
            raise InputError("The file is not an Excel workbook. Unpack it, or save it as .xlsx.")
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in names:
            rows = columns = 0
            with archive.open(name) as member:
                while chunk := member.read(1 << 22):
                    if cells := _FILLED_CELL.findall(chunk):
                        rows = max(rows, int(cells[-1][1]))
                        columns = max(columns, *map(_column_number, {cell[0] for cell in cells}))
                        check_grid(rows, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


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
