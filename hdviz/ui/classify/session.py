"""A visitor's data and settings. Settings live in the link; files only in the session's memory."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import streamlit as st

from hdviz.analysis.estimates import Study
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import TITLES, Procedure
from hdviz.data.examples import EXAMPLES
from hdviz.data.limits import MAX_LINES
from hdviz.errors import InputError
from hdviz.model.parts import Number
from hdviz.report.analyses import Survey
from hdviz.ui.classify.reading import Reading, example_new_samples, example_reading
from hdviz.ui.state import linked_choice, linked_flag, linked_number

TABS = {
    "result": "Result",
    "data": "Data",
    "features": "Features",
    "predict": "Predict",
    "theory": "Theory",
    "report": "Report",
}
NORMALISING = {"none": "None", "standard": "Mean 0, variance 1", "rank": "Ranks"}
FEATURES_KEPT = Number(
    "Features to keep",
    0,
    MAX_LINES,
    (0, 1000),
    10,
    "0 keeps them all. Those with the largest F statistic are chosen afresh in each fold.",
    whole=True,
)

EXAMPLE = linked_choice("example", EXAMPLES)
TAB = linked_choice("tab", TABS)
RULE = linked_choice("rule", TITLES)
LOG = linked_flag("log2")
NORMALISE = linked_choice("normalise", NORMALISING)
SCALE = linked_flag("scaled")
SELECT = linked_number("select", 0, FEATURES_KEPT)


@dataclass
class Shelf:
    """At most two readings: the last that could be used, and a later one that cannot be yet."""

    name: str
    ready: Reading | None = None
    draft: Reading | None = None
    shown: Reading | None = None  # one of those two, or None for the bundled example
    refusal: str = ""  # why the last file was not taken

    def show(self, reading: Reading | None) -> None:
        self.shown, self.refusal = reading, ""

    def put(self, reading: Reading) -> None:
        self.ready, self.draft = (reading, None) if reading.usable else (self.ready, reading)
        self.show(reading)

    def clear(self) -> None:
        self.ready = self.draft = None
        self.show(None)


@dataclass
class Visitor:
    data: Shelf = field(default_factory=lambda: Shelf("data"))
    new: Shelf = field(default_factory=lambda: Shelf("new"))
    uploads: int = 0  # each upload gets fresh, empty boxes
    example_surveys: dict[str, Callable[[Preprocessing], Survey]] = field(default_factory=dict)


def visitor() -> Visitor:
    return st.session_state.setdefault("classify", Visitor())


def current_procedure() -> Procedure:
    normalise = None if NORMALISE.get() == "none" else NORMALISE.get()
    steps = Preprocessing(LOG.get(), normalise, SCALE.get(), SELECT.get() or None)
    return Procedure(RULE.get(), steps)


def current_reading() -> Reading:
    return visitor().data.shown or example_reading(EXAMPLE.get())


def current_new_samples(reading: Reading) -> Reading | None:
    """The visitor's second file, read against these training data, or else the example's."""
    shelf = visitor().new
    if (new := shelf.shown) and new.training is not reading.analyses:
        matched = replace(new, training=reading.analyses)
        shelf.clear()
        shelf.put(matched)
    return shelf.shown or (example_new_samples(reading.example) if reading.example else None)


def current_study() -> tuple[str, Study]:
    """The plain-text title and the study of the data now on the Classify page."""
    reading, steps = current_reading(), current_procedure().preprocessing
    if reading.analyses is None:
        raise InputError(
            f"{reading.title} cannot be used yet. The Classify page says what it needs."
        )
    survey: Callable[[Preprocessing], Survey] = reading.analyses.survey
    if reading.example:
        # Other visitors can push an example's survey out of the memory that they share.
        survey = visitor().example_surveys.setdefault(reading.example, lru_cache(1)(survey))
    return reading.title, survey(steps).study.result()
