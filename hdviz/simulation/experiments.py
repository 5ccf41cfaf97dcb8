"""What is kept of each replicate of the paper's rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.model.setting import Setting
from hdviz.progress import Steps, finish
from hdviz.rules.distance import corrected_scores, decide
from hdviz.simulation.cost import Cost, distance_cost
from hdviz.simulation.draws import Chunk
from hdviz.simulation.samplers import Sampler, make_sampler


class DistanceExperiment:
    """A subclass says what to keep of the squared distances and the bias corrections."""

    def cost(self, setting: Setting) -> Cost:
        return distance_cost(setting)

    def prepare(self, setting: Setting) -> Sampler:
        return make_sampler(setting)

    def run(self, prepared: Sampler, chunk: Chunk, keep: int) -> Any:
        return finish(self.steps(prepared, chunk, keep))

    def steps(self, prepared: Sampler, chunk: Chunk, keep: int) -> Steps[Any]:
        squared, traces = yield from prepared.draw(chunk)
        scores = corrected_scores(squared, traces[:, None], np.array(prepared.sizes, dtype=float))
        return self._kept(squared[:keep], scores[:keep])

    def _kept(self, squared: Floats, scores: Floats) -> Any:
        """Both are indexed [replicate, population of the new point, j]. The scores are Yⱼ."""
        raise NotImplementedError


@dataclass(frozen=True)
class Confusion(DistanceExperiment):
    """Counts, indexed [i, j], of points from population i that rule (3.1) puts in j."""

    # Added to the scores. For two populations, (0, 2c) chooses the first when w < c.
    handicaps: tuple[float, ...] = (0,)

    def _kept(self, squared: Floats, scores: Floats) -> Integers:
        chosen = decide(scores + self.handicaps)
        return (chosen[..., None] == np.arange(chosen.shape[1])).sum(axis=0)


@dataclass(frozen=True)
class Statistic(DistanceExperiment):
    """w = (Yᵢ − Yⱼ)/2 for a point from i and for a point from j: (replicates, 2)."""

    pair: tuple[int, int] = (0, 1)
    corrected: bool = True

    def _kept(self, squared: Floats, scores: Floats) -> Floats:
        i, j = self.pair
        chosen = (scores if self.corrected else squared)[:, [i, j]]
        return (chosen[..., i] - chosen[..., j]) / 2
