"""The charts of the Normality page."""

from collections.abc import Iterable, Sequence

import pandas as pd
from plotly import graph_objects

from hdviz.charts import normality as charts
from hdviz.charts.standalone import as_plotly
from hdviz.charts.style import Figure, dimension_label, with_slider
from hdviz.errors import Argument, InputError
from hdviz.experiments.normality import Law
from hdviz.experiments.statistic import DENSITY_COLUMNS, laws_by_p, laws_in, normality_table
from hdviz.model.parts import Choice
from hdviz.model.scenario import Scenario, read_scenario

_SHOW = Choice("show", dict.fromkeys(["law", "separation", "quantiles", "distance", "kappa"], ""))
_AGAINST_P = ("distance", "kappa")
_DISTANCES = {"distance": "simulated"} | {f"distance_{n}": n for n in ("low", "high", "exact")}


def plot_normality(
    scenario: Scenario | pd.DataFrame,
    dims: Iterable[int] | int | None = None,
    replicates: int = 2000,
    seed: int = 0,
    populations: Sequence[int] = (1, 2),
    corrected: bool = True,
    show: str | None = None,
) -> graph_objects.Figure:
    """Plot the law of the rule's statistic w beside its normal limit.

    Parameters
    ----------
    scenario, dims, replicates, seed, populations, corrected
        As for `check_normality`. `dims` may also be one p, by default 256. With several, a chart
        of one p has a slider, which starts at the last. Or give a table alone, and nothing is
        computed again: that of `statistic_density` for the first two charts, or that of
        `check_normality` for the last two.
    show : {"law", "separation", "quantiles", "distance", "kappa"}
        The law on the scale of Theorem 2.2, or w/Δ as in Theorem 2.1; a Q-Q plot; the distance
        from normal against p; or the terms of κ against p, for the first of `populations`.
        By default, the first that can be drawn.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> figure = hdviz.plot_normality(hdviz.PRESETS["Strong spikes"], 64, replicates=500)
    >>> figure.layout.xaxis.title.text
    '(w ± Δ/2) / √κ, at p = 64'
    """
    show = None if show is None else _SHOW.read(show, "show")
    if isinstance(scenario, pd.DataFrame):
        return as_plotly(_from_table(scenario, show))
    dims = read_scenario(scenario).reachable([256]) if dims is None else dims
    dims = dims if isinstance(dims, Iterable) else [dims]
    laws = laws_by_p(scenario, dims, replicates, seed, populations, corrected)
    if show in _AGAINST_P:
        every = [law for pair in laws.values() for law in pair]
        return as_plotly(_from_table(normality_table(scenario, every), show))
    frames = {dimension_label(p): _at_one_p(pair, show) for p, pair in laws.items()}
    last = list(frames)[-1]
    return as_plotly(with_slider(frames, "p", start=last) if len(frames) > 1 else frames[last])


def _at_one_p(laws: Sequence[Law], show: str | None) -> Figure:
    if show == "quantiles":
        return charts.quantile_chart(laws)
    if show == "separation" and not laws[0].separation:
        raise InputError(
            "The two means are equal, so there is no w/Δ. Set ",
            Argument("show"),
            ' to "law".',
            code="equal_means",
        )
    return charts.law_chart(laws, show == "separation")


def _from_table(table: pd.DataFrame, show: str | None) -> Figure:
    terms = {f"kappa_{term.replace(' ', '_')}": term for term in charts.KAPPA_TERMS}
    one_pair = set(DENSITY_COLUMNS) <= set(table) and len(table.groupby(["p", "population"])) == 2
    if one_pair and show in (None, "law", "separation"):
        return _at_one_p(laws_in(table), show)
    checked = len(table) and {"p", "population", *_DISTANCES, *terms} <= set(table)
    if not checked or show not in (None, *_AGAINST_P):
        raise InputError(
            Argument("scenario"),
            " is a table that this chart cannot be drawn from. Give a scenario, the table of "
            'statistic_density for "law" or "separation", or that of check_normality for '
            '"distance" or "kappa".',
            code="wrong_type",
        )
    table = table.sort_values("p", kind="stable")
    if show != "kappa":
        return charts.distance_chart(table.rename(columns=_DISTANCES), table["p"].unique().tolist())
    own = table[table["population"] == table["population"].iloc[0]]
    values = own[["p", *terms]].rename(columns=terms).melt("p", var_name="term")
    shares = values["value"] / values.groupby("p")["value"].transform("sum")
    return charts.kappa_chart(values.assign(share=shares), own["population"].iloc[0])
