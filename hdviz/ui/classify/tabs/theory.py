"""What the paper's theory says of these data, and the way to a scenario like them."""

import streamlit as st

from hdviz.analysis.upload.analysis import Analysis
from hdviz.report.exhibits.theory import MODEL_ROW, THEORY_ROWS, survey_of, theory_exhibits
from hdviz.ui.classify.placeholders import Placeholders, halves
from hdviz.ui.explore.axis import OVER_P
from hdviz.ui.explore.settings import MARKED_P, P_RANGE, PLANNED_P, SHOWN_P
from hdviz.ui.shell import page_file
from hdviz.ui.state import SCENARIO, link_with

# Settings that belong to the scenario that is being replaced.
_OF_ANOTHER = ["over", "over-range", "pin", "lesson", "source"]


def theory_tab(analysis: Analysis, places: Placeholders) -> None:
    exhibits = theory_exhibits(analysis)
    for row in THEORY_ROWS:
        if row != MODEL_ROW:
            places.grid(exhibits, row)
            continue
        for name, column in zip(row, halves(row[0]), strict=True):
            with column:
                places.show(name, exhibits[name])
        with column:
            _explore_button(analysis, places)


def _explore_button(analysis: Analysis, places: Placeholders) -> None:
    survey = survey_of(analysis)

    def draw() -> None:
        label, unfit = "Explore a model like my data", bool(survey.scenario.problem)
        if st.button(label, type="primary", icon=":material/explore:", disabled=unfit):
            p = survey.study.result().geometry.p
            link = link_with(
                (SCENARIO, survey.scenario.result()),
                (P_RANGE, (2 ** max(p.bit_length() - 7, 0), p)),
                *((setting, p) for setting in (MARKED_P, SHOWN_P, OVER_P, PLANNED_P)),
                without=_OF_ANOTHER,
            )
            st.switch_page(page_file("curves"), query_params=link)

    places.when_ready([survey.scenario], draw)
    st.caption(
        "There you can check (A-i), add samples or features, weaken a spike and compare rules. "
        "The classes become populations 1, 2, … in the order of their names. "
        "The model's summary numbers then enter the link; your samples and names never do."
    )
