"""The choice of data, rule and preprocessing."""

from typing import Any

import streamlit as st

from hdviz.analysis.learners.procedure import TITLES
from hdviz.analysis.preprocessing.declaration import PreprocessingStep
from hdviz.analysis.preprocessing.pipeline import STEPS
from hdviz.data.examples import EXAMPLES
from hdviz.model.parts import Number
from hdviz.ui.classify import session
from hdviz.ui.classify.reading import Reading
from hdviz.ui.state import Linked
from hdviz.ui.text import as_text
from hdviz.ui.widgets import choose, control, number_control


def classify_sidebar() -> None:
    with st.sidebar:
        _data_choice(session.current_reading())
        if session.visitor().shown_model:
            return
        rules = TITLES | {"corrected": f"{TITLES['corrected']} (the paper's)"}
        hint = "The automatic choice averages the rules that do best, and is validated as a whole."
        choose("Rule", "classify-rule", rules, session.RULE.get(), session.RULE.set, help=hint)
        _preprocessing()


def _pick_data(key: str) -> None:
    visitor = session.visitor()
    models = {model.origin: model for model in visitor.models}
    if key in EXAMPLES:
        session.OWN_DATA.set(False)
        session.EXAMPLE.set(key)
    elif key in models:
        visitor.show_model(models[key])
    else:
        visitor.show_data(key)


def _data_choice(reading: Reading) -> None:
    visitor = session.visitor()
    own = visitor.data.held
    titles = {key: f"{held.files} (replaced)" for key, held in own.items()}
    endings = {"ready": "", "draft": " (not ready)"}
    titles |= {key: own[key].title + end for key, end in endings.items() if key in own}
    titles |= {model.origin: model.name for model in visitor.models}
    titles |= {key: f"Example: {example.title}" for key, example in EXAMPLES.items()}
    shown = reading.example or ("ready" if reading is visitor.data.ready else "draft")
    shown = visitor.shown_model.origin if visitor.shown_model else shown
    key = "-".join(["classify-data", str(visitor.uploads), *(str(r.serial) for r in own.values())])
    choose("Data", key, titles, shown, _pick_data)
    if shown in EXAMPLES:
        example = EXAMPLES[reading.example]
        st.caption(as_text(f"{example.description} {example.credit}"))
    if visitor.has_files:
        st.caption("Your files stay in this session's memory: never on disk, or in the link.")
        st.button("Forget my files", on_click=visitor.forget, icon=":material/delete:")


def _preprocessing() -> None:
    st.subheader("Preprocessing", anchor=False)
    step_controls(for_gaps=False)
    st.caption(
        "Whatever learns from the data, including filling in missing values, is repeated in each "
        "fold. Trying many settings and reporting the best flatters it."
    )


def step_controls(for_gaps: bool) -> None:
    """A control for each preprocessing step, from what it declares."""
    for name, step in STEPS.items():
        if step.for_gaps == for_gaps:
            _step_control(name, step, session.PREPROCESSING[name])


def _step_control(name: str, step: PreprocessingStep, linked: Linked[Any]) -> None:
    key, hint = f"classify-{name}", step.help or None
    if isinstance(step.control, Number):
        number = session.step_number(name, step.control)
        number_control(
            number,
            key,
            linked.get() or 0,
            lambda value: linked.set(linked.read(str(value))),
            number.whole,
            step.label,
        )
    elif list(step.control) == [False, True]:
        control(st.toggle, step.label, key, linked.get(), linked.set, help=hint)
    else:
        titles = {linked.write(value): option.title for value, option in step.control.items()}
        choose(
            step.label,
            key,
            titles,
            linked.write(linked.get()),
            lambda text: linked.set(linked.read(text)),
            help=hint,
        )
