"""Errors against any number of the scenario, at a fixed p."""

from collections.abc import Iterable
from concurrent.futures import Executor

import pandas as pd

from hdviz.experiments.comparison import ERRORS, comparison_table
from hdviz.experiments.contestants import Lineup, Rules
from hdviz.experiments.curves import simulation_table, theory_table
from hdviz.experiments.design import Design
from hdviz.model.scenario import Scenario
from hdviz.simulation.trials import CatalogRule

PAPERS_RULE = "corrected"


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
) -> pd.DataFrame:
    """The error as one number of the scenario varies, by simulation and from theory.

    Parameters
    ----------
    scenario : Scenario
    over : str
        What varies: a name such as "all.n", "2.mean.size" or "all.covariance.rho", where the first
        part is a population or all of them. "p/n" varies the total of the sample sizes, and keeps
        their proportions. "p" varies p. The message for an unknown name lists the scenario's own.
    values : list of float
    p : int, optional
        The number of features: by default 256, or the only one of a scenario from moments.
    replicates, seed, executor
        As for `simulate_errors` or, with `rules`, as for `compare_rules`.
    rules : list of str, or dict, optional
        Rules to compare, as for `compare_rules`. By default the paper's rule alone.
    simulate : bool
        False gives the theory of the paper's rule alone.

    Returns
    -------
    DataFrame
        A row for each `value`, `rule` and `population`: the simulated `error` with its 95%
        interval from `low` to `high`, and for the paper's rule the theory's `normal` and `exact`.
        Then `over`, `p` and the other columns of `simulate_errors` and `predict_errors` or, with
        `rules`, of `compare_rules`.

    Examples
    --------
    >>> table = hdviz.sweep_errors(hdviz.PRESETS["Figure 2.1"], "all.n", [3, 10, 30], p=64)
    >>> table[table.population == 1].exact.is_monotonic_decreasing
    True
    """
    design = Design.read(scenario, over, values, p)
    if rules is not None and simulate:
        lineup = Lineup.read(rules)
        table = comparison_table(design, lineup, replicates, seed, executor)
        table = table.merge(_theory_by_rule(design, lineup), how="left")
    else:
        table = theory_table(design).assign(rule=PAPERS_RULE)
        if simulate:
            table = table.merge(simulation_table(design, replicates, seed, executor))
    table = table.assign(value=table[design.column], p=design.p or table["p"], over=over)
    first = ["value", "rule", "population", *ERRORS, "normal", "exact", "over", "p"]
    return table.reindex(columns=[*first, *table.columns.drop(first, errors="ignore")])


def _theory_by_rule(design: Design, lineup: Lineup) -> pd.DataFrame:
    """The theory under each name of the paper's rule, with the mean of all as population 0."""
    pairs = zip(lineup.titles, lineup.contestants, strict=True)
    names = [name for name, rule in pairs if rule == CatalogRule(PAPERS_RULE)]
    theory = theory_table(design, bool(names))[[design.column, "population", "normal", "exact"]]
    balanced = theory.groupby(design.column, as_index=False).mean().assign(population=0)
    return pd.concat([balanced, theory]).merge(pd.DataFrame({"rule": names}, dtype=str), "cross")
