"""The sidebar: which scenario, which of its populations, and the simulation's settings."""

import dataclasses

import streamlit as st

from hdviz.model.presets import PRESETS
from hdviz.model.scenario import MOST_POPULATIONS, Scenario
from hdviz.ui.explore.settings import range_control, replicates_and_seed, restore_own_range
from hdviz.ui.explore.sidebar.editing import with_another_population
from hdviz.ui.explore.sidebar.files import files_panel
from hdviz.ui.explore.sidebar.part_controls import forget_edits, population_controls
from hdviz.ui.explore.sidebar.ties import set_edited, set_loaded
from hdviz.ui.runtime.dragging import wait_for_rest
from hdviz.ui.state import SCENARIO, is_shareable
from hdviz.ui.widgets import choose, control, guarded, is_typing, set_typing

OWN = "own"  # the entry in the list of presets that stands for any other scenario


def _presets(scenario: Scenario) -> None:
    preset = next((each for each in PRESETS.values() if each.scenario == scenario), None)
    options = ({} if preset else {OWN: scenario.name}) | {name: name for name in PRESETS}

    def load(name: str) -> None:
        if name != OWN:
            forget_edits()
            restore_own_range()
            set_loaded(PRESETS[name].scenario)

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


def _chosen() -> int:
    return min(st.session_state.get("editing", 1), SCENARIO.get().k - 1)


def _edit(index: int) -> None:
    st.session_state["editing"] = index


def _add() -> None:
    set_edited(with_another_population(SCENARIO.get()))
    _edit(SCENARIO.get().k - 1)


def _remove() -> None:
    scenario, chosen = SCENARIO.get(), _chosen()
    rest = [each for index, each in enumerate(scenario.populations) if index != chosen]
    set_edited(dataclasses.replace(scenario, populations=rest))
    forget_edits()


def _pick_population(scenario: Scenario) -> int:
    chosen = _chosen()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        numbers = {index: str(index + 1) for index in range(scenario.k)}
        few = scenario.k <= 4  # more buttons would not fit in a row
        key, width = ("population", "content") if few else ("population-list", "stretch")
        choose("Population to edit", key, numbers, chosen, _edit, buttons=few, width=width)
        full = scenario.k == MOST_POPULATIONS or bool(scenario.fixed_p)
        st.button("Add", on_click=guarded(_add), disabled=full, type="tertiary")
        st.button("Remove", on_click=guarded(_remove), disabled=scenario.k == 2, type="tertiary")
    return chosen


def _heading(scenario: Scenario, sweeps: bool) -> None:
    with st.container():
        _presets(scenario)
        if not is_shareable():
            st.info(
                "This is too large for a link: the address works only while this page is open. "
                "To keep or share it, save it as a file, below."
            )
    if scenario.fixed_p:
        st.caption(f"Its means and covariances are given as numbers, at p = {scenario.fixed_p:,}.")
    elif sweeps:
        range_control()


def scenario_sidebar(
    sweeps: bool = True, simulates: bool = True, sample_sizes: bool = True
) -> None:
    """Each flag says whether the page has a use for those controls."""
    wait_for_rest()
    scenario = SCENARIO.get()
    with st.sidebar:
        with st.container():  # so that a slider that is held keeps its place as notes come and go
            _heading(scenario, sweeps)
        chosen = _pick_population(scenario)
        population_controls(scenario, chosen, sample_sizes)
        if simulates:
            replicates_and_seed()
        control(st.toggle, "Type exact values", "typing", is_typing(), set_typing)
        files_panel(scenario)
