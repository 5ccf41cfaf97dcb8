"""A complete layout, proposed from the grid around the parts that the user has given."""

from collections.abc import Collection, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from hdviz.data import headings
from hdviz.data.formats.grid import EMPTY, Grid
from hdviz.data.formats.source import Source
from hdviz.data.headings import looks_like_classes
from hdviz.data.inference import measures, tools
from hdviz.data.inference.labels.label_file import LabelFile, read_label_file
from hdviz.data.inference.lines import Clues
from hdviz.data.inference.long import Pivot, pivot
from hdviz.data.inference.orientation import orient
from hdviz.data.inference.roles import Roles, assign_roles
from hdviz.data.inference.table import Table, table_rows
from hdviz.data.layout import FIXED_CHOICES, Layout, LeftOut, Question
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import named

_NO_CORRECTIONS = Layout()
_MOST_COMPANIONS = 6


@dataclass(frozen=True, eq=False)
class Proposal:
    """What was understood. While there are `questions`, the rest is provisional.

    Attributes:
        layout: Every part, filled in.
        options: For each part of the layout that applies to this file, the values to offer.
        grid, rows: The cells as they stand in the file, and the rows that the table occupies.
        pivot: For a long table, how it was made into the wide one that `table` describes.
    """

    layout: Layout
    questions: tuple[Question, ...]
    options: Mapping[str, tuple[Any, ...]]
    grid: Grid
    rows: range
    pivot: Pivot | None
    table: Table
    roles: Roles
    notes: tuple[Note, ...]

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        """The rows and columns that are neither samples, nor features, nor used to name them."""
        grid, rows, table = self.grid, self.rows, self.table
        outside = [*range(rows.start), *range(rows.stop, grid.shape[0])][:1000]
        word = table.samples_in.removesuffix("s")
        return (
            *(
                LeftOut(
                    f"row {row + 1}", f"stands {'above' if row < rows.start else 'below'} the table"
                )
                for row in outside
                if (grid.kinds[row] > EMPTY).any()
            ),
            *(self.pivot.left_out if self.pivot else ()),
            *(
                LeftOut(name or f"{word} {at + 1}", why)
                for at, (name, why) in table.other_lines.items()
            ),
            *(LeftOut(table.names[at], why) for at, why in self.roles.reasons.items()),
        )


def propose(
    source: Source,
    labels: Source | None = None,
    corrections: Layout = _NO_CORRECTIONS,
    feature_names: Collection[str] = (),
) -> Proposal:
    """Fill in the parts of the layout that `corrections` leaves open.

    For new samples, the training data's `feature_names` settle the orientation and stay features.
    """
    known = frozenset(feature_names)
    if labels is None and corrections.label_sheet and source.sheets[1:]:
        labels = source
    if labels or corrections.label_sheet == "" or not source.sheets[1:]:
        return _propose(source, labels, corrections, known)
    try:
        alone = _propose(source, None, corrections, known)
    except InputError:
        if helped := _with_companion(source, corrections, known):
            return helped
        raise
    if any(alone.roles.classes) and not alone.questions:
        return alone
    return _with_companion(source, corrections, known) or alone


def _with_companion(source: Source, corrections: Layout, known: Set[str]) -> Proposal | None:
    """The reading with labels from another sheet of the file, if one describes these samples."""
    data = corrections.sheet or source.likely_sheets[0]
    rivals = () if corrections.sheet else source.likely_sheets
    others = [name for name in source.sheets if name != data and name not in rivals]
    for sheet in others[:_MOST_COMPANIONS] if source.format != "AnnData" else ():
        with suppress(InputError):
            found = _propose(source, source, replace(corrections, label_sheet=sheet), known)
            classes = [name or "" for name in found.roles.classes]
            asks = any(question.argument == "label" for question in found.questions)
            linked = found.layout.label_id != "" or len(source.sheets) == 2
            if linked and (looks_like_classes(classes) or asks or corrections.label):
                return found
    return None


def _propose(source: Source, labels: Source | None, given: Layout, known: Set[str]) -> Proposal:
    label_file = read_label_file(labels, given) if labels else None
    grid = source.grid(given.sheet, given.separator, given.decimal)
    tool, usual = tools.recognise(grid)
    grid = grid.with_missing((*given.missing, *tool.missing))
    rows = table_rows(grid, given.skip_rows)
    layout = replace(
        given,
        sheet=given.sheet or next(iter(source.likely_sheets), None),
        separator=grid.separator,
        decimal=grid.decimal,
        skip_rows=rows.start,
        label_sheet=label_file.sheet if label_file else given.label_sheet,
    )
    clues = Clues(tool, label_file.keys if label_file else (), known)
    if long := pivot(grid, rows, given):
        names = [long.titles[at] for at in (long.sample, long.feature, long.value)]
        layout = replace(layout, sample_id=names[0], feature_id=names[1], measure=names[2])
        layout = replace(layout, shape="long", samples_in=None, header=None, first_feature=None)
        fields, doubts = orient(
            long.grid, range(long.grid.shape[0]), layout, label_file, clues, None
        )
    else:
        fields, doubts = orient(grid, rows, given, label_file, clues, usual)
        table = fields.table
        header = 0 if table.header is None else table.header + 1
        measure = table.measure if table.measures else None
        layout = replace(layout, samples_in=table.samples_in, header=header, measure=measure)
    table = fields.table
    if layout.zeros is None and _zeros_are_missing(tool, layout.measure or ""):
        layout = replace(layout, zeros="missing")
    asked = (*(() if given.sheet else source.sheet_questions()), *grid.questions)
    asked += (*(long.questions if long else ()), *doubts, *table.questions)
    try:
        roles = assign_roles(fields, layout, label_file, known)
    except InputError:
        if not asked:
            raise
        # The fault may lie in a provisional answer, so the question comes first.
        roles = Roles(layout)
    options = _options(source, labels, label_file, layout, table) | dict(roles.options)
    return Proposal(
        layout=roles.layout,
        questions=(*asked, *roles.questions),
        options=options | (long.options if long else {}),
        grid=grid,
        rows=rows,
        pivot=long,
        table=table,
        roles=roles,
        notes=(*_notes(source, labels, layout, table), *grid.notes, *roles.notes),
    )


def _zeros_are_missing(tool: tools.Tool, measure: str) -> bool:
    """A count of 0 is a count. Only these tools write LFQ, whatever became of their headings."""
    return measures.is_intensity(measure) and (
        tool.zeros_missing or headings.is_a(measure, ".*lfq.*")
    )


def _notes(source: Source, labels: Source | None, layout: Layout, table: Table) -> list[Note]:
    notes = []
    if source.sheets[1:]:
        classes = f", with the classes in “{layout.label_sheet}”" if labels is source else ""
        text = f"Of the tables {named(source.sheets)}, “{layout.sheet}” was read{classes}."
        notes.append(Note(text, code="sheet", argument="sheet"))
    if layout.shape == "long":
        text = (
            f"The table is long. Each row gives the “{layout.measure}” of one sample, "
            f"“{layout.sample_id}”, and one feature, “{layout.feature_id}”."
        )
        notes.append(Note(text, code="long", argument="shape"))
    elif others := [name for name in table.measures[:-1] if name and name != table.measure]:
        chosen = f"“{table.measure}”" if table.measure else "plain"
        text = f"The {chosen} columns are analysed. For {named(others, 4, 'or')}, change "
        if table.measure != measures.ALL:
            notes.append(Note(text, Argument("measure"), ".", code="measure"))
    return notes


def _options(
    source: Source,
    labels: Source | None,
    label_file: LabelFile | None,
    layout: Layout,
    table: Table,
) -> dict[str, tuple[Any, ...]]:
    wide = layout.shape != "long"
    applies = [
        *source.sheet(layout.sheet).marks,
        *(["samples_in"] if wide else []),
        *(["cls_order"] if label_file and label_file.cls_notes is not None else []),
        *(
            ["shape"]
            if not wide or len(table.fields if not table.grid.flipped else table.samples) < 150
            else []
        ),
        "zeros",
    ]
    own_sheets = ("", *source.sheets) if source.sheets[1:] and source.format != "AnnData" else ()
    options: dict[str, tuple[Any, ...]] = {
        "sheet": source.sheets if source.sheets[1:] else (),
        **{name: FIXED_CHOICES[name] for name in applies},
        "header": tuple(range(table.samples[0] + 2)) if wide else (),
        "measure": table.measures,
        "label_sheet": labels.sheets if labels and labels is not source else own_sheets,
    }
    return {name: choices for name, choices in options.items() if choices}
