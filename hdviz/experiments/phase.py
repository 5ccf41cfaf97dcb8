"""The error over a plane of two parameters, and where in that plane the theorems apply."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from hdviz.arrays import Floats
from hdviz.model.covariances import Spike, Spiked
from hdviz.model.parameters import Parameter
from hdviz.model.scenario import Scenario
from hdviz.theory.exact import reachable_laws, why_no_exact
from hdviz.theory.limits import Limits
from hdviz.theory.moments import moments_of
from hdviz.theory.theorems import CONSISTENCY, NORMALITY, first_that_applies

REGIONS = {"consistency": CONSISTENCY, "normality": NORMALITY}
BOUNDARY_CELLS = 12
BISECTIONS = 7

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    parameter: Parameter
    low: float
    high: float

    def at(self, fraction: float) -> float:
        value = self.low + fraction * (self.high - self.low)
        return round(value) if self.parameter.number.whole else float(f"{value:.6g}")

    def values(self, cells: int) -> list[float]:
        """The centres of the cells."""
        return list(dict.fromkeys(self.at((cell + 0.5) / cells) for cell in range(cells)))


@dataclass(frozen=True)
class Plane:
    scenario: Scenario
    x: Axis
    y: Axis

    def at(self, x: float, y: float) -> Scenario:
        return self.y.parameter.set(self.x.parameter.set(self.scenario, x), y)

    @property
    def middle(self) -> Scenario:
        return self.at(self.x.at(0.5), self.y.at(0.5))

    def has_exact(self, p: int) -> bool:
        return self.scenario.k == 2 and why_no_exact(self.middle.at(p)) is None


def with_spikes(scenario: Scenario) -> Scenario:
    """The scenario with a one-spike Σ, of the same scale, wherever it has no spike."""

    populations = tuple(
        each
        if isinstance(each.covariance, Spiked) and each.covariance.spikes
        else dataclasses.replace(
            each, covariance=Spiked(scale=each.covariance.scale, spikes=(Spike(),))
        )
        for each in scenario.populations
    )
    return dataclasses.replace(scenario, populations=populations)


def phase_rows(plane: Plane, p: int, cells: int = 40, rows_at_once: int = 10) -> Iterator[Floats]:
    """A few rows of the diagram at a time, as (normal or exact, rows, columns, populations)."""
    xs, ys, k = plane.x.values(cells), plane.y.values(cells), plane.scenario.k
    columns = [plane.x.parameter.set(plane.scenario, x) for x in xs]
    for start in range(0, len(ys), rows_at_once):
        settings = [
            plane.y.parameter.set(scenario, y).at(p)
            for y in ys[start : start + rows_at_once]
            for scenario in columns
        ]
        normal, exact = np.full((2, len(settings), k), np.nan)
        for indices, laws in reachable_laws(settings):
            # A law's mean and variance are −Δ/2 and κ, so (2.3) costs nothing more.
            normal[indices] = ndtr(laws.mean / np.sqrt(laws.variance)).reshape(-1, 2)
            exact[indices] = laws.exceeds().reshape(-1, 2)
        for index in np.flatnonzero(np.isnan(normal[:, 0])):
            normal[index] = moments_of(settings[index]).normal_errors(settings[index].sizes)
        yield np.array([normal, exact]).reshape(2, -1, len(xs), k)


def phase_table(plane: Plane, cells: int, rows: list[Floats]) -> pd.DataFrame:
    """Columns x, y, normal and exact. Errors are means over the populations."""
    normal, exact = np.concatenate(rows, axis=1).mean(axis=-1)
    x, y = np.meshgrid(plane.x.values(cells), plane.y.values(cells))
    return pd.DataFrame(
        {"x": x.ravel(), "y": y.ravel(), "normal": normal.ravel(), "exact": exact.ravel()}
    )


def phase_diagram(plane: Plane, p: int, cells: int = 40) -> pd.DataFrame:
    return phase_table(plane, cells, list(phase_rows(plane, p, cells)))


@dataclass(frozen=True)
class Boundary:
    """The edge of the part of a plane where one of a group of theorems applies."""

    segments: list[tuple[Point, Point]]
    inside: Point | None  # a point well within it, or None if it is empty


def boundaries(plane: Plane, pause: Callable[[], None] = lambda: None) -> dict[str, Boundary]:
    """By marching squares over the verdicts, with each crossing found by bisection.

    `pause` is called between verdicts, so that a caller can give way or stop.
    """

    def point(fractions: Point) -> Point:
        return plane.x.at(fractions[0]), plane.y.at(fractions[1])

    limits_at = functools.cache(lambda x, y: Limits(plane.at(x, y)))
    found = {}
    for name, theorems in REGIONS.items():

        @functools.cache
        def applies(fractions: Point, theorems: tuple = theorems) -> bool:
            pause()
            return first_that_applies(theorems, limits_at(*point(fractions))) is not None

        segments, inside = _trace(applies)
        found[name] = Boundary(
            [(point(a), point(b)) for a, b in segments], inside and point(inside)
        )
    return found


def _trace(applies: Callable[[Point], bool]) -> tuple[list[tuple[Point, Point]], Point | None]:
    # The two grids are off round numbers and off each other, so that no node sits on an edge case.
    us, vs = (np.linspace(edge, 1 - edge * 1.3, BOUNDARY_CELLS + 1) for edge in (0.002, 0.003))

    def crossing(a: Point, b: Point) -> Point:
        for _ in range(BISECTIONS):
            middle = ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2)
            a, b = (middle, b) if applies(middle) == applies(a) else (a, middle)
        return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2

    segments: list[tuple[Point, Point]] = []
    for (left, right), (low, high) in itertools.product(*map(itertools.pairwise, (us, vs))):
        corners = [(left, low), (right, low), (right, high), (left, high), (left, low)]
        sides = [sorted(side) for side in itertools.pairwise(corners)]
        points = [crossing(a, b) for a, b in sides if applies(a) != applies(b)]
        segments += zip(points[::2], points[1::2], strict=True)
    nodes = np.array([node for node in itertools.product(us, vs) if applies(node)])
    if not len(nodes):
        return segments, None
    u, v = nodes[((nodes - nodes.mean(axis=0)) ** 2).sum(axis=1).argmin()]
    return segments, (u, v)
