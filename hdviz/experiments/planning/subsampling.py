"""A classifier trained on parts of a pilot and tried on the rest: the observed learning curve."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from hdviz.analysis.checks.samples import class_table
from hdviz.analysis.folds import Folds, deal_folds
from hdviz.analysis.learners.learner import Learner
from hdviz.analysis.validation.batches import batch_splits
from hdviz.analysis.validation.held_out import held_out_steps
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.progress import Steps, part

FOLDS = 8
LEVELS = 5
# A small pilot is split more often, until about this many samples have been held out.
HELD_OUT = 100
MOST_REPEATS = 3
_MOST_TESTED = 200


def effective_size(counts: Integers | Floats) -> float:
    """Unequal classes teach about as much as equal ones of their harmonic mean size."""
    return float(1 / np.mean(1 / counts))


@dataclass(frozen=True, eq=False)
class Observed:
    """Errors at rising training sizes. The last is that of all that a fold leaves."""

    sizes: Floats  # subjects a class
    errors: Floats  # [size, class]
    counts: Integers  # the pilot's subjects in each class
    by_batch: bool = False  # whether the errors are those in a batch that was not trained on


class Subsampler:
    """A subject is never split, and with batches a rule is tried only on a batch it never saw."""

    def __init__(self, learner: Learner, seed: int) -> None:
        self._learner, self._seed = learner, seed
        self._samples = samples = learner.samples
        self._table = class_table(samples.classes, samples.subjects).astype(bool)
        splits = [] if samples.batches is None else batch_splits(samples, seed)
        tested = {label for _, test in splits for label in samples.classes[test]}
        self._by_batch = len(tested) == len(samples.labels)
        if self._by_batch:  # a few batches would give too few training sets
            self._splits = splits * -(-FOLDS // len(splits))
            return
        repeats = range(min(MOST_REPEATS, -(-HELD_OUT // len(self._table))))
        deals = (deal_folds(samples.classes, samples.subjects, FOLDS, seed + r) for r in repeats)
        self._splits = [split for folds in deals for split in Folds(folds)]

    def _counts(self, rows: Integers) -> Integers:
        return self._table[np.unique(self._samples.subjects[rows])].sum(axis=0)

    def _thinned(self, rows: Integers, most: float, rng: np.random.Generator) -> Integers:
        """The rows of random subjects, `most` of each class where there are as many."""
        subjects, room = self._samples.subjects[rows], np.full(self._table.shape[1], most)
        kept = []
        for subject in rng.permutation(np.unique(subjects)):
            if (room[self._table[subject]] > 0).any():
                room -= self._table[subject]
                kept.append(subject)
        return rows[np.isin(subjects, kept)]

    def _trials(self, most: float) -> Iterator[tuple[Integers, Integers]]:
        rng, subjects = np.random.default_rng([self._seed, 2]), self._samples.subjects
        for pool, held_out in self._splits:
            train = self._thinned(pool, most, rng)
            spare = pool[~np.isin(subjects[pool], subjects[train])]
            extra = 0 if self._by_batch else _MOST_TESTED
            yield train, np.concatenate([held_out, rng.permutation(spare)[:extra]])

    def _limits(self) -> list[float]:
        """The most subjects a class for each point of the curve."""
        top = fmean(effective_size(self._counts(train)) for train, _ in self._splits)
        grid = np.unique(np.round(np.geomspace(2, max(top, 2), LEVELS + 1)))
        return [*grid[grid <= 0.85 * top], np.inf]

    def point_steps(self, most: float = np.inf) -> Steps[tuple[float, Floats]]:
        """The mean training size and each class's error, with at most so many subjects a class."""
        classes, share = self._samples.classes, 1 / len(self._splits)
        wrong, tried, trained = np.zeros(len(classes)), np.zeros(len(classes)), list[float]()
        for train, test in self._trials(most):
            steps = held_out_steps(self._learner, [(train, test)])
            answers = yield from part(steps, len(trained) * share, share)
            wrong[test] += answers.predicted[test] != classes[test]
            tried[test] += 1
            trained.append(effective_size(self._counts(train)))
        seen = tried > 0
        errors = np.bincount(classes[seen], wrong[seen] / tried[seen]) / np.bincount(classes[seen])
        return fmean(trained), errors

    def steps(self) -> Steps[Observed]:
        limits, points = self._limits(), []
        for done, most in enumerate(limits):
            share = 1 / len(limits)
            try:
                points.append((yield from part(self.point_steps(most), done * share, share)))
            except InputError:
                # Some classifiers cannot be trained on very few samples. Their curve starts later.
                if most == np.inf:
                    raise
                points.clear()
        sizes, errors = map(np.array, zip(*points, strict=True))
        return Observed(sizes, errors, self._table.sum(axis=0), self._by_batch)
