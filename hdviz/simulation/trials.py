"""Several rules on the same simulated training sets and new points."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.model.setting import Setting
from hdviz.progress import Steps, finish
from hdviz.rules.catalog import RULES, rule_at
from hdviz.rules.distance import decide
from hdviz.simulation.cost import CHUNK_DRAWS, Cost, eigen_seconds
from hdviz.simulation.draws import Chunk
from hdviz.simulation.factors import EIGEN_REACH, is_embedded
from hdviz.simulation.populations import Populations
from hdviz.simulation.stand_in import GROUPED_PAST, StandIn, stand_in
from hdviz.simulation.training_sets import NEW_POINTS, Draw, StandInSets, points_in, whole_sets

LARGEST_TRAINING_SET = 2**26  # samples × coordinates, and samples × samples
MOST_SETS_AT_ONCE = 100

# Why a rule has no marker, as the end of a sentence.
UNDEFINED = "it needs more samples in every class than features"
TOO_SLOW = "it would take longer than was allowed"
UNSOLVED = "its solver did not converge on some training sets"
TOO_MANY_SAMPLES = f"there are more than {math.isqrt(LARGEST_TRAINING_SET):,} training samples"
_WHOLE = f"so whole training sets are drawn, of at most {LARGEST_TRAINING_SET:,} values"


class Reads(Enum):
    PRODUCTS = auto()
    DENSITIES = auto()
    FEATURES = auto()


class Contestant(Protocol):
    """A rule as a trial sees it. It is sent to the workers, so it must pickle."""

    vectorised: ClassVar[bool]  # whether it takes all the training sets in one step

    @property
    def reads(self) -> Reads: ...

    def is_defined(self, setting: Setting) -> bool: ...

    def seconds(self, setting: Setting) -> float:
        """For one training set, roughly."""

    def choose(self, draw: Draw) -> Iterator[Integers]:
        """The choices (sets, points), some sets at a time. It leaves `draw` unchanged."""


@dataclass(frozen=True)
class CatalogRule:
    """One of `RULES`."""

    vectorised: ClassVar[bool] = True
    key: str
    penalty: float | None = None

    @property
    def reads(self) -> Reads:
        return Reads.PRODUCTS if RULES[self.key].from_gram else Reads.FEATURES

    def is_defined(self, setting: Setting) -> bool:
        return RULES[self.key].defined(setting.p, np.array(setting.sizes))

    def seconds(self, setting: Setting) -> float:
        rule, p, n, points = RULES[self.key], setting.p, sum(setting.sizes), points_in(setting)
        size = rule.system_size(p, n)
        solving = 5e-8 * size**2 + 1.5e-10 * size**3 + 3e-11 * points * n * p * (size > 0)
        return rule.effort * (1e-5 + solving + 1e-9 * points * (p + 10)) + rule.overhead

    def choose(self, draw: Draw) -> Iterator[Integers]:
        yield decide(rule_at(self.key, self.penalty).scores(draw.split))


@dataclass(frozen=True)
class BayesRule:
    """Knows the true densities, and gives the populations equal priors."""

    vectorised: ClassVar[bool] = True
    reads = Reads.DENSITIES

    def is_defined(self, setting: Setting) -> bool:
        return True

    def seconds(self, setting: Setting) -> float:
        bases = {operator.basis for operator in setting.operators if operator.dense_basis}
        nanoseconds = 1 + (len(bases) > 1) * setting.p / 100
        return 1e-9 * nanoseconds * NEW_POINTS * len(setting.sizes) ** 2 * setting.p

    def choose(self, draw: Draw) -> Iterator[Integers]:
        yield decide(draw.bayes_scores())


class Patience(NamedTuple):
    """A rule is left out at a setting where so many training sets would take longer."""

    seconds: float = math.inf
    sets: int = 1


ENDLESS = Patience()


class _Sources:
    """Where each rule's training sets come from. That depends on the setting and the rule alone."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.samples, points = setting, sum(setting.sizes), points_in(setting)
        self.model: StandIn | None = None
        if setting.p > GROUPED_PAST:
            self.model = stand_in(setting, self.samples)
        self.width = setting.p
        if self.model:
            self.width = self.model.means.shape[1] + int(self.model.counts.clip(0, points).sum())
        if 2 * self.width > setting.p:  # it would save little
            self.model, self.width = None, setting.p
        self.exact = bool(self.model and self.model.exact)

    def is_whole(self, rule: Contestant) -> bool:
        reads_less = rule.reads is Reads.PRODUCTS or (rule.reads is Reads.DENSITIES and self.exact)
        return not (self.model and reads_less)

    def why_not(self, rule: Contestant) -> str:
        setting, whole = self.setting, self.is_whole(rule)
        if not rule.is_defined(setting):
            return UNDEFINED
        if self.samples**2 > LARGEST_TRAINING_SET:
            return TOO_MANY_SAMPLES
        if rule.reads is Reads.DENSITIES and any(map(is_embedded, setting.operators)):
            return "Σ is too large to invert"
        if self.samples * (setting.p if whole else self.width) <= LARGEST_TRAINING_SET:
            return ""
        if rule.reads is not Reads.PRODUCTS:
            return f"it reads every feature, {_WHOLE}"
        if not setting.gaussian:
            return f"the noise is not Gaussian, {_WHOLE}"
        return f"no few coordinates can stand in for this Σ at these sample sizes, {_WHOLE}"

    def drawing(self, whole: bool) -> Cost:
        setting, points = self.setting, points_in(self.setting)
        p, n = setting.p if whole else self.width, self.samples
        # Chunks name the random streams, so their size must not depend on the rules.
        draws = max(points * p, n**3 // 10, CHUNK_DRAWS // MOST_SETS_AT_ONCE)
        cost = Cost(0, 1e-9 * points * p * (12 + points / 10), 2 * points * max(p, n), draws=draws)
        if self.exact or not whole:
            return cost
        dense = [o for o in setting.operators if o.dense_basis and not is_embedded(o)]
        nanoseconds = max(noise.nanoseconds for noise in setting.noises) + 6 + bool(dense) * p / 80
        nanoseconds += 25 * any(map(is_embedded, setting.operators))
        return cost._replace(
            setup=eigen_seconds(setting, EIGEN_REACH),
            replicate=1e-9 * nanoseconds * points * p,
            held=8 * p * (p * len({o.basis for o in dense}) + 6 * len(setting.sizes)),
        )

    def scoring(self, rule: Contestant) -> float:
        whole = self.is_whole(rule)
        return rule.seconds(self.setting if whole else replace(self.setting, p=self.width))


class _Prepared(NamedTuple):
    sources: _Sources
    running: dict[int, Contestant]  # by their place among the rules
    populations: Populations | None


@dataclass(frozen=True)
class RuleTrials:
    """Each training set's error, indexed [replicate, rule, population]; NaN if the rule stops."""

    rules: tuple[Contestant, ...]
    patience: Patience = ENDLESS

    def why_not(self, setting: Setting) -> list[str]:
        """For each rule, why it is not simulated here. Empty if it is."""
        sources, (seconds, sets) = _Sources(setting), self.patience

        def is_slow(rule: Contestant) -> bool:
            drawing = sources.drawing(sources.is_whole(rule))
            return drawing.seconds(sets) + sets * sources.scoring(rule) > seconds

        return [sources.why_not(r) or (TOO_SLOW if is_slow(r) else "") for r in self.rules]

    def _running(self, setting: Setting) -> dict[int, Contestant]:
        return {i: self.rules[i] for i, reason in enumerate(self.why_not(setting)) if not reason}

    def cost(self, setting: Setting) -> Cost:
        sources, rules = _Sources(setting), list(self._running(setting).values())
        if not rules:
            return Cost(0, 1e-7, len(self.rules) * len(setting.sizes))
        drawing = sources.drawing(any(map(sources.is_whole, rules)))
        cost = drawing._replace(replicate=drawing.replicate + sum(map(sources.scoring, rules)))
        steps = [sources.scoring(r) * (cost.chunk_size if r.vectorised else 1) for r in rules]
        if all(rule.vectorised for rule in rules):
            return cost
        return cost._replace(stretch=max(drawing.replicate * cost.chunk_size, *steps))

    def prepare(self, setting: Setting) -> _Prepared:
        sources, running = _Sources(setting), self._running(setting)
        whole = not sources.exact and any(map(sources.is_whole, running.values()))
        return _Prepared(sources, running, Populations.at(setting) if whole else None)

    def run(self, prepared: _Prepared, chunk: Chunk, keep: int) -> Floats:
        return finish(self.steps(prepared, chunk, keep))

    def steps(self, prepared: _Prepared, chunk: Chunk, keep: int) -> Steps[Floats]:
        sources, running, _ = prepared
        k, draws = len(sources.setting.sizes), _draws(prepared, chunk, keep)
        errors = np.full((keep, len(self.rules), k), np.nan)
        for column, rule in running.items():
            parts = []
            try:
                for part in rule.choose(draws[sources.is_whole(rule)]):
                    parts.append(part)
                    yield column / len(self.rules)
            except InputError as error:
                if error.code != "not_converged":
                    raise
                continue
            chosen = np.vstack(parts).reshape(keep, k, NEW_POINTS)
            errors[:, column] = (chosen != np.arange(k)[:, None]).mean(axis=-1)
        return errors


def _draws(prepared: _Prepared, chunk: Chunk, keep: int) -> dict[bool, Draw]:
    """The chunk's training sets, by whether they are whole."""
    sources, running, populations = prepared
    wanted = set(map(sources.is_whole, running.values()))
    draws = {True: whole_sets(populations, chunk, keep)} if populations else {}
    if sources.model and wanted - set(draws):
        # Whole sets come in smaller chunks. The stand-in keeps its own, whoever else is running.
        size = sources.drawing(whole=False).chunk_size
        number, first = divmod(chunk.number * chunk.replicates, size)
        drawn = StandInSets.of(sources.setting, sources.model, Chunk(chunk.seed, number, size))
        sets = slice(first, first + keep)
        draws[False] = drawn.products(sets)
        if wanted - set(draws):
            draws[True] = drawn.features(sets, chunk)
    return draws
