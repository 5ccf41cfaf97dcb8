"""Runs: the few intervals of coordinates on which every mean and spike direction is constant.

A vector that is constant on each run is stored by its coefficients on the runs' unit-length
indicators. Inner products are then those of the short vectors, at any p.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.means import Stretch


class Heading(NamedTuple):
    """A named unit vector, weighted as one component of a spike's direction.

    `axis` is a coordinate axis, `ones` is (1, …, 1), `difference` is μ₂ − μ₁, and each `contrast`
    is orthogonal to every mean and to the other contrasts.
    """

    name: Literal["axis", "ones", "difference", "contrast"]
    number: int = 0
    weight: float = 1.0


Direction = tuple[Heading, ...]


class Runs:
    def __init__(
        self, p: int, means: Sequence[Sequence[Stretch]], directions: Sequence[Sequence[Direction]]
    ) -> None:
        self.p = p
        spans = [[(*s.span(p), s.size * p**s.exponent) for s in mean] for mean in means]
        edges = {0, p, *(edge for mean in spans for span in mean for edge in span[:2])}
        headings = {h for spikes in directions for direction in spikes for h in direction}
        contrasts = {h.number for h in headings if h.name == "contrast"}
        self._contrasts = _place_contrasts(sorted(edges), contrasts) if contrasts else {}
        edges.update(edge for contrast in self._contrasts.values() for edge in contrast)
        # H sends the first axes to the spikes' directions, so each of them is a run of its own.
        edges.update(range(min(p, max(map(len, directions))) + 1))
        self.edges = tuple(sorted(edges))
        self.lengths = np.array([b - a for a, b in self.spans()], dtype=float)
        self.means = np.array([self._vector(mean) for mean in spans])

    def spans(self) -> list[tuple[int, int]]:
        return list(itertools.pairwise(self.edges))

    def _vector(self, pieces: Sequence[tuple[int, int, float]]) -> list[float]:
        return [
            math.sqrt(b - a) * sum(value for start, stop, value in pieces if start <= a < stop)
            for a, b in self.spans()
        ]

    def unit_vector(self, direction: Direction) -> Floats | None:
        """None where p is too small to hold the direction."""
        total = np.zeros(len(self.lengths))
        for heading in direction:
            vector = self._heading(heading)
            if vector.any():
                vector = vector / np.abs(vector).max()
                total += heading.weight * vector / math.sqrt(vector @ vector)
        return total / math.sqrt(total @ total) if total.any() else None

    def _heading(self, heading: Heading) -> Floats:
        name, number, _ = heading
        if name == "difference":
            difference = self.means[1] - self.means[0]
            return difference if difference.any() else self._heading(Heading("ones"))
        if name == "contrast":
            start, middle, stop = self._contrasts.get(number, (0, 0, 0))
            return np.array(self._vector([(start, middle, 1), (middle, stop, -1)]))
        start, stop = (number, number + 1) if name == "axis" else (0, self.p)
        return np.array(self._vector([(start, stop, 1)]))

    def expand(self, coefficients: Floats) -> Floats:
        """Short vectors, along the last axis, as vectors of length p."""
        values = coefficients / np.sqrt(self.lengths).astype(coefficients.dtype)
        return np.repeat(values, np.diff(self.edges), axis=-1)

    def compress(self, vectors: Floats) -> Floats:
        """The coefficients of the projection of vectors of length p on the runs."""
        sums = np.add.reduceat(vectors, self.edges[:-1], axis=-1)
        return sums / np.sqrt(self.lengths).astype(vectors.dtype)


def _place_contrasts(edges: list[int], numbers: set[int]) -> dict[int, tuple[int, int, int]]:
    """Pairs of equal intervals at the end of the longest stretch where all means are constant."""
    start, stop = max(itertools.pairwise(edges), key=lambda span: span[1] - span[0])
    width = max(1, (stop - start) // 24)
    ends = {number: stop - 2 * width * rank for rank, number in enumerate(sorted(numbers))}
    return {
        number: (end - 2 * width, end - width, end)
        for number, end in ends.items()
        if end - 2 * width >= start
    }
