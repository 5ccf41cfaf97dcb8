"""The current model in formulas, with a small picture of each Σ and its spectrum."""

import streamlit as st

from hdviz.charts.covariance import covariance_pictures
from hdviz.charts.style import Figure, colour
from hdviz.model.scenario import Scenario
from hdviz.model.sizes import size_latex
from hdviz.ui.chart import Chart
from hdviz.ui.runtime.dragging import wait_for_rest
from hdviz.ui.runtime.results import shared

PICTURED_P = 32
LARGEST_PICTURED = 512  # past this, a given matrix's spectrum would hold up the page


def _pictures(scenario: Scenario) -> Figure:
    return covariance_pictures(scenario.at(scenario.fixed_p or PICTURED_P), PICTURED_P)


def model_card(scenario: Scenario, varied: str = "") -> None:
    """`varied` names what the chart's axis sets in place of the value shown here."""
    paragraphs = [
        rf"${{\color{{{colour(index)}}}\bullet}}\; n_{index + 1} = {size_latex(each.n)},$ "
        rf"${{\mu_{index + 1} = {each.mean.latex()}}}$"
        "  \n"
        rf"$\quad {{\Sigma_{index + 1} =}}\; {each.covariance.latex()}$"
        for index, each in enumerate(scenario.populations)
    ]
    noises = [rf"${{z \sim {noise.latex()}}}$" for noise in scenario.noises]
    if len(set(noises)) == 1:
        paragraphs.append(f"Noise {noises[0]}")
    else:
        paragraphs = [f"{own}  \n$\\quad$ {z}" for own, z in zip(paragraphs, noises, strict=True)]
    st.container(key="formulas").markdown("\n\n".join(paragraphs))
    if varied:
        st.caption(f"On the chart, the axis sets {varied} in place of the value here.")
    wait_for_rest()
    with st.container(key="detail-model"):
        _details(scenario)


def _details(scenario: Scenario) -> None:
    if any("H" in each.covariance.latex() for each in scenario.populations):
        st.caption("$H$ turns the spikes from the axes to their chosen direction.")
    p = scenario.fixed_p or PICTURED_P
    if p <= LARGEST_PICTURED:
        corner = f" (its first {PICTURED_P} features)" if p > PICTURED_P else ""
        pictures = shared(_pictures, scenario)
        negative = any(trace["z"].min() < 0 for trace in pictures["data"] if "z" in trace)
        grey = " Grey entries are negative." if negative else ""
        st.caption(f"Each covariance Σ{corner} and its spectrum, at p = {p:,}.{grey}")
        Chart("covariances", pictures, height="230px", downloads=False)
    st.caption(
        r"**The rule** puts a new point $x$ in the population with the smallest "
        r"${Y_i = \|x - m_i\|^2 - \operatorname{tr}(S_i)/n_i}$, where $m_i$ and $S_i$ are the mean "
        r"and covariance of its $n_i$ training samples. Numbers such as (2.3) refer to Yata and "
        "Aoshima's paper."
    )
