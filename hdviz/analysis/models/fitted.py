"""A procedure trained on a whole study."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.auto.average import Average
from hdviz.analysis.learners.auto.choice import Ensemble
from hdviz.analysis.learners.auto.forms import FLOORED
from hdviz.analysis.learners.calibration import Calibration, calibrate
from hdviz.analysis.learners.classifiers import own_learner
from hdviz.analysis.learners.learner import InnerScores, Model
from hdviz.analysis.learners.procedure import AUTO, Procedure
from hdviz.analysis.learners.thresholds import needs_two, shifted
from hdviz.analysis.models.digests import row_digests, telling_digests
from hdviz.analysis.models.likeness import Likeness
from hdviz.arrays import Flags, Floats, Integers
from hdviz.data.layout import PLAIN, Layout
from hdviz.errors import InputError
from hdviz.progress import Steps, finish

# A sample whose scores lie this many times as far apart as any held-out sample's has a wild value.
_BEYOND_REACH = 10


def _inner_scores(samples: Samples, procedure: Procedure) -> tuple[Floats, Integers, Integers]:
    return finish(own_learner(procedure, samples.settled()).whole_steps()).inner_scores()


class Fitted:
    """A procedure trained on a whole study. New samples are to be read as `reading` says.

    Its methods take rows with all the training features, or only those `needed`, in that order.
    """

    procedure: Procedure
    labels: pd.Index
    feature_names: pd.Index
    reading: Layout
    threshold: float
    model: Model
    likeness: Likeness
    # Inner scores cost more than some fits do, so they wait until a probability is asked for.
    _calibration: Calibration | InnerScores
    _digests: Integers | Callable[[], Integers]

    def __init__(self, samples: Samples, procedure: Procedure, reading: Layout = PLAIN) -> None:
        finish(self._fit(samples, procedure, reading), "Training")

    @classmethod
    def steps(cls, samples: Samples, procedure: Procedure, reading: Layout = PLAIN) -> Steps[Self]:
        fitted = cls.__new__(cls)
        yield from fitted._fit(samples, procedure, reading)
        return fitted

    @classmethod
    def restored(cls, calibration: Calibration, digests: Integers, **parts: Any) -> Self:
        """From the attributes of a model that was saved."""
        fitted = cls.__new__(cls)
        vars(fitted).update(parts, _calibration=calibration, _digests=digests)
        return fitted

    def _fit(self, samples: Samples, procedure: Procedure, reading: Layout) -> Steps[None]:
        self.procedure, self.reading = procedure, reading
        self.labels, self.feature_names = samples.labels, samples.feature_names
        chooses = procedure.rule == AUTO
        # A copy of a held-out row would flatter the inner folds, which the simplest rules lack.
        if not procedure.from_means:
            samples = samples.settled() if chooses else samples.with_copies_joined()
        learner = own_learner(procedure, samples)
        self.model, inner_scores, _ = yield from learner.whole_steps()
        self._calibration = inner_scores if chooses else partial(_inner_scores, samples, procedure)
        self.threshold = learner.threshold_from(self._calibration)
        columns, table = self.model.columns, (yield from learner.table_steps())
        columns = np.arange(table.shape[1]) if columns is None else columns
        self.likeness = Likeness.of(table, samples.classes, columns)
        digests = partial(telling_digests, samples.values, self.needed_positions)
        self._digests = digests() if chooses else digests

    def __getstate__(self) -> dict[str, Any]:
        # So as not to pickle the study.
        return vars(self) | {"_calibration": self.calibration, "_digests": self.digests}

    @property
    def digests(self) -> Integers:
        if callable(self._digests):
            self._digests = self._digests()
        return self._digests

    def trained_on(self, values: Floats) -> Flags:
        """Which rows are training samples."""
        whole = values.shape[1] == len(self.feature_names)
        positions = self.needed_positions if whole else slice(None)
        return np.isin(row_digests(values, positions), self.digests)

    @property
    def calibration(self) -> Calibration:
        if not isinstance(self._calibration, Calibration):
            self._calibration = calibrate(*self._calibration())
        return self._calibration

    @property
    def choice(self) -> Ensemble | None:
        """What the automatic rule chose."""
        return self.model.choice if isinstance(self.model, Average) else None

    @property
    def needed(self) -> pd.Index:
        """The features that new samples must have."""
        return self.feature_names[self.needed_positions]

    @property
    def needed_positions(self) -> Any:
        columns = None if self.procedure.preprocessing.whole_rows else self.model.columns
        return slice(None) if columns is None else columns

    @property
    def reads_absence(self) -> bool:
        """Whether it is a panel that reads gaps, so that lacking all of it is an answer."""
        terms = self.model.terms if isinstance(self.model, Average) else ()
        return bool(self.procedure.preprocessing.select) and any(
            t.form.kind == FLOORED for t in terms
        )

    @property
    def holds_samples(self) -> bool:
        """Whether the rule needs the training rows themselves, as the nearest neighbour does."""
        return self.procedure.rule != AUTO and not self.procedure.from_means

    @property
    def frequencies(self) -> pd.Series:
        """The class frequencies that the probabilities assume: equal, but for a threshold."""
        shares = self.calibration.probabilities(np.zeros(len(self.labels)), self.threshold)
        return pd.Series(shares.round(10), self.labels)

    def with_threshold(self, threshold: float) -> Self:
        """The same model with another threshold. Nothing is fitted again."""
        moved = copy.copy(self)
        moved.procedure = replace(self.procedure, threshold=threshold, targets=None)
        moved.threshold = moved.procedure.threshold
        if moved.threshold and len(self.labels) != 2:
            raise InputError(needs_two("threshold", len(self.labels)), code="not_two")
        return moved

    def scores(self, values: Floats) -> Floats:
        """(m, k), with the threshold applied. The smallest wins."""
        return shifted(self.model.scores(self.table(values)), self.threshold)

    def probabilities(self, values: Floats) -> Floats:
        """(m, k). They are equal for a sample that is unlike the training data."""
        return self.assess(values)[1]

    def unlike(self, values: Floats) -> Flags:
        return self.assess(values)[2]

    def assess(self, values: Floats) -> tuple[Floats, Floats, Flags]:
        """`scores`, `probabilities` and `unlike` together."""
        table, calibration = self.table(values), self.calibration
        scores = self.model.scores(table)
        wild = np.ptp(scores, axis=1) > _BEYOND_REACH * (calibration.reach or np.inf)
        unlike = self.likeness.unlike(table) | wild
        probabilities = calibration.probabilities(scores, self.threshold)
        even = replace(calibration, slope=0)
        probabilities[unlike] = even.probabilities(scores[unlike], self.threshold)
        return shifted(scores, self.threshold), probabilities, unlike

    def table(self, values: Floats) -> Floats:
        """Rows as the model reads them: full width, and after the per-sample steps."""
        if values.shape[1] != len(self.feature_names):
            given, values = values, np.full((len(values), len(self.feature_names)), np.nan)
            values[:, self.needed_positions] = given
        return self.procedure.preprocessing.per_sample(values)
