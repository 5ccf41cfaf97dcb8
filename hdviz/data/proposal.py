"""A complete layout, proposed from the grid around the parts that the user has given."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdviz.arrays import Flags
from hdviz.data import fields
from hdviz.data.classes import as_classes, propose_label
from hdviz.data.grid import EMPTY, Grid
from hdviz.data.label_file import Joined, LabelFile, read_label_file
from hdviz.data.layout import FIXED_CHOICES, Layout, LeftOut, Question, listed, require_choice
from hdviz.data.limits import check_dataset
from hdviz.data.orientation import orient
from hdviz.data.source import Source
from hdviz.data.table import Table, table_rows
from hdviz.errors import InputError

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
    is_feature: Flags
    ids: list[str]
    classes: list[str | None]
    subjects: list[str]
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
        proposal = _assign_fields(grid, table, layout, label_file, known)
    except InputError:
        if not asked:
            raise
        # The fault may lie in a provisional answer, so the question comes first.
        nothing = np.zeros(len(table.fields), bool)
        proposal = Proposal(layout, (), {}, grid, table, nothing, [], [], [], (), ())
    notes = [f"The sheet {layout.sheet!r} was read, of {listed(source.sheets)}."]
    return replace(
        proposal,
        questions=(*asked, *proposal.questions),
        options={**_file_options(source, labels, label_file, table), **proposal.options},
        left_out=(*_rows_outside(grid, rows), *table.left_out, *proposal.left_out),
        notes=(*(notes if source.sheets[1:] else []), *proposal.notes),
    )


def _assign_fields(
    grid: Grid, table: Table, layout: Layout, label_file: LabelFile | None, known: set[str]
) -> Proposal:
    check_dataset(len(table.samples), 0)
    notes = fields.check_row_lengths(table)
    own = {name: cells for name, cells in fields.descriptions(table).items() if name not in known}
    label = layout.label
    questions: tuple[Question, ...] = ()
    if label is None and not label_file:
        label, questions, label_notes = _own_label(table, own, layout, known)
        notes += label_notes
    sample_id = layout.sample_id
    if sample_id is None:
        sample_id = fields.propose_id(table, "" if label_file else label or "")
    ids = _cells("sample_id", sample_id, table, {}, as_written=True)
    joined = Joined({})
    if label_file:
        joined = label_file.join(ids if sample_id else None, len(ids), layout.label_id)
        if label is None:
            label, questions = _joined_label(joined, label_file.name)
        elif label:
            require_choice("label", label, list(joined.fields))
    described = {**own, **joined.fields}
    label = label or ""
    subject = fields.propose_subject(described, label) if layout.subject is None else layout.subject
    classes, class_notes = as_classes(_cells("label", label, table, described), layout)
    parts = {sample_id, subject, label}
    layout = replace(layout, sample_id=sample_id, label=label, subject=subject)
    is_feature, left_out, layout = _choose_features(table, layout, parts, classes, known)
    offered = _offered_fields(table, own)
    options = {
        "sample_id": offered,
        "label": ("", *joined.fields) if label_file else offered,
        "subject": tuple(dict.fromkeys([*offered, *joined.fields])),
        "leave_out": tuple(table.names),
        "keep": tuple(item.name for item in left_out),
        **({"label_id": ("", *joined.id_choices)} if joined.id_choices else {}),
    }
    return Proposal(
        layout=replace(layout, label_id=joined.label_id),
        questions=(*questions, *fields.stray_text(table, is_feature, tuple(layout.missing))),
        options=options,
        grid=grid,
        table=table,
        is_feature=is_feature,
        ids=ids,
        classes=classes,
        subjects=_cells("subject", subject, table, described),
        left_out=tuple(left_out),
        notes=(*notes, *joined.notes, *class_notes),
    )


def _own_label(
    table: Table, own: dict[str, list[str]], layout: Layout, known: set[str]
) -> tuple[str, tuple[Question, ...], list[str]]:
    """The label among the table's own fields, with a note if only its place speaks for it."""
    taken = (layout.sample_id, layout.subject, *layout.keep)
    free = {name: cells for name, cells in own.items() if name not in taken}
    declared = [table.names[field] for field in table.at(table.grid.declared.labels)]
    preferred = declared or fields.unnamed_classes(table)
    label, questions = propose_label(free, preferred)
    by_place = len(preferred) > 1
    if not label:
        ends = [name for name in fields.coded_ends(table) if name not in {*known, *taken}]
        label, questions = propose_label({n: _cells("label", n, table, {}) for n in ends})
        by_place = True
    note = f"The classes were taken from {label!r}. Set label to choose another field."
    return label, questions, [note] if label and by_place else []


def _joined_label(joined: Joined, file_name: str) -> tuple[str, tuple[Question, ...]]:
    if not joined.fields:
        raise InputError(f"{file_name} holds sample ids only. Add a column with the classes.")
    label, questions = propose_label(joined.fields)
    if label or len(joined.fields) == 1:
        return label or next(iter(joined.fields)), questions
    text = f"Which field of {file_name} holds the classes?"
    return "", (Question("label", text, tuple(joined.fields)),)


def _cells(
    argument: str, name: str, table: Table, known: dict[str, list[str]], as_written: bool = False
) -> list[str]:
    """Each sample's cell in the field that an argument names; all empty if it names none."""
    if not name or name in known:
        return known[name] if name else [""] * len(table.samples)
    require_choice(argument, name, [*known, *(n for n in table.names if n not in known)])
    field = table.names.index(name)
    return table.cells(field) if as_written else table.categories(field)


def _choose_features(
    table: Table, layout: Layout, parts: set[str], classes: list[str | None], known: set[str]
) -> tuple[Flags, list[LeftOut], Layout]:
    """Which fields are features, why the others are not, and the layout that says so."""
    reasons = {table.names[at]: why for at, why in fields.reasons_against(table, classes).items()}
    keep = (*layout.keep, *(name for name in reasons if name in known and name not in layout.keep))
    names = set(table.names)
    for name in layout.leave_out:
        if name not in names:
            require_choice("leave_out", name, table.names)
        reasons.setdefault(name, "left out on request")
    reasons = {name: why for name, why in reasons.items() if name not in keep and name not in parts}
    is_feature = np.array([name not in reasons and name not in parts for name in table.names])
    if not is_feature.any():
        raise InputError(
            f"No feature is left beside {listed(table.names)}. The file needs fields of numbers: "
            "check samples_in, separator and decimal, or name the features in keep."
        )
    left_out = [LeftOut(name, reasons[name]) for name in table.names if name in reasons]
    leave_out = [item.name for item in left_out]
    return is_feature, left_out, replace(layout, leave_out=leave_out, keep=keep)


def _offered_fields(table: Table, own: Collection[str]) -> tuple[str, ...]:
    """The fields worth a place in a menu; any other can still be named."""
    named = [table.names[field] for field in np.flatnonzero(fields.identifiers(table))[:50]]
    return tuple(dict.fromkeys(["", *own, *named, *table.names[:25], *table.names[-25:]]))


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
