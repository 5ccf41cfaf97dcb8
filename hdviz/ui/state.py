"""What a visitor has chosen. It follows them across pages and lives in the link."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import streamlit as st

from hdviz.errors import InputError, quoted
from hdviz.model.parts import Choice, Number
from hdviz.model.presets import FIGURE_2_1
from hdviz.ui.links import decode_scenario, encode_scenario
from hdviz.ui.text import show_problem

Value = TypeVar("Value")


@dataclass
class _Link:
    texts: dict[str, str] = field(default_factory=dict)
    read: dict[str, tuple[str, Any]] = field(default_factory=dict)  # the last good (text, value)
    written: dict[str, str] | None = None
    edited: bool = False
    problems: Any = None  # where this run shows what it could not read


def _link() -> _Link:
    return st.session_state.setdefault("link", _Link())


@dataclass(frozen=True)
class Linked(Generic[Value]):
    """One setting in the link. Stored links rely on its name, its text form and its default."""

    name: str
    default: Value
    read: Callable[[str], Value]
    write: Callable[[Value], str] = str

    def get(self) -> Value:
        link = _link()
        text = link.texts.get(self.name)
        if text is None:
            return self.default
        known_text, known = link.read.get(self.name, (None, self.default))
        if text != known_text:
            try:
                link.read[self.name] = (text, known := self.read(text))
            except InputError as error:
                with link.problems:
                    show_problem(f"The link's “{self.name}” was not used. {error}")
                self.set(known)
                _publish()
        return known

    def set(self, value: Value) -> None:
        link, text = _link(), self.write(value)
        link.read[self.name], link.edited = (text, value), True
        if value == self.default:
            link.texts.pop(self.name, None)
        else:
            link.texts[self.name] = text


def read_number(text: str, number: Number) -> Any:
    try:
        return number.read(int(text) if text.isdecimal() else float(text), number.label)
    except ValueError:
        return number.read(text, number.label)


def linked_number(name: str, default: Value, number: Number) -> Linked[Value]:
    return Linked(name, default, lambda text: read_number(text, number))


def linked_numbers(name: str, default: tuple, number: Number, counts: range) -> Linked[tuple]:
    def read(text: str) -> tuple:
        parts = text.split(",")
        if len(parts) not in counts:
            raise InputError(
                f"It is {quoted(text)}. Give {counts[0]} numbers, with commas between."
            )
        return tuple(read_number(part, number) for part in parts)

    return Linked(name, default, read, lambda values: ",".join(map(str, values)))


def linked_choice(name: str, options: Collection[str]) -> Linked[str]:
    """The first option is the default."""
    choice = Choice(name, dict.fromkeys(options, ""))
    return Linked(name, next(iter(options)), lambda text: choice.read(text, "It"))


def linked_flag(name: str, default: bool = False) -> Linked[bool]:
    choice = Choice(name, {"0": "", "1": ""})
    return Linked(
        name, default, lambda text: choice.read(text, "It") == "1", lambda on: str(int(on))
    )


SCENARIO = Linked("scenario", FIGURE_2_1, decode_scenario, encode_scenario)
PRESENTING = linked_flag("present")


def link_with(*changes: tuple[Linked[Any], Any]) -> dict[str, str]:
    """The current link with other values, for a page to be opened on. Back then undoes them."""
    return _link().texts | {setting.name: setting.write(value) for setting, value in changes}


def follow_link() -> None:
    """At the start of a run: take up a link that is new to us, or else write ours."""
    link, given = _link(), st.query_params.to_dict()
    link.problems = st.container(key="problems")
    # A page switch empties the address, and a control can fire before the address has caught up.
    if given and given != link.written and not link.edited:
        link.texts = given
    _publish()


def _publish() -> None:
    link = _link()
    # The scenario is always spelt out, so that a link outlives a change of the default.
    link.written = {SCENARIO.name: SCENARIO.write(SCENARIO.default)} | link.texts
    link.edited = False
    if st.query_params.to_dict() != link.written:
        st.query_params.from_dict(link.written)
