"""The visitor's place in the course, and the ways to move through it."""

import functools
import threading
from dataclasses import replace
from pathlib import Path

import streamlit as st

from hdviz.lessons import exercises
from hdviz.lessons.catalog import COURSE, LESSONS
from hdviz.lessons.lesson import Lesson, Step
from hdviz.ui.state import PRESENTING, Linked, linked_choice
from hdviz.ui.widgets import choose

EXERCISES = "exercises"  # they follow the last step
CHOSEN = linked_choice("lesson", [*LESSONS, EXERCISES])
EXERCISE = linked_choice("step", [str(n + 1) for n in range(len(exercises.EXERCISES))])
FRAME = Linked("frame", "", str)
_STYLES, _PRESENTER_STYLES, _SCRIPT = (
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("classroom.css", "presenter.css", "classroom.js")
)


def _linked_step(lesson: Lesson) -> Linked[str]:
    return linked_choice("step", [step.key for step in lesson.steps])


def current_step(lesson: Lesson) -> Step:
    wanted = _linked_step(lesson).get()
    return next((step for step in lesson.steps if step.key == wanted), lesson.steps[0])


def linked_frame(step: Step) -> Linked[str]:
    by_name = linked_choice(FRAME.name, step.frames())

    def read(text: str) -> str:
        called = (name for name, frame in step.frames().items() if frame.is_called(text))
        return by_name.read(next(called, text))

    return replace(FRAME, read=read)


def go_to(place: int) -> None:
    """A step of `COURSE` or, past its end, an exercise."""
    if place < len(COURSE):
        lesson, step = COURSE[place]
        CHOSEN.set(lesson.key)
        _linked_step(lesson).set(step.key)
    else:
        CHOSEN.set(EXERCISES)
        EXERCISE.set(str(place - len(COURSE) + 1))
    FRAME.set("")


def move_button(direction: str, place: int, primary: bool = False) -> None:
    st.button(
        "Exercises" if (direction, place) == ("Next", len(COURSE)) else direction,
        type="primary" if primary else "secondary",
        key=f"lesson-{direction}",
        disabled=not 0 <= place < len(COURSE) + len(exercises.EXERCISES),
        on_click=go_to,
        args=(place,),
    )


def place_in_link() -> dict[str, str]:
    """For a link to another page, so that Lessons comes back to this place."""
    presenting = {PRESENTING.name: PRESENTING.write(True)} if PRESENTING.get() else {}
    return {CHOSEN.name: CHOSEN.get()} | presenting


def course_heading(title: str, place: str) -> None:
    def start(key: str) -> None:
        go_to([*(lesson.key for lesson, _ in COURSE), EXERCISES].index(key))

    st.html(f"<style>{_STYLES}{_PRESENTER_STYLES if PRESENTING.get() else ''}</style>")
    labels = {key: f"{lesson.number} *· {lesson.label}*" for key, lesson in LESSONS.items()}
    labels[EXERCISES] = "Exercises"
    with st.container(key="detail-lessons"):
        choose("Lesson", "lessons", labels, CHOSEN.get(), start, True, label_visibility="collapsed")
    st.title(title, anchor=False)
    script = f'<script>{_SCRIPT}hdvizClassroom("{place}")</script>'  # runs when its text changes
    st.container(key="lesson-script").html(script, unsafe_allow_javascript=True)


@functools.cache
def prepare_every_step() -> None:
    """Once for the server, while its first student is reading, so that no later step waits."""
    threading.Thread(target=lambda: [step.frames() for _, step in COURSE], daemon=True).start()
