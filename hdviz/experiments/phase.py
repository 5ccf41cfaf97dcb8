"""A rule's error, or the difference between two rules', over a plane of two parameters."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdviz.arrays import Floats
from hdviz.errors import Argument, InputError, require
from hdviz.experiments.comparison import line_of, patience_for
from hdviz.experiments.contestants import Entrant, read_entrants
from hdviz.experiments.lines import PAPERS_RULE, line_seconds
from hdviz.experiments.plane import Plane
from hdviz.model.parts import Number
from hdviz.model.scenario import DIMENSION, Scenario
from hdviz.model.setting import Setting
from hdviz.progress import Steps, each, finish
from hdviz.simulation.runner import Outcome, run_in_steps, single_threaded_blas
from hdviz.simulation.trials import RuleTrials
from hdviz.theory.exact import exact_seconds, why_no_exact
from hdviz.theory.lines.methods import EXACT
from hdviz.theory.moments import moments_of

CELLS = 25
STEP_SECONDS = 0.04
MOST_CELL_SECONDS = 0.015
NO_SCENARIO = "These two values do not make a valid scenario."
_CELLS = Number("cells", 2, 400, (2, 100), whole=True)


class Colouring(NamedTuple):
    """Whose error fills the cells, less whose; and from how many replicates, if it is simulated."""

    rule: str = PAPERS_RULE
    versus: str | None = None
    replicates: int = 0
    seed: int = 0
    within: float = math.inf  # seconds, past which a cell is not simulated

    @property
    def entrants(self) -> list[Entrant]:
        keys = {"rule": self.rule} | ({} if self.versus is None else {"versus": self.versus})
        return [_entrant(key, argument) for argument, key in keys.items()]


def _entrant(key: str, argument: str) -> Entrant:
    require(key, str, argument, "Give a rule's key, such as 'linear_svm'.")
    try:
        return read_entrants([key])[key]
    except InputError as error:
        fault = str(error).removeprefix("rules")
        raise InputError(Argument(argument), fault, code=error.code) from error


class Map(NamedTuple):
    """What a chart must know besides the cells. Each side is a title and its two ends."""

    across: tuple[str, float, float]
    up: tuple[str, float, float]
    p: int = 0
    k: int = 2
    rule: str = PAPERS_RULE
    versus: str | None = None

    @classmethod
    def of(cls, plane: Plane, p: int, colouring: Colouring) -> "Map":
        sides = []
        for axis in (plane.x, plane.y):
            pad = 0.5 * axis.parameter.number.whole  # the cells at the ends may be centred on them
            sides.append((axis.parameter.label, axis.low - pad, axis.high + pad))
        return cls(sides[0], sides[1], p, plane.scenario.k, colouring.rule, colouring.versus)


def phase_diagram(
    scenario: Scenario,
    x: str | None = None,
    y: str | None = None,
    p: int | None = None,
    x_range: Sequence[float] | None = None,
    y_range: Sequence[float] | None = None,
    cells: int = CELLS,
    rule: str = PAPERS_RULE,
    *,
    versus: str | None = None,
    replicates: int = 0,
    seed: int = 0,
    within: float = math.inf,
) -> pd.DataFrame:
    """A rule's error over a grid of two of a scenario's numbers, at one p.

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
    rule : str
        A key, as for `compare_rules`.
    versus : str, optional
        The key of a rule to compare it with.
    replicates, seed, within
        With any replicates, every cell is also simulated, as by `compare_rules`.

    Returns
    -------
    DataFrame
        One row a cell. `x` and `y` are the values at its centre. Every error is the mean over the
        populations, and is NaN where the two values do not make a valid scenario.

        - `theory`, `method` and `reason` are as for `predict_errors`. `exact` is the true error,
          and NaN where there is none.
        - `normal` is the paper's rule's (2.3), or its bound (3.2) for more than two populations.
        - With `versus`: `versus` is that rule's theory, and `difference` is `theory` less it.
        - With `replicates`: the simulated `error` and, with `versus`, `error_difference`.

    Examples
    --------
    >>> scenario = hdviz.PRESETS["Spike at one half"]
    >>> cells = hdviz.phase_diagram(scenario, "all.n", "2.mean.size", 100, (2, 18), (0, 2), 2)
    >>> cells[["x", "y", "normal", "exact"]].round(2)
        x    y  normal  exact
    0   6  0.5    0.44   0.44
    1  14  0.5    0.41   0.40
    2   6  1.5    0.13   0.12
    3  14  1.5    0.06   0.06
    """
    plane = Plane.named(scenario, x, y, x_range, y_range)
    cells, colouring = (
        int(_CELLS.read(cells, "cells")),
        Colouring(rule, versus, replicates, seed, within),
    )
    with single_threaded_blas():
        return finish(
            phase_steps(plane, read_p(scenario, p), cells, colouring), "Filling the cells"
        )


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


def cell_seconds(plane: Plane, p: int, colouring: Colouring) -> float:
    """Roughly what the theory of one more cell costs."""
    setting = plane.middle.at(p)
    rules = [entrant.rule for entrant in colouring.entrants]
    return 1e-4 + sum(line_seconds([setting] * CELLS, rule) for rule in rules) / CELLS


def phase_steps(
    plane: Plane, p: int, cells: int, colouring: Colouring | None = None
) -> Steps[pd.DataFrame]:
    colouring = colouring or Colouring()
    xs, ys = plane.x.values(cells), plane.y.values(cells)
    places = list(itertools.product(xs, ys))  # by columns, which often share a costly Σ
    # Many small laws are cheaper together. Large ones go a few at a time, to keep a step short.
    size = int(np.clip(STEP_SECONDS / cell_seconds(plane, p, colouring), 1, 125))
    size = min(size, len(ys)) if colouring.replicates else size
    groups = (places[first : first + size] for first in range(0, len(places), size))
    parts = yield from each(_cells(plane, group, p, colouring) for group in groups)
    rows = [row for part in parts for row in part]
    table = pd.DataFrame(rows).sort_values(["y", "x"], ignore_index=True)
    table.attrs = Map.of(plane, p, colouring)._asdict()
    return table


def _cells(
    plane: Plane, places: list[tuple[float, float]], p: int, colouring: Colouring
) -> Steps[list[dict]]:
    valid = dict(_settings(plane, places, p))
    settings, entrants = list(valid.values()), colouring.entrants
    numbers = {name: np.full(len(valid), np.nan) for name in ("normal", "exact", "theory")}
    numbers |= dict.fromkeys(["versus", "difference"] if entrants[1:] else [], numbers["theory"])
    methods: list[str] = []
    reasons: list[str] = []
    if settings:
        (errors, methods, reasons), *others = (line_of(entrant, settings) for entrant in entrants)
        theory = numbers["theory"] = errors.mean(axis=1)
        numbers["exact"] = np.where(np.equal(methods, EXACT.name), theory, np.nan)
        if colouring.rule == PAPERS_RULE:
            normal = [moments_of(setting).normal_errors(setting.sizes) for setting in settings]
            numbers["normal"] = np.mean(normal, axis=1)
        for other in others:
            numbers["versus"] = other.errors.mean(axis=1)
            numbers["difference"] = theory - numbers["versus"]
            reasons = [own or its for own, its in zip(reasons, other.reasons, strict=True)]
    yield 0.0 if colouring.replicates else 1.0
    if colouring.replicates:
        simulated = yield from _simulated(settings, colouring)
        numbers["error"] = simulated[:, 0]
        numbers |= {"error_difference": -np.diff(simulated)[:, 0]} if entrants[1:] else {}
    blank = dict.fromkeys(numbers, np.nan) | {"method": "", "reason": NO_SCENARIO}
    columns = zip(*numbers.values(), methods, reasons, strict=True)
    found = {
        place: dict(zip(blank, row, strict=True)) for place, row in zip(valid, columns, strict=True)
    }
    return [{"x": x, "y": y} | found.get((x, y), blank) for x, y in places]


def _settings(
    plane: Plane, places: list[tuple[float, float]], p: int
) -> Iterator[tuple[tuple[float, float], Setting]]:
    """The valid cells."""
    for x, column in itertools.groupby(places, lambda place: place[0]):
        moved = None
        with suppress(InputError):
            moved = plane.x.parameter.set(plane.scenario, x)
        for _, y in column:
            with suppress(InputError):
                yield (x, y), (plane.y.parameter.set(moved, y) if moved else plane.at(x, y)).at(p)


def _simulated(settings: list[Setting], colouring: Colouring) -> Steps[Floats]:
    """Each rule's balanced error, (settings, rules). Shared draws make a map smooth."""
    patience = patience_for(colouring.replicates, colouring.within)
    trials = RuleTrials(tuple(entrant.contestant for entrant in colouring.entrants), patience)
    sets, errors = patience.sets, np.zeros((len(settings), len(trials.rules)))
    for step in run_in_steps(trials, settings, sets, colouring.seed):
        if isinstance(step, Outcome):
            errors[step.index] += step.result.mean(axis=-1).sum(axis=0) / sets
        yield step.progress if isinstance(step, Outcome) else step
    return errors
