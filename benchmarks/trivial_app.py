"""The baseline for every page: one slider and one Plotly chart."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

rate = st.slider("Rate", 0.0, 1.0, 0.5)
x = np.arange(10)
st.plotly_chart(go.Figure(go.Scatter(x=x, y=np.exp(-rate * x))))
