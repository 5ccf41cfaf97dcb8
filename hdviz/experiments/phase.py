"""The error over a plane of two parameters."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from hdviz.errors import InputError
from hdviz.experiments.plane import Plane
from hdviz.model.parts import Number
from hdviz.model.scenario import DIMENSION, Scenario
from hdviz.model.setting import Setting
from hdviz.progress import Steps, finish
from hdviz.simulation.runner import single_threaded_blas
from hdviz.theory.exact import exact_seconds, reachable_laws, why_no_exact
from hdviz.theory.moments import moments_of, normal_error

CELLS = 25
STEP_SECONDS = 0.02
MOST_CELL_SECONDS = 0.015
_CELLS = Number("cells", 2, 400, (2, 100), whole=True)


def phase_diagram(
    scenario: Scenario,
    x: str | None = None,
    y: str | None = None,
    p: int | None = None,
    x_range: Sequence[float] | None = None,
    y_range: Sequence[float] | None = None,
    cells: int = CELLS,
) -> pd.DataFrame:
    """The rule's error over a grid of two of a scenario's numbers, at one p.

    Parameters
    ----------
    scenario : Scenario
        Supplies every number but the two that vary.
    x, y : str, optional
        The numbers to vary, such as "all.n", "2.mean.size" or "all.covariance.spikes.0.exponent".
        A wrong name is answered with the list for this scenario. By default, the spike's exponent
        (or else a sample size) and the signal's exponent.
    p : int, optional
        The number of features. By default 1,000, or the one p of a scenario from moments.
    x_range, y_range : pair of float, optional
        The ends of each axis. By default, those of the number's slider.
    cells : int
        How many cells each axis is cut into.

    Returns
    -------
    DataFrame
        One row a cell. `x` and `y` are the values at its centre. `normal` is the approximation
        (2.3), or the bound (3.2) for more than two populations. `exact` is the true error, and NaN
        where there is none. Both are means over the populations, and both are NaN where the two
        values do not make a valid scenario.

    Examples
    --------
    >>> scenario = hdviz.PRESETS["Spike at one half"]
    >>> hdviz.phase_diagram(scenario, "all.n", "2.mean.size", 100, (2, 18), (0, 2), 2).round(2)
        x    y  normal  exact
    0   6  0.5    0.44   0.44
    1  14  0.5    0.41   0.40
    2   6  1.5    0.13   0.12
    3  14  1.5    0.06   0.06
    """
    plane = Plane.named(scenario, x, y, x_range, y_range)
    steps = phase_steps(plane, read_p(scenario, p), int(_CELLS.read(cells, "cells")))
    with single_threaded_blas():
        return finish(steps)


def read_p(scenario: Scenario, p: int | None) -> int:
    return (scenario.fixed_p or 1000) if p is None else int(DIMENSION.read(p, "p"))


def exact_dims(plane: Plane, dims: Sequence[int]) -> list[int]:
    """Those p at which at least a part of the plane has exact errors that are quick enough."""

    def samples() -> Iterator[Scenario]:
        yield plane.middle
        for u, v in itertools.product((0.1, 0.9), repeat=2):
            with suppress(InputError):
                yield plane.at(plane.x.at(u), plane.y.at(v))

    return [
        p
        for p in plane.middle.reachable(dims)
        if exact_seconds(plane.middle.at(p))[1] <= MOST_CELL_SECONDS
        and any(why_no_exact(each.at(p)) is None for each in samples())
    ]


def phase_steps(plane: Plane, p: int, cells: int) -> Steps[pd.DataFrame]:
    xs, ys = plane.x.values(cells), plane.y.values(cells)
    errors = np.full((2, len(ys) * len(xs)), np.nan)
    # Many small laws are cheaper together. Large ones go a few at a time, to keep a step short.
    at_once = int(np.clip(STEP_SECONDS / exact_seconds(plane.middle.at(p))[1], 1, 125))
    batch: dict[int, Setting] = {}
    for column, x in enumerate(xs):
        for row, setting in _column(plane, x, ys, p):
            batch[row * len(xs) + column] = setting
            if len(batch) == at_once:
                errors[:, list(batch)], batch = _errors(list(batch.values())), {}
                yield (column + row / len(ys)) / len(xs)
    errors[:, list(batch)] = _errors(list(batch.values()))
    across, up = (grid.ravel() for grid in np.meshgrid(xs, ys))
    return pd.DataFrame({"x": across, "y": up, "normal": errors[0], "exact": errors[1]})


def _column(plane: Plane, x: float, ys: Sequence[float], p: int) -> Iterator[tuple[int, Setting]]:
    """The valid cells with this x, and their rows."""
    moved = None
    with suppress(InputError):
        moved = plane.x.parameter.set(plane.scenario, x)
    for row, y in enumerate(ys):
        with suppress(InputError):
            yield row, (plane.y.parameter.set(moved, y) if moved else plane.at(x, y)).at(p)


def _errors(settings: Sequence[Setting]) -> np.ndarray:
    """The normal and the exact error of each, as means over the populations."""
    normal, exact = errors = np.full((2, len(settings)), np.nan)
    for indices, laws in reachable_laws(settings):
        # A law's mean and variance are −Δ/2 and κ, so (2.3) costs nothing more.
        normal[indices] = normal_error(-2 * laws.mean, laws.variance).reshape(-1, 2).mean(axis=1)
        exact[indices] = laws.exceeds().reshape(-1, 2).mean(axis=1)
    for index in np.flatnonzero(np.isnan(normal)).tolist():
        normal[index] = moments_of(settings[index]).normal_errors(settings[index].sizes).mean()
    return errors
