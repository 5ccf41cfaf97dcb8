import streamlit as st

from hdviz.report.limit_sentences import normality_sentence
from hdviz.ui.explore.normality import CORRECTED, Normality
from hdviz.ui.explore.settings import current_sweep
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.state import SCENARIO
from hdviz.ui.text import heading

scenario = SCENARIO.get()
heading("Is the rule's statistic normal?", normality_sentence(scenario, CORRECTED.get()))
normality = Normality(scenario, current_sweep())
scenario_sidebar()
with st.container(key="detail"):
    normality.details()
normality.complete()
