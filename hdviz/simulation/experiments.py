"""What is kept of each replicate of the paper's rule."""

from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.model.setting import Setting
from hdviz.rules.distance import corrected_scores, decide
from hdviz.simulation.cost import Cost, distance_cost
from hdviz.simulation.draws import Chunk
from hdviz.simulation.samplers import Sampler, make_sampler


class DistanceExperiment:
    def cost(self, setting: Setting) -> Cost:
        return distance_cost(setting)

    def prepare(self, setting: Setting) -> Sampler:
        return make_sampler(setting)


def _scores(sampler: Sampler, chunk: Chunk, keep: int, corrected: bool = True) -> Floats:
    """Yⱼ, indexed [replicate, population of the new point, j]."""
    squared, traces = sampler.draw(chunk)
    if corrected:
        squared = corrected_scores(squared, traces[:, None], np.array(sampler.sizes, dtype=float))
    return squared[:keep]


@dataclass(frozen=True)
class Confusion(DistanceExperiment):
    """Counts, indexed [i, j], of points from population i that rule (3.1) puts in j."""

    # Added to the scores. For two populations, (0, 2c) chooses the first when w < c.
    handicaps: tuple[float, ...] = (0,)

    def run(self, prepared: Sampler, chunk: Chunk, keep: int) -> Integers:
        chosen = decide(_scores(prepared, chunk, keep) + self.handicaps)
        return (chosen[..., None] == np.arange(chosen.shape[1])).sum(axis=0)


@dataclass(frozen=True)
class Statistic(DistanceExperiment):
    """w = (Yᵢ − Yⱼ)/2 for a point from i and for a point from j: (replicates, 2)."""

    pair: tuple[int, int] = (0, 1)
    corrected: bool = True

    def run(self, prepared: Sampler, chunk: Chunk, keep: int) -> Floats:
        i, j = self.pair
        scores = _scores(prepared, chunk, keep, self.corrected)[:, [i, j]]
        return (scores[..., i] - scores[..., j]) / 2
