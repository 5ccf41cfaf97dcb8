"""Whatever a user may call a rule, made ready for a trial."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import AUTO, TITLES, Fitted, Procedure, procedure_of
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.arrays import Floats, Integers
from hdviz.errors import Argument, InputError, quoted
from hdviz.model.setting import Setting
from hdviz.rules.distance import decide
from hdviz.simulation.draws import Purpose
from hdviz.simulation.trials import BayesRule, CatalogRule, Contestant, Draw

BAYES = "bayes"
RULE_TITLES = TITLES | {BAYES: "Bayes rule (best possible)"}
Rules = Iterable[Any] | Mapping[str, Any]

_KEY = re.compile(r"(\w+)(\.scaled)?(?:\.best([1-9][0-9]{0,9}))?")


def key_of(rule: str, scale: bool = False, select: int | None = None) -> str:
    """Such as "ridge.scaled.best20"."""
    return rule + ".scaled" * scale + (f".best{select}" if select else "")


def parts_of(key: str) -> tuple[str, bool, int | None]:
    """The arguments of `key_of`."""
    found = _KEY.fullmatch(key)
    if not found or found[1] not in RULE_TITLES or (found[1] == BAYES and key != BAYES):
        raise InputError(
            Argument("rules"),
            f" holds {quoted(key)}. Use one of: {', '.join(RULE_TITLES)}.",
            code="unknown_choice",
        )
    return found[1], bool(found[2]), int(found[3]) if found[3] else None


def title_of(key: str) -> str:
    rule, scale, select = parts_of(key)
    steps = ["scaled"] * scale + ([f"best {select:,}"] if select else [])
    return f"{', '.join(steps).capitalize()}: " * bool(steps) + RULE_TITLES[rule]


@dataclass(frozen=True)
class Lineup:
    """The rules of one comparison. `titles` holds each one's title by its name, in order."""

    titles: dict[str, str]
    contestants: tuple[Contestant, ...]

    @classmethod
    def read(cls, rules: Rules) -> "Lineup":
        if isinstance(rules, Mapping):
            named = {str(name): (str(name), rule) for name, rule in rules.items()}
        elif isinstance(rules, Iterable) and not isinstance(rules, str):
            named = dict(map(_named, rules))
        else:
            named = {}
        if not named:
            raise InputError(
                Argument("rules"),
                f" is {quoted(rules)}. Give a list of keys, such as ['corrected', 'ridge'], or a "
                "dict from a name to a key or a classifier.",
                code="wrong_type",
            )
        titles = {name: title for name, (title, _) in named.items()}
        return cls(titles, tuple(_contestant(name, rule) for name, (_, rule) in named.items()))


def _named(rule: Any) -> tuple[str, tuple[str, Any]]:
    name = rule if isinstance(rule, str) else " ".join(repr(rule).split())
    return name, (title_of(rule) if isinstance(rule, str) else name, rule)


def _contestant(name: str, rule: Any) -> Contestant:
    if isinstance(rule, str):
        if rule == BAYES:
            return BayesRule()
        key, scale, select = parts_of(rule)
        rule = Procedure(key, Preprocessing(scale=scale, select=select))
    if procedure := procedure_of(rule):
        plain = procedure.rule != AUTO and procedure == Procedure(procedure.rule)
        return CatalogRule(procedure.rule) if plain else OwnProcedure(procedure)
    if isinstance(rule, type) or not (hasattr(rule, "fit") and hasattr(rule, "predict")):
        raise InputError(
            Argument("rules"),
            f" holds {quoted(rule)}. Give a rule's key, or a classifier with fit and predict, "
            "such as LogisticRegression().",
            code="wrong_type",
        )
    return Estimator(name, rule)


def _studies(draw: Draw) -> Iterator[tuple[Floats, Integers, Floats]]:
    """Each training set, its classes and its new points, as copies in the model's coordinates."""
    for train, new in zip(draw.split.train, draw.split.queries, strict=True):
        yield train + draw.origin, draw.split.classes.copy(), new + draw.origin


@dataclass(frozen=True)
class OwnProcedure:
    """One of hdviz's rules, with steps that it learns again from each training set."""

    batched: ClassVar[bool] = False
    procedure: Procedure

    def _as_seen(self, setting: Setting) -> tuple[CatalogRule, Setting]:
        rule = "ridge" if self.procedure.rule == AUTO else self.procedure.rule
        return CatalogRule(rule), replace(setting, p=self.procedure.preprocessing.width(setting.p))

    def is_defined(self, setting: Setting) -> bool:
        return CatalogRule.is_defined(*self._as_seen(setting))

    def seconds(self, setting: Setting) -> float:
        once = 8e-4 + 2e-8 * sum(setting.sizes) * setting.p
        once += CatalogRule.seconds(*self._as_seen(setting))
        return 10 * once + 2.5e-6 * sum(setting.sizes) ** 2 if self.procedure.rule == AUTO else once

    def choose(self, draw: Draw) -> Iterator[Integers]:
        for train, classes, new in _studies(draw):
            yield decide(Fitted(Samples.of(train, classes), self.procedure).scores(new))


@dataclass(frozen=True)
class Estimator:
    """Any classifier with scikit-learn's `fit` and `predict`. Each training set fits a copy."""

    batched: ClassVar[bool] = False
    name: str
    classifier: Any

    def is_defined(self, setting: Setting) -> bool:
        return True

    def seconds(self, setting: Setting) -> float:
        return 3e-3 + 5e-8 * sum(setting.sizes) * setting.p

    def choose(self, draw: Draw) -> Iterator[Integers]:
        seeds = draw.chunk.stream(Purpose.WHOLE_SAMPLES, 0, tile=2)
        for train, classes, new in _studies(draw):
            model = self._fresh(int(seeds.integers(2**31)))
            try:
                model.fit(train, classes)
                labels = np.ravel(model.predict(new))
            except (ValueError, np.linalg.LinAlgError) as error:
                raise self._fault(f"failed at p = {draw.split.p:,}: {error}") from error
            if len(labels) != len(new) or not np.isin(labels, draw.split.classes).all():
                raise self._fault("did not predict one of its training labels for each new point.")
            yield labels

    def _fresh(self, seed: int) -> Any:
        """A copy whose unset random states are seeded, so that the study can be repeated."""
        from sklearn.base import clone

        model = clone(self.classifier, safe=False)
        for name, value in getattr(model, "get_params", dict)().items():
            if name.split("__")[-1] == "random_state" and value is None:
                model.set_params(**{name: seed})
        return model

    def _fault(self, what: str) -> InputError:
        return InputError(
            f"“{self.name}” {what} Change it, or leave it out of ",
            Argument("rules"),
            ".",
            code="rule_failed",
        )
