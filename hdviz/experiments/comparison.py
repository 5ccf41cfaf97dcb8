"""Rules against one another on the same simulated draws."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hdviz.analysis.validation.intervals import wilson
from hdviz.arrays import Floats
from hdviz.experiments.contestants import Lineup, Rules
from hdviz.experiments.design import Design, by_value
from hdviz.model.scenario import Scenario
from hdviz.simulation.runner import REPLICATES, Outcome, simulate
from hdviz.simulation.trials import NEW_POINTS, RuleTrials

ERRORS = ("error", "low", "high")
DIFFERENCES = ("difference", "difference_low", "difference_high")
IMAGINED_CLUMP = 3


def training_sets(replicates: int) -> int:
    return max(2, math.ceil(REPLICATES.read(replicates, "replicates") / NEW_POINTS))


def compare_rules(
    scenario: Scenario,
    dims: Iterable[int],
    rules: Rules,
    replicates: int = 2000,
    seed: int = 0,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Several rules' errors at each p, all on the same simulated samples.

    Adding a rule changes no other rule's numbers.

    Parameters
    ----------
    scenario : Scenario
    dims : list of int
        The values of p.
    rules : list of str, or dict
        Keys of `DistanceClassifier`'s rules, "auto", or "bayes", which knows the true densities.
        A key may end in ".scaled", ".best20" or both, to scale or select features first. A dict
        maps a name of your own to a key or to any scikit-learn classifier. A copy of that is
        fitted to each training set, with labels from 0, and an unset `random_state` is seeded.
    replicates : int
        The new points from each population. Every ten share a training set.
    seed : int
    executor : concurrent.futures.Executor, optional
        Where the work runs. Any executor gives the same table.

    Returns
    -------
    DataFrame
        A row for each `p`, `rule` and `population`, where 0 is the mean of all. `error` has its
        95% interval from `low` to `high`. `difference` is from the first rule's error on the same
        points, with its interval from `difference_low` to `difference_high`. A rule of hdviz's
        has no rows at a p where it is undefined.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> rules = {"paper": "corrected", "3-NN": KNeighborsClassifier(3)}
    >>> table = hdviz.compare_rules(hdviz.PRESETS["Unequal sample sizes"], [256], rules, 200)
    >>> balanced = table[table.population == 0].set_index("rule")
    >>> bool(balanced.difference_low["3-NN"] > 0)
    True
    """
    design = Design.over_p(scenario, dims)
    return comparison_table(design, Lineup.read(rules), replicates, seed, executor)


def comparison_table(
    design: Design, lineup: Lineup, replicates: int, seed: int, executor: Executor | None = None
) -> pd.DataFrame:
    trials, sets = RuleTrials(lineup.contestants), training_sets(replicates)
    outcomes = simulate(trials, design.settings(), sets, seed, executor)
    return tally_comparison(outcomes, design, list(lineup.titles))


def tally_comparison(
    outcomes: Iterable[Outcome], design: Design, names: Sequence[str]
) -> pd.DataFrame:
    """The table of `compare_rules`, from the outcomes that have arrived so far."""
    k, rows = design.scenario.k, []
    points = NEW_POINTS * np.array([k] + [1] * k)
    for value, results in zip(design.values, by_value(outcomes), strict=False):
        errors = np.concatenate(results)
        errors = np.concatenate([errors.mean(axis=-1, keepdims=True), errors], axis=-1)
        numbers = np.stack([*_error(errors, points), *_difference(errors, points)], axis=-1)
        rows += [
            (value, name, population, *numbers[column, population])
            for column, name in enumerate(names)
            for population in range(k + 1)
            if not np.isnan(errors[0, column, 0])
        ]
    return pd.DataFrame(rows, columns=[design.column, "rule", "population", *ERRORS, *DIFFERENCES])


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
    half[0] = 0
    return mean, mean - half, mean + half
