"""Whatever a user may call a rule, made ready for a trial."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.procedure import AUTO, TITLES, Procedure, procedure_of
from hdviz.arrays import Integers
from hdviz.errors import Argument, InputError, quoted
from hdviz.experiments.design import PENALTY, RULE_AXES
from hdviz.experiments.lines import BAYES, read_rule
from hdviz.model.setting import Setting
from hdviz.rules.catalog import RULES, rule_at
from hdviz.rules.split import Split
from hdviz.simulation.draws import Purpose
from hdviz.simulation.training_sets import Draw
from hdviz.simulation.trials import BayesRule, CatalogRule, Contestant, Reads

RULE_TITLES = TITLES | {BAYES: "Bayes rule"}
Rules = Iterable[Any] | Mapping[str, Any]

_KEY = re.compile(
    r"(\w+)(\.scaled)?(?:\.best([1-9][0-9]{0,9}))?(?:\.penalty([0-9]+(?:\.[0-9]+)?(?:e-?[0-9]+)?))?"
)
_KNOWN_TO_THEORY = {"scale", "select", "penalty"}


class Variant(NamedTuple):
    """What a key such as "ridge.scaled.best20" or "regularised.penalty0.3" says."""

    rule: str
    scale: bool = False
    select: int | None = None
    penalty: float | None = None

    @classmethod
    def read(cls, key: str) -> "Variant":
        found = _KEY.fullmatch(key)
        if not found or found[1] not in RULE_TITLES or (found[1] == BAYES and key != BAYES):
            raise InputError(
                Argument("rules"),
                f" holds {quoted(key)}. Use one of: {', '.join(RULE_TITLES)}.",
                code="unknown_choice",
            )
        rule, scale, select, penalty = found.groups()
        if penalty and not Entrant("", rule).takes("penalty"):
            raise InputError(
                Argument("rules"),
                f" holds {quoted(key)}, but that rule has no penalty. Use 'regularised'.",
                code="unknown_choice",
            )
        penalty = RULE_AXES[PENALTY].read(float(penalty), "rules") if penalty else None
        return cls(rule, bool(scale), int(select) if select else None, penalty)

    @property
    def key(self) -> str:
        penalty = f"{self.penalty:g}".replace("+", "") if self.penalty else ""
        ends = {".scaled": self.scale, f".best{self.select}": self.select}
        ends[f".penalty{penalty}"] = bool(penalty)
        return self.rule + "".join(end for end, present in ends.items() if present)

    @property
    def title(self) -> str:
        steps = ["scaled"] if self.scale else []
        steps += [f"best {self.select:,}"] if self.select else []
        title = RULE_TITLES[self.rule] + (f", λ = {self.penalty:g}" if self.penalty else "")
        return f"{', '.join(steps).capitalize()}: {title}" if steps else title


def read_variant(rule: object, penalty: float | None) -> Variant:
    """From the arguments `rule` and `penalty`, either of which may give λ."""
    has_steps = isinstance(rule, str) and "." in rule
    variant = Variant.read(str(rule)) if has_steps else Variant(read_rule(rule))
    if penalty is None or variant.rule not in RULES:
        return variant
    penalty = rule_at(variant.rule, penalty).penalty
    if variant.penalty not in (None, penalty):
        raise InputError(
            Argument("penalty"),
            f" is {penalty:g}, but {quoted(rule)} has its own. Give only one of the two.",
            code="out_of_range",
        )
    return variant._replace(penalty=penalty)


def title_of(key: str) -> str:
    return Variant.read(key).title


class Entrant(NamedTuple):
    """One of hdviz's rules, with the keywords of its estimator; or else a user's classifier."""

    title: str
    rule: str = ""
    keywords: Mapping[str, Any] = {}
    classifier: Any = None
    pinned: frozenset[str] = frozenset()  # the keywords that its name shows, which no axis changes

    @property
    def has_theory(self) -> bool:
        """Whether theory can be asked about it."""
        return bool(self.rule) and set(self.keywords) <= _KNOWN_TO_THEORY

    @property
    def is_plain(self) -> bool:
        """Whether it is one of hdviz's rules, on the features as they are."""
        return bool(self.rule) and set(self.keywords) <= {"penalty"}

    def takes(self, keyword: str) -> bool:
        if keyword in self.pinned:
            return False
        if keyword == "penalty":
            return self.rule in RULES and RULES[self.rule].penalty is not None
        return self.rule in TITLES

    def at(self, keyword: str, value: object) -> "Entrant":
        """With that number in place of its own, if it takes such a number."""
        changed = self._replace(keywords={**self.keywords, keyword: value})
        return changed if self.takes(keyword) else self

    @property
    def contestant(self) -> Contestant:
        if not self.rule:
            return Learned(self.title, self.classifier)
        if self.rule == BAYES:
            return BayesRule()
        if self.rule in RULES and self.is_plain:
            return CatalogRule(self.rule, **self.keywords)
        return Learned(self.title, Procedure.of(self.rule, **self.keywords))


def read_entrants(rules: Rules) -> dict[str, Entrant]:
    """The rules of one comparison by name, in order."""
    entrants = {}
    if isinstance(rules, Mapping):
        entrants = {str(name): _entrant(str(name), rule) for name, rule in rules.items()}
    elif isinstance(rules, Iterable) and not isinstance(rules, str):
        for rule in rules:
            name = rule if isinstance(rule, str) else " ".join(repr(rule).split())
            entrant = _entrant(title_of(rule) if isinstance(rule, str) else name, rule)
            entrants[name] = entrant._replace(pinned=frozenset(entrant.keywords))
    if not entrants:
        raise InputError(
            Argument("rules"),
            f" is {quoted(rules)}. Give a list of keys, such as ['corrected', 'ridge'], or a "
            "dict from a name to a key or a classifier.",
            code="wrong_type",
        )
    return entrants


def _entrant(title: str, rule: Any) -> Entrant:
    if isinstance(rule, str):
        keywords = Variant.read(rule)._asdict()
        return Entrant(title, keywords.pop("rule"), {k: v for k, v in keywords.items() if v})
    if procedure := procedure_of(rule):
        return Entrant(title, procedure.rule, procedure.arguments)
    if isinstance(rule, type) or not (hasattr(rule, "fit") and hasattr(rule, "predict")):
        raise InputError(
            Argument("rules"),
            f" holds {quoted(rule)}. Give a rule's key, or a classifier with fit and predict, "
            "such as LogisticRegression().",
            code="wrong_type",
        )
    return Entrant(title, classifier=rule)


@dataclass(frozen=True)
class Learned:
    """A user's classifier, or one of hdviz's rules with steps, trained on each set in turn."""

    vectorised: ClassVar[bool] = False
    reads = Reads.FEATURES
    title: str
    classifier: Any

    def _as_seen(self, setting: Setting) -> tuple[CatalogRule, Setting]:
        rule = "ridge" if self.classifier.rule == AUTO else self.classifier.rule
        return CatalogRule(rule), replace(setting, p=self.classifier.preprocessing.width(setting.p))

    def is_defined(self, setting: Setting) -> bool:
        own = isinstance(self.classifier, Procedure)
        return not own or CatalogRule.is_defined(*self._as_seen(setting))

    def seconds(self, setting: Setting) -> float:
        n = sum(setting.sizes)
        if not isinstance(self.classifier, Procedure):
            return 3e-3 + 5e-8 * n * setting.p
        once = 4e-4 + 1e-8 * n * setting.p + CatalogRule.seconds(*self._as_seen(setting))
        return 10 * once + 2.5e-6 * n**2 if self.classifier.rule == AUTO else once

    def choose(self, draw: Draw) -> Iterator[Integers]:
        split, seeds = draw.split, draw.chunk.stream(Purpose.WHOLE_SAMPLES, 0, tile=2)
        assert isinstance(split, Split)
        for train, new in zip(split.train, split.queries, strict=True):
            samples = Samples.made(train + draw.origin, split.classes.copy())
            try:
                learner = learner_of(self.classifier, samples, int(seeds.integers(2**31)))
                chosen = learner.classify(new + draw.origin)
            except InputError as error:
                if error.code == "not_converged":
                    raise
                raise InputError(
                    f"“{self.title}” stopped at p = {split.p:,}. {error} "
                    "Change it, or leave it out of ",
                    Argument("rules"),
                    ".",
                    code="rule_failed",
                ) from error
            yield chosen
