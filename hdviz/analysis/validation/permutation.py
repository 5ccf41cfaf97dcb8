"""Permutation tests: would shuffled labels do as well as the real ones?

The full test repeats the whole validation for each shuffle. Where that is too slow, the forward
test cuts the study into blocks and classifies each by a rule trained on the earlier ones. No rule
has then seen a label that it is judged on, nor has any rule before it, so labels can be shuffled
within the blocks without training again. Cross-validation's own folds would not do: each trains
the rule of every other.
"""

from dataclasses import dataclass, replace
from math import log

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples, class_table
from hdviz.analysis.folds import Folds, Shuffler, deal_blocks
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.leads import leads
from hdviz.analysis.learners.learner import Learner
from hdviz.analysis.validation.held_out import held_out_steps
from hdviz.analysis.validation.performance import class_errors
from hdviz.analysis.validation.schemes import MANY_SUBJECTS, scheme_of
from hdviz.arrays import Floats, Integers
from hdviz.data.copies import connected
from hdviz.errors import InputError
from hdviz.model.parts import Number
from hdviz.progress import Stages, Steps

_PERMUTATIONS = Number("permutations", 19, 10**6, (19, 999), whole=True)
_FEWEST_PERMUTATIONS = 39  # the fewest that can give p = 0.025
_AT_ONCE = 111
_QUICK_SAMPLES = 1000  # up to here, a rule with a closed form makes the full test quick
# With fewer ways to arrange the labels, a test has too little power to be the default.
_FORWARD_ARRANGEMENTS, _ARRANGEMENTS_IN_BATCHES = 1000, 100


@dataclass(frozen=True)
class PermutationTest:
    """The result of a permutation test."""

    permutations: int
    as_good: int  # those that did at least as well as the real labels
    enough: int  # it stops once this many have done as well
    forward: bool = False
    batches: str = ""  # "within" if labels stayed in their batch, "between" if batches moved whole
    possible: bool = True  # False if no shuffle could change a label; p is then 1

    @property
    def p_value(self) -> float:
        """Besag and Clifford's sequential p-value, which stays valid when the test stops early."""
        if self.as_good >= self.enough:
            return self.as_good / self.permutations
        return (self.as_good + 1) / (self.permutations + 1)


@dataclass(frozen=True)
class _Test:
    permutations: int

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "permutations", _PERMUTATIONS.read(self.permutations, "permutations")
        )


@dataclass(frozen=True)
class FullTest(_Test):
    """The permutation test that repeats one draw of the validation's folds for each shuffle.

    It stops as soon as p can no longer reach 0.05, after Besag and Clifford (1991).

    Parameters
    ----------
    permutations : int
        The most shuffles to make. The smallest p-value is 1/(permutations + 1).

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> test = hdviz.FullTest(permutations=99)
    >>> hdviz.cross_validate("corrected", data.features, data.labels, test=test).p_value
    0.01
    """

    permutations: int = 199

    def steps(self, learner: Learner, folds: Folds, seed: int) -> Steps[PermutationTest]:
        samples, rng = learner.samples, np.random.default_rng([seed, 1])
        shuffler = Shuffler(samples.classes, samples.subjects, folds.of_sample, samples.batches)
        errors: dict[bytes, float] = {}  # a small study meets the same labels again
        stage, enough = Stages(self.permutations + 1), (self.permutations + 1) // 20

        def error(classes: Integers) -> Steps[float]:
            if (key := classes.astype(int).tobytes()) not in errors:
                answers = yield from held_out_steps(learner, folds, classes)
                errors[key] = float(class_errors(classes, answers.predicted).mean())
            return errors[key]

        observed = yield from stage(error(samples.classes))
        done = as_good = 0
        while done < self.permutations and as_good < enough:
            done += 1
            as_good += (yield from stage(error(shuffler.draw(rng)[0]))) <= observed + 1e-12
        return PermutationTest(done, as_good, enough)


@dataclass(frozen=True)
class ForwardTest(_Test):
    """The permutation test that scores each block of samples by a rule trained on earlier blocks.

    No rule is trained again for a shuffle, so it costs less than one more validation.

    Parameters
    ----------
    permutations : int
        The number of shuffles.

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> test = hdviz.ForwardTest()
    >>> hdviz.cross_validate("corrected", data.features, data.labels, test=test).p_value
    0.001
    """

    permutations: int = 999

    def steps(self, learner: Learner, folds: Folds, seed: int) -> Steps[PermutationTest]:
        """The statistic is how high each sample ranks for its class, among those of its cell."""
        samples, rng = learner.samples, np.random.default_rng([seed, 2])
        shuffler, splits, trained_on = _forward_design(samples, rng)
        if not splits:
            raise InputError(
                "These samples are too few to be cut into blocks for the forward test. Give "
                "test=hdviz.FullTest(), or leave the choice to hdviz.",
                code="too_few_samples",
                argument="test",
            )
        answers, rows = (yield from held_out_steps(learner, splits)), np.flatnonzero(trained_on)
        cells = pd.DataFrame(leads(answers.scores[rows])).groupby(shuffler.cells[rows])
        ranks = cells.rank().to_numpy() / (cells.transform("size").to_numpy()[:, None] + 1) - 0.5
        # A rule with more training is worth more, and a subject counts once.
        weights = np.sqrt(trained_on) / np.bincount(samples.subjects)[samples.subjects]
        merit, each = ranks * weights[rows, None], np.arange(len(rows))
        observed, as_good = merit[each, samples.classes[rows]].sum(), 0
        for done in range(0, self.permutations, _AT_ONCE):
            shuffled = shuffler.draw(rng, min(_AT_ONCE, self.permutations - done))[:, rows]
            as_good += int((merit[each, shuffled].sum(axis=1) >= observed - 1e-9).sum())
            yield 1.0
        return PermutationTest(self.permutations, as_good, self.permutations + 1, forward=True)


Test = FullTest | ForwardTest


def permutation_steps(
    learner: Learner, folds: Folds, seed: int, test: Test | None = None
) -> Steps[PermutationTest]:
    """By default, the test that suits the size and design. No outcome enters the choice."""
    samples, where, possible = learner.samples, "", True
    if samples.batches is not None:
        within = Shuffler(samples.classes, samples.subjects, samples.subjects, samples.batches)
        whole = replace(
            samples, subjects=connected(samples.batches, samples.subjects), batches=None
        )
        if within.log_arrangements() < log(_ARRANGEMENTS_IN_BATCHES) and _each_in_two(whole):
            # Classes hardly meet within a batch, so only whole batches are evidence.
            learner, where = learner_of(learner.method, whole, seed), "between"
            folds = scheme_of(learner, seed, once=True).draws[0]
        else:
            where, possible = "within", within.log_arrangements() > 1e-9
    result = yield from (test or _sized_test(learner, seed)).steps(learner, folds, seed)
    return replace(result, batches=where, possible=possible)


def _each_in_two(whole: Samples) -> bool:
    table = class_table(whole.classes, whole.subjects)
    return bool((table[table.sum(axis=1) == 1].sum(axis=0) >= 2).all())


def _sized_test(learner: Learner, seed: int) -> Test:
    if learner.closed_form and len(learner.samples.classes) <= _QUICK_SAMPLES:
        return FullTest()
    shuffler, _, trained_on = _forward_design(learner.samples, np.random.default_rng([seed, 2]))
    if shuffler.log_arrangements(np.flatnonzero(trained_on)) >= log(_FORWARD_ARRANGEMENTS):
        return ForwardTest()
    samples = learner.samples
    ways = Shuffler(samples.classes, samples.subjects, samples.subjects).log_arrangements()
    # No labelling is validated twice, so more shuffles of a tiny study cost little more.
    return FullTest() if ways < log(2 * _FEWEST_PERMUTATIONS) else FullTest(_FEWEST_PERMUTATIONS)


def _forward_design(
    samples: Samples, rng: np.random.Generator
) -> tuple[Shuffler, list[tuple[Integers, Integers]], Floats]:
    """The shuffles, the splits, and the number of rows that each row's rule is trained on."""
    blocks = deal_blocks(samples, 10 if samples.subjects.max() < MANY_SUBJECTS else 4, rng)
    splits: list[tuple[Integers, Integers]] = []
    trained_on = np.zeros(len(blocks))
    for block in np.unique(blocks)[1:]:
        train, test = np.flatnonzero(blocks < block), np.flatnonzero(blocks == block)
        counts = class_table(samples.classes[train], samples.subjects[train]).sum(axis=0)
        if len(counts) == len(samples.labels) and counts.min() >= 2:
            splits.append((train, test))
            trained_on[test] = len(train)
    return Shuffler(samples.classes, samples.subjects, blocks, samples.batches), splits, trained_on
