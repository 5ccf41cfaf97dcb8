"""What every use of held-out samples asks of a classifier, and what hdviz's own ones share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.calibration import Calibration, calibrate
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.learners.thresholds import adjusted_threshold, shifted
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.progress import Steps, finish
from hdviz.rules.distance import decide

# Scores of training samples without them (NaN where there are none), their classes and subjects.
InnerScores = Callable[[], tuple[Floats, Integers, Integers]]


class Answers(NamedTuple):
    """A score for each class, the smallest winning, and the class that was predicted.

    The rest come only `in_full`, and only where they are known. `intercepts` are the part of the
    scores that this one fit adds to every sample, and that would spoil a ranking across fits.
    """

    scores: Floats
    predicted: Integers
    probabilities: Floats | float = np.nan
    intercepts: Floats | float = 0.0


class Learner(ABC):
    """Learns from any rows of one study, for any classes. `classes` always labels every row.

    Work that does not depend on the classes is done once, which makes permutation tests quick.
    """

    samples: Samples
    method: Any  # what `learner_of` makes the same learner from
    closed_form = False  # whether it has `left_out`

    @abstractmethod
    def answer_steps(
        self, classes: Integers, train: Integers, test: Integers, in_full: bool = False
    ) -> Steps[Answers]:
        """For the rows `test`, learned from `train` alone, which must hold every class."""

    @abstractmethod
    def classify(self, new: Floats) -> Integers:
        """The classes of rows from outside the study, learned from all of it."""

    def left_out(self, classes: Integers, in_full: bool = False) -> Answers:
        """For every sample without it, at once."""
        raise NotImplementedError


class Model(Protocol):
    @property
    def columns(self) -> Integers | None:
        """The features that it reads; None if it needs whole rows."""

    def scores(self, table: Floats) -> Floats:
        """(m, k) for rows after the per-sample steps. The smallest wins."""


class Trained(NamedTuple):
    model: Model
    inner_scores: InnerScores
    separation: Floats | None = None  # each feature's part in it, where the fit gives that


class OwnLearner(Learner):
    """A procedure on a study. Its answers include the procedure's threshold."""

    method: Procedure

    def __init__(self, procedure: Procedure, samples: Samples) -> None:
        self.method, self.samples, self.preprocessing = procedure, samples, procedure.preprocessing
        self._table: Floats | None = None

    def table_steps(self) -> Steps[Floats]:
        """The study after the steps that learn nothing, made once. It refuses what cannot run."""
        if self._table is None:
            if obstacle := self.method.obstacle(self.samples):
                raise InputError(obstacle, code=obstacle.code, argument=obstacle.argument)
            self._table = yield from self.preprocessing.table_steps(self.samples.values)
        return self._table

    @abstractmethod
    def fit_steps(self, classes: Integers, train: Integers) -> Steps[Trained]:
        """`train` must hold every class."""

    def whole_steps(self) -> Steps[Trained]:
        return self.fit_steps(self.samples.classes, np.arange(len(self.samples.classes)))

    def threshold_from(self, inner_scores: InnerScores) -> float:
        """The threshold for one training set."""
        if self.method.targets is None:
            return self.method.threshold
        return adjusted_threshold(self.method.targets, *inner_scores()[:2])

    def answer_steps(
        self, classes: Integers, train: Integers, test: Integers, in_full: bool = False
    ) -> Steps[Answers]:
        scores, inner_scores = yield from self._score_steps(classes, train, test)
        return self._answers(scores, test, inner_scores, in_full)

    def classify(self, new: Floats) -> Integers:
        model, inner_scores, _ = finish(self.whole_steps())
        scores = model.scores(self.preprocessing.per_sample(new))
        return decide(shifted(scores, self.threshold_from(inner_scores)))

    def _score_steps(
        self, classes: Integers, train: Integers, test: Integers
    ) -> Steps[tuple[Floats, InnerScores]]:
        trained = yield from self.fit_steps(classes, train)
        table = yield from self.table_steps()
        return trained.model.scores(table[test]), trained.inner_scores

    def _answers(
        self, scores: Floats, test: Integers, inner_scores: InnerScores, in_full: bool
    ) -> Answers:
        threshold = self.threshold_from(inner_scores)
        answers = Answers(moved := shifted(scores, threshold), decide(moved))
        if not in_full:
            return answers
        probabilities = np.empty_like(scores)
        for rows, calibration in self._calibrations(test, inner_scores):
            probabilities[rows] = calibration.probabilities(scores[rows], threshold)
        intercepts = shifted(np.zeros(scores.shape[1]), threshold)
        return answers._replace(probabilities=probabilities, intercepts=intercepts)

    def _calibrations(
        self, test: Integers, inner_scores: InnerScores
    ) -> list[tuple[Any, Calibration]]:
        """Parts of `test`, each with a calibration that has not seen it."""
        return [(slice(None), calibrate(*inner_scores()))]
