import streamlit as st

from hdviz.analysis.outlook import outlook
from hdviz.ui.controls import scenario_sidebar
from hdviz.ui.curves import ErrorCurves
from hdviz.ui.model_card import model_card
from hdviz.ui.settings import current_sweep
from hdviz.ui.state import SCENARIO
from hdviz.ui.text import heading

scenario = SCENARIO.get()
heading("How often is the rule wrong?", outlook(scenario))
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
