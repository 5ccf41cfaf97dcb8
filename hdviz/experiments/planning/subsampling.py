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
from hdviz.progress import Stages, Steps, each

FOLDS = 8  # so the last point trains on nearly all of the pilot
LEVELS = 5  # below that point: each about doubles the one before, in a usual pilot
# A small pilot is split more often, up to the most repeats, until so many samples were held out.
HELD_OUT, MOST_REPEATS = 100, 3
_MOST_TESTED = 200  # of those that a small training set leaves spare: more only cost time
# At so many of the last sizes a stubborn sample is wrong. The last alone would not tell.
STUBBORN_AT = 3


def effective_size(counts: Integers | Floats) -> float:
    """Unequal classes teach about as much as equal ones of their harmonic mean size."""
    return float(1 / np.mean(1 / counts))


@dataclass(frozen=True, eq=False)
class Observed:
    """Errors at rising training sizes. The last is that of all that a fold leaves."""

    sizes: Floats  # subjects a class
    errors: Floats  # [size, class]
    counts: Integers  # the pilot's subjects in each class
    stubborn: Floats  # each class's share of samples that were wrong whatever the training set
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

    def _thinned_splits(self, most: float) -> Iterator[tuple[Integers, Integers]]:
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
        return [*grid[grid <= 0.85 * top], np.inf]  # a nearer one would repeat the last

    def point_steps(self, most: float = np.inf) -> Steps[tuple[float, Floats]]:
        """With at most so many subjects a class: the mean training size, and each sample's error.

        That is NaN for a sample that was never held out.
        """
        splits, classes = list(self._thinned_splits(most)), self._samples.classes
        answers = yield from each(held_out_steps(self._learner, [split]) for split in splits)
        predicted = np.ma.masked_equal([answer.predicted for answer in answers], -1)
        size = fmean(effective_size(self._counts(train)) for train, _ in splits)
        return size, (predicted != classes).mean(axis=0).filled(np.nan)

    def by_class(self, values: Floats) -> Floats:
        """The means over each class's samples, which run along the last axis."""
        classes = self._samples.classes
        return np.transpose([np.nanmean(values[..., classes == i], -1) for i in np.unique(classes)])

    def steps(self) -> Steps[Observed]:
        limits, points = self._limits(), []
        stage = Stages(len(limits))
        for most in limits:
            try:
                points.append((yield from stage(self.point_steps(most))))
            except InputError:
                # Some classifiers cannot be trained on very few samples. Their curve starts later.
                if most == np.inf:
                    raise
                points.clear()
        sizes, errors = map(np.array, zip(*points, strict=True))
        least = np.fmin.reduce(errors[-STUBBORN_AT:])
        stubborn = self.by_class(np.where(np.isnan(least), np.nan, least > 0.5))
        counts = self._table.sum(axis=0)
        return Observed(sizes, self.by_class(errors), counts, stubborn, self._by_batch)
