"""Whether an edit of one population's Σ or noise goes to all.

A tie starts with a loaded scenario or by the visitor's choice, never because values happen to meet.
"""

from typing import NamedTuple

import streamlit as st
from cachetools import LRUCache

from hdviz.model.scenario import Scenario
from hdviz.ui.explore.sidebar.editing import have_one_shape, renamed
from hdviz.ui.state import SCENARIO


class Ties(NamedTuple):
    shape: bool  # each population keeps its own scale
    noise: bool


def _chosen() -> LRUCache[int, Ties]:
    """For each scenario that edits have led to, so that Back finds it as it was left."""
    return st.session_state.setdefault("ties", LRUCache(10_000))


def _key(scenario: Scenario) -> int:
    return hash((scenario.populations, scenario.noise))


def possible_ties(scenario: Scenario) -> Ties:
    return Ties(have_one_shape(scenario), len(set(scenario.noises)) == 1)


def ties_of(scenario: Scenario) -> Ties:
    return _chosen().get(_key(scenario)) or possible_ties(scenario)


def set_edited(scenario: Scenario, **chosen: bool) -> None:
    """The scenario after an edit, which keeps every tie as it was but for those `chosen`."""
    _chosen()[_key(scenario)] = ties_of(SCENARIO.get())._replace(**chosen)
    SCENARIO.set(renamed(scenario))


def set_loaded(scenario: Scenario) -> None:
    _chosen().pop(_key(scenario), None)
    SCENARIO.set(scenario)
