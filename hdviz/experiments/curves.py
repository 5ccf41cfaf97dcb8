"""The error of the paper's rule: what the theory predicts, and what simulation finds."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor

import numpy as np
import pandas as pd

from hdviz.analysis.validation.intervals import wilson
from hdviz.arrays import Floats
from hdviz.experiments.contestants import read_variant
from hdviz.experiments.design import Design, by_value
from hdviz.experiments.lines import PAPERS_RULE, Line, theory_line
from hdviz.model.scenario import Scenario
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import Outcome, simulate, single_threaded_blas
from hdviz.theory.exact import exact_errors
from hdviz.theory.joint import joint_confusion
from hdviz.theory.lines.methods import EXACT
from hdviz.theory.moments import moments_of


def predict_errors(
    scenario: Scenario,
    dims: Iterable[int],
    exact: bool = True,
    rule: str = PAPERS_RULE,
    *,
    penalty: float | None = None,
) -> pd.DataFrame:
    """A rule's error at each p, from theory alone.

    Parameters
    ----------
    scenario : Scenario
    dims : list of int
        The values of p.
    exact : bool
        False skips the exact error, which can be slow, and gives the next best line.
    rule : str
        A key, as for `compare_rules`.
    penalty : float, optional
        λ of the rule "regularised", if its key has none.

    Returns
    -------
    DataFrame
        A row for each `p` and `population`, counted from 1. `theory` is the best line that there
        is for the rule, and `method` names it. Where none can be trusted it is NaN, and `reason`
        says why. `exact` is the true error of two Gaussian populations, and NaN where there is
        none. For the paper's rule, `normal` is (2.3) for two populations and the unclipped bound
        (3.2) for more; then `joint` is the joint normal estimate, and `joint_as_j` its chance of
        the choice j.

    Examples
    --------
    >>> table = hdviz.predict_errors(hdviz.PRESETS["Figure 2.1"], [16, 64])
    >>> list(table.columns), len(table)
    (['p', 'population', 'normal', 'exact', 'theory', 'method', 'reason'], 4)
    """
    design = Design.over_p(scenario, dims)
    key, scale, select, penalty = read_variant(rule, penalty)
    line = theory_line(design.settings(), key, penalty, select, scale, exact)
    if rule == PAPERS_RULE:
        return with_line(theory_table(design, exact=False), line)
    return with_line(_table("p", design.values, {"normal": line.errors * np.nan}), line)


def with_line(table: pd.DataFrame, line: Line) -> pd.DataFrame:
    """The table with the columns that come from a rule's line."""
    methods, reasons = (np.repeat(each, line.errors.shape[1]) for each in line[1:])
    errors = line.errors.ravel().copy()
    exact = np.where(methods == EXACT.name, errors, np.nan)
    return table.assign(exact=exact, theory=errors, method=methods, reason=reasons)


def theory_table(design: Design, exact: bool = True) -> pd.DataFrame:
    """The paper's own formulas, and the exact error."""
    settings, k = design.settings(), design.scenario.k
    moments = [moments_of(setting) for setting in settings]
    with single_threaded_blas():
        columns = {
            "normal": np.array(
                [m.normal_errors(s.sizes) for m, s in zip(moments, settings, strict=True)]
            ),
            "exact": exact_errors(settings) if exact else np.full((len(settings), k), np.nan),
        }
    if k > 2:
        confusion = np.array(list(map(joint_confusion, settings, moments)))
        columns["joint"] = (confusion * (1 - np.eye(k))).sum(axis=-1)
        columns |= {f"joint_as_{j + 1}": confusion[..., j] for j in range(k)}
    return _table(design.column, design.values, columns)


def simulate_errors(
    scenario: Scenario,
    dims: Iterable[int],
    replicates: int = 2000,
    seed: int = 0,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """The error of the paper's rule at each p, by counting its mistakes on simulated data.

    Parameters
    ----------
    scenario : Scenario
    dims : list of int
        The values of p. They share their random draws, so the points of a curve are correlated.
    replicates : int
        Each draws a training set, and one new point from every population.
    seed : int
    executor : concurrent.futures.Executor, optional
        Where the work runs. Any executor gives the same table.

    Returns
    -------
    DataFrame
        A row for each `p` and `population`: the `error`, its 95% Wilson interval from `low` to
        `high`, `replicates`, and `as_j`, the share of points that were put in population j.

    Examples
    --------
    >>> table = hdviz.simulate_errors(hdviz.PRESETS["Figure 2.1"], [64], replicates=500)
    >>> bool(table.error.between(table.low, table.high).all())
    True
    """
    return simulation_table(Design.over_p(scenario, dims), replicates, seed, executor)


def simulation_table(
    design: Design, replicates: int, seed: int, executor: Executor | None = None
) -> pd.DataFrame:
    outcomes = simulate(Confusion(), design.settings(), replicates, seed, executor)
    return tally_errors(outcomes, design.scenario.k, design)


def tally_errors(outcomes: Iterable[Outcome], k: int, design: Design | None = None) -> pd.DataFrame:
    """The table of `simulate_errors`, from the outcomes that have arrived so far."""
    outcomes = list(outcomes)
    counts = np.array([sum(results) for results in by_value(outcomes)], np.int64).reshape(-1, k, k)
    trials = counts.sum(axis=-1)
    errors = trials - np.diagonal(counts, 0, 1, 2)
    low, high = wilson(errors, trials)
    columns = {"error": errors / trials, "low": low, "high": high, "replicates": trials}
    columns |= {f"as_{j + 1}": counts[..., j] / trials for j in range(k)}
    if design:
        return _table(design.column, design.values[: len(counts)], columns)
    return _table("p", list({outcome.index: outcome.p for outcome in outcomes}.values()), columns)


def _table(along: str, values: Sequence[float], columns: dict[str, Floats]) -> pd.DataFrame:
    """One row for each value and population, from columns of shape (values, populations)."""
    count, k = next(iter(columns.values())).shape
    index = {along: np.repeat(values, k), "population": np.tile(np.arange(1, k + 1), count)}
    return pd.DataFrame(index | {name: np.ravel(c) for name, c in columns.items()}, copy=False)
