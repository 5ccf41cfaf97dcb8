import streamlit as st

from hdviz.ui.lessons.classroom import Classroom
from hdviz.ui.lessons.course import CHOSEN, EXERCISES, course_heading, prepare_every_step
from hdviz.ui.lessons.exercises import show_exercises

if CHOSEN.get() == EXERCISES:
    show_exercises()
else:
    classroom = Classroom()
    course_heading(classroom.lesson.title, classroom.name)
    with st.container(key="lesson"):
        with st.container(key="lesson-question"):
            classroom.question()
        with st.container(key="lesson-picture"):
            classroom.picture()
        with st.container(key="lesson-answer"):
            classroom.answer()
        with st.container(key="lesson-navigation"):
            classroom.navigation()
prepare_every_step()
