"""The simulation's settings, shared by the pages that sweep over p."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st

from hdviz.charts.style import dimension_label
from hdviz.model import seeds
from hdviz.model.parts import Number
from hdviz.simulation import runner
from hdviz.ui.runtime.dragging import live
from hdviz.ui.state import SCENARIO, in_link, linked_number, linked_numbers
from hdviz.ui.widgets import control, number_control

LARGEST_P = 2**30
POWERS = [2**power for power in range(31)]
PAGE_DIMENSION = Number("p", 1, LARGEST_P, (2, 1024), 1, whole=True)

P_RANGE = linked_numbers("p", (2, 1024), PAGE_DIMENSION, range(2, 3))
REPLICATES = linked_number("replicates", 2000, runner.REPLICATES)
SHOWN_P = linked_number("at", 256, PAGE_DIMENSION)
PLANNED_P = linked_number("features", 1024, PAGE_DIMENSION)
SEED = linked_number("seed", 0, seeds.SEED)
# The p of the phase diagram's cell that led here, or 0.
MARKED_P = linked_number("mark", 0, Number("p", 0, LARGEST_P, (0, 1024), 1, whole=True))
_OWN_RANGE = "own range of p"


@dataclass(frozen=True)
class Sweep:
    dims: tuple[int, ...]
    replicates: int
    seed: int


def current_sweep() -> Sweep:
    """The ends of the range of p, every power of two between them, and the marked p."""
    low, high = sorted(P_RANGE.get())
    dims = sorted({low, high, *(p for p in (*POWERS, MARKED_P.get()) if low < p < high)})
    return Sweep(tuple(SCENARIO.get().reachable(dims)), REPLICATES.get(), SEED.get())


def shown_p(dims: Sequence[int]) -> int:
    """The one of `dims` at which a slider over p stands."""
    return min(dims, key=lambda p: abs(math.log(p / SHOWN_P.get())))


def frame_at(dims: Sequence[int]) -> tuple[str, Callable[[str], None]]:
    """For a chart with a slider over p: the frame to start at, and its `on_frame`."""
    by_label = {dimension_label(p): p for p in dims}
    return dimension_label(shown_p(dims)), lambda label: SHOWN_P.set(by_label.get(label, dims[0]))


def _range_is_borrowed() -> bool:
    """A lesson or a cell of the phase diagram chooses a range that suits its own scenario."""
    return in_link("lesson") or in_link(MARKED_P.name)


def restore_own_range() -> None:
    """For a new scenario: back to the range that the visitor last chose."""
    if _range_is_borrowed():
        P_RANGE.set(st.session_state.get(_OWN_RANGE, P_RANGE.default))
    MARKED_P.set(0)


def range_control() -> None:
    def choose_range(chosen: Sequence[int]) -> None:
        st.session_state[_OWN_RANGE] = tuple(chosen)
        P_RANGE.set(tuple(chosen))
        MARKED_P.set(0)

    ends = tuple(sorted(P_RANGE.get()))
    if not _range_is_borrowed():
        st.session_state[_OWN_RANGE] = ends
    place, taken = live("p-range", ends, lambda thumbs: choose_range([ps[int(i)] for i in thumbs]))
    ps, hint = sorted({*POWERS, *taken}), "p is the number of features. 2³⁰ is just over a billion."
    with place:
        shown = {"options": ps, "format_func": dimension_label, "help": hint}
        control(st.select_slider, "Range of p", "p-range", taken, choose_range, **shown)
    if (largest := SCENARIO.get().largest_p) and largest < ends[1]:
        st.caption(f"This Σ stores all its numbers, so p stops at {largest:,}.")


def replicates_and_seed() -> None:
    left, right = st.columns([3, 2])
    with left:
        number_control(
            runner.REPLICATES, "replicates", REPLICATES.get(), REPLICATES.set, typed=True
        )
    with right:
        number_control(seeds.SEED, "seed", SEED.get(), SEED.set, typed=True)
