import streamlit as st

from hdviz.experiments.assumption_ratios import assumption_ratios
from hdviz.theory.limits import Limits
from hdviz.ui.explore.assumptions import (
    LEADING,
    OTHERS,
    SYMBOLS,
    assumption_card,
    ratio_downloads,
    summary,
    theorem_map,
)
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.runtime.results import shared
from hdviz.ui.state import SCENARIO
from hdviz.ui.text import heading

scenario = SCENARIO.get()
limits = None if scenario.fixed_p else Limits(scenario)
ratios = shared(assumption_ratios, scenario)
heading("Which theorems apply?", summary(scenario, limits))
for column, assumption in zip(st.container(key="leading").columns(2), LEADING, strict=True):
    with column:
        assumption_card(assumption, scenario, limits, ratios, height=300)
scenario_sidebar(sweeps=False, simulates=False)
st.caption(SYMBOLS)
with st.container(key="detail"):
    ratio_downloads(scenario, ratios)
    if limits:
        st.header("From assumptions to theorems", anchor=False)
        theorem_map(limits)
    st.header("The other assumptions", anchor=False)
    for index, assumption in enumerate(OTHERS):
        if index % 2 == 0:
            columns = st.columns(2)
        with columns[index % 2]:
            assumption_card(assumption, scenario, limits, ratios, height=220)
