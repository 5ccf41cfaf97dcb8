"""A rule with its preprocessing, and the same once fitted to a study."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np

from hdviz.analysis import auto
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.samples import Samples
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.rules.catalog import RULES
from hdviz.rules.geometry import Geometry, GramSplit, MeansSplit, inner, squared_norms
from hdviz.rules.split import Split

AUTO = "auto"
TITLES = {AUTO: "Automatic choice"} | {key: rule.title for key, rule in RULES.items()}
# The largest matrix problem that is solved, once for each fold, in a few seconds.
LARGEST_SYSTEM = 2000
_QUERY_BATCH = 2000


@dataclass(frozen=True)
class Procedure:
    """Everything between a table of numbers and a predicted class."""

    rule: str = "corrected"  # a key of TITLES
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    threshold: float = 0.0  # of two classes, the first is chosen when w is below this
    targets: tuple[float, float] | None = None  # two class errors, from which to set the threshold

    def __post_init__(self) -> None:
        if self.rule not in list(TITLES):
            raise InputError(f"There is no rule {self.rule!r}. Choose one of {', '.join(TITLES)}.")

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords of an estimator that differ from their defaults. The rule is not one."""
        given, default = (
            asdict(each.preprocessing) | {"threshold": each.threshold, "targets": each.targets}
            for each in (self, Procedure())
        )
        return {name: value for name, value in given.items() if value != default[name]}

    @property
    def source(self) -> str:
        """The Python that makes the estimator, such as "hdviz.AutoClassifier(log=True)"."""
        parts = [f"{name}={value!r}" for name, value in self.arguments.items()]
        if self.rule == AUTO:
            return f"hdviz.AutoClassifier({', '.join(parts)})"
        rule = [] if self.rule == Procedure().rule else [repr(self.rule)]
        return f"hdviz.DistanceClassifier({', '.join(rule + parts)})"

    @property
    def forms(self) -> dict[Preprocessing, str]:
        """The forms of the data that the rule reads, with their names."""
        forms = auto.forms_of(self.preprocessing)
        return forms if self.rule == AUTO else {self.preprocessing: forms[self.preprocessing]}

    @property
    def from_means(self) -> bool:
        """Whether class means and traces are all that the rule reads."""
        return self.rule != AUTO and RULES[self.rule].from_means

    def from_gram(self, n: int, p: int) -> bool:
        """Whether a Gram matrix both serves the rule and is a small form of an n × p table."""
        return (self.rule == AUTO or RULES[self.rule].from_gram) and n <= min(p, LARGEST_SYSTEM)

    def obstacle(self, samples: Samples) -> str | None:
        """Why this cannot run on these samples, in plain text; None if it can."""
        n, p = len(samples.values), self.preprocessing.width(samples.values.shape[1])
        rule = RULES["ridge" if self.rule == AUTO else self.rule]
        if rule.system_size(p, n) > LARGEST_SYSTEM:
            fewer = rule.system_size(LARGEST_SYSTEM, n) <= LARGEST_SYSTEM
            return (
                f"“{TITLES[self.rule]}” would take too long on {n:,} samples of {p:,} features. "
                f"Use at most {LARGEST_SYSTEM:,} samples{' or features' if fewer else ''}, or "
                "choose the bias-corrected distance."
            )
        if not rule.defined(p, samples.sizes):
            smallest = samples.sizes.argmin()
            return (
                f"“{rule.title}” is not defined for {p:,} features when class "
                f"“{samples.labels[smallest]}” has {samples.sizes[smallest]:,} samples. "
                "Select fewer features or choose another rule."
            )
        return None

    def per_sample(self, samples: Samples) -> dict[Preprocessing, Floats]:
        """The study in each form, after the steps that learn nothing. Refuses what cannot run."""
        if obstacle := self.obstacle(samples):
            raise InputError(obstacle)
        given, *others = self.forms
        tables = {given: given.checked_per_sample(samples.values)}
        for form in others:
            same = form.normalise == given.normalise
            tables[form] = tables[given] if same else form.per_sample(samples.values)
        return tables


def procedure_of(classifier: object) -> Procedure | None:
    """The procedure of a rule's key or of one of hdviz's estimators; None for anything else."""
    if isinstance(classifier, Procedure):
        return classifier
    if isinstance(classifier, str):
        return Procedure(classifier)
    # A subclass may fit in its own way, and importing the estimators would load scikit-learn.
    ours = type(classifier).__module__ == "hdviz.analysis.estimators"
    return classifier.procedure() if ours else None  # type: ignore[attr-defined]


class _Learned:
    """One form of a whole study, ready for new samples."""

    def __init__(
        self, steps: Preprocessing, table: Floats, classes: Integers, procedure: Procedure
    ) -> None:
        self._steps = steps
        self._transform, rows = steps.learn(table, classes)
        self._split: Callable[[Floats], Geometry]
        if procedure.from_means:
            means = Geometry(classes, rows.shape[1]).class_means(rows)
            self._split = partial(MeansSplit, means, squared_norms(rows), classes)
        elif procedure.from_gram(*rows.shape):
            self._split = partial(_gram_split, rows, inner(rows, rows), classes)
        else:
            self._split = partial(Split, rows, classes)

    def split(self, values: Floats) -> Geometry:
        return self._split(self._transform(self._steps.per_sample(values)))


def _gram_split(rows: Floats, gram: Floats, classes: Integers, queries: Floats) -> GramSplit:
    return GramSplit(gram, classes, inner(queries, rows), squared_norms(queries), rows.shape[1])


class Fitted:
    """A procedure trained on a whole study. `choice` is set for the automatic rule."""

    def __init__(self, samples: Samples, procedure: Procedure) -> None:
        self.procedure = procedure
        self.labels, self.feature_names = samples.labels, samples.feature_names
        self._learned = [
            _Learned(form, table, samples.classes, procedure)
            for form, table in procedure.per_sample(samples).items()
        ]
        self.choice: auto.Ensemble | None = None
        if procedure.rule == AUTO:
            splits = [learned.split(samples.values[:0]) for learned in self._learned]
            self.choice = auto.choose(splits, list(procedure.forms.values()), samples.subjects)[0]

    def scores(self, values: Floats) -> Floats:
        """(m, k) for rows with the training features in the same order. The smallest wins."""
        batches = np.split(values, range(_QUERY_BATCH, len(values), _QUERY_BATCH))
        return np.vstack([self._score(batch) for batch in batches])

    def _score(self, values: Floats) -> Floats:
        splits = [learned.split(values) for learned in self._learned]
        if self.choice:
            return self.choice.scores(splits)
        return RULES[self.procedure.rule].scores(splits[0])
