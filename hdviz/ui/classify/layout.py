"""Controls for every part of a file's layout, and the questions that the file leaves open."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from hdviz.data.layout import FIXED_CHOICES, Layout, Question
from hdviz.data.reading import propose
from hdviz.errors import InputError
from hdviz.ui.classify.reading import Reading
from hdviz.ui.classify.session import Shelf
from hdviz.ui.classify.wording import CONTROLS, worded
from hdviz.ui.text import as_text
from hdviz.ui.widgets import control

# A longer menu slows every run; any other name can be typed.
MOST_OPTIONS, MOST_BUTTONS = 300, 12
_FIELDS = ("sample_id", "label", "subject", "batch", "label_id")
_LISTS = ("leave_out", "keep", "drop_samples", "drop_classes", "missing")
_MARKS = {"\t": "Tab", ";": "Semicolon", ",": "Comma", "|": "Bar", " ": "Blanks", ".": "Point"}
_HINTS = {
    "header": "The row, or the column if samples are in columns, that names the features.",
    "subject": "Repeated measurements of one subject are held out together.",
    "leave_out": "A field is a column when samples are in rows, and a row otherwise.",
    "keep": "Features, samples or classes, such as NA, that were left out.",
    "missing": "Type a mark such as -999 or <LOD.",
}


def _option_text(part: str, value: Any, line: str = "row") -> str:
    if part == "header":
        return f"In {line} {value}" if value else "None"
    if part == "missing":
        return "Count them as missing"
    if part in ("separator", "decimal"):
        return _MARKS[value]
    if part in FIXED_CHOICES:
        return str(value).capitalize()
    return str(value) or ("By order" if part == "label_id" else "(none)")


def correct(shelf: Shelf, part: str, value: Any) -> None:
    if shelf.shown:
        shelf.put(shelf.shown.corrected(part, value))


def ask(shelf: Shelf, question: Question) -> None:
    st.warning(worded(question.text), icon=":material/help:")
    part, row = question.argument, st.container(horizontal=True)
    for number, choice in enumerate(question.choices[:MOST_BUTTONS]):
        label, key = as_text(_option_text(part, choice)), f"{shelf.name}-answer-{part}-{number}"
        row.button(label, key, on_click=correct, args=(shelf, part, choice))
    if len(question.choices) > MOST_BUTTONS:
        st.caption(f"There are more under “{CONTROLS[part]}”, below.")


def _menus(reading: Reading) -> tuple[Layout, dict[str, Sequence[Any]]]:
    """The layout to show and the options for its parts, even for a reading that failed."""
    given, proposal = reading.corrections, reading.proposal
    if proposal is None:
        with suppress(InputError):
            cells = Layout(given.sheet, given.separator, given.decimal, given.samples_in)
            proposal = propose(reading.source, None, cells)
    options: dict[str, Sequence[Any]] = {"samples_in": FIXED_CHOICES["samples_in"]}
    options |= dict.fromkeys(("sample_id", "label", "subject"), ("",)) | {"header": range(11)}
    if reading.source.format == "text":
        options |= {part: FIXED_CHOICES[part] for part in ("separator", "decimal")}
    options |= {"sheet": reading.source.sheets}
    if reading.labels and reading.proposal is None:
        options |= {"label_id": ("",), "label_sheet": reading.labels.sheets}
        with suppress(InputError):
            options["label_id"] = ("", *reading.labels.grid(given.label_sheet).row(0))
    if proposal is None:
        return given, options
    options |= proposal.options
    options["drop_samples"] = list(reading.data.labels.index) if reading.data else []
    options["drop_classes"] = sorted(filter(None, set(proposal.roles.classes)))
    open_parts: dict[str, Any] = {question.argument: None for question in proposal.questions}
    return replace(proposal.layout, **open_parts | given.arguments()), options


def layout_controls(shelf: Shelf, reading: Reading) -> None:
    layout, options = _menus(reading)
    line = "column" if layout.samples_in == "columns" else "row"
    for part, label in CONTROLS.items():
        choices = list(options.get(part, ())[:MOST_OPTIONS])
        arguments: dict[str, Any] = {"help": _HINTS.get(part), "width": 225}
        widget: Any = st.selectbox
        value: Any = getattr(layout, part, None)
        if part == "skip_rows":
            widget, arguments = st.number_input, arguments | {"min_value": 0, "value": None}
        elif part in _LISTS:
            widget, value = st.multiselect, list(getattr(reading.corrections, part))
            arguments |= {"options": list(dict.fromkeys([*value, *choices])), "select_all": False}
            arguments |= {"accept_new_options": True, "placeholder": "Choose or type"}
        elif choices:
            choices += [] if value is None else [value]
            arguments |= {"options": list(dict.fromkeys(choices)), "index": None}
            arguments |= {"format_func": partial(_option_text, part, line=line)}
            arguments |= {"accept_new_options": part in _FIELDS, "placeholder": "Automatic"}
        else:
            continue
        key = f"{shelf.name}-{part}-{reading.serial}"
        control(widget, label, key, value, partial(correct, shelf, part), **arguments)
