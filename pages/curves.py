import streamlit as st

from hdviz.ui.explore.curves import ErrorCurves
from hdviz.ui.explore.model_card import model_card
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.state import SCENARIO

scenario = SCENARIO.get()
curves = ErrorCurves(scenario)
main, aside = st.container(key="wide").columns([2.7, 1], gap="medium")
with main:
    curves.draw()
with aside:
    model_card(scenario, curves.axis.varied)
with main:
    curves.toolbar()
    if scenario.k > 2:
        curves.show_confusion()
scenario_sidebar(sweeps=curves.design.p is None)
curves.complete()
