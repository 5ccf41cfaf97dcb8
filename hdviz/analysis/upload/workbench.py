"""A data set with everything that can be worked out about it, each part once and on demand.

No job refers back to its holder, so the copies of the data go as soon as the holder does.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

from hdviz.analysis.checks.data_check import DataCheck, check_steps
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.inspection.features import ranking_steps
from hdviz.analysis.inspection.panels import panel_steps
from hdviz.analysis.inspection.projection import Projection, projection_steps
from hdviz.analysis.learners.classifiers import own_learner
from hdviz.analysis.learners.learner import Learner
from hdviz.analysis.learners.procedure import TITLES, Procedure
from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.analysis.validation.cross_validation import figure_steps, verdict_steps
from hdviz.analysis.validation.result import Validation
from hdviz.data.dataset import Dataset
from hdviz.data.layout import Layout
from hdviz.jobs import Job
from hdviz.progress import Steps

Value = TypeVar("Value")
Names = tuple[str, ...] | None
PAPER = "corrected"
# In values. Larger tables repeat their folds so seldom that a first draw saves little.
_WORTH_A_GLANCE = 2_000_000
# Evaluations hold copies of the data, so fewer are remembered for a larger table.
_REMEMBERED_BYTES, _FEWEST_REMEMBERED, _MOST_REMEMBERED = 64 * 2**20, 2, 48


class Memory:
    """The latest few things that were asked for. Threads may share one."""

    def __init__(self, count: int) -> None:
        self._known: LRUCache[Hashable, Any] = LRUCache(count)
        self._lock = threading.RLock()

    def __call__(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """`make` should be quick: have it return a Job for long work."""
        with self._lock:
            if key not in self._known:
                self._known[key] = make()
            return self._known[key]


def _verdict(
    learner: Learner, figures: Job[Validation], check: Job[DataCheck], consequences: Names
) -> Steps[Validation]:
    result = yield from figures.steps()
    return (
        yield from verdict_steps(learner, result, (yield from check.steps()), None, consequences)
    )


class Evaluation:
    """One procedure on the labelled samples.

    `glance` is its first draw of folds, `validation` has every figure but claims nothing, and
    `verdict` adds the evidence for a claim.
    """

    def __init__(
        self,
        samples: Samples,
        procedure: Procedure,
        seed: int,
        reading: Layout,
        check: Job[DataCheck],
        consequences: Names,
    ) -> None:
        self.samples, self.procedure = samples, procedure
        self.title = title = (
            "The paper's rule" if procedure.rule == PAPER else TITLES[procedure.rule]
        )
        learner = own_learner(procedure, samples)
        self.validation = Job(f"{title}: cross-validating.", partial(figure_steps, learner, seed))
        self.glance = self.validation
        if samples.values.size <= _WORTH_A_GLANCE:
            self.glance = Job(
                self.validation.label,
                partial(figure_steps, own_learner(procedure, samples), seed, quick=True),
            )
        self.verdict = Job(
            f"{title}: shuffling the labels.",
            partial(_verdict, learner, self.validation, check, consequences),
        )
        self.model = Job(
            "Training on all samples.", partial(Fitted.steps, samples, procedure, reading)
        )
        ranking = partial(ranking_steps, samples, procedure, seed=seed, consequences=consequences)
        self.weights = Job("Ranking the features.", partial(ranking, resamples=0))
        self.ranking = Job("Ranking the features in resamples.", ranking)
        self.panels = Job(
            "Trying fewer features.", partial(panel_steps, samples, procedure, seed=seed)
        )

    @property
    def result(self) -> Validation | None:
        """As far as it has come."""
        return self.verdict.value or self.validation.value


class Workbench:
    """Raises InputError if the data cannot be classified. Threads may share one.

    `remembered(key, make)` holds anything else that follows from the data, to go when they do.
    """

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.samples = samples = Samples.labelled(data)
        self.check: Job[DataCheck] = Job("Checking the data.", partial(check_steps, samples))
        fitting = _REMEMBERED_BYTES // samples.values.nbytes
        count = int(np.clip(fitting, _FEWEST_REMEMBERED, _MOST_REMEMBERED))
        self._evaluations, self.remembered = Memory(count), Memory(3 * count)

    def evaluation(
        self, procedure: Procedure, seed: int = 0, consequences: Names = None
    ) -> Evaluation:
        reading = self.data.layout.for_new_samples()
        make = partial(Evaluation, self.samples, procedure, seed, reading, self.check, consequences)
        return self._evaluations((procedure, seed, consequences), make)

    def projection(self, preprocessing: Preprocessing) -> Job[Projection]:
        preprocessing = replace(preprocessing, select=None)
        work = partial(projection_steps, self.samples, preprocessing)
        return self.remembered(
            (Projection, preprocessing), lambda: Job("Finding the main directions.", work)
        )
