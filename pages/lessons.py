import streamlit as st

from hdviz.ui.lessons.classroom import Classroom, prepare_every_step

classroom = Classroom()
classroom.heading()
with st.container(key="lesson"):
    with st.container(key="lesson-question"):
        classroom.question()
    with st.container(key="lesson-picture"):
        classroom.picture()
    with st.container(key="lesson-answer"):
        classroom.answer()
    with st.container(key="lesson-navigation"):
        classroom.navigation()
classroom.script()
prepare_every_step()
