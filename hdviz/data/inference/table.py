"""The table inside a grid: which lines are samples, and what the fields are called.

With samples in rows, a line is a row and a field is a column. With samples in columns the grid
is transposed first, so everything here is written once.
"""

import dataclasses
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from hdviz.arrays import Flags, Floats, Integers
from hdviz.data.formats.grid import ABSENT, EMPTY, NUMBER, TEXT, Declared, Grid, spell
from hdviz.data.inference import headings
from hdviz.data.layout import Layout, LeftOut
from hdviz.errors import InputError

_HEADINGS = (headings.IDENTIFIER, headings.CLASS, headings.GROUPING, headings.FEATURE)
# A shorter line is too easily in order, or whole, by chance.
_LONG_LINE = 8
_MOST_REMARKS = 100
_TEXT_LINE = "holds text, not values"


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    """A grid seen with one sample in each row.

    Attributes:
        header: The line with the names of the fields, if any.
        samples: The lines that are samples.
        fields: The fields' places in the grid. Elsewhere a field is its position in this array.
        titles: Each field's name as the file gives it, which may be empty or repeated.
    """

    grid: Grid
    header: int | None
    samples: Integers
    fields: Integers
    titles: list[str]
    left_out: list[LeftOut]
    _called: dict[tuple[str, ...], Flags] = dataclasses.field(default_factory=dict)

    @property
    def samples_in(self) -> str:
        return "columns" if self.grid.flipped else "rows"

    @cached_property
    def names(self) -> list[str]:
        word = "row" if self.grid.flipped else "column"
        pairs = zip(self.titles, self.fields.tolist(), strict=True)
        return headings.made_unique([title or f"{word} {place + 1}" for title, place in pairs])

    @cached_property
    def kinds(self) -> Integers:
        return select(self.grid.kinds, self.samples, self.fields)

    @cached_property
    def values(self) -> Floats:
        return select(self.grid.numbers, self.samples, self.fields)

    @cached_property
    def worded(self) -> Flags:
        """Fields that hold more text than numbers, and no fraction that shows a measurement."""
        worded = (self.kinds == TEXT).any(axis=0)
        kinds, whole = self.kinds[:, worded], _whole(self.values[:, worded]).all(axis=0)
        worded[worded] = ((kinds == TEXT).sum(axis=0) > (kinds == NUMBER).sum(axis=0)) & whole
        return worded

    @cached_property
    def whole(self) -> Flags:
        """Fields whose numbers are all whole."""
        whole = _whole(self.values[0]) & ~self.worded
        whole[whole] = _whole(self.values[:, whole]).all(axis=0)
        return whole

    def at(self, places: tuple[int | None, ...]) -> list[int]:
        """The fields at the given places of the grid."""
        wanted = np.array([place for place in places if place is not None], dtype=int)
        return np.searchsorted(self.fields, wanted[np.isin(wanted, self.fields)]).tolist()

    def called(self, *patterns: str) -> Flags:
        if patterns not in self._called:
            self._called[patterns] = headings.matches(self._title_array, *patterns)
        return self._called[patterns].copy()

    @cached_property
    def _title_array(self) -> pa.Array:
        return pa.array(self.titles, pa.string())

    def cells(self, field: int) -> list[str]:
        """A field's text for each sample, without GEO's "name: " before each value."""
        cells = self.grid.texts(self.samples, self.fields[field])
        return [cell.removeprefix(f"{self.titles[field]}: ") for cell in cells]

    def categories(self, field: int) -> list[str]:
        """As `cells`, with 1.0 and 1 spelled alike."""
        pairs = zip(self.cells(field), self.values[:, field].tolist(), strict=True)
        return [spell(x) if x.is_integer() and not cell.isdigit() else cell for cell, x in pairs]


def select(matrix: np.ndarray, rows: Integers, columns: Integers) -> np.ndarray:
    """A submatrix of ascending rows and columns; a view where they have no gaps."""

    def index(places: Integers) -> slice | Integers:
        gapless = len(places) and places[-1] - places[0] + 1 == len(places)
        return slice(places[0], places[-1] + 1) if gapless else places

    return matrix[index(rows)][:, index(columns)]


def table_rows(grid: Grid, skip_rows: int | None) -> range:
    """The rows between the titles above the table and the remarks below it."""
    filled = grid.kinds > EMPTY
    counts = filled.sum(axis=1)
    if not counts[skip_rows or 0 :].any():
        raise InputError("There is no table to read. Check the file, its sheet and skip_rows.")
    if (declared := grid.declared.rows) and (skip_rows or 0) < declared.stop - 1:
        return range(declared.start if skip_rows is None else skip_rows, declared.stop)
    right = np.flatnonzero(filled[counts.argmax()])[-1]

    def is_aside(row: int) -> bool:
        comment = grid.texts(row, 0)[0].startswith("#")
        valued = counts[row] > 2 and NUMBER in grid.kinds[row]
        sparse = 2 * counts[row] <= counts.max() and not valued
        return bool(not filled[row, right:].any() and (sparse or comment))

    used: list[int] = np.flatnonzero(counts).tolist()
    top = next(
        row for row in used if (not is_aside(row) if skip_rows is None else row >= skip_rows)
    )
    bottom = used[-1] + 1
    for row, before in pairwise(used[::-1][:_MOST_REMARKS]):
        if row <= top or not is_aside(row):
            break
        # A name with no values after it is a feature or a sample, unless it is set apart.
        text = grid.texts(row, filled[row].argmax())[0]
        prose = counts[row] == 1 and (text.count(" ") > 1 or grid.kinds[row, right] == ABSENT)
        if row > before + 1 or (prose and bottom == row + 1):
            bottom = before + 1
    return range(top, bottom)


def find_table(grid: Grid, rows: range, samples_in: str, layout: Layout) -> Table:
    """The table in the given rows, for one orientation."""
    filled = grid.kinds[rows.start : rows.stop] > EMPTY
    lines = np.flatnonzero(filled.any(axis=1)) + rows.start
    fields = np.flatnonzero(filled.any(axis=0))
    if samples_in == "columns":
        grid, lines, fields = grid.transposed(), fields, lines
    declared = grid.declared if grid.declared.samples_in == samples_in else Declared()
    measured = fields[~np.isin(fields, declared.annotations)]
    reasons = _reasons_against(grid, lines, measured)
    reasons[lines < declared.first_sample] = "describes the features"
    if layout.header is not None:
        header = layout.header - 1 if layout.header else None
    else:
        header = declared.header
        header = _propose_header(grid, lines, fields, reasons) if header is None else header
    if header is not None and header not in lines:
        raise InputError(f"header is {header + 1}, which is not in the table. Choose another.")
    if header is not None and header < lines[-1]:
        reasons[(lines < header) & (reasons == "")] = "stands before the feature names"
    titles = _titles(grid, header, lines[np.logical_and.accumulate(reasons != "")], fields)
    for place, name in declared.names.items():
        if (at := np.searchsorted(fields, place)) < len(fields) and fields[at] == place:
            titles[at] = name
    line_names = grid.texts(lines, fields[0] if declared.sample_id is None else declared.sample_id)
    if header is not None:
        _mark_by_name(reasons, line_names, grid.flipped, layout)
    word = samples_in.removesuffix("s")
    left_out = [
        LeftOut(f"{word} {lines[at] + 1}" + f" ({line_names[at]})" * bool(line_names[at]), why)
        for at, why in enumerate(reasons.tolist())
        if why and lines[at] != header
    ]
    return Table(grid, header, lines[(reasons == "") & (lines != header)], fields, titles, left_out)


def _reasons_against(grid: Grid, lines: Integers, fields: Integers) -> np.ndarray:
    """For each line, why it is not a sample; "" if it may be one."""
    kinds = select(grid.kinds, lines, fields)
    numeric = kinds == NUMBER
    measured = numeric[min(1, len(lines) - 1) :].any(axis=0)
    numbers, words = (
        (cells & measured).sum(axis=1, dtype=np.int32) for cells in (numeric, kinds == TEXT)
    )
    reasons = np.full(len(lines), "", dtype=object)
    reasons[numbers == 0] = "holds no values"
    leading = (words >= numbers) & (np.arange(len(lines)) == 0)
    reasons[(words > 0) & ((words > 10 * numbers) | leading)] = _TEXT_LINE
    return reasons


def _mark_by_name(reasons: np.ndarray, names: list[str], flipped: bool, layout: Layout) -> None:
    """Totals, and columns such as a gene's length, hold numbers but are not samples."""
    free = (reasons == "") & np.array([name not in layout.keep for name in names])
    reasons[free & headings.matches(names, headings.SUMMARY)] = "summarises the samples"
    if flipped:
        reasons[free & headings.matches(names, headings.ABOUT_FEATURES)] = "describes the features"


def _propose_header(grid: Grid, lines: Integers, fields: Integers, why: np.ndarray) -> int | None:
    """Of the lines before the first sample, the one with most names; else a last text column."""
    numeric = why[0] == "" and _numbers_are_names(grid, lines, fields)
    skip = int(numeric)
    leading = lines[skip:][np.logical_and.accumulate(why[skip:] != "")][:20]
    merits = {int(line): float(len(set(grid.texts(line, fields)) - {""})) for line in leading}
    if numeric:
        merits[int(lines[0])] = len(fields) / 2
    last_column = int(lines[-1]) if grid.flipped and why[-1] == _TEXT_LINE else None
    return max(merits, key=merits.__getitem__, default=last_column)


def _numbers_are_names(grid: Grid, lines: Integers, fields: Integers) -> bool:
    """Whether a first line of numbers is a header: wavelengths, gene numbers or 0, 1, 2 …"""
    if len(lines) < 2:
        return False
    first, second = grid.kinds[lines[0], fields], grid.kinds[lines[1], fields]
    if first[0] <= EMPTY < second[0] and (grid.kinds[lines[1:], fields[0]] > EMPTY).all():
        return True
    for field in fields[first == TEXT][:20]:
        name, *cells = grid.texts(lines[:200], field)
        if name not in cells and headings.is_a(name, *_HEADINGS):
            return True
    values, below = (grid.numbers[line, fields[first == NUMBER]] for line in lines[:2])
    if len(values) >= 3 and np.array_equal(values, np.arange(len(values))):
        return True
    if len(values) < _LONG_LINE or not np.isfinite(values).all():
        return False
    numbered = _whole(values).all() and len(set(values)) == len(values) and not _whole(below).all()
    return bool(numbered) or (_in_order(values[1:-1]) and not _in_order(below[1:-1]))


def _whole(values: Floats) -> Flags:
    return (values == np.round(values)) | np.isnan(values)


def _in_order(values: Floats) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())


def _titles(grid: Grid, header: int | None, leading: Integers, fields: Integers) -> list[str]:
    """The header's cells; where one is empty, the cell of another line before the samples."""
    if header is None:
        return [""] * len(fields)
    titles = grid.texts(header, fields)
    for line in leading[:20]:
        if "" in titles:
            titles = [a or b for a, b in zip(titles, grid.texts(line, fields), strict=True)]
    return titles
