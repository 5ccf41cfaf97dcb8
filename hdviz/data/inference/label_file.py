"""Labels from a second file: a table joined by sample id, a bare list, or a CLS file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hdviz.data.formats.cls import read_cls
from hdviz.data.formats.grid import EMPTY, Grid
from hdviz.data.formats.source import Source
from hdviz.data.inference import headings
from hdviz.data.inference.ids import loosened, match_ids
from hdviz.data.inference.table import table_rows
from hdviz.data.layout import Layout, require_choice
from hdviz.data.limits import MAX_SAMPLES
from hdviz.errors import InputError
from hdviz.phrases import named

_MOST_FIELDS = 500

Columns = list[list[str]]


@dataclass(frozen=True)
class Joined:
    """The fields of a label file, each with one cell for each sample of the data."""

    fields: dict[str, list[str]]
    label_id: str | None = None
    id_choices: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class LabelFile:
    """A label file's cells by column and, in case it lies on its side, by row.

    Attributes:
        cls_notes: For a CLS file, what must be said about how its names were assigned.
    """

    name: str
    tabs: list[Columns]
    sheet: str | None = None
    cls_notes: list[str] | None = None

    def matched_share(self, ids: Sequence[str]) -> float:
        """The share of these ids that one column of the file holds."""
        wanted = set(map(loosened, ids[: MAX_SAMPLES + 1]))
        keys = [cells for view in self.tabs if view[1:] for cells in view if _is_key(cells)]
        found = (len(wanted & set(map(loosened, cells))) for cells in keys)
        return max(found, default=0) / max(len(wanted), 1)

    def fits_count(self, samples: int) -> bool:
        return _heading_rows(self.tabs[0], samples) is not None

    def join(self, ids: list[str] | None, count: int, label_id: str | None) -> Joined:
        if self.cls_notes is not None:
            return self._join_cls(ids, count)
        keys = [
            (view, at)
            for view in self.tabs
            for at, name in enumerate(_names(view))
            if view[1:] and (_is_key(view[at]) if label_id is None else name == label_id)
        ]
        if label_id and not keys:
            require_choice("label_id", label_id, _names(self.tabs[0]))
        if ids is None or not keys:
            return self._join_by_order(count)
        view, at = max(keys, key=lambda key: _key_merit(key[0][key[1]], ids))
        rows = match_ids(ids, view[at])
        if any(row is not None for row in rows):
            return self._join_by_id(view, at, ids, rows)
        columns = [other[at] for other, at in keys if other is self.tabs[0]]
        id_fields = [cells for cells in columns if cells[0] or not _counts(cells)]
        if id_fields or label_id:
            raise InputError(
                f"No sample id of the data ({named(ids, 3)}) is in {self.name}, which has "
                f"{named((id_fields or [view[at]])[0][1:], 3)}. Choose sample_id and label_id, or "
                "set label_id to '' if both files list the samples in the same order."
            )
        return self._join_by_order(count)

    def _join_by_id(self, view: Columns, at: int, ids: list[str], rows: list[int | None]) -> Joined:
        keys = view[at]
        headed = 0 not in rows and _has_header(view)
        names = _names(view) if headed else _numbered(view)
        fields = {
            name: ["" if row is None else cells[row] for row in rows]
            for name, cells in zip(names, view, strict=True)
            if cells is not keys and not _counts(cells)
        }
        _refuse_conflicts(self.name, view, keys, {keys[row] for row in rows if row is not None})
        pairs = [(a, keys[row]) for a, row in zip(ids, rows, strict=True) if row is not None]
        loose = [f"{ours} = {theirs}" for ours, theirs in pairs if ours != theirs]
        absent = [name for name, row in zip(ids, rows, strict=True) if row is None]
        unused = sorted(set(keys[headed:]) - {key for _, key in pairs} - {""})
        notes = [
            f"{opening}: {named(items)}."
            for opening, items in [
                ("Sample ids were matched although they are spelled differently", loose),
                (f"These samples are not in {self.name}, and so are unlabelled", absent),
                (f"These ids of {self.name} are not in the data", unused),
            ]
            if items
        ]
        return Joined(fields, _names(view)[at], tuple(_names(view)), notes)

    def _join_by_order(self, count: int) -> Joined:
        for view in self.tabs:
            if (extra := _heading_rows(view, count)) is not None:
                names = _names(view) if extra else _numbered(view)
                fields = {name: cells[extra:] for name, cells in zip(names, view, strict=True)}
                note = f"No sample ids link the files, so the labels of {self.name} go by order."
                note += f" {named(names)} is read as its heading." if extra else ""
                return Joined(fields, "", tuple(_names(view)), [note])
        view = self.tabs[0]
        raise self._miscount(len(view[0]) - _has_header(view), count)

    def _join_cls(self, ids: list[str] | None, count: int) -> Joined:
        classes = self.tabs[0][0]
        if len(classes) != count:
            raise self._miscount(len(classes), count)
        members: dict[str, list[str]] = {}
        for name, group in zip(ids or map(str, range(1, count + 1)), classes, strict=True):
            members.setdefault(group, []).append(name)
        given = "; ".join(f"{group} to {named(names, 5)}" for group, names in members.items())
        note = f"{self.name} gives its classes by position: {given}."
        return Joined({"class": classes}, notes=[note, *(self.cls_notes or [])])

    def _miscount(self, labels: int, samples: int) -> InputError:
        return InputError(
            f"{self.name} has {labels:,} labels for {samples:,} samples, and no ids to join them "
            "by. Give one label for each sample, or check samples_in and header."
        )


def read_label_file(source: Source, layout: Layout) -> LabelFile:
    if cls := read_cls(source, layout.cls_order):
        return LabelFile(source.name, [[cls[0]]], cls_notes=cls[1])
    sheet = layout.label_sheet
    if sheet is not None:
        require_choice("label_sheet", sheet, source.sheets)
    elif source.sheets:
        sheet = max(source.sheets, key=lambda name: _label_merit(source.grid(name)))
    grid = source.grid(sheet)
    span = table_rows(grid, None)
    filled = grid.kinds[span.start : span.stop] > EMPTY
    columns = np.flatnonzero(filled.any(axis=0))
    # In a bare list an empty line is a sample without a label.
    rows = np.flatnonzero(filled.any(axis=1) | (len(columns) == 1)) + span.start
    if min(len(rows), len(columns)) > _MOST_FIELDS or len(rows) * len(columns) > 10**6:
        raise InputError(f"{source.name} is too large for labels. Are the two files exchanged?")
    by_column = [grid.texts(rows, column) for column in columns]
    by_row = [list(cells) for cells in zip(*by_column, strict=True)]
    tabs = [view for view in (by_column, by_row) if len(view) <= _MOST_FIELDS]
    return LabelFile(source.name, tabs[::-1] if len(rows) == 1 else tabs, sheet)


def _label_merit(grid: Grid) -> tuple[bool, bool, int]:
    """A sheet of labels has a heading such as "class", and is smaller than one of data."""
    corner = grid.corner().to_numpy().ravel().tolist()
    titled = headings.matches(corner, headings.CLASS, headings.GROUPING).any()
    return bool(titled), min(grid.shape) > 1, -grid.kinds.size


def _names(view: Columns) -> list[str]:
    pairs = zip(view, _numbered(view), strict=True)
    return headings.made_unique([cells[0] or number for cells, number in pairs])


def _numbered(view: Columns) -> list[str]:
    return [f"column {number + 1}" for number in range(len(view))]


def _has_header(view: Columns) -> bool:
    """A heading is not one of the values below it, unless it is pandas's "0"."""
    return all(cells[0] not in cells[1:] or cells[0] in ("", "0") for cells in view)


def _heading_rows(view: Columns, samples: int) -> int | None:
    """0 or 1, if that many headings leave one row for each sample."""
    extra = len(view[0]) - samples
    titled = headings.matches(_names(view), headings.CLASS, headings.GROUPING).any()
    return extra if (extra == 1 and _has_header(view)) or (extra == 0 and not titled) else None


def _is_key(cells: list[str]) -> bool:
    return len(set(cells)) > 0.8 * len(cells) or headings.is_a(cells[0], headings.IDENTIFIER)


def _counts(cells: list[str]) -> bool:
    """Whether a column only numbers the rows, as pandas and R do."""
    body = cells[1:]
    runs = ([str(start + step) for step in range(len(body))] for start in (0, 1))
    return len(body) > 2 and body in runs


def _key_merit(cells: list[str], ids: list[str]) -> tuple[int, int, bool]:
    matched = set(match_ids(ids, cells)) - {None}
    return len(matched), len(set(ids) & set(cells)), not _counts(cells)


def _refuse_conflicts(file_name: str, view: Columns, keys: list[str], used: set[str]) -> None:
    first: dict[str, list[str]] = {}
    shared = [cells for cells in view if cells is keys or len(set(cells)) < len(cells)]
    for row, key in enumerate(keys):
        cells = [column[row] for column in shared]
        if key in used and first.setdefault(key, cells) != cells:
            raise InputError(
                f"{file_name} describes the sample {key!r} twice, in different ways. "
                "Keep one row for it, or choose another label_id."
            )
