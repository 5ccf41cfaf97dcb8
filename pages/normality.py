import streamlit as st

from hdviz.analysis.outlook import normality_outlook
from hdviz.ui.controls import scenario_sidebar
from hdviz.ui.normality import CORRECTED, Normality
from hdviz.ui.settings import current_sweep
from hdviz.ui.state import SCENARIO
from hdviz.ui.text import heading

scenario = SCENARIO.get()
heading("Is the rule's statistic normal?", normality_outlook(scenario, CORRECTED.get()))
normality = Normality(scenario, current_sweep())
scenario_sidebar()
with st.container(key="detail"):
    normality.details()
normality.complete()
