"""The charts of Error curves and Compare, for a notebook or a paper."""

from collections.abc import Iterable

from plotly.graph_objects import Figure

from hdviz.charts.comparison import difference_chart, rules_chart
from hdviz.charts.curves import Curves, error_curves
from hdviz.charts.standalone import as_plotly
from hdviz.experiments.comparison import comparison_table
from hdviz.experiments.contestants import Lineup, Rules
from hdviz.experiments.curves import simulation_table, theory_table
from hdviz.experiments.design import Design, P
from hdviz.model.parts import Number
from hdviz.model.scenario import Scenario


def plot_errors(
    scenario: Scenario,
    dims: Iterable[int],
    replicates: int = 2000,
    seed: int = 0,
    *,
    log: bool = False,
) -> Figure:
    """Each population's error against p: simulation as markers, and theory as lines.

    Parameters
    ----------
    scenario, dims, replicates, seed
        As for `simulate_errors`.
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
    values = Design.over_p(scenario, dims).values
    return plot_sweep(scenario, P, values, None, replicates, seed, log=log)


def plot_comparison(
    scenario: Scenario,
    dims: Iterable[int],
    rules: Rules,
    replicates: int = 2000,
    seed: int = 0,
    *,
    population: int = 0,
    differences: bool = False,
) -> Figure:
    """Several rules' errors against p, on the same simulated samples.

    Parameters
    ----------
    scenario, dims, rules, replicates, seed
        As for `compare_rules`.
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
    design = Design.over_p(scenario, dims)
    return _compared(design, rules, replicates, seed, population, differences)


def plot_sweep(
    scenario: Scenario,
    over: str,
    values: Iterable[float],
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
        As for `sweep_errors`.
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
    design = Design.read(scenario, over, values, p)
    if rules is not None:
        return _compared(design, rules, replicates, seed, population, differences)
    curves = Curves(theory_table(design), simulation_table(design, replicates, seed))
    exact = curves.theory["exact"].notna().any()
    return as_plotly(error_curves(curves, log, exact=exact, design=design))


def _compared(
    design: Design, rules: Rules, replicates: int, seed: int, population: int, differences: bool
) -> Figure:
    whose = Number("Population", 0, design.scenario.k, (0, 2), whole=True)
    population, lineup = int(whose.read(population, "population")), Lineup.read(rules)
    table = comparison_table(design, lineup, replicates, seed)
    chart = difference_chart if differences else rules_chart
    return as_plotly(chart(table, design, lineup.titles, population))
