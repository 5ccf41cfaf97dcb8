"""The id, label, subject and features of a table, proposed where the layout leaves them open."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from hdviz.arrays import Flags
from hdviz.data.inference import fields
from hdviz.data.inference.classes import as_classes, propose_label
from hdviz.data.inference.faults import check_row_lengths, stray_text
from hdviz.data.inference.label_file import Joined, LabelFile
from hdviz.data.inference.table import Table
from hdviz.data.layout import Layout, LeftOut, Question, require_choice
from hdviz.data.limits import check_dataset
from hdviz.errors import InputError
from hdviz.phrases import named

Described = dict[str, list[str]]
Choice = tuple[str, tuple[Question, ...], list[str]]


@dataclass(frozen=True, eq=False)
class Roles:
    """A completed layout, and what it makes of each sample and each field."""

    layout: Layout
    is_feature: Flags = field(default_factory=lambda: np.zeros(0, bool))
    ids: list[str] = field(default_factory=list)
    classes: list[str | None] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    batches: list[str] = field(default_factory=list)
    questions: tuple[Question, ...] = ()
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()


def assign_roles(table: Table, layout: Layout, labels: LabelFile | None, known: set[str]) -> Roles:
    """`known` names fields that are features whatever they look like."""
    check_dataset(len(table.samples), 0)
    length_notes = check_row_lengths(table)
    own = {name: cells for name, cells in fields.descriptions(table).items() if name not in known}
    label, questions, notes = ("", (), []) if labels else _own_label(table, own, layout)
    sample_id = fields.propose_id(table, label) if layout.sample_id is None else layout.sample_id
    ids = table.cells(_find("sample_id", sample_id, table)) if sample_id else None
    joined = Joined({})
    if labels:
        joined = labels.join(ids, len(table.samples), layout.label_id)
        label, questions, notes = _joined_label(joined, layout, labels.name)
    described = own | joined.fields
    subject = fields.propose_subject(described, label) if layout.subject is None else layout.subject
    batch = fields.propose_batch(described, label) if layout.batch is None else layout.batch
    classes, class_notes = as_classes(_categories("label", label, table, described), layout)
    taken = {sample_id, *({label, subject, batch} - set(joined.fields))}
    is_feature, left_out, keep = _choose_features(table, layout, taken, classes, known)
    leave_out = tuple(item.name for item in left_out)
    layout = replace(layout, sample_id=sample_id, label=label, subject=subject, batch=batch)
    return Roles(
        layout=replace(layout, label_id=joined.label_id, leave_out=leave_out, keep=keep),
        is_feature=is_feature,
        ids=ids or [""] * len(table.samples),
        classes=classes,
        subjects=_categories("subject", subject, table, described),
        batches=_categories("batch", batch, table, described),
        questions=(*questions, *stray_text(table, is_feature, tuple(layout.missing))),
        options=_options(table, own, joined) | {"keep": (*keep, *leave_out)},
        left_out=left_out,
        notes=(*length_notes, *notes, *class_notes),
    )


def _own_label(table: Table, own: Described, layout: Layout) -> Choice:
    """The label among the table's own fields, with a note if only its place speaks for it."""
    if layout.label is not None:
        return layout.label, (), []
    declared = [table.names[at] for at in table.at(table.grid.declared.labels)]
    if len(declared) == 1:
        return declared[0], (), []
    taken = (layout.sample_id, layout.subject, *layout.keep)
    free = {name: cells for name, cells in own.items() if name not in taken}
    preferred = declared or fields.unnamed_classes(table)
    label, questions = propose_label(free, preferred)
    by_place = label and (len(preferred) > 1 or fields.is_anonymous(table, label))
    note = f"The classes were taken from {label!r}. Set label to choose another field."
    return label, questions, [note] if by_place else []


def _joined_label(joined: Joined, layout: Layout, file_name: str) -> Choice:
    if not joined.fields:
        raise InputError(f"{file_name} holds sample ids only. Add a column with the classes.")
    if layout.label is not None:
        require_choice("label", layout.label, [*joined.fields, ""])
        return layout.label, (), joined.notes
    label, questions = propose_label(joined.fields)
    if not label and len(joined.fields) > 1:
        text = f"Which field of {file_name} holds the classes?"
        questions = (Question("label", text, tuple(joined.fields)),)
    return label or next(iter(joined.fields)), questions, joined.notes


def _find(argument: str, name: str, table: Table) -> int:
    if name not in table.names:
        require_choice(argument, name, table.names)
    return table.names.index(name)


def _categories(argument: str, name: str, table: Table, described: Described) -> list[str]:
    """Each sample's cell in the field that an argument names; all empty if it names none."""
    if not name:
        return [""] * len(table.samples)
    if name not in described and name not in table.names:
        require_choice(argument, name, list(dict.fromkeys([*described, *table.names])))
    return described.get(name) or table.categories(table.names.index(name))


def _choose_features(
    table: Table, layout: Layout, taken: set[str], classes: list[str | None], known: set[str]
) -> tuple[Flags, tuple[LeftOut, ...], tuple[str, ...]]:
    """Which fields are features, why the others are not, and which were kept after all."""
    reasons = {table.names[at]: why for at, why in fields.reasons_against(table, classes).items()}
    keep = tuple(dict.fromkeys([*layout.keep, *(name for name in reasons if name in known)]))
    for name in set(layout.leave_out).difference(table.names):
        require_choice("leave_out", name, table.names)
    reasons = dict.fromkeys(layout.leave_out, "left out on request") | reasons
    for name in (*keep, *taken):
        reasons.pop(name, None)
    is_feature = np.array([name not in reasons and name not in taken for name in table.names])
    if not is_feature.any():
        raise InputError(
            f"No feature is left beside {named(table.names)}. The file needs fields of numbers: "
            "check samples_in, separator and decimal, or name the features in keep."
        )
    names = (table.names[at] for at in np.flatnonzero(~is_feature))
    return is_feature, tuple(LeftOut(n, reasons[n]) for n in names if n in reasons), keep


def _options(table: Table, own: Described, joined: Joined) -> dict[str, tuple[str, ...]]:
    """The fields worth a place in each menu; any other can still be named."""
    named = [table.names[at] for at in np.flatnonzero(fields.identifiers(table))[:50]]
    offered = tuple(dict.fromkeys(["", *own, *named, *table.names[:25], *table.names[-25:]]))
    return {
        "sample_id": offered,
        "label": ("", *joined.fields) if joined.fields else offered,
        "subject": tuple(dict.fromkeys([*offered, *joined.fields])),
        "batch": tuple(dict.fromkeys([*offered, *joined.fields])),
        "leave_out": tuple(table.names),
        **({"label_id": ("", *joined.id_choices)} if joined.id_choices else {}),
    }
