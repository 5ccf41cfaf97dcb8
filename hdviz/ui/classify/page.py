"""The page's frame: the sentence, the upload box and the tabs."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdviz.analysis.learners.procedure import TITLES
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.workbench import PAPER
from hdviz.phrases import counted, named
from hdviz.report.document.script import python_script
from hdviz.report.tables import TABLE_STYLE
from hdviz.ui.classify.placeholders import Placeholders, head_start
from hdviz.ui.classify.reading import SavedModel
from hdviz.ui.classify.session import RULE, TAB, TABS, current_analysis, current_reading, visitor
from hdviz.ui.classify.tabs.data import data_tab, show_needs, show_reading
from hdviz.ui.classify.tabs.features import features_tab
from hdviz.ui.classify.tabs.predict import new_samples_box, predict_tab, predict_with_model
from hdviz.ui.classify.tabs.report import report_tab
from hdviz.ui.classify.tabs.result import result_tab
from hdviz.ui.classify.tabs.theory import theory_tab
from hdviz.ui.classify.uploads import show_lost_upload, show_refusal, upload_box
from hdviz.ui.classify.wording import worded
from hdviz.ui.runtime.work import Progress
from hdviz.ui.text import as_text, heading
from hdviz.ui.widgets import control

_STYLE = TABLE_STYLE + Path(__file__).with_name("classify.css").read_text(encoding="utf-8")
_TITLE = "How well do the classes separate?"
_TABS = {
    "result": result_tab,
    "data": data_tab,
    "features": features_tab,
    "predict": predict_tab,
    "theory": theory_tab,
    "report": report_tab,
}
_WITHOUT_THE_RULE = ("data", "theory")
_FORMATS = (
    "Text, Excel, Parquet, R, AnnData, MATLAB and more, as it was saved. If the classes are in a "
    "second file, you can drop both at once. A model that you downloaded goes here too."
)


def _data_box() -> None:
    upload_box("Classify your own data", "data", _FORMATS)


def _headline(analysis: Analysis, pending: str) -> str:
    """The most that can be said so far. The paper's rule is quickest, so it speaks first."""
    chosen, paper = analysis.evaluations[0], analysis.evaluations[-1]
    if problem := chosen.validation.problem or chosen.verdict.problem:
        return f"There is no result with these settings. {worded(problem)}"
    if chosen.result:
        return as_text(chosen.result.headline)
    if first := paper.glance.value:
        return (
            f"At a first look the paper's rule has a balanced error of {first.balanced_error:.1%}, "
            f"against {first.chance:.0%} for guessing. {chosen.title}: {pending.lower()}"
        )
    return pending


class ClassifyPage:
    """Making it draws what is known at once; `complete` works out the rest."""

    def __init__(self) -> None:
        st.html(f"<style>{_STYLE}</style>")
        self._places, reading = Placeholders(), current_reading()
        self._size = f"{'Example: ' if reading.example else ''}**{as_text(reading.title)}**"
        self._size += f" · {reading.size}" if reading.size else ""
        if model := visitor().shown_model:
            self._draw_model(model)
        elif reading.workbench:
            self._draw_analysis(current_analysis())
        else:
            sentence = "These data cannot be classified yet. What they need is just below."
            self._draw_top(_TITLE, sentence, _data_box)
            show_needs(reading)
            show_reading(reading)

    def _draw_top(self, title: str, sentence: str, box: Callable[[], None]) -> DeltaGenerator:
        words, corner = st.container(key="classify-top").columns([2.7, 1], gap="medium")
        with words:
            lead = heading(title, sentence)
            self._progress = Progress()
            self._progress.finish(self._size)
        with corner:
            box()
        show_lost_upload()
        show_refusal(visitor().data)
        self._refusals = st.container(key="refusal-work")
        return lead

    def _draw_model(self, model: SavedModel) -> None:
        fitted = model.fitted
        self._size = f"**{as_text(model.name)}** · {TITLES[fitted.procedure.rule]}"
        sentence = (
            f"This saved model chooses between {named(fitted.labels)} by "
            f"{counted(len(fitted.needed), 'feature')}. It needs no training data."
        )
        self._draw_top("Which class are the new samples?", as_text(sentence), new_samples_box)
        predict_with_model(model, self._places)

    def _draw_analysis(self, analysis: Analysis) -> None:
        self._places = places = Placeholders(python_script(analysis))
        chosen, paper = analysis.evaluations[0], analysis.evaluations[-1]
        head_start(paper.glance, analysis.samples.values.size)
        headline = [paper.glance, chosen.validation, chosen.verdict]
        places.watch(headline, lambda: lead.markdown(_headline(analysis, places.pending)))
        lead = self._draw_top(_TITLE, _headline(analysis, places.pending), _data_box)
        places.need([paper.glance])
        places.defer([chosen.verdict, chosen.ranking, chosen.panels, paper.verdict])
        with _open_tab():
            if analysis.procedure.obstacle(analysis.samples) and TAB.get() not in _WITHOUT_THE_RULE:
                st.button("Use the paper's rule", type="primary", on_click=RULE.set, args=[PAPER])
            else:
                _TABS[TAB.get()](analysis, places)
        places.need(headline)

    def complete(self) -> None:
        self._places.complete(self._progress, self._refusals)
        self._progress.finish(self._size)


def _open_tab() -> DeltaGenerator:
    by_title = {title: name for name, title in TABS.items()}

    def change(title: str) -> None:
        TAB.set(by_title[title])

    tabs = control(st.tabs, list(by_title), "classify-tab", TABS[TAB.get()], change)
    return tabs[list(TABS).index(TAB.get())]
