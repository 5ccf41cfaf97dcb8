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
from hdviz.analysis.folds import Shuffler, deal_blocks
from hdviz.analysis.validation.held_out import HeldOut, require_count, split_steps
from hdviz.analysis.validation.learners import Learner
from hdviz.analysis.validation.performance import class_errors, leads
from hdviz.arrays import Integers
from hdviz.data.copies import connected
from hdviz.progress import Steps, part

PERMUTATIONS = 199
_FEWEST_PERMUTATIONS = 39
_FORWARD_PERMUTATIONS, _AT_ONCE = 999, 111
_BLOCKS = 10
# The full test runs if it is this quick. It may take longer where the forward test has too few
# arrangements of the labels to work with.
_SECONDS, _SECONDS_IF_NEEDED = 0.5, 4.0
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


def chosen_test(held_out: HeldOut, seed: int) -> Steps[PermutationTest]:
    """The test that suits the size and design of the study. No outcome enters the choice."""
    samples = held_out.learner.samples
    if samples.batches is None:
        return (yield from _sized_test(held_out, seed))
    within = Shuffler(samples.classes, samples.subjects, samples.subjects, samples.batches)
    whole = replace(samples, subjects=connected(samples.batches, samples.subjects), batches=None)
    if within.log_arrangements() < log(_ARRANGEMENTS_IN_BATCHES) and _each_in_two(whole):
        # Classes hardly meet within a batch, so only whole batches are evidence.
        test = yield from _sized_test(HeldOut(whole, held_out.learner.method, seed=seed), seed)
        return replace(test, batches="between")
    test = yield from _sized_test(held_out, seed)
    return replace(test, batches="within", possible=bool(within.log_arrangements() > 1e-9))


def _each_in_two(whole: Samples) -> bool:
    table = class_table(whole.classes, whole.subjects)
    return bool((table[table.sum(axis=1) == 1].sum(axis=0) >= 2).all())


def _sized_test(held_out: HeldOut, seed: int) -> Steps[PermutationTest]:
    if held_out.seconds * PERMUTATIONS > _SECONDS:
        forward = _Forward(held_out.learner, seed)
        if forward.log_arrangements >= log(_FORWARD_ARRANGEMENTS):
            return (yield from forward.steps())
    affordable = _SECONDS_IF_NEEDED / held_out.seconds
    count = int(np.clip((affordable + 1) // 20 * 20 - 1, _FEWEST_PERMUTATIONS, PERMUTATIONS))
    return (yield from full_test(held_out, seed, count, enough=(count + 1) // 20))


def full_test(held_out: HeldOut, seed: int, count: int, enough: int) -> Steps[PermutationTest]:
    """Repeat the validation on its first draw of folds, until `enough` shuffles do as well."""
    require_count(count, 1, "permutations")
    samples, rng = held_out.learner.samples, np.random.default_rng([seed, 1])
    shuffler = Shuffler(samples.classes, samples.subjects, held_out.folds, samples.batches)
    errors: dict[bytes, float] = {}  # a small study meets the same labels again

    def error(classes: Integers, done: int) -> Steps[float]:
        key = classes.astype(int).tobytes()
        if key not in errors:
            answers = yield from part(held_out.steps(classes), done / (count + 1), 1 / (count + 1))
            errors[key] = float(class_errors(classes, answers.predicted).mean())
        return errors[key]

    observed = yield from error(samples.classes, 0)
    done = as_good = 0
    while done < count and as_good < enough:
        done += 1
        as_good += (yield from error(shuffler.draw(rng)[0], done)) <= observed + 1e-12
    return PermutationTest(done, as_good, enough)


class _Forward:
    def __init__(self, learner: Learner, seed: int) -> None:
        self._learner, samples = learner, learner.samples
        self._rng = np.random.default_rng([seed, 2])
        blocks = deal_blocks(samples, _BLOCKS, self._rng)
        self._shuffler = Shuffler(samples.classes, samples.subjects, blocks, samples.batches)
        self._splits = []
        self._trained_on = np.zeros(len(blocks))
        for block in np.unique(blocks)[1:]:
            train, test = np.flatnonzero(blocks < block), np.flatnonzero(blocks == block)
            counts = class_table(samples.classes[train], samples.subjects[train]).sum(axis=0)
            if len(counts) == len(samples.labels) and counts.min() >= 2:
                self._splits.append((train, test))
                self._trained_on[test] = len(train)
        self.log_arrangements = self._shuffler.log_arrangements(np.flatnonzero(self._trained_on))

    def steps(self) -> Steps[PermutationTest]:
        """The statistic is how high each sample ranks for its class, among those of its cell."""
        samples, rows = self._learner.samples, np.flatnonzero(self._trained_on)
        answers = yield from part(split_steps(self._learner, samples.classes, self._splits), 0, 0.9)
        cells = pd.DataFrame(leads(answers.scores[rows])).groupby(self._shuffler.cells[rows])
        ranks = cells.rank().to_numpy() / (cells.transform("size").to_numpy()[:, None] + 1) - 0.5
        # A rule with more training is worth more, and a subject counts once.
        weights = np.sqrt(self._trained_on) / np.bincount(samples.subjects)[samples.subjects]
        merit, each = ranks * weights[rows, None], np.arange(len(rows))
        observed, as_good = merit[each, samples.classes[rows]].sum(), 0
        for done in range(0, _FORWARD_PERMUTATIONS, _AT_ONCE):
            shuffled = self._shuffler.draw(self._rng, _AT_ONCE)[:, rows]
            as_good += int((merit[each, shuffled].sum(axis=1) >= observed - 1e-9).sum())
            yield 0.9 + 0.1 * done / _FORWARD_PERMUTATIONS
        never = _FORWARD_PERMUTATIONS + 1
        return PermutationTest(_FORWARD_PERMUTATIONS, as_good, never, forward=True)
