"""Rules against one another on the same simulated draws."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor

import numpy as np
import pandas as pd

from hdviz.analysis.evidence.intervals import Z_95, wilson
from hdviz.arrays import Floats
from hdviz.errors import InputError
from hdviz.model.parts import Choice
from hdviz.model.scenario import Scenario, read_dims
from hdviz.rules.catalog import RULES
from hdviz.simulation.runner import REPLICATES, Batch, gather, run_experiment
from hdviz.simulation.trials import BAYES, NEW_POINTS, RuleTrials

RULE_TITLES = {key: rule.title for key, rule in RULES.items()} | {
    BAYES: "Bayes rule (best possible)"
}
COLUMNS = ["p", "rule", "population", "error", "low", "high"]
COLUMNS += ["difference", "difference_low", "difference_high"]


def training_sets(replicates: int) -> int:
    return max(2, math.ceil(REPLICATES.read(replicates, "replicates") / NEW_POINTS))


def compare_rules(
    scenario: Scenario,
    dims: Iterable[int],
    rules: Sequence[str],
    replicates: int = 2000,
    seed: int = 0,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Each rule's simulated error, and its paired `difference` from the first rule's.

    Population 0 is the mean over the populations. `replicates` counts the new points from each
    population; every ten share a training set, and the 95% intervals allow for that. A rule has
    no rows at a p where it is undefined.
    """
    if not rules:
        raise InputError(f"rules is empty. Choose from: {', '.join(RULE_TITLES)}.")
    keys = tuple(dict.fromkeys(Choice("rule", RULE_TITLES).read(key, "A rule") for key in rules))
    settings = [scenario.at(p) for p in read_dims(dims)]
    batches = run_experiment(RuleTrials(keys), settings, training_sets(replicates), seed, executor)
    return tally_comparison(batches, keys)


def tally_comparison(batches: Iterable[Batch], rules: Sequence[str]) -> pd.DataFrame:
    rows = []
    for p, errors in gather(batches).items():
        k = errors.shape[-1]
        errors = np.concatenate([errors.mean(axis=-1, keepdims=True), errors], axis=-1)
        points = NEW_POINTS * np.array([k] + [1] * k)
        values = np.stack([*_error(errors, points), *_difference(errors, points)], axis=-1)
        rows += [
            (p, rule, population, *values[column, population])
            for column, rule in enumerate(rules)
            for population in range(k + 1)
            if not np.isnan(errors[0, column, 0])
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _error(errors: Floats, points: Floats) -> tuple[Floats, ...]:
    """Wilson's interval, for as many independent points as would give the observed scatter."""
    sets, mean, variance = len(errors), errors.mean(axis=0), errors.var(axis=0)
    worth = np.clip(mean * (1 - mean) / np.maximum(variance, 1e-12), 1, points)
    return mean, *wilson(mean * sets * worth, sets * worth)


def _difference(errors: Floats, points: Floats) -> tuple[Floats, ...]:
    differences = errors - errors[:, :1]
    sets, mean = len(errors), differences.mean(axis=0)
    # One imagined disagreement each way keeps the interval open when none was seen.
    scatter = ((differences - mean) ** 2).sum(axis=0) + 2 / points**2
    half = Z_95 * np.sqrt(scatter / (sets * max(sets - 1, 1)))
    half[0] = 0
    return mean, mean - half, mean + half


def describe_comparison(table: pd.DataFrame) -> str:
    """Who wins at the largest p, in one sentence."""
    if table.empty:
        return "None of these rules is defined here: the classical rule needs p below every n."
    last = table[(table.p == table.p.max()) & (table.population == 0)]
    rivals = last[last.rule != BAYES]
    at = f"At p = {last.p.iloc[0]:,}"
    if rivals.empty:
        return f"{at} the best possible error is {last.error.iloc[0]:.1%}."
    best, first = rivals.loc[rivals.error.idxmin()], last.iloc[0]
    sentence = f"{at} the lowest error, {best.error:.1%}, is that of “{RULE_TITLES[best.rule]}”"
    if best.rule != first.rule and not np.isnan(best.difference):
        clear = best.difference_high < 0 or best.difference_low > 0
        sentence += (
            f", against {first.error:.1%} for “{RULE_TITLES[first.rule]}”: "
            f"{'a real difference' if clear else 'too close to call'}"
        )
    elif len(rivals) > 1:
        worst = rivals.loc[rivals.error.idxmax()]
        sentence += f"; the highest, {worst.error:.1%}, is that of “{RULE_TITLES[worst.rule]}”"
    return sentence + "."
