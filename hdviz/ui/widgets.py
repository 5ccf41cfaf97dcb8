"""Controls that show a value held elsewhere, and report changes to it before the page runs.

So a page can draw its chart first and its controls after, and a preset or a link moves them all.
"""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

import streamlit as st

from hdviz.errors import InputError
from hdviz.model.parts import Number
from hdviz.ui.runtime import dragging
from hdviz.ui.text import as_text

Change = Callable[[Any], None]


def guarded(action: Callable[[], None]) -> Callable[[], None]:
    """A callback that answers bad input with a message, and changes nothing.

    Like any callback, it must read the link afresh: a value may have been typed since it was made.
    """

    def callback() -> None:
        try:
            action()
        except InputError as error:
            st.toast(as_text(error), icon=":material/error:", duration="long")

    return callback


def control(
    widget: Callable[..., Any],
    label: str | list[str],  # tabs have one each
    key: str,
    shown: Any,
    change: Change,
    **options: Any,
) -> Any:
    if key in st.session_state and st.session_state[key] != shown and not dragging.is_held(key):
        st.session_state[key] = shown
    # A widget that is new to the browser, as after a page switch, starts from its default.
    if widget.__name__ in ("selectbox", "radio"):
        options["index"] = None if shown is None else list(options["options"]).index(shown)
    elif widget.__name__ in ("multiselect", "segmented_control", "tabs"):
        options["default"] = shown
    else:
        options["value"] = shown
    # Runs that were cut short leave replaced controls behind, which still report the key's value.
    last = st.session_state.setdefault("controls", {})
    last[key] = shown

    def on_change() -> None:
        if (value := st.session_state.get(key, last[key])) != last[key]:
            last[key] = value
            change(value)

    return widget(label, key=key, on_change=guarded(on_change), **options)


def choose(
    label: str,
    key: str,
    options: Mapping[Any, str],
    value: Any,
    change: Change,
    buttons: bool = False,
    **more: Any,
) -> None:
    """One of the options' keys, from a list or from a row of buttons."""
    widget: Any = st.segmented_control if buttons else st.selectbox
    more |= {"required": True} if buttons else {}
    control(
        widget, label, key, value, change, options=list(options), format_func=options.get, **more
    )


def is_typing() -> bool:
    """Whether this visitor prefers boxes to sliders."""
    return st.session_state.get("typed", False)


def set_typing(typed: bool) -> None:
    st.session_state["typed"] = typed


def number_control(
    number: Number,
    key: str,
    value: float,
    change: Change,
    typed: bool = False,
    label: str = "",
    live: bool = False,
) -> None:
    """A slider over the usual range or, if `typed`, a box that takes any valid value.

    The page follows a `live` slider while it is dragged.
    """
    kind, label = int if number.whole else float, label or number.label
    shared: dict[str, Any] = {"step": kind(number.step), "help": number.help or None}

    def checked(new: float) -> None:
        change(number.read(new, number.label))

    if typed:
        shape = "%d" if number.whole else "%.10g"
        arguments = (label, f"{key}.typed", kind(value), checked)
        control(st.number_input, *arguments, format=shape, **shared)
        return
    place: Any = nullcontext()
    if live:
        place, value = dragging.live(key, value, lambda thumbs: checked(min(thumbs[0], high)))
    low, high = min(number.slider[0], value), max(number.slider[1], value)
    shape = "percent" if number.percent else _slider_format(value, number.step)
    with place:
        ends = {"min_value": kind(low), "max_value": kind(high)}
        control(st.slider, label, key, kind(value), checked, format=shape, **ends, **shared)


def _slider_format(value: float, step: float) -> str:
    """With enough digits that a value between two steps never passes for one of them."""
    decimals = max(0, -math.floor(math.log10(step)))
    if (nearest := round(value, decimals)) == value:
        return f"%.{decimals}f"
    enough = (digits for digits in range(3, 18) if float(f"{value:.{digits}g}") != nearest)
    return f"%.{next(enough)}g"


@dataclasses.dataclass
class _Span:
    boxes: list[float]  # as typed, in either order
    ends: tuple[float, float] | None  # the range that they gave, once it has been drawn


def span_control(number: Number, key: str, ends: tuple[float, float], change: Change) -> None:
    """Two boxes for the ends of a range, which take any valid values.

    Neither ever changes the other, so a range can be moved past its own end one box at a time.
    """
    box, name = dataclasses.replace(number, help=""), f"{key}.span"
    span = st.session_state.get(name)
    if span is None or span.ends not in (None, ends):
        span = st.session_state[name] = _Span(list(ends), ends)
    span.ends = ends

    def move(index: int, new: float) -> None:
        typed = st.session_state[name].boxes.copy()
        typed[index] = new
        if typed[0] != typed[1]:
            change(tuple(sorted(typed)))
        st.session_state[name] = _Span(typed, None)

    for index, (column, label) in enumerate(zip(st.columns(2), ("From", "To"), strict=True)):
        with column:
            moved = functools.partial(move, index)
            number_control(box, f"{key}.{index}", span.boxes[index], moved, True, label)
    if span.boxes[0] == span.boxes[1]:
        st.caption(f"Both ends are {span.boxes[0]:g}. Change one, to draw a new range.")
