"""Where in a plane of two parameters the theorems apply."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from hdviz.errors import InputError
from hdviz.experiments.plane import Axis, Plane
from hdviz.model.means import Zero
from hdviz.model.parameters import parameters
from hdviz.progress import Stages, Steps
from hdviz.theory.limits import Limits
from hdviz.theory.theorems import CONSISTENCY, NORMALITY, first_that_applies

REGIONS = {"consistency": CONSISTENCY, "normality": NORMALITY}
BOUNDARY_CELLS = 12
BISECTIONS = 7

Point = tuple[float, float]


@dataclass(frozen=True)
class Boundary:
    """The edge of the part of a plane where one of a group of theorems applies."""

    segments: list[tuple[Point, Point]]
    inside: Point | None  # a point well within it, or None if it is empty
    # With no edge, whether it still fails along a line, such as that on which two means are equal.
    has_gaps: bool = False


def boundary_key(plane: Plane) -> Hashable:
    """Equal for planes with the same boundaries.

    A verdict depends on orders in p, and so not on a fixed n, on the scale of a Σ, or on the size
    of a mean that has no other to cancel against.
    """
    scenario = plane.middle
    shifted = sum(not isinstance(each.mean, Zero) for each in scenario.populations)
    for key, parameter in parameters(scenario).items():
        lone_mean = key.endswith(".mean.size") and shifted == 1 and parameter.value(scenario)
        if key.endswith((".n", ".covariance.scale")) or lone_mean:
            scenario = parameter.set(scenario, 2)
    return dataclasses.replace(plane, scenario=scenario).key


def boundary_steps(plane: Plane) -> Steps[dict[str, Boundary]]:
    """By marching squares over the verdicts, with each crossing found by bisection.

    A scenario at one fixed p has no verdicts, and so no boundaries.
    """
    if plane.scenario.fixed_p:
        return {}

    def point(fractions: Point) -> Point:
        return plane.x.at(fractions[0]), plane.y.at(fractions[1])

    limits_at = functools.cache(lambda x, y: Limits(plane.at(x, y)))
    traced, gaps = {}, {}
    stage = Stages(len(REGIONS))
    for name, theorems in REGIONS.items():

        @functools.cache
        def applies(fractions: Point, theorems: tuple = theorems) -> bool:
            try:
                return first_that_applies(theorems, limits_at(*point(fractions))) is not None
            except InputError:  # the two values do not make a scenario
                return False

        traced[name] = yield from stage(_trace(applies))
        segments, nodes = traced[name]
        gaps[name] = bool(nodes) and not segments and not all(map(applies, _round_points(plane)))
    taken = [end for segments, _ in traced.values() for segment in segments for end in segment]
    found = {}
    for name, (segments, nodes) in traced.items():
        inside = max(nodes, key=lambda node: _clearance(node, taken), default=None)
        taken += [inside] if inside else []
        found[name] = Boundary(
            [(point(a), point(b)) for a, b in segments], inside and point(inside), gaps[name]
        )
    return found


def _round_points(plane: Plane) -> list[Point]:
    """Where the tracing grid takes care not to look: zero, and the sliders' own values."""

    def fractions(axis: Axis) -> list[float]:
        span, step = axis.high - axis.low, axis.parameter.number.step
        values = (
            np.arange(math.ceil(axis.low / step), axis.high / step) * step
            if span < 200 * step
            else [0]
        )
        return [(value - axis.low) / span for value in values if axis.low < value < axis.high]

    return [*((u, 0.5) for u in fractions(plane.x)), *((0.5, v) for v in fractions(plane.y))]


def _clearance(node: Point, taken: list[Point]) -> float:
    """How far a label there would be from the frame, the lines and the other label."""
    return min(*node, 1 - max(node), *(math.dist(node, other) for other in taken))


def _trace(
    applies: Callable[[Point], bool],
) -> Steps[tuple[list[tuple[Point, Point]], list[Point]]]:
    """The edge of a region in the unit square, and the grid's nodes within it."""
    # The two grids are off round numbers and off each other, so that no node sits on an edge case.
    us, vs = (np.linspace(edge, 1 - edge * 1.3, BOUNDARY_CELLS + 1) for edge in (0.002, 0.003))

    def crossing(a: Point, b: Point) -> Point:
        for _ in range(BISECTIONS):
            middle = ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2)
            a, b = (middle, b) if applies(middle) == applies(a) else (a, middle)
        return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2

    segments: list[tuple[Point, Point]] = []
    squares = itertools.product(*map(itertools.pairwise, (us, vs)))
    for done, ((left, right), (low, high)) in enumerate(squares):
        yield done / BOUNDARY_CELLS**2
        corners = [(left, low), (right, low), (right, high), (left, high), (left, low)]
        sides = [sorted(side) for side in itertools.pairwise(corners)]
        points = [crossing(a, b) for a, b in sides if applies(a) != applies(b)]
        segments += zip(points[::2], points[1::2], strict=True)
    return segments, [node for node in itertools.product(us, vs) if applies(node)]
