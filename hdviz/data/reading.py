"""Reading a data set: `read_dataset` at once, or `load`, `propose` and `apply` step by step."""

from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdviz.arrays import Flags, Floats
from hdviz.data import limits
from hdviz.data.dataset import Dataset, match_features
from hdviz.data.formats.source import Source, load
from hdviz.data.inference import headings
from hdviz.data.inference.proposal import Proposal, propose
from hdviz.data.inference.table import select
from hdviz.data.layout import Layout, LeftOut, Question, require_choice
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import named

__all__ = [
    "Dataset",
    "Layout",
    "LeftOut",
    "Proposal",
    "Question",
    "Source",
    "apply",
    "load",
    "match_features",
    "propose",
    "read_dataset",
]


def read_dataset(
    path: str | PathLike[str],
    labels: str | PathLike[str] | None = None,
    label: str | None = None,
    **corrections: Any,
) -> Dataset:
    """Read samples and their classes from a file as it was saved.

    Args:
        path: The data, in any format of docs/data-formats.md.
        labels: A second file that holds the classes.
        label: The column, or header row, that holds the classes.
        **corrections: Any other part of a `Layout`, such as `sheet` or `samples_in`.

    Raises:
        InputError: If the file cannot be read, is past a limit, or is ambiguous. For an ambiguous
            file the message names the argument to set and its choices.
    """
    layout = Layout(label=label, **corrections)
    return apply(propose(_load_path(path), None if labels is None else _load_path(labels), layout))


def _load_path(path: str | PathLike[str]) -> Source:
    file = Path(path)
    try:
        limits.check_bytes(file.stat().st_size)
        return load(file.read_bytes(), file.name)
    except OSError as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}. Check the path.") from error


def apply(proposal: Proposal) -> Dataset:
    """The data set that a proposal describes; an InputError while it has open questions."""
    if proposal.questions:
        raise InputError(" ".join(map(str, proposal.questions)))
    table, layout = proposal.table, proposal.layout
    given = [name or f"sample {number}" for number, name in enumerate(proposal.roles.ids, start=1)]
    ids = pd.Index(headings.made_unique(given), dtype="str", name="sample")
    labels = pd.Series(proposal.roles.classes, index=ids, dtype="str", name=layout.label or None)
    kept = _kept_samples(labels, layout)
    limits.check_dataset(int(kept.sum()), int(proposal.roles.is_feature.sum()))
    chosen = select(table.values, np.flatnonzero(kept), np.flatnonzero(proposal.roles.is_feature))
    values = np.array(chosen, order="C")
    value_notes = _clean_values(values)
    names = pd.Index(table.names, dtype="str")[proposal.roles.is_feature]
    subjects = _subjects(proposal, given, ids)[kept]
    cells = [cell or None for cell in proposal.roles.batches]
    batches = pd.Series(cells, index=ids, dtype="str", name=layout.batch or None)[kept]
    dropped = (LeftOut(name, "a sample left out on request") for name in ids[~kept])
    notes = [*_name_notes(proposal), *_class_notes(labels[kept]), *_subject_notes(subjects)]
    return Dataset(
        features=pd.DataFrame(values, index=ids[kept], columns=names, copy=False),
        labels=labels[kept],
        subjects=None if subjects.is_unique else subjects,
        left_out=(*proposal.left_out, *dropped),
        notes=tuple(
            n if isinstance(n, Note) else Note(n) for n in (*proposal.notes, *notes, *value_notes)
        ),
        layout=layout,
        batches=batches if batches.nunique() > 1 else None,
    )


def _kept_samples(labels: pd.Series, layout: Layout) -> Flags:
    for name in layout.drop_samples:
        require_choice("drop_samples", name, list(labels.index))
    for name in layout.drop_classes:
        require_choice("drop_classes", name, list(labels.dropna().unique()))
    kept = ~(labels.index.isin(layout.drop_samples) | labels.isin(layout.drop_classes).to_numpy())
    if not kept.any():
        raise InputError("No sample is left. Name fewer in drop_samples and drop_classes.")
    return kept


def _subjects(proposal: Proposal, given: list[str], ids: pd.Index) -> pd.Series:
    """The subject field where there is one; otherwise a repeated id is one subject."""
    fallback = ids if proposal.layout.subject else given
    subjects = [cell or name for cell, name in zip(proposal.roles.subjects, fallback, strict=True)]
    return pd.Series(subjects, index=ids, dtype="str", name="subject")


def _clean_values(values: Floats) -> list[str]:
    """Make infinite values missing, in place, and say what is wrong with the values."""
    notes = []
    if count := np.count_nonzero(infinite := np.isinf(values)):
        values[infinite] = np.nan
        notes.append(f"{count:,} infinite values are read as missing.")
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    if count := np.count_nonzero(np.isnan(lows)):
        notes.append(f"{count:,} features are missing in every sample.")
    if len(values) > 1 and not (lows < highs).any():
        notes.append("No feature varies between the samples, so nothing can tell classes apart.")
    return notes


def _name_notes(proposal: Proposal) -> list[str]:
    table = proposal.table
    if table.header is None:
        line = table.samples_in.removesuffix("s")
        return [f"No {line} was read as feature names. If one holds them, set header."]
    titles = np.array(table.titles, dtype=object)[proposal.roles.is_feature]
    dates = list(titles[headings.matches(titles.tolist(), headings.DATE)])
    covariates = list(titles[headings.matches(titles.tolist(), headings.COVARIATE)])
    repeated = [title for title, count in Counter(titles).items() if title and count > 1]
    remarks = [
        ("Some feature names are dates, as Excel makes of genes such as MARCH1 and SEPT2", dates),
        ("These count as features, unless they are added to leave_out", covariates),
        ("Repeated feature names are numbered (2), (3) and so on", repeated),
    ]
    return [f"{remark}: {named(names)}." for remark, names in remarks if names]


def _class_notes(labels: pd.Series) -> list[str]:
    counts = labels.value_counts()
    if counts.empty:
        opening = "No sample has a class. To train on these samples, set "
        return [Note(opening, Argument("label"), " or give a label file.", code="no_labels")]
    notes = []
    if len(counts) == 1:
        notes.append(f"There is only one class, {named(counts.index)}. Training needs two.")
    if len(small := counts.index[counts < 2]):
        notes.append(
            f"Too small to train on, with one sample: class {named(small)}. "
            "To go on without it, add it to drop_classes."
        )
    if len(alike := counts.index[counts.index.str.lower().duplicated(keep=False)]):
        notes.append(f"{named(alike)} differ only in case, and are read as different classes.")
    return notes


def _subject_notes(subjects: pd.Series) -> list[str]:
    note = (
        f"The {len(subjects):,} samples come from {subjects.nunique():,} subjects, "
        "so some are repeated measurements."
    )
    return [] if subjects.is_unique else [note]
