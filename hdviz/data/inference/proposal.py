"""A complete layout, proposed from the grid around the parts that the user has given."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from hdviz.data.formats.grid import EMPTY, Grid
from hdviz.data.formats.source import Source
from hdviz.data.inference.label_file import LabelFile, read_label_file
from hdviz.data.inference.orientation import orient
from hdviz.data.inference.roles import Roles, assign_roles
from hdviz.data.inference.table import Table, table_rows
from hdviz.data.layout import FIXED_CHOICES, Layout, LeftOut, Question
from hdviz.errors import InputError
from hdviz.phrases import named

_NO_CORRECTIONS = Layout()


@dataclass(frozen=True, eq=False)
class Proposal:
    """What was understood. While there are `questions`, the rest is provisional.

    Attributes:
        layout: Every part, filled in.
        options: For each part of the layout that applies to this file, the values to offer.
        grid: The cells as they stand in the file.
    """

    layout: Layout
    questions: tuple[Question, ...]
    options: Mapping[str, tuple[Any, ...]]
    grid: Grid
    table: Table
    roles: Roles
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]


def propose(
    source: Source,
    labels: Source | None = None,
    corrections: Layout = _NO_CORRECTIONS,
    feature_names: Collection[str] = (),
) -> Proposal:
    """Fill in the parts of the layout that `corrections` leaves open.

    For new samples, the training data's `feature_names` settle the orientation and stay features.
    """
    label_file = read_label_file(labels, corrections) if labels else None
    grid = source.grid(corrections.sheet, corrections.separator, corrections.decimal)
    grid = grid.with_missing(tuple(corrections.missing))
    rows = table_rows(grid, corrections.skip_rows)
    known = set(feature_names)
    table, doubts = orient(grid, rows, corrections, label_file, known)
    asked = (*(() if corrections.sheet else source.sheet_questions()), *grid.questions, *doubts)
    layout = replace(
        corrections,
        sheet=corrections.sheet or next(iter(source.likely_sheets), None),
        separator=grid.separator,
        decimal=grid.decimal,
        samples_in=table.samples_in,
        skip_rows=rows.start,
        header=0 if table.header is None else table.header + 1,
        label_sheet=label_file.sheet if label_file else None,
    )
    try:
        roles = assign_roles(table, layout, label_file, known)
    except InputError:
        if not asked:
            raise
        # The fault may lie in a provisional answer, so the question comes first.
        roles = Roles(layout)
    notes = [f"The sheet “{layout.sheet}” was read, of {named(source.sheets)}."]
    return Proposal(
        layout=roles.layout,
        questions=(*asked, *roles.questions),
        options={**_file_options(source, labels, label_file, table), **roles.options},
        grid=grid,
        table=table,
        roles=roles,
        left_out=(*_rows_outside(grid, rows), *table.left_out, *roles.left_out),
        notes=(*(notes if source.sheets[1:] else []), *roles.notes),
    )


def _file_options(
    source: Source, labels: Source | None, label_file: LabelFile | None, table: Table
) -> dict[str, tuple[Any, ...]]:
    applies = {
        "separator": source.format == "text",
        "decimal": source.format in ("text", "Excel"),
        "samples_in": True,
        "cls_order": label_file is not None and label_file.cls_notes is not None,
    }
    options: dict[str, tuple[Any, ...]] = {
        "sheet": source.sheets,
        **{name: FIXED_CHOICES[name] for name in applies if applies[name]},
        "header": tuple(range(table.samples[0] + 2)),
        "label_sheet": labels.sheets if labels else (),
    }
    return {name: choices for name, choices in options.items() if choices}


def _rows_outside(grid: Grid, rows: range) -> list[LeftOut]:
    outside = [*range(rows.start), *range(rows.stop, grid.shape[0])][:1000]
    return [
        LeftOut(f"row {row + 1}", f"stands {'above' if row < rows.start else 'below'} the table")
        for row in outside
        if (grid.kinds[row] > EMPTY).any()
    ]
