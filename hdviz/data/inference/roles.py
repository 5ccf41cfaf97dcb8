"""The id, label, subject, batch and features of a table, proposed where the layout is open."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hdviz.arrays import Flags
from hdviz.data.inference import descriptions
from hdviz.data.inference.covariates import covariates
from hdviz.data.inference.descriptions import Described
from hdviz.data.inference.faults import check_row_lengths, stray_text
from hdviz.data.inference.fields import Fields
from hdviz.data.inference.labels import classes as classing
from hdviz.data.inference.labels import groups
from hdviz.data.inference.labels.label_file import Joined, LabelFile
from hdviz.data.inference.reasons import IN_HEAD, field_notes, reasons_against
from hdviz.data.inference.table import Table
from hdviz.data.layout import Layout, Question, require_choice
from hdviz.data.limits import check_samples
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import named

ON_REQUEST = "left out on request"
Choice = tuple[str, tuple[Question, ...], list[Note]]


@dataclass(frozen=True, eq=False)
class Roles:
    """A completed layout, and what it makes of each sample and each field.

    Attributes:
        controls: For each sample, whether it only checks the instrument.
        reasons: Why each field that is left out is so.
    """

    layout: Layout
    is_feature: Flags = field(default_factory=lambda: np.zeros(0, bool))
    ids: list[str] = field(default_factory=list)
    classes: list[str | None] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    batches: list[str] = field(default_factory=list)
    covariates: Mapping[str, pd.Series] = field(default_factory=dict)
    controls: list[bool] = field(default_factory=list)
    reasons: Mapping[int, str] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def assign_roles(
    fields: Fields, layout: Layout, labels: LabelFile | None, known: Set[str]
) -> Roles:
    """`known` names fields that are features whatever they look like."""
    table, marks = fields.table, set(fields.tool.missing)
    check_samples(len(table.samples))
    length_notes = check_row_lengths(table)
    own = {
        name: ["" if cell in marks else cell for cell in cells]
        for name, cells in descriptions.descriptions(fields).items()
        if name not in known
    }
    label, questions, notes = ("", (), []) if labels else _own_label(fields, own, layout)
    sample_id = layout.sample_id
    sample_id = descriptions.propose_id(fields, label) if sample_id is None else sample_id
    ids = table.cells(_find("sample_id", sample_id, table)) if sample_id else None
    joined = labels.join(ids, len(table.samples)) if labels else Joined({})
    if labels:
        label, questions, notes = _joined_label(joined, layout, labels.name)
    stems = groups.id_stems(ids or [], own | joined.fields)
    described = own | joined.fields | stems
    classes = classing.as_classes(_categories("label", label, table, described), layout)
    taken = (label, layout.subject, layout.batch, *layout.keep)
    free = {name: cells for name, cells in described.items() if name not in taken}
    batch, subject = layout.batch, layout.subject
    batch = groups.propose_batch(free, classes.names) if batch is None else batch
    if subject is None:
        free = {name: cells for name, cells in free.items() if name not in (batch, sample_id)}
        codes = groups.possible_codes(fields, own, joined.fields, bool(sample_id))
        subject = groups.propose_subject(free, codes, classes.names)
    parts = {"sample_id": sample_id, "label": label, "subject": subject, "batch": batch}
    layout = replace(layout, **parts, label_id=joined.label_id)  # type: ignore[arg-type]
    used = {sample_id, *({label, subject, batch} - set(joined.fields) - set(table.declared.traits))}
    reasons = reasons_against(fields, classes.names, own_label=not labels)
    is_feature, reasons, keep = _choose_features(table, layout, reasons, used, known)
    ids = ids or [""] * len(table.samples)
    raw = {at for places in table.declared.trait_fields.values() for at in places}
    about = {name: own[name] for name in table.declared.traits if name in own} | {
        table.names[at]: table.categories(at)
        for at in [at for at in reasons if at not in fields.conventional][:200]
        if table.fields[at] not in raw
    }
    others = (sample_id, label, subject, batch, *layout.leave_out)
    about = {name: cells for name, cells in (about | joined.fields).items() if name not in others}
    return Roles(
        layout=replace(layout, keep=keep),
        covariates=covariates(about, classes.names),
        is_feature=is_feature,
        ids=ids,
        classes=classes.names,
        subjects=_groups("subject", subject, table, described),
        batches=_groups("batch", batch, table, described),
        controls=classing.control_runs(classes.names, ids, described, layout),
        reasons=reasons,
        questions=(
            *_head_question(table, reasons, is_feature),
            *questions,
            *classes.questions,
            *stray_text(table, is_feature, layout),
        ),
        options=_options(table, own, joined, stems),
        notes=(
            *length_notes,
            *notes,
            *classes.notes,
            *groups.stem_notes(ids, stems, classes.names, subject),
            *field_notes(fields, reasons, is_feature, classes.names),
        ),
    )


def _own_label(fields: Fields, own: Described, layout: Layout) -> Choice:
    """The label among the table's own fields, with a note if only its place speaks for it."""
    table = fields.table
    if layout.label is not None:
        return layout.label, (), []
    declared = [
        *table.declared.traits,
        *(table.names[at] for at in table.at(table.declared.labels)),
    ]
    if len(declared) == 1 and table.declared.name != "GEO":
        return declared[0], (), []
    taken = (layout.sample_id, layout.subject, layout.batch, *layout.keep, *layout.leave_out)
    # The rows that GEO's characteristics were gathered from, and its other bookkeeping.
    offered = declared if table.declared.name == "GEO" else own
    free = {
        name: cells
        for name, cells in own.items()
        if name in offered and name not in taken and descriptions.may_be_classes(name, cells)
    }
    # PAM's header rows have no names, and the last of them holds the classes.
    unnamed = np.flatnonzero(fields.unnamed & table.grid.flipped)[::-1]
    preferred = declared or [table.names[at] for at in unnamed]
    label, questions = classing.propose_label(free, preferred)
    if not label or not (len(preferred) > 1 or descriptions.is_anonymous(label, own[label])):
        return label, questions, []
    text = f"The classes were taken from “{label}”. To choose another field, set "
    return label, questions, [Note(text, Argument("label"), ".", code="label_by_place")]


def _joined_label(joined: Joined, layout: Layout, file_name: str) -> Choice:
    if not joined.fields:
        text = f"{file_name} holds sample ids only. Add a column with the classes."
        raise InputError(text, code="no_labels", argument="labels")
    if layout.label is not None:
        require_choice("label", layout.label, [*joined.fields, ""])
        return layout.label, (), joined.notes
    fitting = {
        n: cells for n, cells in joined.fields.items() if descriptions.may_be_classes(n, cells)
    }
    label, questions = classing.propose_label(fitting)
    if len(joined.fields) == 1:
        return next(iter(joined.fields)), (), joined.notes
    if not label:
        text = f"Which field of {file_name} holds the classes?"
        questions = (Question("label", text, tuple(joined.fields)),)
    return label or next(iter(joined.fields)), questions, joined.notes


def _find(argument: str, name: str, table: Table) -> int:
    require_choice(argument, name, table.names)
    return table.names.index(name)


def _categories(argument: str, name: str, table: Table, described: Described) -> list[str]:
    """Each sample's cell in the field that an argument names; all empty if it names none."""
    if not name:
        return [""] * len(table.samples)
    if name in described:
        return described[name]
    require_choice(argument, name, list(dict.fromkeys([*described, *table.names])))
    return table.categories(table.names.index(name))


def _groups(argument: str, name: str, table: Table, described: Described) -> list[str]:
    """As `_categories`. Samples that are marked NA do not share a subject or a batch."""
    cells = _categories(argument, name, table, described)
    return ["" if cell.lower() in classing.NO_CLASS else cell for cell in cells]


def _choose_features(
    table: Table, layout: Layout, reasons: dict[int, str], used: set[str], known: Set[str]
) -> tuple[Flags, dict[int, str], tuple[str, ...]]:
    """Which fields are features, why the others are not, and which were kept after all."""
    names = table.names
    keep = dict.fromkeys([*layout.keep, *(names[at] for at in reasons if names[at] in known)])
    reasons = {at: why for at, why in reasons.items() if not keep.keys() & {names[at], why}}
    for name in layout.leave_out:
        if name not in keep:
            reasons.setdefault(_find("leave_out", name, table), ON_REQUEST)
    is_feature = np.ones(len(names), bool)
    is_feature[list(reasons)] = False
    for at in (names.index(name) for name in used if name and name in names):
        is_feature[at] = False
        reasons.pop(at, None)
    if not is_feature.any():
        raise InputError(
            f"No feature is left beside {named(names)}. The file needs fields of numbers: check ",
            *(Argument("samples_in"), ", ", Argument("separator"), " and ", Argument("decimal")),
            *(", or name the features in ", Argument("keep"), "."),
            code="no_features",
        )
    return is_feature, dict(sorted(reasons.items())), tuple(keep)


def _head_question(table: Table, reasons: Mapping[int, str], is_feature: Flags) -> list[Question]:
    """Rows of numbers among the header rows of an unfamiliar file may be features or not."""
    doubtful = [at for at, why in reasons.items() if why == IN_HEAD]
    if table.familiar or not doubtful:
        return []
    starts = int(is_feature.argmax()), doubtful[0]
    text = (
        f"{named(table.names[at] for at in doubtful)} stand among the header rows. Do the features "
        f"begin below them, with “{table.names[starts[0]]}”, or are they features too?"
    )
    return [Question("first_feature", text, tuple(int(table.fields[at]) + 1 for at in starts))]


def _options(
    table: Table, own: Described, joined: Joined, stems: Described
) -> dict[str, tuple[str, ...]]:
    """The fields worth a place in each menu; any other can still be named."""
    offered = tuple(dict.fromkeys(["", *own, *table.names[:25], *table.names[-25:]]))
    either = tuple(dict.fromkeys(["", *joined.fields, *offered]))
    return {
        "sample_id": tuple(name for name in offered if name not in table.declared.traits),
        "label": ("", *joined.fields) if joined.fields else offered,
        "subject": (*either, *stems),
        "batch": either,
        "leave_out": tuple(table.names),
        **({"label_id": joined.id_choices} if joined.id_choices else {}),
    }
