"""Labels from a second file: a table joined by sample id, a bare list, or a CLS file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hdviz.caching import cached_property
from hdviz.data import headings
from hdviz.data.formats.cls import read_cls
from hdviz.data.formats.grid import EMPTY, Grid
from hdviz.data.formats.numbers import marks_that_fit
from hdviz.data.formats.source import Source
from hdviz.data.ids import Keys
from hdviz.data.inference.table import table_rows
from hdviz.data.layout import Layout, require_choice
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import named

_MOST_FIELDS, _MOST_KEYS = 500, 20

Columns = list[list[str]]


@dataclass(frozen=True)
class Joined:
    """The fields of a label file, each with one cell for each sample of the data."""

    fields: dict[str, list[str]]
    label_id: str | None = None
    id_choices: tuple[str, ...] = ()
    notes: list[Note] = field(default_factory=list)
    matched: int = 0
    counters: Sequence[str] = ()  # the fields that only number its rows


@dataclass(frozen=True, eq=False)
class LabelFile:
    """A label file's cells by column and, in case it lies on its side, by row.

    Attributes:
        label_id: The field of ids that the user chose, if any.
        cls_notes: For a CLS file, what must be said about how its names were assigned.
    """

    name: str
    views: list[Columns]
    sheet: str | None = None
    label_id: str | None = None
    cls_notes: list[Note] | None = None

    @cached_property
    def _key_columns(self) -> list[tuple[Columns, int, Keys]]:
        """Each column that may hold the ids."""
        found = []
        for view in self.views if self.label_id != "" else ():
            names = _names(view) if view[1:] else []
            chosen = [at for at, name in enumerate(names) if name == self.label_id]
            if self.label_id is None:
                chosen = [at for at in range(len(names)) if _is_key(view[at])]
            most = _MOST_KEYS if view is self.views[0] else 3
            found += [(view, at, Keys(view[at])) for at in chosen[:most]]
        if self.label_id and not found:
            require_choice("label_id", self.label_id, _names(self.views[0]))
        return found

    @property
    def keys(self) -> list[Keys]:
        """The ids to look for in the data. Row numbers would be found in any table."""
        return [keys for view, at, keys in self._key_columns if not _counts(view[at])]

    def names_most_of(self, ids: Sequence[str]) -> bool:
        """Whether one column holds most of these ids, or they hold most of it."""
        ours = set(ids[:: len(ids) // 1000 + 1])
        return any(
            2 * (count := keys.count_in(list(ours))) > len(ours)
            or (2 * count > max(len(keys.cells), 4) and not _counts(view[at]))
            for view, at, keys in self._key_columns
        )

    def fits_count(self, samples: int) -> bool:
        return _heading_rows(self.views[0], samples) is not None

    def join(self, ids: list[str] | None, count: int) -> Joined:
        if self.cls_notes is not None:
            return self._join_cls(ids, count)
        if ids is None or not self._key_columns:
            return self._join_by_order(count)
        view, at, rows = max(
            ((view, at, keys.match(ids)) for view, at, keys in self._key_columns),
            key=lambda found: _key_merit(found[0][found[1]], found[2], ids),
        )
        if any(row is not None for row in rows):
            return self._join_by_id(view, at, ids, rows)
        columns = [other[at] for other, at, _ in self._key_columns if other is self.views[0]]
        id_fields = [cells for cells in columns if cells[0] or not _counts(cells)]
        if id_fields or self.label_id:
            raise InputError(
                f"No sample id of the data ({named(ids, 3)}) is in {self.name}, which has "
                f"{named((id_fields or [view[at]])[0][1:], 3)}. Spell the ids alike in both "
                "files, or choose the fields that hold them with ",
                *(Argument("sample_id"), " and ", Argument("label_id"), "."),
                code="ids_differ",
            )
        return self._join_by_order(count)

    def _join_by_id(self, view: Columns, at: int, ids: list[str], rows: list[int | None]) -> Joined:
        keys = view[at]
        headed = 0 not in rows and (_has_header(view) or not _resembles_the_rest(keys))
        names = _names(view) if headed else _numbered(view)
        fields = {
            name: ["" if row is None else cells[row] for row in rows]
            for name, cells in zip(names, view, strict=True)
            if cells is not keys and (cells[0] or not _counts(cells))
        }
        counters = [name for name, cells in zip(names, view, strict=True) if _counts(cells)]
        _refuse_conflicts(self.name, view, keys, {keys[row] for row in rows if row is not None})
        pairs = [(a, keys[row]) for a, row in zip(ids, rows, strict=True) if row is not None]
        loose = [f"{ours} = {theirs}" for ours, theirs in pairs if ours != theirs]
        absent = [name for name, row in zip(ids, rows, strict=True) if row is None]
        unused = sorted(set(keys[headed:]) - {key for _, key in pairs} - {""})
        notes = [
            Note(f"{opening}: {named(items, 3 if items is loose else 8)}.", code=code)
            for code, opening, items in [
                ("ids_alike", "Sample ids that are spelled differently were matched", loose),
                ("ids_absent", f"These samples are not in {self.name}, so have no class", absent),
                ("ids_unused", f"These ids of {self.name} are not in the data", unused),
            ]
            if items
        ]
        return Joined(fields, _names(view)[at], tuple(_names(view)), notes, len(pairs), counters)

    def _join_by_order(self, count: int) -> Joined:
        for view in self.views:
            if (extra := _heading_rows(view, count)) is not None:
                names = _names(view) if extra else _numbered(view)
                fields = {name: cells[extra:] for name, cells in zip(names, view, strict=True)}
                text = f"No sample ids link the two, so {self.name} gives its classes by order."
                text += f" {named(names)} is read as its heading." if extra else ""
                return Joined(fields, "", ("", *_names(view)), [Note(text, code="by_order")])
        view = self.views[0]
        raise self._miscount(len(view[0]) - _has_header(view), count)

    def _join_cls(self, ids: list[str] | None, count: int) -> Joined:
        classes = self.views[0][0]
        if len(classes) != count:
            raise self._miscount(len(classes), count)
        members: dict[str, list[str]] = {}
        for name, group in zip(ids or map(str, range(1, count + 1)), classes, strict=True):
            members.setdefault(group, []).append(name)
        given = "; ".join(f"{group} to {named(names, 5)}" for group, names in members.items())
        note = Note(f"{self.name} gives its classes by position: {given}.", code="by_order")
        return Joined({"class": classes}, notes=[note, *(self.cls_notes or [])])

    def _miscount(self, labels: int, samples: int) -> InputError:
        return InputError(
            f"{self.name} has {labels:,} labels for {samples:,} samples, and no ids to join them "
            "by. Give one label for each sample, or check ",
            *(Argument("samples_in"), " and ", Argument("header"), "."),
            code="label_count",
        )


def read_label_file(source: Source, layout: Layout) -> LabelFile:
    sheet = layout.label_sheet
    if sheet is not None:
        require_choice("label_sheet", sheet, source.sheets)
    elif source.sheets:
        sheet = max(source.sheets, key=lambda name: _label_merit(source.grid(name)))
    name = f"“{sheet}” in {source.name}" if source.sheets[1:] else source.name
    if cls := read_cls(source.sheet(sheet).text, sheet or source.name, layout.cls_order):
        return LabelFile(name, [[cls[0]]], sheet, cls_notes=cls[1])
    grid = source.grid(sheet)
    if any(question.argument == "decimal" for question in grid.questions):
        # A covariate is not worth a question, so 1,130 means what it usually does in such a file.
        grid = source.grid(sheet, decimal="," if grid.separator == ";" else ".")
    span = table_rows(grid, None)
    filled = grid.kinds[span.start : span.stop] > EMPTY
    columns = np.flatnonzero(filled.any(axis=0))
    # In a bare list an empty line is a sample without a label.
    rows = np.flatnonzero(filled.any(axis=1) | (len(columns) == 1)) + span.start
    if min(len(rows), len(columns)) > _MOST_FIELDS or len(rows) * len(columns) > 10**6:
        text = f"{name} is too large for labels. Are the two files exchanged?"
        raise InputError(text, code="too_large", argument="labels")
    by_column = [grid.texts(rows, column) for column in columns]
    by_row = [list(cells) for cells in zip(*by_column, strict=True)]
    views = [view for view in (by_column, by_row) if len(view) <= _MOST_FIELDS]
    return LabelFile(name, views[::-1] if len(rows) == 1 else views, sheet, layout.label_id)


def _label_merit(grid: Grid) -> tuple[bool, bool, int]:
    """A sheet of labels has a heading such as "class", and is smaller than one of data."""
    corner = grid.texts(*np.indices(grid.kinds[:12, :10].shape))
    titled = headings.matches(corner, headings.CLASS, headings.GROUPING).any()
    return bool(titled), min(grid.shape) > 1, -grid.kinds.size


def _names(view: Columns) -> list[str]:
    pairs = zip(view, _numbered(view), strict=True)
    return headings.made_unique([cells[0] or number for cells, number in pairs])


def _numbered(view: Columns) -> list[str]:
    return [f"column {number + 1}" for number in range(len(view))]


def _has_header(view: Columns) -> bool:
    """Most headings are not among the values below them, though "smoker" may be."""
    usual = (headings.CLASS, headings.GROUPING, headings.SAMPLE, headings.SUBJECT, "id", "")
    repeating = [cells for cells in view if len(set(cells[1:])) < len(cells[1:])]
    again = sum(cells[0] in cells[1:] and cells[0] != "0" for cells in repeating)
    titled = any(headings.is_a(cells[0], *usual) and cells[0] not in cells[1:] for cells in view)
    return titled or 2 * again < max(len(repeating), 1)


def _resembles_the_rest(keys: list[str]) -> bool:
    return headings.shape_of(keys[0]) in map(headings.shape_of, keys[1:]) or len(keys[0]) < 3


def _heading_rows(view: Columns, samples: int) -> int | None:
    """0 or 1, if that many headings leave one row for each sample."""
    extra = len(view[0]) - samples
    titled = headings.matches(_names(view), headings.CLASS, headings.GROUPING).any()
    return extra if (extra == 1 and _has_header(view)) or (extra == 0 and not titled) else None


def _is_key(cells: list[str]) -> bool:
    measured = sum("." in cell and bool(marks_that_fit(cell)) for cell in cells[1:10]) > 2
    distinct = len(set(cells)) > 0.8 * len(cells) and not measured
    return distinct or headings.is_a(cells[0], headings.IDENTIFIER)


def _counts(cells: list[str]) -> bool:
    """Whether a column only numbers the rows, as pandas and R do."""
    body = cells[1:]
    runs = ([str(start + step) for step in range(len(body))] for start in (0, 1))
    return len(body) > 2 and body in runs


def _key_merit(cells: list[str], rows: list[int | None], ids: list[str]) -> tuple[int, int, bool]:
    return len(set(rows) - {None}), len(set(ids) & set(cells)), not _counts(cells)


def _refuse_conflicts(file_name: str, view: Columns, keys: list[str], used: set[str]) -> None:
    first: dict[str, list[str]] = {}
    shared = [cells for cells in view if cells is keys or len(set(cells)) < len(cells)]
    for row, key in enumerate(keys):
        cells = [column[row] for column in shared]
        if key in used and first.setdefault(key, cells) != cells:
            raise InputError(
                f"{file_name} describes the sample “{key}” twice, in different ways. Keep one row "
                "for it, or change ",
                Argument("label_id"),
                ".",
                code="ids_repeated",
            )
