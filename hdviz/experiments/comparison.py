"""Rules against one another: their theory, and their errors on the same simulated draws."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hdviz.analysis.validation.intervals import wilson
from hdviz.arrays import Floats
from hdviz.caching import cached_property
from hdviz.errors import Argument, InputError
from hdviz.experiments.contestants import Entrant, Rules, read_entrants
from hdviz.experiments.design import RULE_AXES, USUAL_RULES, Design
from hdviz.experiments.error_limits import limits_of
from hdviz.experiments.lines import Line, line_seconds, theory_line
from hdviz.model.parts import LARGEST, Number
from hdviz.model.scenario import Scenario
from hdviz.model.setting import Setting
from hdviz.progress import Steps, each, finish
from hdviz.rules.catalog import RULES
from hdviz.simulation.cost import LONG_SECONDS
from hdviz.simulation.runner import REPLICATES, Outcome, simulate
from hdviz.simulation.training_sets import NEW_POINTS
from hdviz.simulation.trials import ENDLESS, UNDEFINED, UNSOLVED, Contestant, Patience, RuleTrials

ERRORS = ("error", "low", "high")
DIFFERENCES = ("difference", "difference_low", "difference_high")
IMAGINED_CLUMP = 3
_WITHIN = Number("Seconds", 0, LARGEST, (1, 60), above_low=True)


def training_sets(replicates: int) -> int:
    return max(2, math.ceil(REPLICATES.read(replicates, "replicates") / NEW_POINTS))


def patience_for(replicates: int, within: float) -> Patience:
    seconds = within if within == math.inf else _WITHIN.read(within, "within")
    return Patience(seconds, training_sets(replicates))


def compare_rules(
    scenario: Scenario,
    dims: Iterable[int],
    rules: Rules,
    replicates: int = 2000,
    seed: int = 0,
    executor: Executor | None = None,
    *,
    within: float = math.inf,
) -> pd.DataFrame:
    """Several rules' errors at each p, from theory and on the same simulated samples.

    Adding a rule changes no other rule's numbers. Under Gaussian noise, rules that read only inner
    products cost the same at any p. The others stop where a training set gets too large.

    Parameters
    ----------
    scenario : Scenario
    dims : list of int
        The values of p.
    rules : list of str, or dict
        Keys of `DistanceClassifier`'s rules, "auto", or "bayes", which knows the true densities.
        A key may end in ".scaled" and ".best20", to scale or select features first, and in
        ".penalty0.3". A dict maps a name of your own to a key or to any scikit-learn classifier.
        A copy of that is fitted to each training set, with labels from 0, and an unset
        `random_state` is seeded.
    replicates : int
        The new points from each population. Every ten share a training set.
    seed : int
    executor : concurrent.futures.Executor, optional
        Where the work runs. Any executor gives the same table.
    within : float, optional
        A rule is left out at a p where it would take more than about so many seconds.

    Returns
    -------
    DataFrame
        A row for each `p`, `rule` and `population`, where 0 is the mean of all. `error` has its
        95% interval from `low` to `high`. `difference` is from the first rule's error on the same
        points, with its interval from `difference_low` to `difference_high`. Where a rule could
        not be simulated these are NaN, and `stopped` says why. `theory`, `method` and `reason` are
        as for `predict_errors`. A rule of hdviz's has no rows at a p where it is undefined.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> rules = {"paper": "corrected", "3-NN": KNeighborsClassifier(3)}
    >>> table = hdviz.compare_rules(hdviz.PRESETS["Unequal sample sizes"], [256], rules, 200)
    >>> balanced = table[table.population == 0].set_index("rule")
    >>> bool(balanced.difference_low["3-NN"] > 0)
    True
    """
    return Contest(Design.over_p(scenario, dims), rules).run(replicates, seed, executor, within)


def line_of(entrant: Entrant, settings: list[Setting]) -> Line:
    if entrant.has_theory:
        return theory_line(settings, entrant.rule, **entrant.keywords)
    return theory_line(settings, rule="")  # which has no formula


# For each population, the limit of its error as p grows and the reason.
Fate = tuple[tuple[float, str], ...]


def fates_of(scenario: Scenario, entrants: Mapping[str, Entrant]) -> dict[str, Fate]:
    """Of those of hdviz's rules that take no further steps."""
    return {
        name: limits_of(scenario, each.rule, each.keywords.get("penalty"))
        for name, each in entrants.items()
        if each.is_plain
    }


class Contest:
    """Some rules along an axis. On an axis of the rules' own, one simulation serves all values."""

    def __init__(self, design: Design, rules: Rules) -> None:
        self.design, self.entrants = design, read_entrants(rules)
        self.titles = {name: entrant.title for name, entrant in self.entrants.items()}
        self._keyword = design.over.removeprefix("rule.") if design.over in RULE_AXES else ""
        self.simulated = design
        self.varied: list[str] = []  # the rules that the axis changes, if it is one of their own
        if self._keyword and design.p:
            self.simulated = Design.over_p(design.scenario, [design.p])
            self.varied = [name for name, e in self.entrants.items() if e.takes(self._keyword)]
            if not self.varied:
                raise InputError(
                    f"“{design.title}” changes none of these rules. "
                    f"Add {USUAL_RULES[design.over]!r} to ",
                    Argument("rules"),
                    ".",
                    code="unknown_choice",
                )

    @cached_property
    def settings(self) -> list[Setting]:
        return self.design.settings()

    @cached_property
    def _places(self) -> tuple[tuple[Contestant, ...], list[list[int]]]:
        """The distinct contestants, and for each value which of them each rule is."""
        found: list[Contestant] = []

        def place(entrant: Entrant) -> int:
            if (contestant := entrant.contestant) not in found:
                found.append(contestant)
            return found.index(contestant)

        entrants, values = self.entrants.values(), self.design.values
        if self._keyword:
            places = [[place(e.at(self._keyword, value)) for e in entrants] for value in values]
        else:
            places = [list(map(place, entrants))] * len(values)
        return tuple(found), places

    def trials(self, patience: Patience = ENDLESS) -> RuleTrials:
        return RuleTrials(self._places[0], patience)

    def line_seconds(self, name: str) -> float:
        entrant = self.entrants[name]
        return line_seconds(self.settings, entrant.rule) if entrant.has_theory else 0

    def line_steps(self, name: str) -> Steps[Line]:
        """All values at once, which is quickest, unless that would be a long step."""
        count, parts = len(self.settings), []
        size = count if self.line_seconds(name) < LONG_SECONDS else 1
        for first in range(0, count, size):
            entrant, span = self.entrants[name], slice(first, first + size)
            if self._keyword:
                entrant = entrant.at(self._keyword, self.design.values[span])
            parts.append(line_of(entrant, self.settings[span]))
            yield (first + size) / count
        errors, methods, reasons = zip(*parts, strict=True)
        return Line(np.vstack(errors), list(chain(*methods)), list(chain(*reasons)))

    def rough_line(self, name: str) -> Line | None:
        """The quick approximation of a rule whose exact line may be slow."""
        entrant = self.entrants[name]
        if self._keyword or entrant.keywords or entrant.rule not in RULES:
            return None
        from_means = RULES[entrant.rule].from_means
        return theory_line(self.settings, entrant.rule, exact=False) if from_means else None

    def lines(self) -> dict[str, Line]:
        found = finish(each(map(self.line_steps, self.entrants)), "Working out the lines")
        return dict(zip(self.entrants, found, strict=True))

    def why_not(self, trials: RuleTrials) -> list[list[str]]:
        """For each value and rule, why it is not simulated."""
        reasons = {setting: trials.why_not(setting) for setting in set(self.settings)}
        pairs = zip(self.settings, self._places[1], strict=True)
        return [[reasons[setting][place] for place in places] for setting, places in pairs]

    def run(
        self, replicates: int, seed: int, executor: Executor | None, within: float
    ) -> pd.DataFrame:
        """For a call from Python. It is refused only if it has nothing at all to give."""
        trials, sets = self.trials(patience_for(replicates, within)), training_sets(replicates)
        settings = self.settings[: len(self.simulated.values)]
        outcomes = simulate(trials, settings, sets, seed, executor)
        table = self.table(self.lines(), outcomes, self.why_not(trials))
        if len(table) and table[["error", "theory"]].isna().all(axis=None):
            raise InputError(
                f"Nothing can be simulated here: {table['stopped'].iloc[0]}. Lower p or n.",
                code="too_large",
                argument="p",
            )
        return self.labelled(table)

    def labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        """With what a plot needs besides the rows."""
        design = self.design
        fates = (
            {} if design.p or len(design.values) < 2 else fates_of(design.scenario, self.entrants)
        )
        limits = {name: [limit for limit, _ in fate] for name, fate in fates.items()}
        table.attrs = {"axis": design.title, "titles": self.titles, "limits": limits}
        return table

    def table(
        self,
        lines: Mapping[str, Line],
        outcomes: Iterable[Outcome] = (),
        stops: list[list[str]] | None = None,
    ) -> pd.DataFrame:
        """That of `compare_rules`, from the lines and the outcomes that are known so far."""
        design, names, k = self.design, list(self.entrants), self.design.scenario.k
        shape = len(design.values), len(names), k + 1
        numbers = np.full((len(ERRORS + DIFFERENCES) + 1, *shape), np.nan)
        results: dict[int, list[Floats]] = {}
        for outcome in outcomes:
            results.setdefault(outcome.index, []).append(outcome.result)
        points = NEW_POINTS * np.array([k] + [1] * k)
        words = np.full((3, *shape), "", dtype=object)
        words[2] = np.array(stops or "", object)[..., None]
        for index, places in enumerate(self._places[1] if results else ()):
            if own := results.get(0 if self._keyword else index):
                errors = _with_mean(np.concatenate(own)[:, places])
                numbers[:-1, index] = *_error(errors, points), *_difference(errors, points)
                words[2, index][np.isnan(numbers[0, index]) & (words[2, index] == "")] = UNSOLVED
        for column, name in enumerate(names):
            if line := lines.get(name):
                numbers[-1, :, column] = _with_mean(line.errors)
                words[:2, :, column] = np.array([line.methods, line.reasons], object)[..., None]
        at, rule, population = np.indices(shape).reshape(3, -1)
        columns = {design.column: np.array(design.values)[at], "rule": np.array(names)[rule]}
        columns["population"] = population
        columns |= dict(zip([*ERRORS, *DIFFERENCES, "theory"], numbers.reshape(7, -1), strict=True))
        columns |= dict(zip(["method", "reason", "stopped"], words.reshape(3, -1), strict=True))
        defined = words[2].ravel() != UNDEFINED
        return pd.DataFrame({name: column[defined] for name, column in columns.items()})


def _with_mean(errors: Floats) -> Floats:
    """The mean of the populations, and then each."""
    return np.concatenate([errors.mean(axis=-1, keepdims=True), errors], axis=-1)


def _error(errors: Floats, points: Floats) -> tuple[Floats, ...]:
    """Wilson's interval, for as many independent points as would give the observed scatter."""
    sets, mean, variance = len(errors), errors.mean(axis=0), errors.var(axis=0)
    # Mistakes come in clumps, which a few cannot show. So imagine one more set that holds a clump.
    clump = IMAGINED_CLUMP / points
    worth = np.clip((sets * mean * (1 - mean) + clump) / (sets * variance + clump**2), 1, points)
    return mean, *wilson(mean * sets * worth, sets * worth)


def _difference(errors: Floats, points: Floats) -> tuple[Floats, ...]:
    differences = errors - errors[:, :1]
    sets, mean = len(errors), differences.mean(axis=0)
    # One imagined disagreement each way keeps the interval open when none was seen.
    scatter = ((differences - mean) ** 2).sum(axis=0) + 2 / points**2
    df = max(sets - 1, 1)
    half = stdtrit(df, 0.975) * np.sqrt(scatter / (sets * df))
    half[0] *= 0
    return mean, mean - half, mean + half
