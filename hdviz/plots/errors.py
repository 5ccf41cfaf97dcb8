"""The charts of Error curves and Compare, for a notebook or a paper."""

from collections.abc import Iterable

import pandas as pd
from plotly.graph_objects import Figure

from hdviz.charts import style
from hdviz.charts.comparison import difference_chart, populations_chart, rules_chart
from hdviz.charts.curves import Curves, error_curves
from hdviz.charts.standalone import as_plotly
from hdviz.errors import Argument, InputError
from hdviz.experiments.comparison import compare_rules
from hdviz.experiments.contestants import Rules
from hdviz.experiments.design import Design, P, TableAxis
from hdviz.experiments.lines import PAPERS_RULE
from hdviz.experiments.sweeps import sweep_errors
from hdviz.model.parts import Number
from hdviz.model.scenario import Scenario


def plot_errors(
    scenario: Scenario | pd.DataFrame,
    dims: Iterable[int] = (),
    replicates: int = 2000,
    seed: int = 0,
    *,
    log: bool = False,
) -> Figure:
    """Each population's error against p: simulation as markers, and theory as lines.

    Parameters
    ----------
    scenario, dims, replicates, seed
        As for `simulate_errors`. Or give its table alone, that of `predict_errors`, or the two
        merged, and nothing is computed again.
    log : bool
        Whether the axis of the error is logarithmic.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> figure = hdviz.plot_errors(hdviz.PRESETS["Figure 2.1"], [4, 16, 64])
    >>> figure.layout.xaxis.title.text
    'Number of features p'
    """
    if not isinstance(scenario, pd.DataFrame):
        dims = map(int, Design.over_p(scenario, dims).values)
    return plot_sweep(scenario, P, dims, None, replicates, seed, log=log)


def plot_comparison(
    scenario: Scenario | pd.DataFrame,
    dims: Iterable[int] = (),
    rules: Rules = (),
    replicates: int = 2000,
    seed: int = 0,
    *,
    population: int = 0,
    differences: bool = False,
) -> Figure:
    """Several rules' errors against p: simulation as markers, and theory as lines.

    Parameters
    ----------
    scenario, dims, rules, replicates, seed
        As for `compare_rules`. Or give its table alone, and nothing is computed again.
    population : int
        Whose error is drawn, counted from 1. 0 is the mean of all.
    differences : bool
        Whether to draw each rule's paired difference from the first instead.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> model = hdviz.PRESETS["Strong spikes"]
    >>> figure = hdviz.plot_comparison(model, [16, 64], ["corrected", "transformed"], 200)
    >>> figure.layout.yaxis.title.text
    'Balanced error'
    """
    if not isinstance(scenario, pd.DataFrame):
        scenario = compare_rules(scenario, dims, rules, replicates, seed)
    return plot_sweep(scenario, population=population, differences=differences)


def plot_sweep(
    scenario: Scenario | pd.DataFrame,
    over: str = P,
    values: Iterable[float] = (),
    p: int | None = None,
    replicates: int = 2000,
    seed: int = 0,
    *,
    rules: Rules | None = None,
    population: int = 0,
    differences: bool = False,
    log: bool = False,
) -> Figure:
    """The error against one number of the scenario, at a fixed p.

    Parameters
    ----------
    scenario, over, values, p, replicates, seed, rules
        As for `sweep_errors`. Or give its table alone, and nothing is computed again.
    population, differences
        With `rules`, as for `plot_comparison`.
    log : bool
        Without `rules`, as for `plot_errors`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> figure = hdviz.plot_sweep(hdviz.PRESETS["Figure 2.1"], "all.n", [3, 10, 30], p=64)
    >>> figure.layout.xaxis.title.text
    'Sample size n, all populations (at p = 64)'
    """
    table = scenario
    if not isinstance(table, pd.DataFrame):
        table = sweep_errors(table, over, values, p, replicates, seed, rules=rules)
    along = {"value", "over", "p"} if "value" in table else {"p"}
    if table.empty or not (
        {*along, "population"} <= set(table) and {"error", "theory"} & set(table)
    ):
        raise InputError(
            Argument("scenario"),
            " holds no errors to draw. Give a scenario, or a table with the columns of "
            "simulate_errors, predict_errors, compare_rules or sweep_errors, and at least one row.",
            code="wrong_type",
        )
    axis = TableAxis(table)
    if "rule" not in table or not ("difference" in table or table["population"].min() == 0):
        return as_plotly(_curves(table, axis, log))
    whose = Number("Population", 0, int(table["population"].max()), (0, 2), whole=True)
    population, known = int(whose.read(population, "population")), table.attrs.get("titles", {})
    titles = {name: known.get(name, name) for name in [*known, *table["rule"].unique()]}
    first, present = next(iter(titles)), set(table["rule"])
    kept = {n: title for n, title in titles.items() if n in present or (differences and n == first)}
    if differences:
        return as_plotly(difference_chart(table, axis, kept, population))
    return as_plotly(rules_chart(table, axis, kept, population, table.attrs.get("limits")))


def _curves(table: pd.DataFrame, axis: TableAxis, log: bool) -> style.Figure:
    if "normal" not in table or table["normal"].isna().all():  # it has none of the paper's theory
        return populations_chart(table, axis, log)
    keys, drawn = [axis.column, "population"], ["error", "low", "high"]
    lines = ["normal", "exact", *table.columns.intersection(["joint", "theory", "method"])]
    simulated = table[keys + drawn] if "error" in table and table["error"].notna().any() else None
    theory = table.reindex(columns=keys + lines)
    exact = theory["exact"].notna().any()
    limits = table.attrs.get("limits", {}).get(PAPERS_RULE, ())
    return error_curves(Curves(theory, simulated), log, exact=exact, design=axis, limits=limits)
