"""What a single rule and the automatic choice have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from hdviz.analysis.blocks import by_rows
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.arrays import Floats, Integers
from hdviz.progress import Steps

# Scores of training samples without them (NaN where there are none), their classes and subjects.
InnerScores = Callable[[], tuple[Floats, Integers, Integers]]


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


class Trainer(ABC):
    """Learns from any rows of one study, for any classes. `classes` always labels every row."""

    def __init__(self, samples: Samples, preprocessing: Preprocessing) -> None:
        self.samples, self.preprocessing = samples, preprocessing
        self.table: Floats | None = None

    def table_steps(self) -> Steps[Floats]:
        """The study after the steps that learn nothing, made once."""
        if self.table is None:
            table, steps = self.samples.values, self.preprocessing
            if steps.log or steps.normalise:
                table = steps.checked((yield from by_rows(steps.per_sample, table)))
            self.table = table
        return self.table

    @abstractmethod
    def fit_steps(self, classes: Integers, train: Integers) -> Steps[Trained]:
        """`train` must hold every class."""

    def whole_steps(self) -> Steps[Trained]:
        return self.fit_steps(self.samples.classes, np.arange(len(self.samples.classes)))

    def score_steps(
        self, classes: Integers, train: Integers, test: Integers
    ) -> Steps[tuple[Floats, InnerScores]]:
        """The scores of the rows `test`, learned from `train` alone."""
        trained = yield from self.fit_steps(classes, train)
        assert self.table is not None
        return trained.model.scores(self.table[test]), trained.inner_scores
