"""The sidebar's panel that saves a scenario with its settings, and loads one."""

import dataclasses
from typing import Any

import streamlit as st

from hdviz.errors import InputError
from hdviz.model.moment_files import FILE_HELP
from hdviz.model.parts import LARGEST_SAVED
from hdviz.model.scenario import LONGEST_NAME, Scenario
from hdviz.ui.explore.settings import P_RANGE, REPLICATES, SEED, restore_own_range
from hdviz.ui.explore.sidebar.part_controls import forget_edits
from hdviz.ui.explore.sidebar.ties import set_loaded
from hdviz.ui.links import read_saved_file, saved_file
from hdviz.ui.state import (
    PRESENTING,
    SCENARIO,
    Linked,
    is_shareable,
    linked_settings,
    replace_settings,
)
from hdviz.ui.text import show_problem
from hdviz.ui.widgets import control

MOST_PROBLEMS = 5  # that are shown


def _settings() -> dict[str, str]:
    """Those that decide the simulated numbers are spelt out even at their defaults."""
    deciding: list[Linked[Any]] = [P_RANGE, REPLICATES, SEED]
    settings = {each.name: each.write(each.get()) for each in deciding} | linked_settings()
    settings.pop(PRESENTING.name, None)  # it belongs to the screen, not to the study
    return settings


def _load() -> None:
    st.session_state["file problems"] = problems = list[str]()
    if not (file := st.session_state["scenario file"]):
        return
    try:
        scenario, settings = read_saved_file(file.getvalue(), file.name)
    except InputError as error:
        problems.append(f"{file.name} was not loaded. {error}")
        return
    if settings is None:
        restore_own_range()
    else:
        presenting = PRESENTING.get()
        problems += replace_settings(settings, file.name)
        PRESENTING.set(presenting)
    set_loaded(scenario)
    forget_edits()


def files_panel(scenario: Scenario) -> None:
    def rename(name: str) -> None:
        SCENARIO.set(dataclasses.replace(SCENARIO.get(), name=name))

    panel = st.expander("Save, load and share", key="files", on_change="rerun")
    if not panel.open:
        return
    with panel:
        if is_shareable():
            st.caption(
                "The address of this page holds the scenario and its settings: copy it to share."
            )
        control(st.text_input, "Name", "name", scenario.name, rename, max_chars=LONGEST_NAME)
        settings = _settings()
        st.download_button(
            "Save as JSON",
            lambda: saved_file(scenario, settings),
            "scenario.json",
            "application/json",
            on_click="ignore",
            help="The scenario and every setting that its link holds.",
        )
        file = st.file_uploader(
            "Load a scenario, or your own moments",
            key="scenario file",
            on_change=_load,
            max_upload_size=LARGEST_SAVED // 10**6,
            help=FILE_HELP,
        )
        problems = st.session_state.get("file problems", []) if file else []
        for problem in problems[:MOST_PROBLEMS]:
            show_problem(problem)
        if more := problems[MOST_PROBLEMS:]:
            show_problem(f"Nor were {len(more):,} more of its settings used.")
