"""The sidebar that edits the scenario. Its controls follow from what each part declares."""

import dataclasses
from collections.abc import Callable
from typing import Any

import streamlit as st

from hdviz.model.covariances import Covariance
from hdviz.model.means import Mean
from hdviz.model.noise import Noise
from hdviz.model.parameters import Path, value_at, with_value
from hdviz.model.parts import Choice, Kind, Number, Part, Several
from hdviz.model.presets import PRESETS
from hdviz.model.scenario import MOST_POPULATIONS, Scenario
from hdviz.model.sizes import FIXED_SIZE, GrowingSize
from hdviz.ui.explore.editing import have_one_shape, renamed, with_another_population, with_shape_of
from hdviz.ui.explore.files import files_panel
from hdviz.ui.explore.settings import range_control, replicates_and_seed, restore_own_range
from hdviz.ui.state import SCENARIO
from hdviz.ui.widgets import choose, control, guarded, is_typing, number_control, set_typing

OWN = "own"  # the entry in the list of presets that stands for any other scenario
_SET_ASIDE = "parts set aside"


def set_edited(scenario: Scenario) -> None:
    SCENARIO.set(renamed(scenario))


def _tied(scenario: Scenario) -> bool:
    """Whether an edit of one Σ applies to all, each keeping its own scale."""
    return have_one_shape(scenario) and not st.session_state.get("untied", False)


def _editor(path: Path) -> Callable[[Any], None]:
    def edit(value: Any) -> None:
        before = SCENARIO.get()
        after = with_value(before, path, value)
        if "covariance" in path and _tied(before):
            after = with_shape_of(after, int(path[1]))
        set_edited(after)

    return edit


def _switch(path: Path, fresh: Any) -> None:
    """Give a part another form. A form that it had before comes back with its values."""
    old, aside = value_at(SCENARIO.get(), path), st.session_state.setdefault(_SET_ASIDE, {})
    aside[path, type(old)] = old
    new = aside.get((path, type(fresh)), fresh)
    if isinstance(old, Covariance):
        new = dataclasses.replace(new, scale=old.scale)
    _editor(path)(new)


def _key(path: Path) -> str:
    return ".".join(map(str, path))


def _number(number: Number, path: Path, label: str = "") -> None:
    value, typed = value_at(SCENARIO.get(), path), is_typing()
    number_control(number, _key(path), value, _editor(path), typed, label)


def _fields(part: Part, path: Path, suffix: str = "") -> None:
    # The scale is declared first, for all covariances, but matters least.
    for name, declared in sorted(part.declarations().items(), key=lambda item: item[0] == "scale"):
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
        _editor(path)((*items, *[declared.part()] * count)[:count])

    counts = {count: str(count) for count in range(min(1, len(items)), declared.most + 1)}
    choose(declared.label, _key(path), counts, len(items), resize, buttons=True)
    for index, item in enumerate(items):
        _fields(item, (*path, index), f" ({index + 1})" if len(items) > 1 else "")


def _kind(label: str, family: type[Kind], path: Path, help: str) -> None:
    part, kinds = value_at(SCENARIO.get(), path), family.kinds()

    def switch(kind: str) -> None:
        _switch(path, kinds[kind]())

    titles = {name: kind.title for name, kind in kinds.items()}
    with st.container():  # so that later controls keep their places as the fields change
        choose(label, _key((*path, "kind")), titles, part.kind, switch, help=help)
        _fields(part, path)


def _presets(scenario: Scenario) -> None:
    preset = next((each for each in PRESETS.values() if each.scenario == scenario), None)
    options = ({} if preset else {OWN: scenario.name}) | {name: name for name in PRESETS}

    def load(name: str) -> None:
        if name != OWN:
            st.session_state.update({"untied": False, _SET_ASIDE: {}})
            restore_own_range()
            SCENARIO.set(PRESETS[name].scenario)

    # The key carries the name, as the browser keeps showing an option's old text otherwise.
    key = "preset" if preset else f"preset-{scenario.name}"
    choose(
        "Scenario",
        key,
        options,
        scenario.name if preset else OWN,
        load,
        help=preset and preset.about,
    )


def _pick_population(scenario: Scenario) -> int:
    chosen = min(st.session_state.get("editing", 1), scenario.k - 1)

    def edit(index: int) -> None:
        st.session_state["editing"] = index

    def add() -> None:
        set_edited(with_another_population(scenario))
        edit(scenario.k)

    def remove() -> None:
        rest = [each for index, each in enumerate(scenario.populations) if index != chosen]
        set_edited(dataclasses.replace(scenario, populations=rest))
        st.session_state[_SET_ASIDE] = {}  # the populations have new numbers

    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        numbers = {index: str(index + 1) for index in range(scenario.k)}
        few = scenario.k <= 4  # more buttons would not fit in a row
        key, width = ("population", "content") if few else ("population-list", "stretch")
        choose("Population to edit", key, numbers, chosen, edit, buttons=few, width=width)
        full = scenario.k == MOST_POPULATIONS
        st.button("Add", on_click=guarded(add), disabled=full, type="tertiary")
        st.button("Remove", on_click=remove, disabled=scenario.k == 2, type="tertiary")
    return chosen


def _sample_size(path: Path) -> None:
    n = value_at(SCENARIO.get(), path)
    with st.container():
        if isinstance(n, int):
            _number(FIXED_SIZE, path)
        else:
            _fields(n, path)

    def switch(growing: bool) -> None:
        _switch(path, GrowingSize() if growing else 10)

    control(st.checkbox, "n grows with p", _key((*path, "grows")), not isinstance(n, int), switch)


def _covariance(scenario: Scenario, chosen: int) -> None:
    """Whose Σ the controls change is settled above them, and said again in their label."""

    def switch(tied: bool) -> None:
        st.session_state["untied"] = not tied
        if tied:
            set_edited(with_shape_of(scenario, chosen))

    tied, own = _tied(scenario), f"population {chosen + 1}"
    label = "Same shape of Σ for all"
    if not have_one_shape(scenario):
        label = f"Give all the shape of {own}'s Σ"
    control(st.checkbox, label, "tied", tied, switch, help="Each keeps its own scale.")
    title = f"Covariance Σ of {'all populations' if tied else own}"
    path = ("populations", chosen, "covariance")
    _kind(title, Covariance, path, "How the features vary together.")


def scenario_sidebar(
    sweeps: bool = True, simulates: bool = True, sample_sizes: bool = True
) -> None:
    """Each flag says whether the page has a use for those controls."""
    scenario = SCENARIO.get()
    with st.sidebar:
        _presets(scenario)
        if sweeps:
            range_control()
        chosen = _pick_population(scenario)
        here = ("populations", chosen)
        if sample_sizes:
            _sample_size((*here, "n"))
        _kind("Mean μ", Mean, (*here, "mean"), "Δ is the squared distance between two means.")
        _covariance(scenario, chosen)
        _kind("Noise z", Noise, ("noise",), "x = μ + HΛ^½z, where Σ = HΛH′. One law for all.")
        if simulates:
            replicates_and_seed()
        control(st.toggle, "Type exact values", "typing", is_typing(), set_typing)
        files_panel(scenario)
