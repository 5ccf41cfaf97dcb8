"""The exercises on the page, each with its answer folded away."""

import streamlit as st

from hdviz.lessons.catalog import COURSE
from hdviz.lessons.exercises import EXERCISES, Exercise
from hdviz.ui.lessons.course import EXERCISE, course_heading, move_button, place_in_link
from hdviz.ui.shell import PAGES, page_file
from hdviz.ui.state import PRESENTING, SCENARIO


def show_exercises() -> None:
    """A class sees one at a time, so that a clicker reaches them all."""
    numbered, place = list(enumerate(EXERCISES, start=1)), len(COURSE)
    if PRESENTING.get():
        index = int(EXERCISE.get()) - 1
        numbered, place = numbered[index : index + 1], place + index
    course_heading("Exercises", f"exercises-{place}")
    with st.container(key="lesson-exercises"):
        for number, exercise in numbered:
            with st.container(border=True, key=f"exercise-{number}"):
                st.markdown(f"**{number}.** {exercise.question}")
                if exercise.page:
                    _page_link(exercise, number)
                st.expander("Answer", key=f"answer-{number}").markdown(exercise.answer)
        with st.container(horizontal=True):
            move_button("Back", place - 1)
            if PRESENTING.get():
                move_button("Next", place + 1)


def _page_link(exercise: Exercise, number: int) -> None:
    link = place_in_link() | {EXERCISE.name: str(number)} | dict(exercise.link)
    if exercise.scenario:
        link[SCENARIO.name] = SCENARIO.write(exercise.scenario)
    label, icon = f"Open it in “{PAGES[exercise.page]}”", ":material/open_in_full:"
    st.page_link(page_file(exercise.page), label=label, icon=icon, query_params=link)
