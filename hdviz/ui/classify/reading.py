"""A file, the visitor's corrections to its layout, and what comes of the two."""

import functools
import itertools
from dataclasses import dataclass, field, replace
from typing import Any

from hdviz.data.examples import EXAMPLES
from hdviz.data.reading import Dataset, Layout, Proposal, Source, apply, match_features, propose
from hdviz.errors import InputError
from hdviz.report.analyses import Analyses, NewSamples
from hdviz.report.data_sentences import describe_data
from hdviz.report.script import read_call

MOST_CLASSES = 50
_serials = itertools.count()

_OF_LABELS = ("label", "subject", "label_sheet", "label_id", "cls_order", "drop_classes")
_BY_NAME = ("sample_id", "label", "subject", "leave_out", "keep", "drop_samples", "drop_classes")
# A correction undoes those that name what it renames.
_UNDOES = {
    "sheet": ("skip_rows", "samples_in", "header", *_BY_NAME),
    "separator": ("header", *_BY_NAME),
    "skip_rows": ("header", *_BY_NAME),
    "samples_in": ("header", *_BY_NAME),
    "header": _BY_NAME,
    "sample_id": ("drop_samples",),
    "label": ("drop_classes",),
    "label_sheet": ("label", "label_id", "subject", "drop_classes"),
}


@dataclass(eq=False)
class Reading:
    """Goes as far as it can when it is made. With `training`, the file holds new samples."""

    source: Source
    labels: Source | None = None
    corrections: Layout = field(default_factory=Layout)
    training: Analyses | None = None
    allow_absent: bool = False
    example: str = ""  # a key of EXAMPLES

    def __post_init__(self) -> None:
        # For keys: a menu that keeps its key while its texts change reports a choice nobody made.
        self.serial = next(_serials)
        self.proposal: Proposal | None = None
        self.data: Dataset | None = None
        self.analyses: Analyses | None = None
        self.new: NewSamples | None = None
        self.problem = ""
        try:
            self._read()
        except InputError as error:
            self.problem = str(error)
        self.size = describe_data(self.data) if self.data else ""

    def _read(self) -> None:
        known = self.training.data.features.columns.tolist() if self.training else []
        self.proposal = propose(self.source, self.labels, self.corrections, known)
        if self.proposal.questions:
            return
        self.data = apply(self.proposal)
        if self.training:
            matched = match_features(self.data, self.training.data, allow_absent=self.allow_absent)
            self.new = NewSamples(self.training.samples, matched)
        elif (classes := self.data.labels.nunique()) > MOST_CLASSES:
            raise InputError(
                f"There are {classes:,} classes, and this page shows at most {MOST_CLASSES}. Set "
                "label to another field, or use hdviz.DistanceClassifier in Python."
            )
        else:
            self.analyses = Analyses(self.data)

    @property
    def usable(self) -> bool:
        return bool(self.analyses or self.new)

    @property
    def title(self) -> str:
        return EXAMPLES[self.example].title if self.example else self.source.name

    def corrected(self, part: str, value: Any) -> "Reading":
        changes: dict[str, Any] = dict.fromkeys(_UNDOES.get(part, ())) | {part: value}
        return replace(self, corrections=replace(self.corrections, **changes))

    def with_labels(self, labels: Source | None) -> "Reading":
        undone: dict[str, Any] = dict.fromkeys(_OF_LABELS)
        return replace(self, labels=labels, corrections=replace(self.corrections, **undone))

    @property
    def python(self) -> str:
        """An expression that repeats the reading."""
        if self.example:
            return f"EXAMPLES[{self.example!r}].{'new_samples' if self.training else 'read'}()"
        layout = self.data.layout if self.data else self.corrections
        # What the reader leaves out by itself can run to thousands of names.
        arguments = replace(layout, leave_out=self.corrections.leave_out).arguments()
        return read_call(self.source.name, self.labels.name if self.labels else None, arguments)


@functools.cache
def example_reading(key: str) -> Reading:
    """All visitors share it, and so every result that any of them has waited for."""
    return Reading(EXAMPLES[key].source(), example=key)


@functools.cache
def example_new_samples(key: str) -> Reading | None:
    if not (file := EXAMPLES[key].new_samples_file):
        return None
    source = replace(EXAMPLES[key], file=file).source()
    return Reading(source, training=example_reading(key).analyses, example=key)
