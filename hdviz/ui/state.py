"""What a visitor has chosen. It follows them across pages and lives in the link."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from hdviz.errors import InputError, quoted
from hdviz.model.parts import Choice, Number
from hdviz.model.presets import FIGURE_2_1
from hdviz.ui.address import Address, in_full, is_stand_in
from hdviz.ui.links import decode_scenario, encode_scenario, is_bulky
from hdviz.ui.runtime.dragging import is_held
from hdviz.ui.text import show_problem

Value = TypeVar("Value")
_declared: WeakValueDictionary[int, "Linked[Any]"] = WeakValueDictionary()


@dataclass
class _Link:
    texts: dict[str, str] = field(default_factory=dict)
    read: dict[str, tuple[str, Any]] = field(default_factory=dict)  # the last good (text, value)
    address: Address = field(default_factory=Address)
    files: dict[tuple[str, str], str] = field(default_factory=dict)  # that gave a name this text
    edited: bool = False
    problems: Any = None  # where this run shows what it could not read


def _link() -> _Link:
    return st.session_state.setdefault("link", _Link())


def _in_file(name: str, file: str) -> str:
    return f"The setting {quoted(name)} in {file}"


@dataclass(frozen=True)
class Linked(Generic[Value]):
    """One setting in the link. Stored links rely on its name, its text form and its default."""

    name: str
    default: Value
    read: Callable[[str], Value]
    write: Callable[[Value], str] = str
    is_bulky: Callable[[Value], bool] = lambda value: False  # too large to write at every edit

    def __post_init__(self) -> None:
        _declared[id(self)] = self

    def text_for(self, value: Value) -> str:
        address = _link().address
        if self.is_bulky(value):
            return address.stand_in((self.name, value))
        return address.shortened(self.write(value))

    def _value_for(self, text: str) -> Value:
        content = in_full(text)
        if isinstance(content, str):
            return self.read(content)
        name, value = content
        return value if name == self.name else self.read(text)

    def get(self) -> Value:
        link = _link()
        text = link.texts.get(self.name)
        if text is None:
            return self.default
        if text != link.read.get(self.name, (None,))[0]:
            try:
                link.read[self.name] = text, self._value_for(text)
            except InputError as error:
                default = getattr(self.default, "name", "")
                shown = f"the default, {default}," if default else "its default"
                file = link.files.get((self.name, text))
                what = _in_file(self.name, file) if file else f"The link's “{self.name}”"
                with link.problems:
                    show_problem(f"{what} was not used, so {shown} is shown. {error}")
                self.drop()
                return self.default
        return link.read[self.name][1]

    def set(self, value: Value) -> None:
        link = _link()
        link.edited = True
        if value == self.default:
            link.texts.pop(self.name, None)
        else:
            link.texts[self.name] = text = self.text_for(value)
            link.read[self.name] = text, value

    def drop(self) -> None:
        """In the course of a run: take a value that is of no use here out of the link."""
        if _link().texts.pop(self.name, None) is not None:
            _publish()


def read_number(text: str, number: Number) -> Any:
    value: object = text
    with suppress(ValueError):
        value = int(text) if text.isdecimal() else float(text)
    return number.read(value, number.label)


def linked_number(name: str, default: Value, number: Number) -> Linked[Value]:
    return Linked(name, default, lambda text: read_number(text, number))


def linked_numbers(name: str, default: tuple, number: Number, counts: range) -> Linked[tuple]:
    def read(text: str) -> tuple:
        parts = text.split(",")
        if len(parts) not in counts:
            raise InputError(
                f"It is {quoted(text)}. Give {counts[0]} numbers, with commas between.",
                code="wrong_length",
                argument=name,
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


SCENARIO = Linked("scenario", FIGURE_2_1, decode_scenario, encode_scenario, is_bulky)
PRESENTING = linked_flag("present")
# What these may hold depends on the scenario or the lesson, so only their pages can check them.
_DECLARED_IN_A_RUN = [Linked(name, "", str) for name in ("x", "y", "x-range", "y-range", "step")]
_DEFAULT_SCENARIO = encode_scenario(SCENARIO.default)


def link_with(*changes: tuple[Linked[Any], Any], without: Collection[str] = ()) -> dict[str, str]:
    """The current link with other values, for a page to be opened on. Back then undoes them."""
    kept = {name: text for name, text in _link().texts.items() if name not in without}
    return kept | {setting.name: setting.text_for(value) for setting, value in changes}


def in_link(name: str) -> bool:
    return name in _link().texts


def is_shareable() -> bool:
    """Whether the address holds everything itself, and so outlives this visit."""
    return not any(map(is_stand_in, _link().texts.values()))


def known_settings() -> dict[str, list[Linked[Any]]]:
    """Every setting that some page declares, by name. Two pages may use one name."""
    known = defaultdict(list)
    for each in [reference() for reference in _declared.valuerefs()]:
        if each and each.name != SCENARIO.name:
            known[each.name].append(each)
    return known


def linked_settings() -> dict[str, str]:
    """All that the link holds beside the scenario, as text."""
    settings, known = {}, known_settings()
    for name, text in _link().texts.items():
        with suppress(InputError):  # it has expired, which the page that reads it will say
            if name in known and isinstance(content := in_full(text), str):
                settings[name] = content
    return settings


def _fault(name: str, text: str, known: Mapping[str, list[Linked[Any]]]) -> str:
    """Why no page can use this setting, if none can."""
    if name not in known:
        like = get_close_matches(name.lower(), known, 1)
        remedy = f"Did you mean {like[0]!r}?" if like else f"There are: {', '.join(sorted(known))}."
        return f"There is no such setting. {remedy}"
    for setting in known[name]:
        try:
            setting.read(text)
            return ""
        except InputError as error:
            fault = str(error)
    return fault


def replace_settings(settings: Mapping[str, str], file: str) -> list[str]:
    """In a callback: make a file's settings the link's. Says why any of them is left out."""
    link, known, problems = _link(), known_settings(), []
    link.texts = {name: text for name, text in link.texts.items() if name == SCENARIO.name}
    link.files, link.edited = {}, True
    for name, text in settings.items():
        if fault := _fault(name, text, known):
            problems.append(f"{_in_file(name, file)} was not used. {fault}")
        else:
            link.texts[name] = link.address.shortened(text)
            link.files[name, link.texts[name]] = file
    return problems


def follow_link() -> None:
    """At the start of a run: take up a link that is new to us, or else write ours."""
    link = _link()
    link.problems = st.container(key="problems")
    if (given := link.address.arrival()) and not link.edited:
        link.texts = given
    link.edited = False
    _publish()


def _publish() -> None:
    if is_held():
        return  # one drag is one entry in the history
    # The scenario is always spelt out, so that a link outlives a change of the default.
    link = _link()
    link.address.show({SCENARIO.name: _DEFAULT_SCENARIO} | link.texts)
