import streamlit as st

from hdviz.ui.explore.curves import ErrorCurves
from hdviz.ui.explore.model_card import model_card
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.runtime.dragging import wait_for_rest
from hdviz.ui.state import SCENARIO

scenario = SCENARIO.get()
curves = ErrorCurves(scenario)
main, aside = st.container(key="wide").columns([2.7, 1], gap="medium")
with main:
    curves.draw()
    wait_for_rest()
    curves.toolbar()
    if scenario.k > 2:
        curves.show_confusion()
with aside:
    model_card(scenario, curves.axis.varied)
scenario_sidebar(sweeps=curves.design.p is None)
curves.complete()
