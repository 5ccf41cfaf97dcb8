"""From a proposal to its data set, with notes on what the values, names and classes show."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from hdviz.arrays import Flags, Floats
from hdviz.data import headings
from hdviz.data.copies import connected, exact_copies
from hdviz.data.dataset import Dataset, small_classes
from hdviz.data.formats.grid import TEXT, select
from hdviz.data.inference.proposal import Proposal
from hdviz.data.layout import Layout, require_choice
from hdviz.data.matching import numeric_marks, remember_reading
from hdviz.data.reasons import CONTROL_RUN, DROPPED, ON_REQUEST, LeftOut
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import counted, named

# Notes that concern only training, and not new samples.
ON_TRAINING = ("no_labels", "one_class", "small_class", "no_variation", "copies")
_CELLS_AT_ONCE = 1 << 18


def apply(proposal: Proposal) -> Dataset:
    """The data set that a proposal describes; an InputError while it has open questions."""
    if questions := proposal.questions:
        parts = [part for question in questions for part in (" ", *question.parts())]
        raise InputError(*parts[1:], code="ambiguous", argument=questions[0].argument)
    table, layout, roles = proposal.table, proposal.layout, proposal.roles
    given, ids = sample_ids(proposal)

    def column(cells: list[str] | list[str | None], name: str | None) -> pd.Series:
        return pd.Series([cell or None for cell in cells], ids, dtype="str", name=name or None)

    labels, controls = column(roles.classes, layout.label), np.array(roles.controls)
    kept = _kept_samples(labels, controls, layout)
    values = select(table.grid.numbers, table.samples[kept], table.fields[roles.is_feature])
    gone = [LeftOut(ids[at], CONTROL_RUN if controls[at] else DROPPED) for at in np.where(~kept)[0]]
    batches = column(roles.batches, layout.batch)
    about = pd.DataFrame(roles.covariates, range(len(ids))).set_axis(ids)
    notes = []
    if (wholes := roles.wholes) is not None:
        values = pd.DataFrame(values).groupby(wholes[kept], sort=False).mean().to_numpy(copy=True)
        batches = batches.groupby(wholes).transform(
            lambda parts: " + ".join(parts.dropna().unique()) or None
        )
        about = about.loc[:, (about.groupby(wholes).nunique() < 2).all()]
        kept[kept] = ~pd.Index(wholes[kept]).duplicated()
        text = "Lines of one id on different panels are one sample. A feature on both is averaged."
        notes.append(Note(text, code="joined_lines"))
    values, value_notes = _cleaned(values, layout, np.may_share_memory(values, table.grid.numbers))
    names = pd.Index(pd.array(table.name_array.filter(roles.is_feature), dtype="str"))
    # Without a subject field, a repeated id is one subject.
    pairs = zip(roles.subjects, ids.tolist() if layout.subject else given, strict=True)
    subjects = column([subject or name for subject, name in pairs], "subject")[kept]
    joined, copy_notes = _with_copies(subjects, values)
    batches, about = batches[kept], about[kept]
    features = pd.DataFrame(values, index=ids[kept], columns=names, copy=False)
    numbered = _numbered(proposal)
    remember_reading(features, layout, [table.names[at] for at in numbered])
    spare = np.flatnonzero(~roles.is_feature & (table.seen & TEXT == 0))[:200]
    spare = spare[[roles.reasons.get(at) != ON_REQUEST for at in spare.tolist()]]
    numbers = pd.DataFrame(table.values(spare), ids, [table.names[at] for at in spare])
    return Dataset(
        features=features,
        labels=labels[kept],
        subjects=None if joined.is_unique else joined,
        batches=batches if batches.nunique() > 1 else None,
        covariates=about[[name for name, cells in about.items() if cells.nunique() > 1]],
        left_out=(*proposal.left_out, *gone),
        notes=(
            *proposal.notes,
            *notes,
            *_name_notes(proposal, names, numbered),
            *_sample_notes(ids[controls], subjects, layout),
            *copy_notes,
            *_class_notes(labels[kept], joined),
            *value_notes,
        ),
        layout=layout,
        other_numbers=numbers[kept],
    )


def sample_ids(proposal: Proposal) -> tuple[list[str], pd.Index]:
    """As the file gives them, and made unique."""
    given = [name or f"sample {number}" for number, name in enumerate(proposal.roles.ids, start=1)]
    return given, pd.Index(headings.made_unique(given), dtype="str", name="sample")


def _kept_samples(labels: pd.Series, controls: Flags, layout: Layout) -> Flags:
    for name in layout.drop_samples:
        require_choice("drop_samples", name, list(labels.index))
    for name in layout.drop_classes:
        require_choice("drop_classes", name, list(labels.dropna().unique()))
    dropped = labels.index.isin(layout.drop_samples) | labels.isin(layout.drop_classes).to_numpy()
    if (dropped | controls).all():
        raise InputError(
            *("No sample is left. Name fewer in ", Argument("drop_samples")),
            *(" and ", Argument("drop_classes"), "."),
            code="no_samples",
        )
    return ~dropped & ~controls


def _with_copies(subjects: pd.Series, values: Floats) -> tuple[pd.Series, list[Note]]:
    """A copied row takes the subject of the row that it copies."""
    codes = connected(own := pd.factorize(subjects)[0], exact_copies(values)[0])
    if codes.max() == own.max():
        return subjects, []
    joined = subjects.groupby(codes).transform("first")
    moved = subjects.index[joined != subjects]
    text = f"Samples that repeat another's values share its subject: {named(moved)}."
    return joined, [Note(text, code="copies")]


def _cleaned(values: Floats, layout: Layout, shared: bool) -> tuple[Floats, list[Note]]:
    """Marked and infinite values become missing, in a copy if the values are `shared`."""
    notes = []
    if layout.gaps == "zeros" and (count := int(np.count_nonzero(gaps := np.isnan(values)))):
        values, shared = np.where(gaps, 0.0, values), False
        text = f"The file leaves out its zeros, so {counted(count, 'absent value')} will count "
        notes.append(
            Note(text, "as 0. If they are missing, change ", Argument("gaps"), ".", code="gaps")
        )
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    counts: Counter[float] = Counter()
    marks = [x for x in numeric_marks(layout.missing_marks) if ((lows <= x) & (x <= highs)).any()]
    if marks := [*marks, *([np.inf, -np.inf] if np.isinf([lows, highs]).any() else [])]:
        values = values.copy() if shared else values
        for rows in np.array_split(values, min(values.size // _CELLS_AT_ONCE + 1, len(values))):
            for mark in marks:
                counts[abs(mark)] += int(np.count_nonzero(found := rows == mark))
                rows[found] = np.nan
        lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    if (count := counts[0]) and layout.zeros == "missing":
        text = f"A zero means “not measured”, so {counted(count, 'value')} will count as missing. "
        notes.append(Note(text, "If zeros are real, change ", Argument("zeros"), ".", code="zeros"))
    if count := counts[np.inf]:
        text = f"{counted(count, 'infinite value')} will count as missing."
        notes.append(Note(text, code="infinite"))
    if count := int(np.isnan(lows).sum()):
        text = f"No sample has a value for {counted(count, 'feature')}."
        notes.append(Note(text, code="empty_features"))
    if len(values) > 1 and not (lows < highs).any():
        text = "No feature varies between the samples, so nothing can tell classes apart."
        notes.append(Note(text, code="no_variation"))
    return values, notes


def _numbered(proposal: Proposal) -> list[int]:
    """The features whose names were made unique."""
    table = proposal.table
    features = np.flatnonzero(proposal.roles.is_feature) if table.names is not table.titles else ()
    return [int(at) for at in features if table.titles[at] not in ("", table.names[at])]


def _name_notes(proposal: Proposal, names: pd.Index, numbered: list[int]) -> list[Note]:
    table = proposal.table
    if table.header is None:
        text = f"No {table.samples_in[:-1]} was read as feature names. If one holds them, set "
        return [Note(text, Argument("header"), ".", code="no_header")]
    notes = []
    if len(dates := names[headings.matches(pa.array(names), headings.DATE)]):
        text = "Some feature names are dates, as Excel makes of genes such as MARCH1 and SEPT2"
        notes.append(Note(f"{text}: {named(dates)}.", code="date_names"))
    if repeated := dict.fromkeys(table.titles[at] for at in numbered):
        text = f"Repeated feature names are numbered (2), (3) and so on: {named(repeated)}."
        notes.append(Note(text, code="repeated_names"))
    return notes


def _sample_notes(controls: pd.Index, subjects: pd.Series, layout: Layout) -> list[Note]:
    notes = []
    if len(controls):
        text = f"Quality-control and blank runs are left out: {named(controls, 5)}. To take any "
        notes.append(Note(f"{text}back, add it to ", Argument("keep"), ".", code="control_runs"))
    if not subjects.is_unique:
        text = (
            f"The {len(subjects):,} samples come from {counted(subjects.nunique(), 'subject')}, "
            f"going by “{layout.subject or layout.sample_id}”, so some are repeated measurements."
        )
        notes.append(Note(text, code="repeated_subjects", argument="subject"))
    return notes


def _class_notes(labels: pd.Series, subjects: pd.Series) -> list[Note]:
    names = labels.dropna().unique()
    if not len(names):
        text = "No sample has a class. To train on these samples, set "
        return [Note(text, Argument("label"), " or give a label file.", code="no_labels")]
    notes = []
    if len(names) == 1:
        text = f"There is only one class, {named(names)}. Training needs two."
        notes.append(Note(text, code="one_class", argument="label"))
    if small := small_classes(labels, subjects):
        unit = "sample" if subjects.is_unique else "subject"
        text = f"Too small to train on, with one {unit}: class {named(small)}. To go on without "
        notes.append(
            Note(f"{text}it, add it to ", Argument("drop_classes"), ".", code="small_class")
        )
    return notes
