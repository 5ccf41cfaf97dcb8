"""Errors against any number of the scenario, at a fixed p."""

import math
from collections.abc import Iterable
from concurrent.futures import Executor

import pandas as pd

from hdviz.experiments.comparison import DIFFERENCES, ERRORS, Contest
from hdviz.experiments.contestants import Rules
from hdviz.experiments.curves import simulation_table, theory_table
from hdviz.experiments.design import SELECT, USUAL_RULES, Design
from hdviz.experiments.lines import PAPERS_RULE
from hdviz.model.scenario import Scenario


def sweep_errors(
    scenario: Scenario,
    over: str,
    values: Iterable[float],
    p: int | None = None,
    replicates: int = 2000,
    seed: int = 0,
    *,
    rules: Rules | None = None,
    simulate: bool = True,
    executor: Executor | None = None,
    within: float = math.inf,
) -> pd.DataFrame:
    """The error as one number of the scenario or the rule varies, by simulation and from theory.

    Parameters
    ----------
    scenario : Scenario
    over : str
        What varies: a name such as "all.n", "2.mean.size" or "all.covariance.rho", where the first
        part is a population or all of them. "p/n" varies the total of the sample sizes, and keeps
        their proportions. "p" varies p. "rule.penalty" varies λ of the rule "regularised", and
        "rule.select" the number of features that each of hdviz's rules keeps. A rule whose name
        shows its own number keeps that. The message for an unknown name lists the scenario's own.
    values : list of float
    p : int, optional
        The number of features: by default 256, or the only one of a scenario from moments.
    replicates, seed, executor
        As for `simulate_errors` or, with `rules`, as for `compare_rules`.
    rules : list of str, or dict, optional
        Rules to compare, as for `compare_rules`. By default the paper's rule alone.
    within : float, optional
        With `rules`, as for `compare_rules`.
    simulate : bool
        False gives the theory alone.

    Returns
    -------
    DataFrame
        A row for each `value`, `rule` and `population`: the simulated `error` with its 95%
        interval from `low` to `high`, and for the paper's rule the theory's `normal` and `exact`.
        Then `over`, `p`, each rule's best line as `theory`, and the other columns of
        `simulate_errors` and `predict_errors` or, with `rules`, of `compare_rules`.

    Examples
    --------
    >>> table = hdviz.sweep_errors(hdviz.PRESETS["Figure 2.1"], "all.n", [3, 10, 30], p=64)
    >>> table[table.population == 1].exact.is_monotonic_decreasing
    True
    """
    design = Design.read(scenario, over, values, p)
    if rules is None and over in USUAL_RULES:
        rules = [USUAL_RULES[over]]
    contest = Contest(design, [PAPERS_RULE] if rules is None else rules)
    if rules is not None and simulate:
        table = contest.run(replicates, seed, executor, within)
    else:
        table = contest.table(contest.lines())
        table = table.drop(columns=[*ERRORS, *DIFFERENCES, "stopped"])
    if rules is None:
        table = theory_table(design).merge(table)
        if simulate:
            table = table.merge(simulation_table(design, replicates, seed, executor))
    else:
        table = table.merge(_papers_theory(contest), how="left")
    table = table.assign(value=table[design.column], p=design.p or table["p"], over=over)
    first = ["value", "rule", "population", *ERRORS, "normal", "exact", "over", "p"]
    table = table.reindex(columns=[*first, *table.columns.drop(first, errors="ignore")])
    return contest.labelled(table)


def _papers_theory(contest: Contest) -> pd.DataFrame:
    """Under each name of the paper's rule, with the mean of all as population 0."""
    design, entrants = contest.design, contest.entrants.items()
    names = [name for name, each in entrants if each.rule == PAPERS_RULE and not each.keywords]
    names = [] if design.over == SELECT else names
    theory = theory_table(design, bool(names))[[design.column, "population", "normal", "exact"]]
    balanced = theory.groupby(design.column, as_index=False).mean().assign(population=0)
    return pd.concat([balanced, theory]).merge(pd.DataFrame({"rule": names}, dtype=str), "cross")
