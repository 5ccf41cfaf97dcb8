"""Controls for every part of a file's layout, and the questions that the file leaves open."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from hdviz.data.inference.measures import ALL
from hdviz.data.layout import FIXED_CHOICES, Layout, Question
from hdviz.data.reading import propose
from hdviz.errors import InputError
from hdviz.ui.classify.reading import Reading
from hdviz.ui.classify.shelf import Shelf
from hdviz.ui.classify.wording import CONTROLS, worded
from hdviz.ui.text import as_text
from hdviz.ui.widgets import control

# A longer menu slows every run; any other name can be typed.
MOST_OPTIONS, MOST_BUTTONS = 300, 12
_FIELDS = ("sample_id", "label", "subject", "batch", "label_id")
_NUMBERS = {"skip_rows": 0, "first_feature": 1, "last_feature": 1}
_LISTS = ("leave_out", "keep", "drop_samples", "drop_classes", "missing")
_MARKS = {"\t": "Tab", ";": "Semicolon", ",": "Comma", "|": "Bar", " ": "Blanks", ".": "Point"}
_WORDS = {
    ("shape", "wide"): "Wide",
    ("shape", "long"): "Long: a value in each row",
    ("class_case", "same"): "The same class",
    ("class_case", "different"): "Different classes",
    ("standards", "controls"): "Controls: leave them out",
    ("standards", "classes"): "A class",
    ("label_sheet", ""): "The table of the data",
    ("measure", ""): "The plain columns",
    ("measure", ALL): "All, each as a sample",
    ("label_id", ""): "By order",
}
_HINTS = {
    "header": "The row, or the column if samples are in columns, that names the features.",
    "first_feature": "The number of a column, or of a row if samples are in columns.",
    "last_feature": "The number of a column, or of a row if samples are in columns.",
    "gaps": "What an empty cell means, or a row that a long table does not have.",
    "measure": "Which values to analyse, where the file has several kinds for each sample.",
    "subject": "Repeated measurements of one subject are held out together.",
    "batch": "A site, plate or cohort. Whole batches are then held out too, as a harder test.",
    "leave_out": "A field is a column when samples are in rows, and a row otherwise.",
    "keep": "What was left out, by its name or all for one reason; or a class such as NA.",
    "missing": "Type a mark such as -999 or <LOD.",
}


def _option_text(part: str, value: Any, samples_in: str | None) -> str:
    line, field = ("column", "row") if samples_in == "columns" else ("row", "column")
    if part == "header":
        return f"In {line} {value}" if value else "None"
    if part in ("first_feature", "last_feature"):
        return f"{CONTROLS[part]} {field} {value}"
    if part == "missing":
        return "Count them as missing"
    if part in ("separator", "decimal"):
        return _MARKS[value]
    plain = str(value).capitalize() if part in FIXED_CHOICES else str(value) or "(none)"
    return _WORDS.get((part, value), plain)


def ask(shelf: Shelf, question: Question, samples_in: str | None) -> None:
    st.warning(worded(question.text), icon=":material/help:")
    part, row = question.argument, st.container(horizontal=True)
    for number, choice in enumerate(question.choices[:MOST_BUTTONS]):
        label, key = (
            as_text(_option_text(part, choice, samples_in)),
            f"{shelf.name}-answer-{part}-{number}",
        )
        row.button(label, key, on_click=shelf.correct, args=(part, choice))
    if len(question.choices) > MOST_BUTTONS:
        st.caption(f"There are more under “{CONTROLS[part]}”, below.")


def _menus(reading: Reading) -> tuple[Layout, dict[str, Sequence[Any]]]:
    """The layout to show and the options for its parts, even for a reading that failed."""
    given, proposal = reading.corrections, reading.proposal
    if proposal is None:
        with suppress(InputError):
            kept = ("sheet", "separator", "decimal", "skip_rows", "shape", "samples_in")
            cells = Layout(**{part: getattr(given, part) for part in kept})
            proposal = propose(reading.source, None, cells)
    options: dict[str, Sequence[Any]] = {}
    if proposal is None:
        options |= {part: FIXED_CHOICES[part] for part in ("shape", "samples_in")}
        options |= dict.fromkeys(("sample_id", "label", "subject"), ("",)) | {"header": range(11)}
        marks = {mark for sheet in reading.source.tables.values() for mark in sheet.marks}
        options |= {part: FIXED_CHOICES[part] for part in marks} | {"sheet": reading.source.sheets}
    else:
        options |= proposal.options
    if reading.labels and reading.proposal is None:
        options["label_sheet"] = reading.labels.sheets
        with suppress(InputError):
            options["label_id"] = list(filter(None, reading.labels.grid(given.label_sheet).row(0)))
    if proposal is None:
        return given, options
    left_out = reading.data.left_out if reading.data else proposal.left_out
    reasons = Counter(item.reason for item in left_out)
    options["keep"] = [*(why for why in reasons if reasons[why] > 1), *(i.name for i in left_out)]
    options["drop_samples"] = list(reading.data.labels.index) if reading.data else []
    options["drop_classes"] = sorted(filter(None, set(proposal.roles.classes)))
    if given.class_case or any(note.argument == "class_case" for note in proposal.notes):
        options["class_case"] = FIXED_CHOICES["class_case"]
    if given.standards:
        options["standards"] = FIXED_CHOICES["standards"]
    parts: dict[str, Any] = {"shape": "wide", "gaps": "missing", "zeros": "values"}
    parts["class_case"] = "same"
    parts |= proposal.layout.arguments()
    parts |= {question.argument: None for question in proposal.questions}
    return Layout(**parts | given.arguments()), options


def layout_controls(shelf: Shelf, reading: Reading) -> None:
    layout, options = _menus(reading)
    samples_in = (reading.proposal.layout if reading.proposal else layout).samples_in
    for part, label in CONTROLS.items():
        choices = list(options.get(part, ())[:MOST_OPTIONS])
        arguments: dict[str, Any] = {"help": _HINTS.get(part), "width": 225}
        widget: Any = st.selectbox
        value: Any = getattr(layout, part, None)
        if part.endswith("_feature") and layout.shape == "long":
            continue
        if part in _NUMBERS:
            widget = st.number_input
            arguments |= {"min_value": _NUMBERS[part], "placeholder": "Automatic"}
        elif part in _LISTS:
            widget, value = st.multiselect, list(getattr(reading.corrections, part))
            arguments |= {"options": list(dict.fromkeys([*value, *choices])), "select_all": False}
            arguments |= {"accept_new_options": True, "placeholder": "Choose or type"}
        elif choices or (value is not None and part in reading.corrections.arguments()):
            choices += [] if value is None else [value]
            arguments |= {"options": list(dict.fromkeys(choices)), "index": None}
            arguments |= {"format_func": partial(_option_text, part, samples_in=samples_in)}
            arguments |= {"accept_new_options": part in _FIELDS, "placeholder": "Automatic"}
        else:
            continue
        key = f"{shelf.name}-{part}-{reading.serial}"
        control(widget, label, key, value, partial(shelf.correct, part), **arguments)
