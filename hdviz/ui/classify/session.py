"""A visitor's data and settings. Settings live in the link; files only in the session's memory."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.covariates.screening import covariate_names
from hdviz.analysis.learners.procedure import TITLES, Procedure
from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.preprocessing.declaration import PreprocessingStep
from hdviz.analysis.preprocessing.pipeline import STEPS, Preprocessing
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.workbench import Workbench
from hdviz.data.examples import EXAMPLES
from hdviz.errors import InputError
from hdviz.model.parts import Choice, Number
from hdviz.ui.classify.reading import Reading, SavedModel, example_new_samples, example_reading
from hdviz.ui.classify.shelf import Shelf
from hdviz.ui.explore.settings import SEED
from hdviz.ui.runtime.memory import give_back_soon
from hdviz.ui.state import Linked, linked_choice, linked_flag, read_number

TABS = {
    "result": "Result",
    "data": "Data",
    "features": "Features",
    "predict": "Predict",
    "theory": "Theory",
    "report": "Report",
}


def step_number(name: str, number: Number) -> Number:
    """On the page, 0 stands for a step that is off."""
    off = getattr(Preprocessing, name) is None
    return replace(number, low=0 if off else number.low, help=STEPS[name].help)


def _linked_step(name: str, step: PreprocessingStep) -> Linked[Any]:
    default = getattr(Preprocessing, name)
    if isinstance(step.control, Number):
        number = step_number(name, step.control)
        zero = None if default is None else 0
        return Linked(step.link, default, lambda text: read_number(text, number) or zero)

    def write(value: object) -> str:
        return str(int(value) if isinstance(value, bool) else value).lower()

    values = {write(value): value for value in step.control}
    choice = Choice(name, dict.fromkeys(values, ""))
    return Linked(step.link, default, lambda text: values[choice.read(text, "It")], write)


EXAMPLE = linked_choice("example", EXAMPLES)
TAB = linked_choice("tab", TABS)
RULE = linked_choice("rule", TITLES)
PREPROCESSING = {name: _linked_step(name, step) for name, step in STEPS.items()}
# Whether the page shows the visitor's files. Without it, a link is to an example.
OWN_DATA = linked_flag("own")
_MOST_MODELS = 5


@dataclass
class Visitor:
    data: Shelf = field(default_factory=lambda: Shelf("data"))
    models: list[SavedModel] = field(default_factory=list)  # the one last shown first
    showing_model: bool = False
    # New samples belong to the training file or model that they were given for, by its `origin`.
    new: dict[str, Shelf] = field(default_factory=dict)
    # In the units of the data, so no part of the link. It holds for one reading and procedure.
    threshold: tuple[Hashable, float] = (None, 0)
    # Fields of `Analysis` that name classes or covariates, so no part of the link, by `origin`.
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)
    uploads: int = 0  # each upload gets fresh, empty boxes

    @property
    def shown_model(self) -> SavedModel | None:
        wanted = OWN_DATA.get() and (self.showing_model or not self.data.shown)
        return self.models[0] if wanted and self.models else None

    @property
    def has_files(self) -> bool:
        return bool(self.models) or any(shelf.held for shelf in (self.data, *self.new.values()))

    def show_model(self, model: SavedModel) -> None:
        self.models = list(dict.fromkeys([model, *self.models]))[:_MOST_MODELS]
        self.showing_model = True
        OWN_DATA.set(True)

    def show_data(self, slot: str | None = None) -> None:
        """What the shelf shows, or else another of the readings that it holds."""
        if slot:
            self.data.show(slot)
        self.showing_model = False
        OWN_DATA.set(True)

    def forget(self) -> None:
        for shelf in (self.data, *self.new.values()):
            shelf.clear()
        self.choices.clear()
        self.models, self.showing_model = [], False
        OWN_DATA.set(False)
        give_back_soon()


def visitor() -> Visitor:
    return st.session_state.setdefault("classify", Visitor())


def current_procedure() -> Procedure:
    return Procedure.of(RULE.get(), **{name: each.get() for name, each in PREPROCESSING.items()})


def current_reading() -> Reading:
    own = visitor().data.shown if OWN_DATA.get() else None
    return own or example_reading(EXAMPLE.get())


def _threshold_key() -> Hashable:
    return current_reading().serial, current_procedure()


def set_threshold(value: float) -> None:
    visitor().threshold = _threshold_key(), value


def set_choice(name: str, value: object) -> None:
    visitor().choices.setdefault(current_reading().origin, {})[name] = value


def _choices(origin: str, samples: Samples) -> dict[str, Any]:
    """Without the names that a correction of the reading has since taken away."""
    chosen = dict(visitor().choices.get(origin, {}))
    if len(samples.labels) != 2 or chosen.get("detected") not in samples.labels.tolist():
        chosen.pop("detected", None)
    if "consequences" in chosen:
        known = covariate_names(samples)
        chosen["consequences"] = tuple(name for name in chosen["consequences"] if name in known)
    return chosen


def current_analysis() -> Analysis:
    """The data now on the Classify page, with its settings."""
    reading = current_reading()
    if visitor().shown_model:
        raise InputError(
            "The Classify page is showing a saved model, which has no samples. Choose data there.",
            code="not_ready",
        )
    if reading.workbench is None:
        raise InputError(
            f"{reading.title} cannot be used yet. The Classify page says what it needs.",
            code="not_ready",
        )
    key, threshold = visitor().threshold
    return Analysis(
        reading.title,
        reading.workbench,
        current_procedure(),
        SEED.get(),
        reading.python,
        threshold if key == _threshold_key() else 0,
        **_choices(reading.origin, reading.workbench.samples),
    )


def current_training() -> Workbench | Fitted | None:
    """What new samples are read against."""
    model = visitor().shown_model
    return model.fitted if model else current_reading().workbench


def new_shelf() -> Shelf:
    origin = (visitor().shown_model or current_reading()).origin
    return visitor().new.setdefault(origin, Shelf("new"))


def follow_training_data() -> None:
    """New samples are read again when their training file is corrected, and go when it goes."""
    mine, training = visitor(), current_training()
    held = {each.origin for each in mine.data.held.values()} | {m.origin for m in mine.models}
    for gone in mine.new.keys() - EXAMPLES.keys() - held:
        mine.new.pop(gone).clear()
    if training:
        new_shelf().follow(training)


def current_new_samples() -> Reading | None:
    """The visitor's second file, or else the example's."""
    example = "" if visitor().shown_model else current_reading().example
    return new_shelf().shown or (example_new_samples(example) if example else None)
