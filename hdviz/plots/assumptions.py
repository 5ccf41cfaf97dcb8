"""The charts of the Assumptions page."""

from collections.abc import Sequence

import pandas as pd
from plotly import graph_objects

from hdviz.charts.assumptions import COLUMNS, ratio_chart
from hdviz.charts.standalone import as_plotly
from hdviz.errors import Argument, InputError
from hdviz.experiments.assumption_ratios import RATIO_DIMS, assumption_ratios
from hdviz.model.parts import Choice
from hdviz.model.scenario import Scenario
from hdviz.theory.assumptions import ASSUMPTIONS, check_assumptions

_BY_NAME = {name: assumption for assumption in ASSUMPTIONS for name in assumption.names}


def plot_assumptions(
    scenario: Scenario | pd.DataFrame,
    dims: Sequence[int] = RATIO_DIMS,
    assumption: str | None = None,
) -> graph_objects.Figure:
    """Plot the ratios in the paper's assumptions against p. The legend gives each verdict.

    Parameters
    ----------
    scenario, dims
        As for `assumption_ratios`. Or give its table alone, which has no verdicts.
    assumption : str, optional
        One assumption, such as "A-i". By default, all of them.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> figure = hdviz.plot_assumptions(hdviz.PRESETS["Spike at one half"], assumption="A-iv")
    >>> figure.data[0].name
    '(A-iv) fails: estimation noise'
    """
    chosen: Sequence = ASSUMPTIONS
    if assumption is not None:
        name = Choice("assumption", dict.fromkeys(_BY_NAME, "")).read(assumption, "assumption")
        chosen = [_BY_NAME[name]]
    if isinstance(ratios := scenario, pd.DataFrame):
        if ratios.empty or not set(COLUMNS) <= set(ratios):
            raise InputError(
                Argument("scenario"),
                " holds no ratios to draw. Give a scenario, or the table of assumption_ratios.",
                code="wrong_type",
            )
        headings = [f"({each.names[0]})" for each in ASSUMPTIONS]
    else:
        table, ratios = check_assumptions(ratios), assumption_ratios(ratios, dims)
        headings = list("(" + table["assumption"] + ") " + table["verdict"])
    names = {
        condition.key: f"{heading}: {condition.key}"
        for each, heading in zip(ASSUMPTIONS, headings, strict=True)
        for condition in each.conditions
        if each in chosen
    }
    return as_plotly(ratio_chart(ratios, names))
