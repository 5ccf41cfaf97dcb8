"""The page's tabs. Only the one on view is worked out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from hdviz.analysis.casebook import Casebook
from hdviz.analysis.jobs import Job
from hdviz.analysis.script import python_script
from hdviz.charts import exhibits
from hdviz.charts.exhibits import Exhibit
from hdviz.charts.report import Report
from hdviz.charts.tables import spreadsheet_csv
from hdviz.data.examples import EXAMPLES
from hdviz.ui.classify import understood
from hdviz.ui.classify.board import Board
from hdviz.ui.classify.reading import Reading
from hdviz.ui.classify.session import current_new_samples, current_procedure, visitor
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


class Views:
    """A method for each tab. What they leave to be worked out waits on the `board`."""

    def __init__(self, reading: Reading, book: Casebook) -> None:
        self.reading, self.book, self.procedure = reading, book, current_procedure()
        self.trials = book.trials(self.procedure)
        self.survey = book.survey(self.procedure.preprocessing)
        self.board = Board(book.samples.values.size, self._python())

    def _python(self, new: str = "") -> str:
        return python_script(self.reading.python, self.procedure, new)

    def _grid(self, shown: Mapping[str, Exhibit], *rows: Sequence[str]) -> None:
        for names in rows:
            columns = st.container(key=f"halves-{names[0]}").columns(len(names), gap="medium")
            for name, column in zip(names, columns, strict=True):
                with column:
                    self.board.show(name, shown[name])

    def _download(self, label: str, name: str, job: Job[Any], part: str = "") -> None:
        """The job's table, or that `part` of its value."""

        def content() -> bytes:
            return spreadsheet_csv(getattr(job.value, part) if part else job.value)

        self.board.when_ready([job], lambda: _download_button(label, content, name, job.problem))

    def _rules(self, shown: Mapping[str, Exhibit]) -> None:
        self.board.show("rules", shown["rules"], [trial.permutation for trial in self.trials])
        self.board.offer_permutations(self.trials)

    def data(self) -> None:
        show_data(self.reading)

    def result(self) -> None:
        shown = exhibits.result_exhibits(self.trials)
        self.board.need([trial.validation for trial in reversed(self.trials)])
        self._grid(shown, ["margins", "errors"])
        self._rules(shown)
        self.board.show("why", shown["why"])
        left, right = st.container(key="halves-confusion").columns(2, gap="medium")
        with left:
            self.board.show("confusion", shown["confusion"])
        with right:
            self.board.show("classes", shown["classes"])
            self.board.show("misclassified", shown["misclassified"])
            self._download(
                "Every sample as CSV", "held-out.csv", self.trials[0].validation, "samples"
            )

    def features(self) -> None:
        self._grid(exhibits.feature_exhibits(self.trials[-1], self.survey), ["map", "drivers"])
        self._download("These features as CSV", "features.csv", self.trials[-1].drivers)

    def theory(self) -> None:
        self._grid(
            exhibits.theory_exhibits(self.survey, len(self.book.samples.labels)),
            ["spikes"],
            ["predicted", "spectrum"],
            ["by-features", "by-samples"],
            ["a-i", "a-v"],
            ["class-estimates", "pair-estimates"],
        )

    def predict(self) -> None:
        shelf, file = visitor().new, current_new_samples(self.reading)
        new = file.new if file else self.book.unlabelled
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
                shown = exhibits.prediction_exhibits(new, self.trials[0])
                with outcome:
                    self.board.show("outcome", shown["outcome"])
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
        if self.book.unlabelled:
            return "These are the rows of your data that have no class."
        return "Upload new samples with the same features, or leave their class empty in the data."

    def _report(self) -> Report:
        reading, file = self.reading, current_new_samples(self.reading)
        notes = [EXAMPLES[reading.example].credit] if reading.example else []
        notes += understood.reading_notes(reading)
        new = self.book.unlabelled
        code = "data.features[data.labels.isna()]" if new else ""
        if file and file.new:
            absent = ", allow_absent=True" * file.allow_absent
            new, code = file.new, f"match_features({file.python}, data{absent}).features"
            notes += [f"{file.title}: {note}" for note in understood.reading_notes(file)]
        notes = [in_page_terms(note) for note in notes]
        return Report(reading.title, self.book, self.procedure, new, notes, self._python(code))

    def report(self) -> None:
        report, chosen = self._report(), self.trials[0]

        def fill() -> None:
            known = chosen.validation.value
            methods.code(
                report.methods() if known else chosen.validation.problem or self.board.pending,
                None,
                wrap_lines=True,
            )

        def download() -> None:
            name, problem = "hdviz-report.html", chosen.validation.problem
            _download_button("Download the report", report.html, name, problem)

        st.markdown("One HTML file with every chart and table of these tabs. It opens offline.")
        self.board.when_ready(report.jobs, download)
        self._rules(exhibits.result_exhibits(self.trials))
        st.subheader("Methods", anchor=False)
        methods = st.empty()
        self.board.watch([chosen.validation, chosen.permutation], fill)
        fill()
        st.subheader("Python that reproduces this", anchor=False)
        st.code(report.python)
