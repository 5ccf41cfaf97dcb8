import streamlit as st

from hdviz.errors import InputError
from hdviz.ui.explore import planning
from hdviz.ui.explore.pilot import pilot_answer, pilot_note
from hdviz.ui.explore.sidebar import scenario_sidebar
from hdviz.ui.state import SCENARIO

scenario, from_pilot = SCENARIO.get(), planning.SOURCE.get() == "pilot"
try:
    answer = pilot_answer() if from_pilot else planning.scenario_answer(scenario, final=False)
except InputError:
    planning.source_control()  # the way out stays on the page
    raise
planner = planning.Planner(answer)
main, aside = st.container(key="wide").columns([2.7, 1], gap="medium")
with main:
    planner.draw()
with aside, st.container(key="detail-aside"):
    planning.source_control()
    if from_pilot:
        pilot_note()
    else:
        planning.features_control()
    planning.goal_controls(answer.names)
if not from_pilot:
    scenario_sidebar(sweeps=False, sample_sizes=False)
    planner.revise(planning.scenario_answer(scenario, final=True))
planner.confirm()
