"""The exercises on the page, each with its answer folded away."""

import streamlit as st

from hdviz.lessons.catalog import COURSE
from hdviz.lessons.exercises import EXERCISES
from hdviz.ui.lessons.course import course_heading, move_button, place_in_link
from hdviz.ui.shell import PAGES, page_file
from hdviz.ui.state import SCENARIO


def show_exercises() -> None:
    course_heading("Exercises", "exercises")
    with st.container(key="lesson-exercises"):
        for number, exercise in enumerate(EXERCISES, start=1):
            with st.container(border=True):
                st.markdown(f"**{number}.** {exercise.question}")
                if exercise.page:
                    link = place_in_link() | dict(exercise.link)
                    if exercise.scenario:
                        link[SCENARIO.name] = SCENARIO.write(exercise.scenario)
                    label, icon = f"Open it in “{PAGES[exercise.page]}”", ":material/open_in_full:"
                    st.page_link(
                        page_file(exercise.page), label=label, icon=icon, query_params=link
                    )
                st.expander("Answer").markdown(exercise.answer)
        move_button("Back", len(COURSE) - 1)
