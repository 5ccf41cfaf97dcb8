"""The charts of the Normality page."""

from collections.abc import Iterable, Sequence

from plotly import graph_objects

from hdviz.charts import normality as charts
from hdviz.charts.standalone import as_plotly
from hdviz.charts.style import dimension_label, with_slider
from hdviz.errors import Argument, InputError
from hdviz.experiments.normality import distances_from_normal, kappa_shares
from hdviz.experiments.statistic import laws_by_p
from hdviz.model.parts import Choice
from hdviz.model.scenario import Scenario, read_scenario

_SHOW = Choice("show", dict.fromkeys(["law", "separation", "quantiles", "distance", "kappa"], ""))


def plot_normality(
    scenario: Scenario,
    dims: Iterable[int] | int | None = None,
    replicates: int = 2000,
    seed: int = 0,
    populations: Sequence[int] = (1, 2),
    corrected: bool = True,
    show: str = "law",
) -> graph_objects.Figure:
    """Plot the law of the rule's statistic w beside its normal limit.

    Parameters
    ----------
    scenario, dims, replicates, seed, populations, corrected
        As for `check_normality`. `dims` may also be one p, by default 256. With several, a chart
        of one p has a slider, which starts at the last.
    show : {"law", "separation", "quantiles", "distance", "kappa"}
        The law on the scale of Theorem 2.2, or w/Δ as in Theorem 2.1; a Q-Q plot; the distance
        from normal against p; or the terms of κ against p, for the first of `populations`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> figure = hdviz.plot_normality(hdviz.PRESETS["Strong spikes"], 64, replicates=500)
    >>> figure.layout.xaxis.title.text
    '(w ± Δ/2) / √κ, at p = 64'
    """
    show = _SHOW.read(show, "show")
    dims = read_scenario(scenario).reachable([256]) if dims is None else dims
    dims = dims if isinstance(dims, Iterable) else [dims]
    laws = laws_by_p(scenario, dims, replicates, seed, populations, corrected)
    every = [law for pair in laws.values() for law in pair]
    if show == "distance":
        return as_plotly(charts.distance_chart(distances_from_normal(every), list(laws)))
    if show == "kappa":
        own, rival = every[0].population, every[0].rival
        shares = kappa_shares(scenario, sorted(laws), (own - 1, rival - 1))
        return as_plotly(charts.kappa_chart(shares, own))
    if show == "separation" and not all(law.separation for law in every):
        raise InputError(
            "The two means are equal, so there is no w/Δ. Set ",
            Argument("show"),
            ' to "law".',
            code="equal_means",
        )
    frames = {
        dimension_label(p): charts.quantile_chart(pair)
        if show == "quantiles"
        else charts.law_chart(pair, show == "separation")
        for p, pair in laws.items()
    }
    last = list(frames)[-1]
    return as_plotly(with_slider(frames, "p", start=last) if len(frames) > 1 else frames[last])
