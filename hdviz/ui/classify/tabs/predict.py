"""Classes for new samples, from the data on the page or from a saved model."""

import io
from collections.abc import Mapping

import pandas as pd
import streamlit as st

from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.models.storage import SUFFIX, save_model
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.new_samples import Classified, at_threshold, unlabelled_rows
from hdviz.analysis.validation.positive import positive_class
from hdviz.jobs import Job
from hdviz.phrases import counted
from hdviz.report.exhibits.exhibit import Exhibit
from hdviz.report.exhibits.predictions import (
    external_exhibits,
    forecast_for,
    new_batch_exhibits,
    new_map_exhibits,
    prediction_exhibits,
)
from hdviz.report.exhibits.results import result_exhibits
from hdviz.ui.classify import understood
from hdviz.ui.classify.downloads import download_button, offer_csv
from hdviz.ui.classify.placeholders import Placeholders, halves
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

    places.grid(prediction_exhibits(job), ["outcome"], ["new-notes"])
    places.when_ready([job], remedy, quiet=True)


def _predictions(places: Placeholders, job: Job[Classified], beside: Mapping[str, Exhibit]) -> None:
    left, right = halves("predictions") if beside else (st.container(), st.empty())
    with left:
        places.grid(prediction_exhibits(job), ["predictions"], ["assumption"])
        offer_csv(places, "Predictions", "predictions.csv", job, lambda forecast: forecast.table)
    with right:
        places.grid(beside, list(beside))


def _external(places: Placeholders, job: Job[Classified], labels: pd.Index, positive: int) -> None:
    def draw() -> None:
        if job.value and job.value.external:
            st.header("External validation", anchor=False)
            rows = ["external-confusion", "external-roc"], ["external-classes", "external-auc"]
            places.grid(external_exhibits(job, labels, positive), ["external"], *rows)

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


def _keep_the_model(analysis: Analysis, places: Placeholders) -> None:
    job = analysis.evaluations[0].model

    def draw() -> None:
        if job.value is None:
            return
        model = at_threshold(job.value, analysis.threshold)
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
        if len(analysis.samples.labels) == 2:
            threshold_slider(analysis, places)
    with right:
        places.grid(result_exhibits(analysis), ["calibration"])


def predict_tab(analysis: Analysis, places: Placeholders) -> None:
    file, rows = current_new_samples(), unlabelled_rows(analysis.workbench)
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
        if job := new and forecast_for(analysis, new):
            _outcome(places, job)
            places.grid(new_batch_exhibits(analysis), ["new-batch"])
    with st.container(key="optional-predictions"):
        if new and job:
            _predictions(places, job, new_map_exhibits(analysis, new))
    _keep_the_model(analysis, places)
    if job:
        _external(places, job, analysis.samples.labels, analysis.positive)
    _file_controls()


def predict_with_model(model: SavedModel, places: Placeholders) -> None:
    file = current_new_samples()
    show_refusal(new_shelf())
    _about(file, "Upload new samples. If their true classes come with them, they test the model.")
    if file and file.new:
        _outcome(places, job := file.new.forecast(model.job))
        _predictions(places, job, {})
        _external(places, job, model.fitted.labels, positive_class(model.fitted.labels))
    _file_controls()
