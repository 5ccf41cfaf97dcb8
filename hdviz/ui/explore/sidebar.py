"""The sidebar that edits the scenario. Its controls follow from what each part declares."""

import dataclasses
from collections.abc import Callable
from typing import Any

import streamlit as st

from hdviz.errors import InputError
from hdviz.model.covariances import Covariance
from hdviz.model.means import Dense, Mean
from hdviz.model.noise import Noise
from hdviz.model.parameters import Path, value_at, with_value
from hdviz.model.parts import Choice, Kind, Number, Part, Several
from hdviz.model.presets import PRESETS
from hdviz.model.scenario import LONGEST_NAME, MOST_POPULATIONS, Scenario
from hdviz.model.sizes import FIXED_SIZE, GrowingSize
from hdviz.ui.explore.settings import range_control, replicates_and_seed
from hdviz.ui.state import SCENARIO
from hdviz.ui.text import show_problem
from hdviz.ui.widgets import choose, control, guarded, is_typing, number_control, set_typing

EDITED = " (edited)"
OWN = "own"  # the entry in the list of presets that stands for any other scenario


def renamed(scenario: Scenario) -> Scenario:
    """A changed preset must not go on bearing the preset's name."""
    original = PRESETS.get(scenario.name.removesuffix(EDITED))
    if not original:
        return scenario
    name = original.scenario.name
    unchanged = dataclasses.replace(scenario, name=name) == original.scenario
    return dataclasses.replace(scenario, name=name if unchanged else name + EDITED)


def set_edited(scenario: Scenario) -> None:
    SCENARIO.set(renamed(scenario))


def _shape(covariance: Covariance) -> Covariance:
    return dataclasses.replace(covariance, scale=1.0)


def _tied(scenario: Scenario) -> bool:
    """Whether an edit of one Σ applies to all, each keeping its own scale."""
    alike = len({_shape(each.covariance) for each in scenario.populations}) == 1
    return alike and not st.session_state.get("untied", False)


def _spread_shape(scenario: Scenario, source: int) -> Scenario:
    shape = scenario.populations[source].covariance
    for index, each in enumerate(scenario.populations):
        covariance = dataclasses.replace(shape, scale=each.covariance.scale)
        scenario = with_value(scenario, ("populations", index, "covariance"), covariance)
    return scenario


def _editor(path: Path) -> Callable[[Any], None]:
    def edit(value: Any) -> None:
        before = SCENARIO.get()
        after = with_value(before, path, value)
        if "covariance" in path and _tied(before):
            after = _spread_shape(after, int(path[1]))
        set_edited(after)

    return edit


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
            _number(declared, here, declared.label + suffix)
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
        kept = {"scale": part.scale} if isinstance(part, Covariance) else {}
        _editor(path)(kinds[kind](**kept))

    titles = {name: kind.title for name, kind in kinds.items()}
    with st.container():  # so that later controls keep their places as the fields change
        choose(label, _key((*path, "kind")), titles, part.kind, switch, help=help)
        _fields(part, path)


def _presets(scenario: Scenario) -> None:
    preset = next((each for each in PRESETS.values() if each.scenario == scenario), None)
    options = ({} if preset else {OWN: scenario.name}) | {name: name for name in PRESETS}

    def load(name: str) -> None:
        if name != OWN:
            st.session_state["untied"] = False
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
        # Alternate sides and step outwards, so that no two means coincide.
        k, last = scenario.k, scenario.populations[-1]
        like: Any = last.mean if hasattr(last.mean, "size") else Dense()
        taken = {getattr(each.mean, "size", 0) for each in scenario.populations}
        unit = min((abs(size) for size in taken if size), default=1.0)
        size = next(
            s for step in range(1, 9) for s in (step * unit, -step * unit) if s not in taken
        )
        new = dataclasses.replace(last, mean=dataclasses.replace(like, size=size))
        set_edited(dataclasses.replace(scenario, populations=(*scenario.populations, new)))
        edit(k)

    def remove() -> None:
        rest = [each for index, each in enumerate(scenario.populations) if index != chosen]
        set_edited(dataclasses.replace(scenario, populations=rest))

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
        _editor(path)(GrowingSize() if growing else 10)

    control(st.checkbox, "n grows with p", _key((*path, "grows")), not isinstance(n, int), switch)


def _tie_control(scenario: Scenario, chosen: int) -> None:
    def switch(tied: bool) -> None:
        st.session_state["untied"] = not tied
        if tied:
            set_edited(_spread_shape(scenario, chosen))

    hint = "Each keeps its own scale. Untick to give the populations different eigenvectors."
    control(st.checkbox, "Same shape of Σ for all", "tied", _tied(scenario), switch, help=hint)


def _files(scenario: Scenario) -> None:
    def rename(name: str) -> None:
        SCENARIO.set(dataclasses.replace(scenario, name=name))

    def load() -> None:
        st.session_state["file problem"] = None
        if file := st.session_state["scenario file"]:
            try:
                SCENARIO.set(Scenario.from_json(file.getvalue()))
            except InputError as error:
                st.session_state["file problem"] = f"{file.name} was not loaded. {error}"

    st.caption("The address of this page holds the scenario and its settings: copy it to share.")
    control(st.text_input, "Name", "name", scenario.name, rename, max_chars=LONGEST_NAME)
    st.download_button(
        "Save as JSON", scenario.to_json, "scenario.json", "application/json", on_click="ignore"
    )
    file = st.file_uploader(
        "Load a scenario", key="scenario file", on_change=load, max_upload_size=1
    )
    if file and (problem := st.session_state.get("file problem")):
        show_problem(problem)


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
        _kind("Covariance Σ", Covariance, (*here, "covariance"), "How the features vary together.")
        _tie_control(scenario, chosen)
        _kind("Noise z", Noise, ("noise",), "x = μ + HΛ^½z, where Σ = HΛH′. One law for all.")
        if simulates:
            replicates_and_seed()
        control(st.toggle, "Type exact values", "typing", is_typing(), set_typing)
        files = st.expander("Save, load and share", key="files", on_change="rerun")
        if files.open:
            with files:
                _files(scenario)
