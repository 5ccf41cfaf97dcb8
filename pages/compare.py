import streamlit as st

from hdviz.ui.explore.comparison import Comparison
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.runtime.dragging import wait_for_rest
from hdviz.ui.state import SCENARIO

comparison = Comparison(SCENARIO.get())
main, aside = st.container(key="wide").columns([2.7, 1], gap="medium")
with main:
    comparison.draw()
wait_for_rest()
with aside, st.container(key="detail-aside"):
    comparison.controls()
scenario_sidebar(sweeps=comparison.design.p is None)
with st.container(key="detail"):
    comparison.details()
comparison.complete()
