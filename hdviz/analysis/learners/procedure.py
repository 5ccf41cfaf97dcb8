"""A rule with its preprocessing, and the same once fitted to a study."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.auto.average import AutoTrainer, Average, describe_auto
from hdviz.analysis.learners.auto.choice import Ensemble
from hdviz.analysis.learners.calibration import Calibration, calibrate
from hdviz.analysis.learners.single import SingleTrainer, rule_obstacle
from hdviz.analysis.learners.thresholds import (
    adjusted_threshold,
    describe_threshold,
    needs_two,
    read_threshold,
    shifted,
)
from hdviz.analysis.learners.trainer import InnerScores, Model, Trainer
from hdviz.analysis.models.digests import row_digests, telling_digests
from hdviz.analysis.models.likeness import Likeness
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.arrays import Flags, Floats, Integers
from hdviz.errors import InputError, Note, quoted, require
from hdviz.progress import Steps, finish
from hdviz.rules.catalog import RULES

AUTO = "auto"
TITLES = {AUTO: "Automatic choice"} | {key: rule.title for key, rule in RULES.items()}
# A sample whose scores lie this many times as far apart as any held-out sample's has a wild value.
_BEYOND_REACH = 10


@dataclass(frozen=True)
class Procedure:
    """Everything between a table of numbers and a predicted class."""

    rule: str = "corrected"  # a key of TITLES
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    threshold: float = 0.0  # of two classes, the first is chosen when w is below this
    targets: tuple[float, float] | None = None  # two class errors, from which to set the threshold

    def __post_init__(self) -> None:
        if self.rule not in [AUTO, *RULES]:
            raise InputError(
                f"There is no rule {quoted(self.rule)}. Choose one of {', '.join(TITLES)}.",
                code="unknown_rule",
                argument="rule",
            )
        require(self.preprocessing, Preprocessing, "preprocessing", "Give a Preprocessing.")
        threshold, targets = read_threshold(self.threshold, self.targets)
        object.__setattr__(self, "threshold", threshold)
        object.__setattr__(self, "targets", targets)

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords of an estimator that differ from their defaults. The rule is not one."""
        given, default = (
            asdict(each.preprocessing) | {"threshold": each.threshold, "targets": each.targets}
            for each in (self, Procedure())
        )
        return {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in given.items()
            if value != default[name]
        }

    @classmethod
    def of(cls, rule: str, threshold: float = 0.0, targets: Any = None, **steps: Any) -> Self:
        """From an estimator's keywords."""
        return cls(rule, Preprocessing(**steps), threshold, targets)

    @property
    def source(self) -> str:
        """The Python that makes the estimator, such as "hdviz.AutoClassifier(log=True)"."""
        parts = [f"{name}={value!r}" for name, value in self.arguments.items()]
        if self.rule == AUTO:
            return f"hdviz.AutoClassifier({', '.join(parts)})"
        rule = [] if self.rule == Procedure().rule else [repr(self.rule)]
        return f"hdviz.DistanceClassifier({', '.join(rule + parts)})"

    @property
    def description(self) -> str:
        """The classifier and its threshold, for the methods of a paper."""
        text = (
            describe_auto(self.preprocessing.select)
            if self.rule == AUTO
            else f"The classifier was the rule “{TITLES[self.rule]}”."
        )
        return f"{text} {describe_threshold(self.threshold, self.targets)}".strip()

    @property
    def from_means(self) -> bool:
        """Whether class means and traces are all that the rule reads."""
        return self.rule != AUTO and RULES[self.rule].from_means

    def obstacle(self, samples: Samples) -> Note | None:
        """Why this cannot run on these samples, in plain text; None if it can."""
        if (self.threshold or self.targets) and len(samples.labels) != 2:
            return needs_two("targets" if self.targets else "threshold", len(samples.labels))
        return None if self.rule == AUTO else rule_obstacle(self.rule, samples, self.preprocessing)

    def trainer(self, samples: Samples) -> Trainer:
        """Refuses what cannot run."""
        if obstacle := self.obstacle(samples):
            raise InputError(obstacle, code=obstacle.code, argument=obstacle.argument)
        if self.rule == AUTO:
            return AutoTrainer(samples, self.preprocessing)
        return SingleTrainer(samples, self.preprocessing, self.rule)

    def threshold_from(self, inner_scores: InnerScores) -> float:
        """The threshold for one training set."""
        if self.targets is None:
            return self.threshold
        return adjusted_threshold(self.targets, *inner_scores()[:2])


def procedure_of(classifier: object) -> Procedure | None:
    """The procedure of a rule's key or of one of hdviz's estimators; None for anything else."""
    if isinstance(classifier, Procedure):
        return classifier
    if isinstance(classifier, str):
        return Procedure(classifier)
    # A subclass may fit in its own way, and importing the estimators would load scikit-learn.
    ours = type(classifier).__module__ == "hdviz.analysis.models.estimators"
    return classifier.procedure() if ours else None  # type: ignore[attr-defined]


def own_procedure(classifier: object) -> Procedure:
    """`procedure_of`, where no other classifier will do."""
    remedy = "Give a DistanceClassifier, an AutoClassifier or the key of a rule, such as 'auto'."
    return require(procedure_of(classifier) or classifier, Procedure, "classifier", remedy)


def with_copies_joined(samples: Samples) -> Samples:
    """A copy of a held-out row would flatter its score. A class of only copies still fits."""
    try:
        return samples.joined()
    except InputError:
        return samples


def _inner_scores(samples: Samples, procedure: Procedure) -> tuple[Floats, Integers, Integers]:
    return finish(procedure.trainer(with_copies_joined(samples)).whole_steps()).inner_scores()


class Fitted:
    """A procedure trained on a whole study. `missing` holds the marks of a missing value.

    Its methods take rows with all the training features, or only those `needed`, in that order.
    """

    procedure: Procedure
    labels: pd.Index
    feature_names: pd.Index
    missing: tuple[str, ...]
    threshold: float
    model: Model
    likeness: Likeness
    # Inner scores cost more than some fits do, so they wait until a probability is asked for.
    _calibration: Calibration | InnerScores
    _digests: Integers | Callable[[], Integers]

    def __init__(self, samples: Samples, procedure: Procedure, missing: Iterable[str] = ()) -> None:
        finish(self._fit(samples, procedure, missing))

    @classmethod
    def steps(
        cls, samples: Samples, procedure: Procedure, missing: Iterable[str] = ()
    ) -> Steps[Self]:
        fitted = cls.__new__(cls)
        yield from fitted._fit(samples, procedure, missing)
        return fitted

    @classmethod
    def restored(cls, calibration: Calibration, digests: Integers, **parts: Any) -> Self:
        """From the attributes of a model that was saved."""
        fitted = cls.__new__(cls)
        vars(fitted).update(parts, _calibration=calibration, _digests=digests)
        return fitted

    def _fit(self, samples: Samples, procedure: Procedure, missing: Iterable[str]) -> Steps[None]:
        self.procedure, self.missing = procedure, tuple(map(str, missing))
        self.labels, self.feature_names = samples.labels, samples.feature_names
        chooses = procedure.rule == AUTO
        trainer = procedure.trainer(with_copies_joined(samples) if chooses else samples)
        self.model, inner_scores, _ = yield from trainer.whole_steps()
        self._calibration = inner_scores if chooses else partial(_inner_scores, samples, procedure)
        self.threshold = procedure.threshold_from(self._calibration)
        columns, table = self.model.columns, (yield from trainer.table_steps())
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
        columns = None if self.procedure.preprocessing.normalise else self.model.columns
        return slice(None) if columns is None else columns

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
