"""The current model in formulas, with a small picture of each Σ and its spectrum."""

import streamlit as st

from hdviz.charts.covariance import covariance_pictures
from hdviz.charts.style import Figure, colour
from hdviz.model.scenario import Scenario
from hdviz.model.sizes import size_latex
from hdviz.ui.chart import Chart
from hdviz.ui.runtime.work import shared

PICTURED_P = 32


def _pictures(scenario: Scenario) -> Figure:
    return covariance_pictures(scenario.at(PICTURED_P))


def model_card(scenario: Scenario) -> None:
    paragraphs = [
        rf"${{\color{{{colour(index)}}}\bullet}}\; n_{index + 1} = {size_latex(each.n)},$ "
        rf"${{\mu_{index + 1} = {each.mean.latex()}}}$"
        "  \n"
        rf"$\quad {{\Sigma_{index + 1} =}}\; {each.covariance.latex()}$"
        for index, each in enumerate(scenario.populations)
    ]
    noise = rf"Noise ${{z \sim {scenario.noise.latex()}}}$"
    st.container(key="formulas").markdown("\n\n".join([*paragraphs, noise]))
    with st.container(key="detail-model"):
        _details(scenario)


def _details(scenario: Scenario) -> None:
    if any("H" in each.covariance.latex() for each in scenario.populations):
        st.caption("$H$ turns the spikes from the axes to their chosen direction.")
    st.caption(f"Each covariance Σ and its spectrum, at p = {PICTURED_P}:")
    Chart("covariances", shared(_pictures, scenario), height="230px", downloads=False)
    st.caption(
        r"**The rule** puts a new point $x$ in the population with the smallest "
        r"${Y_i = \|x - m_i\|^2 - \operatorname{tr}(S_i)/n_i}$, where $m_i$ and $S_i$ are the mean "
        r"and covariance of its $n_i$ training samples. Numbers such as (2.3) refer to Yata and "
        "Aoshima's paper."
    )
