"""The controls for one population. They follow from what each of its parts declares."""

import dataclasses
from collections.abc import Callable
from typing import Any

import streamlit as st

from hdviz.model.covariances import Covariance
from hdviz.model.means import Mean
from hdviz.model.noise import Noise
from hdviz.model.parameters import Path, value_at, with_value
from hdviz.model.parts import Choice, Kind, Number, Part, Several
from hdviz.model.scenario import Scenario
from hdviz.model.sizes import FIXED_SIZE, GrowingSize
from hdviz.ui.explore.sidebar import editing
from hdviz.ui.explore.sidebar.ties import possible_ties, set_edited, ties_of
from hdviz.ui.state import SCENARIO
from hdviz.ui.widgets import choose, control, guarded, is_typing, number_control

MOST_LISTED = 5  # of a list's items that show their controls together


def _edits() -> dict[Any, Any]:
    """What the sidebar remembers beside the scenario: parts set aside, and which item it edits."""
    return st.session_state.setdefault("edits", {})


def forget_edits() -> None:
    """For a new scenario, or when its populations get new numbers."""
    _edits().clear()


def _value(path: Path) -> Any:
    scenario = SCENARIO.get()
    return value_at(editing.noises_spelt_out(scenario) if "noise" in path else scenario, path)


def _editor(path: Path) -> Callable[[Any], None]:
    def edit(value: Any) -> None:
        before = SCENARIO.get()
        if "noise" in path:
            after = with_value(editing.noises_spelt_out(before), path, value)
            noises = [after.noise] * after.k if path[0] == "noise" else after.noises
            after = editing.with_noises(before, noises)
        else:
            after = with_value(before, path, value)
        if "covariance" in path and ties_of(before).shape:
            after = editing.with_shape_of(after, int(path[1]))
        set_edited(after)

    return edit


def _switch(path: Path, fresh: Any) -> None:
    """Give a part another form. A form that it had before comes back with its values."""
    old, aside = _value(path), _edits()
    aside[path, type(old)] = old
    new = aside.get((path, type(fresh)), fresh)
    if isinstance(old, Covariance):
        new = dataclasses.replace(new, scale=old.scale)
    _editor(path)(new)


def _key(path: Path) -> str:
    return ".".join(map(str, path))


def _number(number: Number, path: Path, label: str = "") -> None:
    value, typed = _value(path), is_typing()
    number_control(number, _key(path), value, _editor(path), typed, label, live=True)


def _fields(part: Part, path: Path, suffix: str = "") -> None:
    # The scale matters least, but for a number that files leave out while it is not in use.
    def rank(name: str) -> tuple[bool, bool]:
        return name in part.quiet and isinstance(declarations[name], Number), name == "scale"

    declarations = part.declarations()
    for name in sorted(declarations, key=rank):
        declared = declarations[name]
        here, value = (*path, name), getattr(part, name)
        if isinstance(declared, Number):
            whose = f" of population {int(path[1]) + 1}" if name == "scale" else suffix
            _number(declared, here, declared.label + whose)
        elif isinstance(declared, Choice):
            choose(
                declared.label,
                _key(here),
                declared.options,
                value,
                _editor(here),
                help=declared.help,
            )
        else:
            _several(declared, value, here)


def _several(declared: Several, items: tuple[Part, ...], path: Path) -> None:
    def resize(count: int) -> None:
        _editor(path)((*_value(path), *[declared.part()] * count)[:count])

    counts = {count: str(count) for count in range(min(1, len(items)), declared.most + 1)}
    few = declared.most <= MOST_LISTED
    choose(declared.label, _key(path), counts, len(items), resize, buttons=few)
    shown = list(range(len(items)))
    if len(items) > MOST_LISTED:
        numbers, chosen = {i: str(i + 1) for i in shown}, min(_edits().get(path, 0), shown[-1])
        key, shown = _key((*path, "chosen")), [chosen]
        choose("The one to edit", key, numbers, chosen, lambda i: _edits().update({path: i}))
    for index in shown:
        _fields(items[index], (*path, index), f" ({index + 1})" if len(items) > 1 else "")


def _kind(label: str, family: type[Kind], path: Path, help: str) -> None:
    part, kinds = _value(path), family.kinds()

    def switch(kind: str) -> None:
        _switch(path, kinds[kind]())

    titles = {name: kind.title for name, kind in kinds.items() if kind.in_menu}
    titles = titles if part.in_menu else {part.kind: part.title}
    with st.container():  # so that later controls keep their places as the fields change
        choose(
            label,
            _key((*path, "kind")),
            titles,
            part.kind,
            switch,
            help=help,
            disabled=not part.in_menu,
        )
        _fields(part, path)


def _sample_size(path: Path) -> None:
    n = _value(path)
    with st.container():
        if isinstance(n, int):
            _number(FIXED_SIZE, path)
        else:
            _fields(n, path)

    def switch(growing: bool) -> None:
        _switch(path, GrowingSize() if growing else 10)

    grows = not isinstance(n, int)
    if grows or not SCENARIO.get().fixed_p:
        control(st.checkbox, "n grows with p", _key((*path, "grows")), grows, switch)


def _covariance(scenario: Scenario, chosen: int) -> None:
    """Whose Σ the controls change is settled above them, and said again in their label."""

    def switch(tied: bool) -> None:
        now = SCENARIO.get()
        set_edited(editing.with_shape_of(now, chosen) if tied else now, shape=tied)

    tied, own = ties_of(scenario).shape, f"population {chosen + 1}"
    hint = "Each keeps its own scale."
    if possible_ties(scenario).shape:
        control(st.checkbox, "Same shape of Σ for all", "tied", tied, switch, help=hint)
    else:  # a tick box would promise that unticking brings the other shapes back
        label, hint = f"Give all the shape of {own}'s Σ", f"{hint} Back undoes it."
        st.button(label, "tie", hint, guarded(lambda: switch(True)))
    title = f"Covariance Σ of {'all populations' if tied else own}"
    path = ("populations", chosen, "covariance")
    _kind(title, Covariance, path, "How the features vary together.")


def _noise(scenario: Scenario, chosen: int) -> None:
    def switch(tied: bool) -> None:
        now = SCENARIO.get()
        after = editing.with_noises(now, [now.noises[chosen]] * now.k) if tied else now
        set_edited(after, noise=tied)

    tied, own = ties_of(scenario).noise, f"population {chosen + 1}"
    label = "Same noise for all" if possible_ties(scenario).noise else f"Give all {own}'s noise"
    control(st.checkbox, label, "tied noise", tied, switch)
    path: Path = ("noise",) if tied else ("populations", chosen, "noise")
    title = f"Noise z of {'all populations' if tied else own}"
    _kind(title, Noise, path, "x = μ + HΛ^½z, where Σ = HΛH′.")


def population_controls(scenario: Scenario, chosen: int, sample_size: bool) -> None:
    here = ("populations", chosen)
    if sample_size:
        _sample_size((*here, "n"))
    _kind("Mean μ", Mean, (*here, "mean"), "Δ is the squared distance between two means.")
    _covariance(scenario, chosen)
    _noise(scenario, chosen)
