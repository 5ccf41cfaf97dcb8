"""One step of a lesson on the page: predict, move the slider, read the answer."""

import functools
import threading
from pathlib import Path

import streamlit as st

from hdviz.charts.style import with_slider
from hdviz.lessons.catalog import COURSE, LESSONS
from hdviz.lessons.lesson import Lesson, Step
from hdviz.ui.chart import Chart
from hdviz.ui.explore.settings import SHOWN_P
from hdviz.ui.shell import PAGES, page_file
from hdviz.ui.state import PRESENTING, SCENARIO, Linked, linked_choice
from hdviz.ui.widgets import choose, control

CHOSEN = linked_choice("lesson", LESSONS)
FRAME = Linked("frame", "", str)
_STYLES, _PRESENTER_STYLES, _SCRIPT = (
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("classroom.css", "presenter.css", "classroom.js")
)


def _linked_step(lesson: Lesson) -> Linked[str]:
    return linked_choice("step", [step.key for step in lesson.steps])


def _go_to(lesson: Lesson, step: Step) -> None:
    CHOSEN.set(lesson.key)
    _linked_step(lesson).set(step.key)
    FRAME.set("")


@functools.cache
def prepare_every_step() -> None:
    """Once for the server, while its first student is reading, so that no later step waits."""
    threading.Thread(target=lambda: [step.frames() for _, step in COURSE], daemon=True).start()


class Classroom:
    """The step that the link names. A prediction is the visitor's own, and stays out of it."""

    def __init__(self) -> None:
        self.lesson = lesson = LESSONS[CHOSEN.get()]
        wanted = _linked_step(lesson).get()
        self.step = next((step for step in lesson.steps if step.key == wanted), lesson.steps[0])
        self.name = f"{lesson.key}-{self.step.key}"
        self.guesses: dict[str, str] = st.session_state.setdefault("lesson-guesses", {})
        self.answered: set[str] = st.session_state.setdefault("lesson-answered", set())

    @functools.cached_property
    def frame(self) -> str:
        frames = self.step.frames()
        return FRAME.get() if FRAME.get() in frames else next(iter(frames))

    def heading(self) -> None:
        def start(key: str) -> None:
            _go_to(LESSONS[key], LESSONS[key].steps[0])

        st.html(f"<style>{_STYLES}{_PRESENTER_STYLES if PRESENTING.get() else ''}</style>")
        labels = {key: f"{lesson.number} *· {lesson.label}*" for key, lesson in LESSONS.items()}
        with st.container(key="detail-lessons"):
            chosen = self.lesson.key
            choose("Lesson", "lessons", labels, chosen, start, True, label_visibility="collapsed")
        st.title(self.lesson.title, anchor=False)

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
        )

    def picture(self) -> None:
        frames = self.step.frames()
        figures = {name: frame.figure for name, frame in frames.items()}
        captions = [self.step.caption.format(**frame.facts) for frame in frames.values()]
        figure = with_slider(figures, self.step.slider, captions, self.frame)
        Chart(self.name, figure, "var(--picture)", downloads=False, on_frame=FRAME.set)

    def answer(self) -> None:
        step, guess = self.step, self.guesses.get(self.name)
        deciding = step.deciding_frame()
        if step.is_decided(self.frame):
            self.answered.add(self.name)
        if self.name not in self.answered:
            st.markdown(f"**{'Now' if guess else 'Then'} see.** Drag the slider, or press Play.")
            st.button("Show the answer", on_click=FRAME.set, args=(deciding.name,))
            return
        verdict = "" if guess is None else "Right. " if guess == step.right else "Not quite. "
        box = st.success if guess == step.right else st.info
        box(f"**{verdict}{step.right}.** {step.answer.format(**deciding.facts)}")

    def navigation(self) -> None:
        place = COURSE.index((self.lesson, self.step))
        with st.container(horizontal=True, key="lesson-moves"):
            for label, target in (("Back", place - 1), ("Next", place + 1)):
                st.button(
                    label,
                    type="primary"
                    if target > place and self.name in self.answered
                    else "secondary",
                    key=f"lesson-{label}",
                    disabled=target not in range(len(COURSE)),
                    on_click=_go_to,
                    args=COURSE[target % len(COURSE)],
                )
            with st.popover("Mathematics"), st.container(key="lesson-mathematics"):
                st.markdown(self.step.mathematics)
        st.page_link(
            page_file(self.step.page),
            label=f"Explore this in “{PAGES[self.step.page]}”",
            icon=":material/open_in_full:",
            query_params=self._explorer_link(),
        )

    def script(self) -> None:
        """A script runs when its text changes, so it carries the step's name."""
        st.html(f"<script>{_SCRIPT}// {self.name}</script>", unsafe_allow_javascript=True)

    def _explorer_link(self) -> dict[str, str]:
        """It keeps the place in the course, so that Lessons comes back to this step."""
        frame = self.step.frames()[self.frame]
        link = {CHOSEN.name: self.lesson.key, "step": self.step.key, **self.step.link}
        if frame.scenario:
            link[SCENARIO.name] = SCENARIO.write(frame.scenario)
        if "p" in frame.facts:
            link[SHOWN_P.name] = SHOWN_P.write(frame.facts["p"])
        if PRESENTING.get():
            link[PRESENTING.name] = PRESENTING.write(True)
        return link
