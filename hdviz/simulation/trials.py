"""Several rules on the same simulated training sets and new points, in real coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.model.setting import Setting
from hdviz.progress import Steps, finish
from hdviz.rules.catalog import RULES
from hdviz.rules.distance import decide
from hdviz.rules.split import Split, SummarisedSplit
from hdviz.simulation.cost import CHUNK_SECONDS, Cost, eigen_seconds
from hdviz.simulation.draws import Chunk
from hdviz.simulation.factors import EIGEN_REACH, is_embedded
from hdviz.simulation.populations import Populations

NEW_POINTS = 10  # from each population, for each training set
LARGEST_TRAINING_SET = 2**26  # samples × features, and samples × samples
MOST_SETS_AT_ONCE = 100


class Draw(NamedTuple):
    """A batch of training sets, each with new points from every population in turn."""

    populations: Populations
    chunk: Chunk
    split: Split  # measured from `origin`
    origin: Floats
    new: list[Floats]  # for each population, x − μ of its new points


class Contestant(Protocol):
    """A rule as a trial sees it. It is sent to the workers, so it must pickle."""

    batched: ClassVar[bool]  # whether it takes all the training sets in one step

    def is_defined(self, setting: Setting) -> bool: ...

    def seconds(self, setting: Setting) -> float:
        """For one training set, roughly."""

    def choose(self, draw: Draw) -> Iterator[Integers]:
        """The choices (sets, points), some sets at a time. It leaves `draw` unchanged."""


@dataclass(frozen=True)
class CatalogRule:
    """One of `RULES`, on the whole batch at once."""

    batched: ClassVar[bool] = True
    key: str

    def is_defined(self, setting: Setting) -> bool:
        return RULES[self.key].defined(setting.p, np.array(setting.sizes))

    def seconds(self, setting: Setting) -> float:
        rule, p, n = RULES[self.key], setting.p, sum(setting.sizes)
        size = rule.system_size(p, n)
        solving = 5e-8 * size**2 + 1.5e-10 * size**3 + 3e-11 * _points(setting) * n * p * (size > 0)
        return rule.effort * (1e-5 + solving + 1e-9 * _points(setting) * (p + 10)) + rule.overhead

    def choose(self, draw: Draw) -> Iterator[Integers]:
        yield decide(RULES[self.key].scores(draw.split))


@dataclass(frozen=True)
class BayesRule:
    """Knows the true densities, and gives the populations equal priors."""

    batched: ClassVar[bool] = True

    def is_defined(self, setting: Setting) -> bool:
        return not any(map(is_embedded, setting.operators))

    def seconds(self, setting: Setting) -> float:
        bases = {operator.basis for operator in setting.operators if operator.dense_basis}
        nanoseconds = 1 + (len(bases) > 1) * setting.p / 100
        return 1e-9 * nanoseconds * NEW_POINTS * len(setting.sizes) ** 2 * setting.p

    def choose(self, draw: Draw) -> Iterator[Integers]:
        scores = [draw.populations.bayes_scores(draw.chunk, *each) for each in enumerate(draw.new)]
        yield decide(np.concatenate(scores, axis=1))


def _points(setting: Setting) -> int:
    return sum(setting.sizes) + NEW_POINTS * len(setting.sizes)


@dataclass(frozen=True)
class RuleTrials:
    """Each training set's error, indexed [replicate, rule, population]; NaN where undefined."""

    rules: tuple[Contestant, ...]

    def cost(self, setting: Setting) -> Cost:
        p, n, points = setting.p, sum(setting.sizes), _points(setting)
        if n * max(n, p) > LARGEST_TRAINING_SET:
            raise InputError(
                f"{n:,} samples at p = {p:,} are too many to compare rules on: whole training "
                f"sets are drawn, of at most {LARGEST_TRAINING_SET:,} values. Lower p or n.",
                code="too_large",
                argument="p",
            )
        dense = [o for o in setting.operators if o.dense_basis and not is_embedded(o)]
        nanoseconds = max(noise.nanoseconds for noise in setting.noises) + 6 + bool(dense) * p / 80
        nanoseconds += 25 * any(map(is_embedded, setting.operators))
        drawing = 1e-9 * nanoseconds * points * p
        scoring = [(rule.seconds(setting), rule) for rule in self.rules if rule.is_defined(setting)]
        cost = Cost(
            eigen_seconds(setting, EIGEN_REACH),
            drawing + sum(seconds for seconds, _ in scoring),
            2 * points * max(p, n),
            held=8 * p * (p * len({o.basis for o in dense}) + 6 * len(setting.sizes)),
            # Chunks name the random streams, so their size must not depend on the rules.
            paced=max(drawing + 1e-9 * n**3, CHUNK_SECONDS / (MOST_SETS_AT_ONCE + 1)),
        )
        if all(rule.batched for _, rule in scoring):
            return cost
        steps = [seconds * (cost.chunk_size if rule.batched else 1) for seconds, rule in scoring]
        return cost._replace(stretch=max(drawing * cost.chunk_size, *steps))

    def prepare(self, setting: Setting) -> Populations:
        return Populations.at(setting)

    def run(self, prepared: Populations, chunk: Chunk, keep: int) -> Floats:
        return finish(self.steps(prepared, chunk, keep))

    def steps(self, prepared: Populations, chunk: Chunk, keep: int) -> Steps[Floats]:
        draw, k = _draw(prepared, chunk, keep), len(prepared.factors)
        errors = np.full((keep, len(self.rules), k), np.nan)
        for column, rule in enumerate(self.rules):
            if rule.is_defined(prepared.setting):
                parts = []
                for part in rule.choose(draw):
                    parts.append(part)
                    yield column / len(self.rules)
                chosen = np.vstack(parts).reshape(keep, k, NEW_POINTS)
                errors[:, column] = (chosen != np.arange(k)[:, None]).mean(axis=-1)
        return errors


def _draw(populations: Populations, chunk: Chunk, keep: int) -> Draw:
    sizes, origin = populations.setting.sizes, populations.means[0]
    centres, everyone = populations.means - origin, range(len(sizes))

    def placed(deviations: list[Floats]) -> Floats:
        """Each population's points around its mean, one population after another."""
        edges = np.cumsum([each.shape[1] for each in deviations])
        points = np.empty((keep, edges[-1], len(origin)))
        for own, centre, block in zip(
            deviations, centres, np.split(points, edges[:-1], axis=1), strict=True
        ):
            np.add(own, centre, out=block)
        return points

    training = [populations.training(chunk, j) for j in everyone]
    new = [populations.deviations(chunk, j, NEW_POINTS, new=True)[:keep] for j in everyone]
    split = SummarisedSplit(
        placed([each.mean[:keep, None] for each in training]),
        np.stack([each.scatter[:keep] for each in training], axis=1, dtype=float),
        lambda: placed([each.samples()[:keep] for each in training]),
        np.repeat(everyone, sizes),
        placed(new),
    )
    return Draw(populations, chunk, split, origin, new)
