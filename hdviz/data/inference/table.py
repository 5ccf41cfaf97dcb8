"""The table inside a grid.

With samples in rows, a line is a row and a field is a column. With samples in columns the grid
is transposed first, so everything about lines and fields is written once.
"""

import dataclasses
from collections.abc import Mapping, Set
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdviz.arrays import Flags, Floats, Integers
from hdviz.caching import cached_property
from hdviz.data import headings
from hdviz.data.formats.grid import (
    ABSENT,
    EMPTY,
    FRACTION,
    TEXT,
    WHOLE,
    Declared,
    Grid,
    Kinds,
    kinds_in,
    select,
    spell,
)
from hdviz.data.inference.header import HEAD
from hdviz.data.layout import Question
from hdviz.errors import Argument, InputError, Note

_MOST_REMARKS = 100


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    """A grid seen with one sample in each row.

    Attributes:
        header: The line with the names of the fields, if any.
        samples: The lines that are samples.
        fields: The fields' places in the grid. Elsewhere a field is its position in this array.
        titles: Each field's name as the file gives it, which may be empty or repeated.
        other_lines: The name of each other line, and why it is no sample.
        id_field, ids: The field and the ids that a label file or a measure's name brought out.
        measure, measures: The chosen block of columns, and those to choose from.
        familiar: Whether a format, a known tool or the label file vouches for this reading.
    """

    grid: Grid
    header: int | None
    samples: Integers
    fields: Integers
    titles: list[str]
    other_lines: Mapping[int, tuple[str, Note]]
    id_field: int | None = None
    ids: list[str] | None = None
    measure: str = ""
    measures: tuple[str, ...] = ()
    familiar: bool = False
    questions: tuple[Question, ...] = ()

    @property
    def samples_in(self) -> str:
        return "columns" if self.grid.flipped else "rows"

    @property
    def field_word(self) -> str:
        return "row" if self.grid.flipped else "column"

    @property
    def declared(self) -> Declared:
        return declared_for(self.grid)

    @cached_property
    def names(self) -> list[str]:
        if "" not in self.titles:
            return headings.made_unique(self.titles)
        pairs = zip(self.titles, self.fields.tolist(), strict=True)
        return headings.made_unique([title or f"{self.field_word} {at + 1}" for title, at in pairs])

    @cached_property
    def name_array(self) -> pa.Array:
        return pa.array(self.names, pa.large_string())

    @cached_property
    def kinds(self) -> Kinds:
        return select(self.grid.kinds, self.samples, self.fields)

    def values(self, fields: Integers) -> Floats:
        return select(self.grid.numbers, self.samples, self.fields[fields])

    @cached_property
    def seen(self) -> Kinds:
        """The kinds of cell in each field, as bits."""
        return kinds_in(self.kinds, 0)

    @cached_property
    def worded(self) -> Flags:
        """Fields that hold more text than numbers, and no fraction that shows a measurement."""
        worded = self.seen & (TEXT | FRACTION) == TEXT
        kinds = self.kinds[:, worded]
        worded[worded] = (kinds == TEXT).sum(axis=0) > (kinds == WHOLE).sum(axis=0)
        return worded

    @cached_property
    def whole(self) -> Flags:
        """Fields whose numbers, if any, are all whole."""
        return (self.seen & FRACTION == 0) & ~self.worded

    def at(self, places: tuple[int | None, ...]) -> list[int]:
        """The fields at the given places of the grid."""
        wanted = np.array([place for place in places if place is not None], dtype=int)
        found = np.searchsorted(self.fields, wanted).clip(max=len(self.fields) - 1)
        return found[self.fields[found] == wanted].tolist()

    def positions(self, names: Set[str]) -> list[int]:
        """The fields that have some names."""
        wanted = pa.array(names, pa.large_string())
        return pc.indices_nonzero(pc.is_in(self.name_array, wanted)).to_pylist()

    def called(self, among: Flags, *patterns: str) -> Flags:
        """Which of some fields have such a name."""
        flags = among.copy()
        flags[among] = headings.matches(
            [self.titles[at] for at in np.flatnonzero(among)], *patterns
        )
        return flags

    def lines_headed(self, pattern: str) -> list[int]:
        """The lines that are no samples and have such a heading."""
        lines = np.array([line for line in (self.header, *self.other_lines) if line is not None])
        heads = self.grid.texts(lines[:, None], self.fields[:HEAD])
        found = headings.matches(heads, pattern).reshape(len(lines), min(HEAD, len(self.fields)))
        return lines[found.any(axis=1)].tolist()

    def cells(self, field: int) -> list[str]:
        if field == self.id_field and self.ids is not None:
            return self.ids
        return self.grid.texts(self.samples, self.fields[field])

    def categories(self, field: int) -> list[str]:
        """As `cells`, with 1.0 and 1 spelled alike."""
        numbers = self.grid.numbers[self.samples, self.fields[field]].tolist()
        pairs = zip(self.cells(field), numbers, strict=True)
        return [spell(x) if x.is_integer() and not cell.isdigit() else cell for cell, x in pairs]


def declared_for(grid: Grid) -> Declared:
    """What the format declares, if that is about the grid as it now lies."""
    samples_in = "columns" if grid.flipped else "rows"
    fits = grid.declared.samples_in == samples_in or not (grid.declared.samples_in or grid.flipped)
    return grid.declared if fits else Declared()


def table_rows(grid: Grid, skip_rows: int | None) -> range:
    """The rows between the titles above the table and the remarks below it."""
    used: list[int] = np.flatnonzero(kinds_in(grid.kinds, 1) > EMPTY).tolist()
    if not used or used[-1] < (skip_rows or 0):
        text = "There is no table to read. Check the file, and "
        raise InputError(text, Argument("skip_rows"), ".", code="no_table")
    if (declared := grid.declared.rows) and (skip_rows or 0) < declared.stop - 1:
        return range(declared.start if skip_rows is None else skip_rows, declared.stop)
    some = used[:_MOST_REMARKS] + used[_MOST_REMARKS :: len(used) // _MOST_REMARKS + 1]
    fullest = max(some, key=lambda row: np.count_nonzero(grid.kinds[row] > EMPTY))
    filled_places = np.flatnonzero(grid.kinds[fullest] > EMPTY)
    right = filled_places[-1]

    def is_aside(row: int) -> bool:
        filled = grid.kinds[row] > EMPTY
        if filled[right:].any():
            return False
        valued = filled.sum() > 2 and grid.kinds[row].max() >= WHOLE
        sparse = 2 * filled.sum() <= len(filled_places) and not valued
        return bool(sparse or grid.texts(row, 0)[0].startswith("#"))

    top = next(
        row for row in used if (not is_aside(row) if skip_rows is None else row >= skip_rows)
    )
    bottom = used[-1] + 1
    for row, before in pairwise(used[: -_MOST_REMARKS - 1 : -1]):
        if row <= top or not is_aside(row):
            break
        # A name with no values after it is a feature or a sample, unless it is set apart.
        filled = np.flatnonzero(grid.kinds[row] > EMPTY)
        wordy = grid.texts(row, filled[0])[0].count(" ") > 1
        prose = len(filled) == 1 and (wordy or grid.kinds[row, right] == ABSENT)
        if row > before + 1 or (prose and bottom == row + 1):
            bottom = before + 1
    return range(top, bottom)
