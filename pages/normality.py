import streamlit as st

from hdviz.ui.explore.normality import Normality
from hdviz.ui.explore.settings import current_sweep
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.state import SCENARIO

normality = Normality(SCENARIO.get(), current_sweep())
scenario_sidebar()
with st.container(key="detail"):
    normality.details()
normality.complete()
