"""One step of a lesson on the page: predict, move the slider, read the answer."""

import streamlit as st

from hdviz.charts.style import with_slider
from hdviz.lessons.catalog import COURSE, LESSONS
from hdviz.ui.chart import Chart
from hdviz.ui.explore.settings import MARKED_P, SHOWN_P
from hdviz.ui.lessons.course import (
    CHOSEN,
    FRAME,
    current_step,
    linked_frame,
    move_button,
    place_in_link,
)
from hdviz.ui.shell import PAGES, page_file
from hdviz.ui.state import SCENARIO
from hdviz.ui.widgets import control


@st.dialog("Mathematics", width="medium")
def _show_mathematics(text: str) -> None:
    st.container(key="lesson-mathematics").markdown(text)


class Classroom:
    """The step that the link names. A prediction is the visitor's own, and stays out of it."""

    def __init__(self) -> None:
        self.lesson = LESSONS[CHOSEN.get()]
        self.step = step = current_step(self.lesson)
        self.name = f"{self.lesson.key}-{step.key}"
        self.guesses: dict[str, str] = st.session_state.setdefault("lesson-guesses", {})
        self.answered: set[str] = st.session_state.setdefault("lesson-answered", set())
        asked = linked_frame(step).get()
        # A step that was answered opens on the picture that its answer describes.
        usual = (
            step.deciding_frame().name if self.name in self.answered else next(iter(step.frames()))
        )
        self.frame = asked if asked in step.frames() else usual
        if step.is_decided(self.frame):
            self.answered.add(self.name)

    def question(self) -> None:
        steps = self.lesson.steps
        st.caption(
            f"Lesson {self.lesson.number}, step {steps.index(self.step) + 1} of {len(steps)}"
        )
        st.markdown(self.step.setup)
        control(
            st.radio,
            f"**Predict.** {self.step.question}",
            f"guess-{self.name}",
            self.guesses.get(self.name),
            lambda guess: self.guesses.update({self.name: guess}),
            options=self.step.options,
            disabled=self.name in self.answered,
        )

    def picture(self) -> None:
        step, frames = self.step, self.step.frames()

        def moved(frame: str) -> None:
            # Word of a move can arrive after the visitor has gone on to another step.
            if CHOSEN.get() == self.lesson.key and current_step(self.lesson) is step:
                FRAME.set(frame)

        figures = {name: frame.figure for name, frame in frames.items()}
        captions = [step.caption.format(**frame.facts) for frame in frames.values()]
        figure = with_slider(figures, step.slider, captions, self.frame, step.deciding_frame().name)
        Chart(self.name, figure, "var(--picture)", downloads=False, on_frame=moved)

    def answer(self) -> None:
        step, guess = self.step, self.guesses.get(self.name)
        deciding = step.deciding_frame()
        if self.name not in self.answered:
            st.markdown(f"**{'Now' if guess else 'Then'} see.** Drag the slider, or press Play.")
            st.button("Show the answer", on_click=FRAME.set, args=(deciding.name,))
            return
        verdict = "" if guess is None else "Right. " if guess == step.right else "Not quite. "
        box = st.success if guess == step.right else st.info
        box(f"**{verdict}{step.right}.** {step.answer.format(**deciding.facts)}")
        with st.container(horizontal=True, key="lesson-afterwards"):
            st.button("Hide the answer", type="tertiary", on_click=self._start_again)
            if self.frame != deciding.name:
                label = f"See it at {step.slider.split()[-1]} = {deciding.name}"
                st.button(label, type="tertiary", on_click=FRAME.set, args=(deciding.name,))

    def _start_again(self) -> None:
        self.answered.discard(self.name)
        self.guesses.pop(self.name, None)
        FRAME.set("")

    def navigation(self) -> None:
        place, answered = COURSE.index((self.lesson, self.step)), self.name in self.answered
        with st.container(horizontal=True, key="lesson-moves"):
            move_button("Back", place - 1)
            move_button("Next", place + 1, primary=answered)
            if st.button("Mathematics", key="lesson-formulas"):
                _show_mathematics(self.step.mathematics)
        if self.step.page:
            nearest = self.step.frames()[self.frame].nearest
            st.page_link(
                page_file(self.step.page),
                label=f"Explore this in “{PAGES[self.step.page]}”{nearest and ', with '}{nearest}",
                icon=":material/open_in_full:",
                query_params=self._explorer_link(),
            )
        # Last, so that the browser knows when everything above is for this frame.
        st.html(f'<div data-lesson-step="{self.name}" data-lesson-frame="{self.frame}"></div>')

    def _explorer_link(self) -> dict[str, str]:
        frame = self.step.frames()[self.frame]
        link = place_in_link() | {"step": self.step.key, FRAME.name: frame.name}
        link |= {**self.step.link, **frame.link}
        if frame.scenario:
            link[SCENARIO.name] = SCENARIO.write(frame.scenario)
        if "p" in frame.facts:
            setting = SHOWN_P if self.step.page == "normality" else MARKED_P
            link[setting.name] = setting.write(frame.facts["p"])
        return link
