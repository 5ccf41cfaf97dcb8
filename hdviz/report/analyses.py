"""A data set with everything that can be worked out about it, each part once and on demand.

No job refers back to its holder, so the copies of the data go as soon as the holder does.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from hdviz.analysis.inspection.features import driving_features
from hdviz.analysis.inspection.projection import Projection, project
from hdviz.analysis.prediction import predict
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import TITLES, Fitted, Procedure
from hdviz.analysis.samples import Samples
from hdviz.analysis.validation import (
    PERMUTATIONS,
    CrossValidation,
    PermutationTest,
    Validation,
)
from hdviz.data.dataset import Dataset
from hdviz.jobs import Job, Steps
from hdviz.rules.catalog import RULES

Value = TypeVar("Value")
PAPER = "corrected"
# Trials and surveys hold copies of the data, so fewer are remembered for a larger table.
_REMEMBERED_BYTES, _FEWEST_REMEMBERED, _MOST_REMEMBERED = 64 * 2**20, 2, 48


def _remembering(make: Callable[[Any], Any], count: int) -> Callable[[Any], Any]:
    return cached(LRUCache(count), lock=threading.Lock())(make)


def too_small(data: Dataset) -> list[str]:
    """The classes with fewer than two subjects."""
    subjects = data.labels.index.to_series() if data.subjects is None else data.subjects
    counts = subjects.groupby(data.labels).nunique()
    return list(counts.index[counts < 2])


class _Validating:
    """The permutation test reuses what the validation has prepared."""

    def __init__(self, samples: Samples, procedure: Procedure) -> None:
        self._samples, self._procedure = samples, procedure

    def validate(self) -> Steps[Validation]:
        self._folds, self._steps_each = CrossValidation(self._samples, self._procedure), 0
        yield 0.0
        for share in self._folds.steps():
            self._steps_each += 1
            yield share
        return self._folds.result()

    def permute(self, validation: Job[Validation]) -> Steps[PermutationTest]:
        yield from validation.steps()
        for step, test in enumerate(self._folds.permutation_steps(), start=1):
            if not test.finished:
                yield step / (PERMUTATIONS * self._steps_each)
        return test


def _explain(samples: Samples, procedure: Procedure) -> str:
    if rule := RULES.get(procedure.rule):
        return rule.summary
    choice = Fitted(samples, procedure).choice
    assert choice is not None
    return choice.explanation


class Trial:
    """One procedure on the labelled samples."""

    def __init__(self, samples: Samples, procedure: Procedure) -> None:
        self.samples, self.procedure = samples, procedure
        self.title = "The paper's rule" if procedure.rule == PAPER else TITLES[procedure.rule]
        work, steps = _Validating(samples, procedure), procedure.preprocessing
        self.validation = Job(f"{self.title}: cross-validating.", work.validate)
        self.permutation = Job(
            f"{self.title}: shuffling the labels.", partial(work.permute, self.validation)
        )
        self.explanation = Job.of("Comparing the rules.", partial(_explain, samples, procedure))
        self.drivers = Job.of("Ranking the features.", partial(driving_features, samples, steps))


class Analyses:
    """Raises InputError if the data cannot be classified. Threads may share one."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.samples = samples = Samples.labelled(data)
        fitting = _REMEMBERED_BYTES // samples.values.nbytes
        count = int(np.clip(fitting, _FEWEST_REMEMBERED, _MOST_REMEMBERED))
        self._trials = _remembering(lambda procedure: Trial(samples, procedure), count)
        self._others: LRUCache[Hashable, Any] = LRUCache(2 * count)
        self._lock = threading.RLock()

    def trials(self, procedure: Procedure) -> list[Trial]:
        """Of the procedure and then, unless that is the same, of the paper's rule."""
        rules = dict.fromkeys([PAPER, procedure.rule])
        return [self._trials(replace(procedure, rule=rule)) for rule in rules][::-1]

    def remembered(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Anything else that follows from these data, so that it goes when they do.

        `make` should be quick: have it return a Job for long work.
        """
        with self._lock:
            if key not in self._others:
                self._others[key] = make()
            return self._others[key]

    def projection(self, steps: Preprocessing) -> Job[Projection]:
        work = partial(project, self.samples, steps := replace(steps, select=None))
        return self.remembered(
            (project, steps), lambda: Job.of("Finding the main directions.", work)
        )

    @cached_property
    def unlabelled(self) -> "NewSamples | None":
        rows = self.data.labels.isna()
        if not rows.any():
            return None
        return NewSamples(self.samples, Dataset(self.data.features[rows], self.data.labels[rows]))


class NewSamples:
    """Samples to classify, which have the features of the training samples."""

    def __init__(self, training: Samples, data: Dataset) -> None:
        self.data = data

        def classified(procedure: Procedure) -> pd.DataFrame:
            return predict(Fitted(training, procedure), data.features).table

        def predictions(procedure: Procedure) -> pd.DataFrame:
            table = classified(procedure)
            if procedure.rule != PAPER:
                paper = classified(replace(procedure, rule=PAPER))
                table.insert(2, "paper's rule", paper["predicted"])
            if data.labels.notna().any():
                table.insert(2, "given class", data.labels.to_numpy())
            return table

        def lazily(label: str, work: Callable[[Any], Any]) -> Callable[[Any], Job[Any]]:
            return _remembering(lambda key: Job.of(label, lambda: work(key)), _MOST_REMEMBERED)

        self.predictions = lazily("Classifying the new samples.", predictions)
        self.projection = lazily(
            "Placing the new samples.", lambda steps: project(training, steps, data.features)
        )
