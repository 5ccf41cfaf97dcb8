import streamlit as st

from hdviz.ui.explore.phase import PhaseDiagram
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.shell import page_file
from hdviz.ui.state import SCENARIO

if clicked := st.session_state.pop("clicked cell", None):
    page, link = clicked
    st.switch_page(page_file(page), query_params=link)

diagram = PhaseDiagram(SCENARIO.get())
main, aside = st.container(key="wide").columns([2.7, 1], gap="medium")
with main:
    diagram.draw()
with aside, st.container(key="detail-aside"):
    diagram.controls()
scenario_sidebar(sweeps=False, simulates=False)
diagram.complete()
