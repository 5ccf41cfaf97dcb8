"""Classes for new samples, from the data on the page or from a saved model."""

import io
from collections.abc import Mapping

import pandas as pd
import streamlit as st

from hdviz.analysis.procedure import Fitted
from hdviz.analysis.training.storage import SUFFIX, save_model
from hdviz.jobs import Job
from hdviz.phrases import counted
from hdviz.report.case import Case
from hdviz.report.new_samples import Classified, at_threshold, unlabelled_rows
from hdviz.report.panels.panel import Panel
from hdviz.report.panels.predictions import (
    external_panels,
    forecast_for,
    new_batch_panels,
    new_map_panels,
    prediction_panels,
)
from hdviz.ui.classify import understood
from hdviz.ui.classify.downloads import download_button, offer_csv
from hdviz.ui.classify.placeholders import Placeholders, halves
from hdviz.ui.classify.positive import default_positive
from hdviz.ui.classify.reading import Reading, SavedModel
from hdviz.ui.classify.session import current_new_samples, new_shelf
from hdviz.ui.classify.tabs.result import threshold_slider
from hdviz.ui.classify.uploads import show_refusal, upload_box
from hdviz.ui.classify.wording import CONTROLS
from hdviz.ui.text import as_text


def new_samples_box() -> None:
    hint = "Features are matched by name, in any order. A label file can come with them."
    upload_box("New samples", "new", hint)


def _about(file: Reading | None, otherwise: str) -> None:
    if file is None:
        st.markdown(otherwise)
    elif file.example:
        st.markdown("The example comes with samples that were kept out of its training.")
    else:
        st.markdown(as_text(f"{file.title}: {file.size}" if file.size else file.title))
        understood.show_needs(new_shelf(), file)
        understood.show_notes(file)


def _outcome(places: Placeholders, job: Job[Classified]) -> None:
    def remedy() -> None:
        if job.problem.argument == "allow_absent":
            st.button(CONTROLS["allow_absent"], on_click=new_shelf().allow_absent)

    places.grid(prediction_panels(job), ["outcome"], ["new-notes"])
    places.when_ready([job], remedy, quiet=True)


def _predictions(places: Placeholders, job: Job[Classified], beside: Mapping[str, Panel]) -> None:
    left, right = halves("predictions") if beside else (st.container(), st.empty())
    with left:
        places.grid(prediction_panels(job), ["predictions"], ["assumption"])
        offer_csv(places, "Predictions", "predictions.csv", job, lambda forecast: forecast.table)
    with right:
        places.grid(beside, list(beside))


def _external(places: Placeholders, job: Job[Classified], labels: pd.Index, positive: int) -> None:
    def draw() -> None:
        if job.value and job.value.external:
            st.header("External validation", anchor=False)
            rows = ["external-confusion", "external-roc"], ["external-classes", "external-auc"]
            places.grid(external_panels(job, labels, positive), ["external"], *rows)

    places.when_ready([job], draw, quiet=True)


def _file_controls() -> None:
    shelf = new_shelf()
    if shelf.shown:
        with st.expander("How this file was read", expanded=not shelf.shown.usable):
            understood.show_understood(shelf, shelf.shown)
            understood.label_box(shelf)
        st.button("Remove this file", on_click=shelf.clear, icon=":material/delete:")


def _model_bytes(model: Fitted) -> bytes:
    save_model(model, file := io.BytesIO())
    return file.getvalue()


def _keep_the_model(case: Case, places: Placeholders) -> None:
    job = case.trials[0].model

    def draw() -> None:
        if job.value is None:
            return
        model = at_threshold(job.value, case.threshold)
        download_button("Download the model", f"model{SUFFIX}", lambda: _model_bytes(model))
        holds = "the training samples' values" if model.holds_samples else "no training sample"
        st.caption(
            "Drop it on this page later to classify new samples without these data. It needs "
            f"{counted(len(model.needed), 'feature')}, and holds {holds}."
        )

    st.header("The model", anchor=False)
    left, right = halves("model")
    with left:
        places.when_ready([job], draw)
    if len(case.samples.labels) == 2:
        with right:
            threshold_slider(case, places)


def predict_tab(case: Case, places: Placeholders) -> None:
    file, rows = current_new_samples(), unlabelled_rows(case.analyses)
    new = file.new if file else rows
    about, box = halves("new", [2.7, 1])
    with box:
        new_samples_box()
    show_refusal(new_shelf())
    with about:
        unlabelled = "These are the rows of your data that have no class."
        none = (
            "Upload new samples with the same features, or leave their class empty in the data. "
            "If their true classes come with them, they serve as an external validation."
        )
        _about(file, unlabelled if rows else none)
        if job := new and forecast_for(case, new):
            _outcome(places, job)
            places.grid(new_batch_panels(case), ["new-batch"])
    with st.container(key="optional-predictions"):
        if new and job:
            _predictions(places, job, new_map_panels(case, new))
    _keep_the_model(case, places)
    if job:
        _external(places, job, case.samples.labels, case.positive)
    _file_controls()


def predict_with_model(model: SavedModel, places: Placeholders) -> None:
    file = current_new_samples()
    show_refusal(new_shelf())
    _about(file, "Upload new samples. If their true classes come with them, they test the model.")
    if file and file.new:
        _outcome(places, job := file.new.forecast(model.job))
        _predictions(places, job, {})
        _external(places, job, model.fitted.labels, default_positive(model.fitted.labels))
    _file_controls()
