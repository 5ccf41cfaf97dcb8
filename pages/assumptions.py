from functools import partial

import streamlit as st

from hdviz.experiments.assumption_ratios import assumption_ratios
from hdviz.theory.limits import Limits
from hdviz.ui.explore.assumptions import (
    LEADING,
    OTHERS,
    SYMBOLS,
    assumption_cards,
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
cards = partial(assumption_cards, scenario=scenario, limits=limits, ratios=ratios)
failing = [each for each in OTHERS if limits and not each.holds(limits)]
with st.container(key="leading"):
    cards(LEADING, height=300)
scenario_sidebar(sweeps=False, simulates=False)
st.caption(SYMBOLS)
with st.container(key="detail"):
    cards(failing, height=220)  # the sentence names them
    ratio_downloads(scenario, ratios)
    if limits:
        st.header("From assumptions to theorems", anchor=False)
        theorem_map(limits)
    st.header("The other assumptions", anchor=False)
    cards([each for each in OTHERS if each not in failing], height=220)
