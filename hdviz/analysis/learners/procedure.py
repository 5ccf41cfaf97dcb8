"""A rule with its preprocessing and its threshold: the settings of one of hdviz's classifiers."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.thresholds import needs_two, read_threshold
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.errors import Argument, InputError, Note, quoted, require
from hdviz.rules.catalog import RULES, Rule, rule_at

AUTO = "auto"
TITLES = {AUTO: "Automatic choice"} | {key: rule.title for key, rule in RULES.items()}
# The largest matrix problem that is solved, once for each fold, in a few seconds.
LARGEST_SYSTEM = 2000


@dataclass(frozen=True)
class Procedure:
    """Everything between a table of numbers and a predicted class."""

    rule: str = "corrected"  # a key of TITLES
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    threshold: float = 0.0  # of two classes, the first is chosen when w is below this
    targets: tuple[float, float] | None = None  # two class errors, from which to set the threshold
    penalty: float | None = None  # of a rule that has one; None is its default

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
        if self.penalty is not None:
            if self.rule == AUTO:
                remedy = " is for the rule 'regularised'. Leave it out."
                raise InputError(Argument("penalty"), remedy, code="out_of_range")
            object.__setattr__(self, "penalty", self.single.penalty)

    @classmethod
    def of(
        cls,
        rule: str,
        threshold: float = 0.0,
        targets: Any = None,
        penalty: float | None = None,
        **preprocessing: Any,
    ) -> Self:
        """From an estimator's keywords."""
        return cls(rule, Preprocessing(**preprocessing), threshold, targets, penalty)

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords of an estimator that differ from their defaults. The rule is not one."""
        given, default = (asdict(each) for each in (self, Procedure(self.rule)))
        given, default = (each.pop("preprocessing") | each for each in (given, default))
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
    def single(self) -> Rule:
        """The rule itself, unless it is the automatic one."""
        return rule_at(self.rule, self.penalty)

    @property
    def from_means(self) -> bool:
        """Whether class means and traces are all that the rule reads."""
        return self.rule != AUTO and RULES[self.rule].from_means

    def obstacle(self, samples: Samples) -> Note | None:
        """Why this cannot run on these samples, in plain text; None if it can."""
        if (self.threshold or self.targets) and len(samples.labels) != 2:
            return needs_two("targets" if self.targets else "threshold", len(samples.labels))
        if self.rule == AUTO:
            return None
        rule, n = self.single, len(samples.values)
        p = self.preprocessing.width(samples.values.shape[1])
        if rule.system_size(p, n) > LARGEST_SYSTEM:
            fewer = rule.system_size(LARGEST_SYSTEM, n) <= LARGEST_SYSTEM
            return Note(
                f"“{rule.title}” would take too long on {n:,} samples of {p:,} features. "
                f"Use at most {LARGEST_SYSTEM:,} samples{' or features' if fewer else ''}, or "
                "choose the automatic rule or the bias-corrected distance.",
                code="too_large",
                argument="rule",
            )
        if not rule.defined(p, samples.sizes):
            smallest = samples.sizes.argmin()
            return Note(
                f"“{rule.title}” is not defined for {p:,} features when class "
                f"“{samples.labels[smallest]}” has {samples.sizes[smallest]:,} samples. "
                "Select fewer features or choose another rule.",
                code="undefined_rule",
                argument="rule",
            )
        return None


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
