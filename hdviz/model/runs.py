"""Runs: the few intervals of coordinates on which every mean and spike direction is constant.

A vector that is constant on each run is stored by its coefficients on the runs' unit-length
indicators. Inner products are then those of the short vectors, at any p.
"""

import copy
import itertools
import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.caching import cached_property
from hdviz.model.means import Mean

PATTERN_BLOCKS = 32  # part of format 1: stored scenarios' patterns are cosines over so many


class Heading(NamedTuple):
    """A named unit vector, weighted as one component of a spike's direction.

    `axis` is a coordinate axis, `ones` is (1, …, 1), `difference` is μ₂ − μ₁, and each `contrast`
    is orthogonal to every mean and to the other contrasts. The 31 `pattern`s are orthogonal
    cosines that run through all the coordinates. `ramp` is the diagonal of B in B·R·B, which is
    not constant on any run, so only the verdicts use it.
    """

    name: Literal["axis", "ones", "difference", "contrast", "pattern", "ramp"]
    number: int = 0
    weight: float = 1.0


Direction = tuple[Heading, ...]


class Runs:
    edges: Sequence[int]

    def __init__(
        self, p: int, means: Sequence[Mean], directions: Sequence[Sequence[Direction]]
    ) -> None:
        self.p = p
        spans = [[(*s.span(p), s.size * p**s.exponent) for s in m.stretches()] for m in means]
        edges = {0, p, *(edge for mean in spans for span in mean for edge in span[:2])}
        headings = {h for spikes in directions for direction in spikes for h in direction}
        patterns = [mean.patterns() for mean in means]
        if any(patterns) or any(h.name == "pattern" for h in headings):
            edges.update(_pattern_edges(p))
        contrasts = {h.number for h in headings if h.name == "contrast"}
        self._contrasts = _place_contrasts(sorted(edges), contrasts) if contrasts else {}
        edges.update(edge for contrast in self._contrasts.values() for edge in contrast)
        # H sends the first axes to the spikes' directions, so each of them is a run of its own.
        edges.update(range(min(p, max(map(len, directions))) + 1))
        self.edges = tuple(sorted(edges))
        self.lengths = np.array([b - a for a, b in self.spans()], dtype=float)
        self._roots = np.sqrt(self.lengths)
        self.means = np.array([self._vector(mean) for mean in spans])
        for mean, terms in zip(self.means, patterns, strict=True):
            for number, size, exponent in terms:
                mean += size * p ** (exponent + 0.5) * self._patterns[number]

    def spans(self) -> list[tuple[int, int]]:
        return list(itertools.pairwise(self.edges))

    def _vector(self, pieces: Sequence[tuple[int, int, float]]) -> Floats:
        values = np.zeros(len(self.lengths))
        for start, stop, value in pieces:
            values[bisect_left(self.edges, start) : bisect_left(self.edges, stop)] += value
        return values * self._roots

    @cached_property
    def _patterns(self) -> Floats:
        """Cosines over equal blocks. With few blocks the last is constant, and later ones zero."""
        edges = _pattern_edges(self.p)
        count, block = len(edges) - 1, np.searchsorted(edges, self.edges[:-1], "right") - 1
        frequencies = np.arange(1, PATTERN_BLOCKS)[:, None]
        waves = np.cos(np.pi * frequencies * (block + 0.5) / count) * math.sqrt(2)
        waves = np.where(frequencies < count, waves, frequencies == count)
        return waves * np.sqrt(self.lengths / np.diff(edges)[block] / count)

    def unit_vector(self, direction: Direction) -> Floats | None:
        """None where p is too small to hold the direction."""
        total = np.zeros(len(self.lengths))
        for heading in direction:
            vector = self._heading(heading)
            if largest := np.abs(vector).max():
                vector = vector / largest
                total += heading.weight / math.sqrt(vector @ vector) * vector
        length = math.sqrt(total @ total)
        return total / length if length else None

    def _heading(self, heading: Heading) -> Floats:
        name, number, _ = heading
        if name == "pattern":
            return self._patterns[number]
        if name == "difference":
            difference = self.means[1] - self.means[0]
            return difference if difference.any() else self._heading(Heading("ones"))
        if name == "contrast":
            start, middle, stop = self._contrasts.get(number, (0, 0, 0))
            return self._vector([(start, middle, 1), (middle, stop, -1)])
        start, stop = (number, number + 1) if name == "axis" else (0, self.p)
        return self._vector([(start, stop, 1)])

    def cut_at(self, edges: Sequence[int]) -> tuple["Runs", Floats]:
        """With those further edges, and the matrix that moves vectors there."""
        finer = copy.copy(self)
        finer.edges = tuple(sorted({*self.edges, *edges}))
        finer.lengths = np.diff(finer.edges).astype(float)
        finer._roots = np.sqrt(finer.lengths)
        parents = np.searchsorted(self.edges, finer.edges[:-1], "right") - 1
        lift = (
            (parents == np.arange(len(self.lengths))[:, None]) * finer._roots / self._roots[:, None]
        )
        finer.means = self.means @ lift
        return finer, lift

    def expand(self, coefficients: Floats) -> Floats:
        """Short vectors, along the last axis, as vectors of length p."""
        values = coefficients / self._roots.astype(coefficients.dtype)
        return np.repeat(values, self.lengths.astype(int), axis=-1)

    def compress(self, vectors: Floats) -> Floats:
        """The coefficients of the projection of vectors of length p on the runs."""
        sums = np.add.reduceat(vectors, self.edges[:-1], axis=-1)
        return sums / self._roots.astype(vectors.dtype)


class Coordinates(Runs):
    """Every coordinate is a run of its own, so that the means can be any vectors."""

    def __init__(self, means: Floats) -> None:
        self.p, self.means = means.shape[1], means
        self.edges, self.lengths = range(self.p + 1), np.ones(self.p)
        self._roots = self.lengths


def _pattern_edges(p: int) -> list[int]:
    count = min(PATTERN_BLOCKS, p)
    return [p * block // count for block in range(count + 1)]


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
