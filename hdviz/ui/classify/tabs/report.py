"""The report, its methods paragraph and its Python."""

import streamlit as st

from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.new_samples import unlabelled_rows
from hdviz.data.examples import EXAMPLES
from hdviz.report.document.html import Report
from hdviz.ui.classify.downloads import download_button
from hdviz.ui.classify.placeholders import Placeholders
from hdviz.ui.classify.session import current_new_samples, current_reading, set_choice
from hdviz.ui.classify.understood import reading_notes
from hdviz.ui.classify.wording import in_page_terms
from hdviz.ui.text import as_text
from hdviz.ui.widgets import control


def _report(analysis: Analysis) -> Report:
    reading, file = current_reading(), current_new_samples()
    notes = [EXAMPLES[reading.example].credit] if reading.example else []
    notes += map(in_page_terms, reading_notes(reading))
    if file and file.new:
        notes += [f"{file.title}: {in_page_terms(note)}" for note in reading_notes(file)]
    return Report(analysis, file.new if file else unlabelled_rows(analysis.workbench), notes)


def _prevalence(analysis: Analysis) -> None:
    control(
        st.number_input,
        as_text(f"Prevalence of “{analysis.samples.labels[analysis.positive]}”, in percent"),
        f"classify-prevalence-{current_reading().serial}",
        analysis.prevalence and float(f"{100 * analysis.prevalence:.10g}"),
        lambda given: set_choice("prevalence", given / 100 if given else None),
        min_value=0.0,
        max_value=99.99,
        step=1.0,
        format="%g",
        placeholder="Optional: it adds predictive values",
        width=360,
        help="How common that class is where the classifier will be used.",
    )


def report_tab(analysis: Analysis, places: Placeholders) -> None:
    report, chosen = _report(analysis), analysis.evaluations[0]

    def fill() -> None:
        text = report.methods() if chosen.verdict.value else chosen.verdict.problem
        methods.code(text or places.pending, None, wrap_lines=True)

    def download() -> None:
        name, possible = "hdviz-report.html", chosen.result is not None
        download_button("Download the report", name, report.html, disabled=not possible)

    st.markdown("One HTML file with every chart and table of these tabs. It opens offline.")
    if len(analysis.samples.labels) == 2:
        _prevalence(analysis)
        if analysis.prevalence:
            places.grid(report.sections["Result"], ["threshold"])
    places.when_ready(report.jobs, download, anyway=True)
    st.subheader("Methods", anchor=False)
    methods = st.empty()
    places.watch(report.methods_jobs, fill)
    fill()
    st.subheader("Python that reproduces this", anchor=False)
    st.code(report.python)
