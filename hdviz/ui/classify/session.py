"""A visitor's data and settings. Settings live in the link; files only in the session's memory."""

from dataclasses import dataclass, field, replace

import streamlit as st

from hdviz.analysis.estimates import Study
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import TITLES, Procedure
from hdviz.data.examples import EXAMPLES
from hdviz.data.limits import MAX_LINES
from hdviz.errors import InputError
from hdviz.model.parts import Number
from hdviz.report.case import Case
from hdviz.report.panels.theory import survey_of
from hdviz.ui.classify.reading import Reading, example_new_samples, example_reading
from hdviz.ui.classify.shelf import Shelf
from hdviz.ui.explore.settings import SEED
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
# Says only that the example was not what the page showed, so that a reload can say so too.
OWN_DATA = linked_flag("own")
SELECT = linked_number("select", 0, FEATURES_KEPT)


@dataclass
class Visitor:
    data: Shelf = field(default_factory=lambda: Shelf("data"))
    # New samples belong to the training file that they were given for, by its `origin`.
    new: dict[str, Shelf] = field(default_factory=dict)
    uploads: int = 0  # each upload gets fresh, empty boxes

    @property
    def has_files(self) -> bool:
        return any(shelf.held for shelf in (self.data, *self.new.values()))

    def forget(self) -> None:
        for shelf in (self.data, *self.new.values()):
            shelf.clear()
        OWN_DATA.set(False)


def visitor() -> Visitor:
    return st.session_state.setdefault("classify", Visitor())


def current_procedure() -> Procedure:
    normalise = None if NORMALISE.get() == "none" else NORMALISE.get()
    steps = Preprocessing(LOG.get(), normalise, SCALE.get(), SELECT.get() or None)
    return Procedure(RULE.get(), steps)


def current_reading() -> Reading:
    return visitor().data.shown or example_reading(EXAMPLE.get())


def current_case() -> Case:
    """The data now on the Classify page, with its settings."""
    reading = current_reading()
    if reading.analyses is None:
        raise InputError(
            f"{reading.title} cannot be used yet. The Classify page says what it needs.",
            code="not_ready",
        )
    return Case(reading.title, reading.analyses, current_procedure(), SEED.get(), reading.python)


def new_shelf() -> Shelf:
    return visitor().new.setdefault(current_reading().origin, Shelf("new"))


def follow_training_data() -> None:
    """New samples are read again when their training file is corrected, and go when it goes."""
    mine, reading = visitor(), current_reading()
    for gone in mine.new.keys() - EXAMPLES.keys() - {r.origin for r in mine.data.held.values()}:
        mine.new.pop(gone).clear()
    shelf = new_shelf()
    if reading.analyses and (new := shelf.shown) and new.training is not reading.analyses:
        shelf.clear()
        shelf.put(replace(new, training=reading.analyses))


def current_new_samples() -> Reading | None:
    """The visitor's second file, or else the example's."""
    example = current_reading().example
    return new_shelf().shown or (example_new_samples(example) if example else None)


def current_study() -> tuple[str, Study]:
    """The plain-text title and the study of the data now on the Classify page."""
    case = current_case()
    return case.title, survey_of(case).study.result()
