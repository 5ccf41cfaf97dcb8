"""A file, the visitor's corrections to its layout, and what comes of the two."""

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.upload.new_samples import NewSamples
from hdviz.analysis.upload.workbench import Workbench
from hdviz.data.examples import EXAMPLES, example_source
from hdviz.data.layout import OF_LABELS, UNDOES
from hdviz.data.reading import Dataset, Layout, Proposal, Source, apply, propose
from hdviz.errors import Argument, InputError, Note
from hdviz.jobs import Job
from hdviz.report.document.script import read_call
from hdviz.report.sentences.data import describe_data

MOST_CLASSES = 50
_LABEL_SHARE = 0.6  # A file with more features than this share of a table's is another table.
_serials = itertools.count()


def _over(inherited: Layout, corrections: Layout) -> Layout:
    """New samples are read as their training file was, but for their own corrections."""
    marks = tuple(dict.fromkeys([*inherited.missing, *corrections.missing]))
    return replace(replace(inherited, **corrections.arguments()), missing=marks)


class SavedModel:
    """A model from a file, in the place of training data."""

    def __init__(self, name: str, fitted: Fitted) -> None:
        self.name, self.fitted, self.origin = name, fitted, f"model {next(_serials)}"
        self.job = Job.of("Loading the model.", lambda: fitted)


@dataclass(eq=False)
class Reading:
    """Goes as far as it can when it is made. With `training`, the file holds new samples."""

    source: Source
    labels: Source | None = None
    corrections: Layout = field(default_factory=Layout)
    training: Workbench | Fitted | None = None
    allow_absent: bool = False
    example: str = ""  # a key of EXAMPLES
    # The corrections that a change of some part undid, by that part and its value before.
    set_aside: Mapping[tuple[str, Any], Mapping[str, Any]] = field(default_factory=dict)
    # Which example or upload this is, whatever is corrected.
    origin: str = field(default_factory=lambda: f"upload {next(_serials)}")

    def __post_init__(self) -> None:
        # For keys: a menu that keeps its key while its texts change reports a choice nobody made.
        self.serial = next(_serials)
        self.proposal: Proposal | None = None
        self.data: Dataset | None = None
        self.workbench: Workbench | None = None
        self.new: NewSamples | None = None
        self.problem = Note()
        try:
            self._read()
        except InputError as error:
            self.problem = error.note
        self.size = describe_data(self.data) if self.data else ""

    def _read(self) -> None:
        training = self.training.data if isinstance(self.training, Workbench) else self.training
        inherited, known = Layout(), pd.Index([])
        if isinstance(training, Dataset):
            inherited, known = training.layout.for_new_samples(), training.features.columns
        elif training:
            inherited, known = training.reading, training.needed
        if self.source.format != "AnnData":
            inherited = replace(inherited, sheet=None)
        layout = _over(inherited, self.corrections)
        self.proposal = propose(self.source, self.labels, layout, known.tolist())
        if self.proposal.questions:
            return
        self.data = apply(self.proposal)
        if training is not None:
            self.new = NewSamples(self.data, training, self.python, self.allow_absent)
        elif (classes := self.data.labels.nunique()) > MOST_CLASSES:
            raise InputError(
                f"There are {classes:,} classes, and this page shows at most {MOST_CLASSES}. Set ",
                Argument("label"),
                " to another field, or use hdviz.DistanceClassifier in Python.",
                code="too_many_classes",
            )
        else:
            self.workbench = Workbench(self.data)

    @property
    def usable(self) -> bool:
        return bool(self.workbench or self.new)

    @property
    def labelled(self) -> bool:
        return bool(self.usable and self.data and self.data.labels.notna().any())

    @property
    def features(self) -> set[str]:
        """As far as the file has been understood."""
        if self.proposal is None:
            return set()
        return set(itertools.compress(self.proposal.table.names, self.proposal.roles.is_feature))

    @property
    def values(self) -> int:
        return self.proposal.table.grid.kinds.size if self.proposal else 0

    def continues(self, other: "Reading") -> bool:
        """Whether it holds all the files that the other does."""
        return all(
            file in (None, self.source, self.labels) for file in (other.source, other.labels)
        )

    def dwarfs(self, other: "Reading") -> bool:
        """Whether the other has few fields of numbers, and not this table's features."""
        ours = (self.with_labels(None) if self.labels and not self.proposal else self).features
        theirs = other.features
        return len(theirs) <= _LABEL_SHARE * len(ours) and 2 * len(theirs & ours) <= len(theirs)

    def labelled_by(self, other: "Reading") -> "Reading | None":
        """With the other as its label file, if that names its samples or gives its only classes."""
        if not self.dwarfs(other):
            return None
        joined = self.with_labels(other.source)
        if not (proposal := joined.proposal):
            return None
        by_id = bool(proposal.layout.label_id) and 2 * proposal.roles.matched > len(
            proposal.roles.ids
        )
        return joined if by_id or (joined.labelled and not self.labelled) else None

    @property
    def title(self) -> str:
        return EXAMPLES[self.example].title if self.example else self.source.name

    @property
    def files(self) -> str:
        return f"{self.title} with {self.labels.name}" if self.labels else self.title

    def corrected(self, part: str, value: Any) -> "Reading":
        """Going back to a part's earlier value brings back the corrections that went with it."""
        undone, set_aside = UNDOES.get(part, ()), dict(self.set_aside)
        before = [self.corrections, *([self.proposal.layout] if self.proposal else [])]
        for layout in before if undone else ():
            set_aside[part, getattr(layout, part)] = {
                name: getattr(self.corrections, name) for name in undone
            }
        restored = set_aside.get((part, value), dict.fromkeys(undone)) if undone else {}
        corrections = replace(self.corrections, **restored, **{part: value})
        return replace(self, corrections=corrections, set_aside=set_aside)

    def with_labels(self, labels: Source | None) -> "Reading":
        undone: dict[str, Any] = dict.fromkeys((*OF_LABELS, "label_sheet", "cls_order"))
        corrections = replace(self.corrections, **undone)
        return replace(self, labels=labels, corrections=corrections, set_aside={})

    @property
    def python(self) -> str:
        """An expression that repeats the reading."""
        if self.example:
            part = ", part='new'" if self.training else ""
            return f"hdviz.load_example({self.example!r}{part})"
        layout = self.data.layout if self.data else self.corrections
        arguments = layout.arguments()
        return read_call(self.source.name, self.labels.name if self.labels else None, arguments)


@functools.cache
def example_reading(key: str) -> Reading:
    """All visitors share it, and so every result that any of them has waited for."""
    return Reading(example_source(key), example=key, origin=key)


@functools.cache
def example_new_samples(key: str) -> Reading | None:
    if not EXAMPLES[key].new_samples_file:
        return None
    source = example_source(key, "new")
    return Reading(source, training=example_reading(key).workbench, example=key)
