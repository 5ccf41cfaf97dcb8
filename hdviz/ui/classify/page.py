"""The page's frame: the sentence, the upload box and the tabs."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdviz.report.analyses import PAPER
from hdviz.report.data_sentences import describe_separation
from hdviz.report.tables import TABLE_STYLE
from hdviz.ui.classify.reading import Reading
from hdviz.ui.classify.session import RULE, TAB, TABS, current_case, visitor
from hdviz.ui.classify.tabs import Tabs, show_data
from hdviz.ui.classify.uploads import show_lost_upload, show_refusal, upload_box
from hdviz.ui.runtime.work import Progress
from hdviz.ui.text import as_text, heading
from hdviz.ui.widgets import control

_STYLE = TABLE_STYLE + Path(__file__).with_name("classify.css").read_text(encoding="utf-8")
_NEED_THE_RULE = ("result", "predict", "report")
_FORMATS = (
    "CSV or other text, Excel, Parquet, GCT, RES, GEO series matrix, ARFF or MATLAB, as it was "
    "saved. If the classes are in a second file, you can drop both at once."
)


class ClassifyPage:
    """Making it draws what is known at once; `complete` works out the rest."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.tabs = Tabs(reading, current_case()) if reading.analyses else None
        st.html(f"<style>{_STYLE}</style>")
        words, box = st.container(key="classify-top").columns([2.7, 1], gap="medium")
        with words:
            self._lead = heading("How well do the classes separate?", self._sentence())
            self._progress = Progress()
            self._show_size()
        with box:
            upload_box("Classify your own data", "data", _FORMATS)
        show_lost_upload()
        show_refusal(visitor().data)
        self._refusals = st.container(key="refusal-work")
        if self.tabs:
            self._draw_tabs(self.tabs)
        else:
            show_data(reading)

    def _draw_tabs(self, tabs: Tabs) -> None:
        chosen = tabs.trials[0]
        tabs.placeholders.watch([chosen.validation, chosen.permutation], self._update)
        with _open_tab():
            if tabs.procedure.obstacle(chosen.samples) and TAB.get() in _NEED_THE_RULE:
                st.button("Use the paper's rule", type="primary", on_click=RULE.set, args=[PAPER])
            else:
                getattr(tabs, TAB.get())()
        tabs.placeholders.need([chosen.validation])
        self._update()

    def _sentence(self) -> str:
        if self.tabs is None:
            return "These data cannot be classified yet. What they need is just below."
        chosen = self.tabs.trials[0]
        if problem := chosen.validation.problem:
            return f"There is no result with these settings. {as_text(problem)}"
        if result := chosen.validation.value:
            return describe_separation(result, chosen.permutation.value)
        return self.tabs.placeholders.pending

    def _update(self) -> None:
        self._lead.markdown(self._sentence())

    def _show_size(self) -> None:
        name = as_text(self.reading.title)
        kind = "Example: " if self.reading.example else ""
        self._progress.finish(" · ".join(filter(None, [f"{kind}**{name}**", self.reading.size])))

    def complete(self) -> None:
        if self.tabs:
            self.tabs.placeholders.complete(self._progress, self._refusals)
            self._show_size()


def _open_tab() -> DeltaGenerator:
    by_title = {title: name for name, title in TABS.items()}

    def change(title: str) -> None:
        TAB.set(by_title[title])

    tabs = control(st.tabs, list(by_title), "classify-tab", TABS[TAB.get()], change)
    return tabs[list(TABS).index(TAB.get())]
