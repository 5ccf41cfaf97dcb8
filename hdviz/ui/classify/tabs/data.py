"""How the file was read, what the check of the data found, and the batches."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from hdviz.analysis.covariates.screening import covariate_names, likely_consequences
from hdviz.analysis.upload.analysis import Analysis
from hdviz.errors import Note
from hdviz.jobs import Job
from hdviz.phrases import listed
from hdviz.report.exhibits.checks import batch_exhibits, check_exhibits
from hdviz.report.exhibits.covariates import covariate_exhibits
from hdviz.ui.classify import understood
from hdviz.ui.classify.placeholders import Placeholders
from hdviz.ui.classify.reading import Reading
from hdviz.ui.classify.session import current_reading, set_choice, visitor
from hdviz.ui.classify.sidebar import step_controls
from hdviz.ui.classify.wording import worded
from hdviz.ui.text import as_text
from hdviz.ui.widgets import control

_MOST_MARKS = 4


def show_needs(reading: Reading) -> None:
    with st.container():
        understood.show_needs(visitor().data, reading)
        _offer_marks([reading.problem])
        understood.show_notes(reading)


def show_reading(reading: Reading) -> None:
    shelf = visitor().data
    labelled = reading.labels or (reading.data and reading.data.class_counts)
    first = st.container()
    understood.show_understood(shelf, reading)
    if not reading.example:
        with st.container() if labelled else first:
            understood.label_box(shelf)


def show_warnings(places: Placeholders, job: Job[Any]) -> None:
    """The notes of the job's value, once it has one."""

    def draw() -> None:
        if job.value and job.value.notes:
            st.warning("\n\n".join(map(worded, job.value.notes)), icon=":material/warning:")
            _offer_marks(job.value.notes)

    places.when_ready([job], draw, quiet=True)


def _offer_marks(notes: Sequence[Note]) -> None:
    """One click counts the values that the notes name as missing."""
    reading = current_reading()
    values = [value for note in notes for value in getattr(note, "values", ())]
    marks = [repr(float(value)).removesuffix(".0") for value in values]
    if marks and not reading.example:
        label = as_text(f"Count {listed(marks, _MOST_MARKS)} as missing")
        change = ("missing", (*reading.corrections.missing, *marks))
        st.button(label, "count-missing", on_click=visitor().data.correct, args=change)


def consequences_control(analysis: Analysis) -> None:
    samples = analysis.samples
    chosen = (
        likely_consequences(samples) if analysis.consequences is None else analysis.consequences
    )
    control(
        st.multiselect,
        "Consequences of the class",
        f"classify-consequences-{current_reading().serial}",
        list(chosen),
        lambda names: set_choice("consequences", tuple(names)),
        options=covariate_names(samples),
        placeholder="None",
        width=420,
        help="A grade or a second outcome follows from the class, so it cannot explain a result. "
        "Anything else that differs between the classes could.",
    )


def data_tab(analysis: Analysis, places: Placeholders) -> None:
    reading = current_reading()
    show_needs(reading)
    show_warnings(places, analysis.workbench.check)
    show_reading(reading)
    exhibits = check_exhibits(analysis)
    st.header("Check of the data", anchor=False)
    places.grid(exhibits, ["missing-samples", "missing-features"])
    if analysis.samples.missing:
        with st.container(width=420):
            step_controls(for_gaps=True)
    places.grid(exhibits, ["outlying-cells"], ["outlying-samples"], ["copies"], ["clear"])
    st.header("What else differs between the classes", anchor=False)
    covariates = covariate_exhibits(analysis)
    places.grid(covariates, ["participants"])
    consequences_control(analysis)
    places.grid(covariates, ["baseline"])
    if batches := batch_exhibits(analysis):
        st.header("Batches", anchor=False)
        places.grid(batches, ["batch-summary"], ["batches", "batch-map"], ["batch-errors"])
