"""A plan from the data on the Classify page. It stays in the visitor's own session."""

import streamlit as st

from hdviz.experiments.pilot import COVERAGE, Pilot, PilotPlan
from hdviz.ui.classify.session import current_study
from hdviz.ui.explore.planning import Answer, current_goal, goal_arguments
from hdviz.ui.shell import page_file
from hdviz.ui.text import as_text


def _doubt(plan: PilotPlan) -> str:
    if plan.low is None:
        return "Resampling the pilot agrees."
    fewest = sum(plan.low)
    if plan.high is None:
        return (
            f"The pilot leaves this **open**: it could be as few as {fewest:,} in all, but in "
            f"{1 - plan.reachable:.0%} of resampled pilots no number is enough."
        )
    span = f"{fewest:,} to {sum(plan.high):,}"
    return f"A pilot is uncertain, so allow **{span}** in all ({COVERAGE:.0%} range)."


def pilot_answer() -> Answer:
    title, study = current_study()
    if st.session_state.get("pilot", (None,))[0] is not study:
        st.session_state["pilot"] = study, Pilot.of(study)
    pilot: Pilot = st.session_state["pilot"][1]
    goal = current_goal(len(pilot.classes))
    plan = pilot.plan(goal)
    python = (
        "import hdviz\n\n"
        'data = hdviz.read_dataset("pilot.csv")  # your file, with any preprocessing applied\n'
        "known = data.labels.notna()\n"
        "X, y = data.features[known], data.labels[known]\n"
        f"print(hdviz.plan_from_pilot(X, y, {goal_arguments(goal)}))"
    )
    names = [str(name) for name in pilot.classes]
    trial, basis = "a Gaussian model fitted to the pilot", f"Pilot: *{as_text(title)}*. "
    return Answer(plan.plan, names, pilot.fitted_setting, python, _doubt(plan), trial, basis)


def pilot_note() -> None:
    st.caption("The data now on the Classify page, under the paper's rule.")
    st.page_link(page_file("classify"), label="Upload or change the data", icon=":material/upload:")
