"""Following a slider while it is dragged.

Each move runs the page from its top as far as `wait_for_rest`, where the next move cuts it short.
So a page draws its theory first, and the rest follows when the thumb rests or is released.
"""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdviz.errors import InputError
from hdviz.ui.runtime.patches import component, hold_messages
from hdviz.ui.runtime.scheduler import await_frame, stand_by

Value = TypeVar("Value")
Follow = Callable[[Sequence[float]], None]  # hears where each of a slider's thumbs is

_SCRIPT = Path(__file__).with_name("dragging.js").read_text(encoding="utf-8")
_KEY = "drag"
# After this a drag counts as lost. Sooner, and a busy server would take on whole pages besides.
_SILENCE_SECONDS = 60
_BURST_SECONDS = 3  # a frame that takes longer sends what it has


@dataclass
class _Run:
    held: str = ""  # the slider under the pointer
    answer: DeltaGenerator | None = None  # while it moves, the place to ask for the next move


def _run() -> _Run:
    return st.session_state.get("drag in this run") or _Run()


def _sliders() -> dict[str, tuple[Any, Follow]]:
    return st.session_state.setdefault("live sliders", {})


def _move() -> dict[str, Any]:
    return st.session_state.get(_KEY, {}).get("move") or {}


def _follow() -> None:
    if (move := _move()).get("slider") in _sliders():
        with suppress(InputError):  # the slider's own report says so, if it is left there
            _sliders()[move["slider"]][1](move["thumbs"])


def follow_drag() -> None:
    """At the start of a run."""
    move = _move()
    moving = move.get("phase") == "moving"
    # The browser renders the whole page for each burst of messages, so a frame is sent as one.
    hold_messages(_BURST_SECONDS if moving else 0)
    with st.container(key="unseen-drag"):
        component("drag", js=_SCRIPT)(key=_KEY, on_move_change=_follow)
        answer = st.empty()
    held = move["slider"] if move.get("phase") in ("moving", "resting") else ""
    st.session_state["drag in this run"] = _Run(held, answer if moving else None)
    if moving:
        await_frame()


def _name(key: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "-", key)  # as Streamlit writes a key in a class


def live(key: str, value: Value, follow: Follow) -> tuple[DeltaGenerator, Value]:
    """The place for a slider that is followed, and the value to draw it with.

    While it is held, that is the value at which it was taken, so that its ends stay as they are.
    """
    name = _name(key)
    if not is_held(key) or name not in _sliders():
        _sliders()[name] = value, follow
    return st.container(key=f"live-{name}"), _sliders()[name][0]


def is_held(key: str = "") -> bool:
    """Whether that slider, or else any, is under the pointer."""
    return _run().held == _name(key) if key else bool(_run().held)


def is_dragging() -> bool:
    """Whether a thumb is moving, so that only what is instant should be drawn."""
    return _run().answer is not None


def wait_for_rest() -> None:
    """Call when all that follows a drag is drawn. It returns at once unless a thumb is moving."""
    if (run := _run()).answer is None:
        return
    hold_messages(0)
    run.answer.html(f'<div data-followed="{time.monotonic()}"></div>')
    stand_by(_SILENCE_SECONDS)
    run.answer = None
