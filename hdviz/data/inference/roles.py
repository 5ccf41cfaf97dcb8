"""The id, label, subject, batch and features of a table, proposed where the layout is open."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hdviz.arrays import Flags, Integers
from hdviz.data.inference import checks, descriptions
from hdviz.data.inference.covariates import covariates
from hdviz.data.inference.descriptions import Described
from hdviz.data.inference.evidence import Verdict
from hdviz.data.inference.features import choose_features, feature_notes
from hdviz.data.inference.fields import Fields
from hdviz.data.inference.labels import classes as classing
from hdviz.data.inference.labels import controls, groups
from hdviz.data.inference.labels.label_file import Joined, LabelFile
from hdviz.data.inference.table import Table
from hdviz.data.layout import Layout, Question, require_choice
from hdviz.data.limits import check_samples
from hdviz.data.reasons import UNUSED_LABELS, LeftOut
from hdviz.errors import Argument, InputError, Note


@dataclass(frozen=True, eq=False)
class Roles:
    """A completed layout, and what it makes of each sample and each field.

    Attributes:
        label: What speaks for the label.
        controls: For each sample, whether it only checks the instrument.
        wholes: For each line, the first of those that together hold one sample's values.
        matched: How many samples the label file names.
        reasons: Why each field that is left out is so.
        unused: The fields of the label file that play no part.
    """

    layout: Layout
    label: Verdict = field(default_factory=lambda: Verdict(""))
    is_feature: Flags = field(default_factory=lambda: np.zeros(0, bool))
    ids: list[str] = field(default_factory=list)
    classes: list[str | None] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    batches: list[str] = field(default_factory=list)
    covariates: Mapping[str, pd.Series] = field(default_factory=dict)
    controls: list[bool] = field(default_factory=list)
    wholes: Integers | None = None
    matched: int = 0
    reasons: Mapping[int, Note] = field(default_factory=dict)
    unused: tuple[LeftOut, ...] = ()
    questions: tuple[Question, ...] = ()
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def assign_roles(
    fields: Fields, layout: Layout, labels: LabelFile | None, known: Set[str]
) -> Roles:
    """`known` names fields that are features whatever they look like."""
    table = fields.table
    check_samples(len(table.samples))
    notes = checks.row_lengths(table)
    own = descriptions.descriptions(fields, known)
    verdict = classing.own_label(fields, own, layout)
    sample_id = layout.sample_id
    if sample_id is None:
        sample_id = descriptions.propose_id(fields, {*known, "" if labels else verdict.choice})
    ids = table.cells(_find("sample_id", sample_id, table)) if sample_id else None
    joined = labels.join(ids, len(table.samples)) if labels else Joined({})
    if labels and not joined.fields:
        text = f"{labels.name} holds sample ids only. Add a column with the classes."
        raise InputError(text, code="no_labels", argument="labels")
    if labels and layout.label is None:
        verdict = classing.joined_label(joined.fields, verdict, sample_id)
    label, ids = verdict.choice, ids or [""] * len(table.samples)
    described = own | joined.fields | groups.id_stems(ids, own | joined.fields)
    for name in set(layout.leave_out) - described.keys():
        _find("leave_out", name, table)
    classes = classing.as_classes(_cells("label", label, table, described), layout, fields.tool)
    runs, asked = controls.control_runs(classes.names, ids, described, replace(layout, label=label))

    def of_table(*names: str | None) -> set[str]:
        apart = {*joined.fields, *table.declared.traits}
        return {name for name in names if name and (name == sample_id or name not in apart)}

    used = of_table(sample_id, label, layout.subject, layout.batch)
    given = replace(layout, label=label)
    features = choose_features(fields, given, classes.names, not labels, used, known)
    taken = (label, layout.subject, layout.batch, *layout.keep)
    free = {
        name: cells
        for name, cells in described.items()
        if (name not in taken or name == groups.STEM)
        and not features.flags[table.positions(of_table(name))].any()
    }
    study = groups.Study(fields, features.flags, classes.names, ids, sample_id)
    subject, batch, group_notes = groups.propose_groups(study, free, joined.fields.keys(), layout)
    parts = {"sample_id": sample_id, "label": label, "subject": subject.choice, "batch": batch}
    layout = replace(layout, **parts, label_id=joined.label_id, keep=features.keep)
    used = of_table(*parts.values())
    reasons = {at: r for at, r in features.reasons.items() if table.names[at] not in used}
    about = descriptions.left_out_cells(fields, own, reasons) | joined.fields
    spare = about.keys() - {*parts.values(), *layout.leave_out}
    about = {name: cells for name, cells in about.items() if name in spare}
    found = covariates(about, classes.names, layout, joined.counters)
    wholes = checks.split_samples(table, features.flags, ids, classes.names)
    if verdict.reason == "by_place":
        text = f"The classes were taken from “{label}”. To choose another field, set "
        notes.append(Note(text, Argument("label"), ".", code="label_by_place"))
    return Roles(
        layout=layout,
        label=verdict,
        is_feature=features.flags,
        ids=ids,
        classes=classes.names,
        subjects=_groups("subject", subject.choice, table, described),
        batches=_groups("batch", batch, table, described),
        covariates=found,
        controls=runs,
        wholes=wholes,
        matched=joined.matched,
        reasons=reasons,
        unused=tuple(LeftOut(n, UNUSED_LABELS) for n in joined.fields if n in spare - found.keys()),
        questions=(
            *_asked("label", verdict, "Which field holds the classes, if any?"),
            *features.questions,
            *classes.questions,
            *asked,
            *_asked(
                "subject", subject, "Which field says that samples are of one subject, if any?"
            ),
            *checks.stray_text(table, features.flags, layout),
            *(checks.blocks(table, features.flags, ids, layout) if wholes is None else ()),
        ),
        options=_options(table, own, joined, described),
        notes=(
            *notes,
            *joined.notes,
            *classes.notes,
            *group_notes,
            *feature_notes(fields, replace(features, reasons=reasons), classes.names, found),
        ),
    )


def _asked(argument: str, verdict: Verdict, text: str) -> list[Question]:
    choices = tuple(dict.fromkeys([*verdict.choices, ""]))
    return [Question(argument, text, choices)] if verdict.doubtful else []


def _find(argument: str, name: str, table: Table) -> int:
    require_choice(argument, name, table.names)
    return table.names.index(name)


def _cells(argument: str, name: str, table: Table, described: Described) -> list[str]:
    """Each sample's cell in the field that an argument names; all empty if it names none."""
    if not name:
        return [""] * len(table.samples)
    if name in described:
        return described[name]
    require_choice(argument, name, list(dict.fromkeys([*described, *table.names])))
    return table.categories(table.names.index(name))


def _groups(argument: str, name: str, table: Table, described: Described) -> list[str]:
    """As `_cells`. Samples that are marked NA do not share a subject or a batch."""
    cells = _cells(argument, name, table, described)
    return ["" if cell.lower() in classing.NO_CLASS else cell for cell in cells]


def _options(
    table: Table, own: Described, joined: Joined, described: Described
) -> dict[str, tuple[str, ...]]:
    """The fields worth a place in each menu; any other can still be named."""
    offered = tuple(dict.fromkeys(["", *own, *table.names[:25], *table.names[-25:]]))
    either = tuple(dict.fromkeys(["", *joined.fields, *offered]))
    return {
        "sample_id": tuple(name for name in offered if name not in table.declared.traits),
        "label": either,
        "subject": tuple(dict.fromkeys([*either, *described])),
        "batch": either,
        "leave_out": (*joined.fields, *table.declared.traits, *table.names),
        **({"label_id": joined.id_choices} if joined.id_choices else {}),
    }
