"""The page's tabs. Only the one on view is worked out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from hdviz.data.examples import EXAMPLES
from hdviz.jobs import Job
from hdviz.report.case import Case
from hdviz.report.document import Report
from hdviz.report.panels.features import feature_panels
from hdviz.report.panels.panel import Panel
from hdviz.report.panels.predictions import prediction_panels
from hdviz.report.panels.results import result_panels
from hdviz.report.panels.theory import THEORY_ROWS, theory_panels
from hdviz.report.script import python_script
from hdviz.report.spreadsheets import spreadsheet_csv
from hdviz.ui.classify import understood
from hdviz.ui.classify.placeholders import Placeholders
from hdviz.ui.classify.reading import Reading
from hdviz.ui.classify.session import current_new_samples, new_shelf, visitor
from hdviz.ui.classify.uploads import show_refusal, upload_box
from hdviz.ui.classify.wording import in_page_terms
from hdviz.ui.text import as_text


def show_data(reading: Reading) -> None:
    shelf = visitor().data
    with st.container():
        understood.show_needs(shelf, reading)
        understood.show_notes(reading)
    labelled = reading.labels or (reading.data and reading.data.class_counts)
    first = st.container()
    understood.show_understood(shelf, reading)
    if not reading.example:
        with st.container() if labelled else first:
            understood.label_box(shelf)


def _download_button(label: str, content: Callable[[], Any], name: str, problem: str) -> None:
    icon = ":material/download:"
    st.download_button(label, content, name, on_click="ignore", icon=icon, disabled=bool(problem))


class Tabs:
    """A method for each tab. What they leave to be worked out waits on the `placeholders`."""

    def __init__(self, reading: Reading, case: Case) -> None:
        self.reading, self.case, self.trials = reading, case, case.trials
        self.analyses, self.procedure = case.analyses, case.procedure
        self.placeholders = Placeholders(case.samples.values.size, self._python())

    def _python(self, new: str = "") -> str:
        return python_script(self.reading.python, self.procedure, new)

    def _grid(self, shown: Mapping[str, Panel], *rows: Sequence[str]) -> None:
        for names in rows:
            columns = st.container(key=f"halves-{names[0]}").columns(len(names), gap="medium")
            for name, column in zip(names, columns, strict=True):
                with column:
                    self.placeholders.show(name, shown[name])

    def _download(self, label: str, name: str, job: Job[Any], part: str = "") -> None:
        """The job's table, or that `part` of its value."""

        def content() -> bytes:
            return spreadsheet_csv(getattr(job.value, part) if part else job.value)

        self.placeholders.when_ready(
            [job], lambda: _download_button(label, content, name, job.problem)
        )

    def _rules(self, shown: Mapping[str, Panel]) -> None:
        self.placeholders.show(
            "rules", shown["rules"], [trial.permutation for trial in self.trials]
        )
        self.placeholders.offer_permutations(self.trials)

    def data(self) -> None:
        show_data(self.reading)

    def result(self) -> None:
        shown = result_panels(self.trials)
        self.placeholders.need([trial.validation for trial in reversed(self.trials)])
        self._grid(shown, ["margins", "errors"])
        self._rules(shown)
        self.placeholders.show("why", shown["why"])
        left, right = st.container(key="halves-confusion").columns(2, gap="medium")
        with left:
            self.placeholders.show("confusion", shown["confusion"])
        with right:
            self.placeholders.show("classes", shown["classes"])
            self.placeholders.show("misclassified", shown["misclassified"])
            self._download(
                "Every sample as CSV", "held-out.csv", self.trials[0].validation, "samples"
            )

    def features(self) -> None:
        self._grid(feature_panels(self.case), ["map", "drivers"])
        self._download("These features as CSV", "features.csv", self.trials[-1].drivers)

    def theory(self) -> None:
        self._grid(theory_panels(self.case), *THEORY_ROWS)

    def predict(self) -> None:
        shelf, file = new_shelf(), current_new_samples()
        new = file.new if file else self.analyses.unlabelled
        about, box = st.container(key="halves-new").columns([2, 1], gap="medium")
        with box:
            upload_box("New samples", "new", "Features are matched by name, in any order.")
        show_refusal(shelf)
        with about:
            st.markdown(as_text(self._origin(file)))
            if file:
                understood.show_needs(shelf, file)
                understood.show_notes(file)
            outcome = st.container()
            with st.container(horizontal=True):
                if new:
                    job = new.predictions(self.procedure)
                    self._download("Predictions as CSV", "predictions.csv", job)
                if shelf.shown:
                    st.button("Remove this file", on_click=shelf.clear, icon=":material/delete:")
        with st.container():
            if new:
                shown = prediction_panels(new, self.trials[0])
                with outcome:
                    self.placeholders.show("outcome", shown["outcome"])
                self._grid(shown, ["predictions", "new-map"])
        if shelf.shown:
            with st.expander("How this file was read", expanded=not shelf.shown.usable):
                understood.show_understood(shelf, shelf.shown)
                understood.label_box(shelf)

    def _origin(self, file: Reading | None) -> str:
        if file and file.example:
            return "The example comes with samples that were kept out of its training."
        if file:
            return f"{file.title}: {file.size}" if file.size else file.title
        if self.analyses.unlabelled:
            return "These are the rows of your data that have no class."
        return "Upload new samples with the same features, or leave their class empty in the data."

    def _report(self) -> Report:
        reading, file = self.reading, current_new_samples()
        notes = [EXAMPLES[reading.example].credit] if reading.example else []
        notes += understood.reading_notes(reading)
        new = self.analyses.unlabelled
        code = "data.features[data.labels.isna()]" if new else ""
        if file and file.new:
            absent = ", allow_absent=True" * file.allow_absent
            new, code = file.new, f"match_features({file.python}, data{absent}).features"
            notes += [f"{file.title}: {note}" for note in understood.reading_notes(file)]
        notes = [in_page_terms(note) for note in notes]
        return Report(self.case, new, notes, self._python(code))

    def report(self) -> None:
        report, chosen = self._report(), self.trials[0]

        def fill() -> None:
            known = chosen.validation.value
            methods.code(
                report.methods()
                if known
                else chosen.validation.problem or self.placeholders.pending,
                None,
                wrap_lines=True,
            )

        def download() -> None:
            name, problem = "hdviz-report.html", chosen.validation.problem
            _download_button("Download the report", report.html, name, problem)

        st.markdown("One HTML file with every chart and table of these tabs. It opens offline.")
        self.placeholders.when_ready(report.jobs, download)
        self._rules(result_panels(self.trials))
        st.subheader("Methods", anchor=False)
        methods = st.empty()
        self.placeholders.watch([chosen.validation, chosen.permutation], fill)
        fill()
        st.subheader("Python that reproduces this", anchor=False)
        st.code(report.python)
