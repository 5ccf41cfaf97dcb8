import streamlit as st

from hdviz.report.limit_sentences import limit_sentence
from hdviz.ui.explore.curves import ErrorCurves
from hdviz.ui.explore.model_card import model_card
from hdviz.ui.explore.settings import current_sweep
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.state import SCENARIO
from hdviz.ui.text import heading

scenario = SCENARIO.get()
heading("How often is the rule wrong?", limit_sentence(scenario))
main, aside = st.container(key="wide").columns([2.7, 1], gap="medium")
with main:
    curves = ErrorCurves(scenario, current_sweep())
    curves.toolbar()
    if scenario.k > 2:
        curves.show_confusion()
with aside:
    model_card(scenario)
scenario_sidebar()
curves.complete()
