"""Training sets with their new points: in every feature, or in a stand-in's few coordinates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.setting import Setting
from hdviz.model.variates import standard_normals
from hdviz.rules.geometry import Geometry, GramSplit, inner, squared_norms
from hdviz.rules.split import Split, SummarisedSplit
from hdviz.simulation.draws import NEW_POINT, Chunk, Purpose
from hdviz.simulation.factors import factor_of
from hdviz.simulation.populations import Populations
from hdviz.simulation.stand_in import StandIn

NEW_POINTS = 10  # from each population, for each training set


class Draw(NamedTuple):
    """Some training sets, each with new points from every population in turn."""

    chunk: Chunk
    split: Geometry  # a Split, for a rule that reads features
    origin: Floats  # from which those are measured
    bayes_scores: Callable[[], Floats]


def points_in(setting: Setting) -> int:
    return sum(setting.sizes) + NEW_POINTS * len(setting.sizes)


def whole_sets(populations: Populations, chunk: Chunk, keep: int) -> Draw:
    sizes, everyone = populations.setting.sizes, range(len(populations.means))
    training = [populations.training(chunk, j) for j in everyone]
    new = [populations.deviations(chunk, j, NEW_POINTS, new=True)[:keep] for j in everyone]
    split = SummarisedSplit(
        _placed(populations, [each.mean[:keep, None] for each in training]),
        np.stack([each.scatter[:keep] for each in training], axis=1, dtype=float),
        lambda: _placed(populations, [each.samples()[:keep] for each in training]),
        np.repeat(everyone, sizes),
        _placed(populations, new),
    )
    return Draw(chunk, split, populations.origin, lambda: _bayes_scores(populations, chunk, new))


def _placed(populations: Populations, deviations: Sequence[Floats]) -> Floats:
    """Each population's points around its mean, less the origin, one after another."""
    centres = populations.means - populations.origin
    edges = np.cumsum([each.shape[1] for each in deviations])
    points = np.empty((len(deviations[0]), edges[-1], centres.shape[1]))
    blocks = np.split(points, edges[:-1], axis=1)
    for own, centre, block in zip(deviations, centres, blocks, strict=True):
        np.add(own, centre, out=block)
    return points


def _bayes_scores(populations: Populations, chunk: Chunk, new: Sequence[Floats]) -> Floats:
    return np.hstack([populations.bayes_scores(chunk, *each) for each in enumerate(new)])


@dataclass(frozen=True, eq=False)
class StandInSets:
    """A chunk of training sets of a stand-in. The points are the samples and then the new ones."""

    setting: Setting
    model: StandIn
    chunk: Chunk
    real: Populations  # on the stand-in's real coordinates
    new: list[Floats]  # there, x − μ of each population's new points
    inside: Floats  # there, (sets, points, coordinates)
    groups: list[Floats]  # for each, standardised: (sets, points, at most as many coordinates)

    @classmethod
    def of(cls, setting: Setting, model: StandIn, chunk: Chunk) -> Self:
        units = (np.ones(model.means.shape[1]),) * len(model.means)
        real = Populations(setting, model.means, tuple(map(factor_of, model.operators)), units)
        samples = [real.deviations(chunk, j, n) for j, n in enumerate(setting.sizes)]
        new = [real.deviations(chunk, j, NEW_POINTS, new=True) for j in range(len(samples))]
        inside = np.hstack([_placed(real, samples), _placed(real, new)])
        groups = [_bartlett(chunk, *each, inside.shape[1]) for each in enumerate(model.counts)]
        return cls(setting, model, chunk, real, new, inside, groups)

    @property
    def _floors(self) -> Floats:
        """[group, point, 1]."""
        counts = [*self.setting.sizes, *[NEW_POINTS] * len(self.new)]
        return np.repeat(np.tile(self.model.floors.T, 2), counts, axis=1)[..., None]

    def products(self, sets: slice) -> Draw:
        """For a rule that reads only inner products."""
        n, parts = sum(self.setting.sizes), zip(self.groups, np.sqrt(self._floors), strict=True)
        x = np.concatenate([self.inside[sets], *(z[sets] * root for z, root in parts)], axis=-1)
        products = inner(x, x[:, :n])
        classes = np.repeat(range(len(self.new)), self.setting.sizes)
        norms = squared_norms(x[:, n:])
        split = GramSplit(products[:, :n], classes, products[:, n:], norms, self.setting.p)
        return Draw(self.chunk, split, np.zeros(0), lambda: self._bayes_scores()[sets])

    def _bayes_scores(self) -> Floats:
        """Of an exact stand-in, which has one group."""
        n, floors, (count,) = sum(self.setting.sizes), self.model.floors[:, 0], self.model.counts
        squares = squared_norms(self.groups[0][:, n:])[..., None] * self._floors[0, n:]
        outside = (squares / floors + count * np.log(floors)) / 2
        outside -= outside[..., :1]  # or its size would round the rest away
        return _bayes_scores(self.real, self.chunk, self.new) + outside

    def features(self, sets: slice, chunk: Chunk) -> Draw:
        """The same sets of an exact stand-in, in all p features.

        Given its inner products, a group's samples are turned uniformly at random. So they are
        put on an orthonormal frame that is made from fresh noise outside the runs.
        """
        runs, n, (factor,) = self.setting.runs, sum(self.setting.sizes), self.groups
        inside, rng = self.inside[sets], chunk.stream(Purpose.WHOLE_SAMPLES, 0, tile=1)
        noise = standard_normals(rng, (chunk.replicates, inside.shape[1], runs.p))[: len(inside)]
        noise = noise.astype(float)
        along = runs.compress(noise)
        frame = np.linalg.cholesky(inner(noise, noise) - inner(along, along))
        turn = np.sqrt(self._floors[0]) * factor[sets] @ np.linalg.inv(frame)
        x = turn @ noise
        x += runs.expand(inside - turn @ along)
        classes = np.repeat(range(len(self.new)), self.setting.sizes)
        split = Split(x[:, :n], classes, x[:, n:], centred=True)
        return Draw(chunk, split, runs.expand(self.real.origin), lambda: self._bayes_scores()[sets])


def _bartlett(chunk: Chunk, group: int, count: float, points: int) -> Floats:
    """Rows with the inner products of so many standard normal points in `count` dimensions."""
    columns = np.arange(min(int(count), points))
    shape = chunk.replicates, points, len(columns)
    factor = np.tril(standard_normals(chunk.stream(Purpose.BULK, NEW_POINT, group), shape))
    factor = factor.astype(float)
    lengths = chunk.stream(Purpose.SPREAD, NEW_POINT, group).chisquare(count - columns, shape[::2])
    factor[:, columns, columns] = np.sqrt(lengths)
    return factor
