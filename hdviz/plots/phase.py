"""The chart of the Phase diagram page."""

from collections.abc import Sequence

import pandas as pd
from plotly import graph_objects

from hdviz.charts.phase import phase_chart
from hdviz.charts.standalone import as_plotly
from hdviz.errors import Argument, InputError
from hdviz.experiments.boundaries import boundary_steps
from hdviz.experiments.lines import PAPERS_RULE
from hdviz.experiments.phase import CELLS, Map, phase_diagram
from hdviz.experiments.plane import Plane
from hdviz.model.parts import Choice
from hdviz.model.scenario import Scenario
from hdviz.progress import finish

_SHOW = Choice("show", {"error": "", "gap": ""})


def plot_phase(
    scenario: Scenario | pd.DataFrame,
    x: str | None = None,
    y: str | None = None,
    p: int | None = None,
    x_range: Sequence[float] | None = None,
    y_range: Sequence[float] | None = None,
    cells: int = CELLS,
    show: str = "error",
    *,
    rule: str = PAPERS_RULE,
    versus: str | None = None,
    replicates: int = 0,
    seed: int = 0,
) -> graph_objects.Figure:
    """Plot the error over two of a scenario's numbers, with the regions where theorems apply.

    Parameters
    ----------
    scenario, x, y, p, x_range, y_range, cells, rule, versus, replicates, seed
        As for `phase_diagram`. Or give its table alone, and nothing is computed again. The regions
        are drawn only from a scenario, and only for the paper's rule by itself.
    show : {"error", "gap"}
        The error, or the normal approximation (2.3) less the exact error. "error" shows the
        simulation if there is one, and else the theory; with `versus`, the difference.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> figure = hdviz.plot_phase(hdviz.PRESETS["Spike at one half"], p=10**6, cells=8)
    >>> figure.data[0].colorbar.title.text
    'Exact error at p = 10⁶'
    """
    gap = _SHOW.read(show, "show") == "gap"
    table, boundaries = scenario, {}
    if not isinstance(table, pd.DataFrame):
        draws = {"replicates": replicates, "seed": seed}
        table = phase_diagram(
            scenario, x, y, p, x_range, y_range, cells, rule, versus=versus, **draws
        )
        if rule == PAPERS_RULE and not versus:
            boundaries = finish(boundary_steps(Plane.named(scenario, x, y, x_range, y_range)))
    about = _map_of(table)
    if gap and (table["normal"] - table["exact"]).isna().all():
        raise InputError(
            "There is no exact error here to compare (2.3) with. It needs the paper's rule and two "
            "Gaussian populations. Set ",
            Argument("show"),
            ' to "error".',
            code="no_exact_error",
        )
    return as_plotly(phase_chart(about, table, boundaries, gap))


def _map_of(table: pd.DataFrame) -> Map:
    """A table that has been through a file has lost its titles."""
    columns = {"x", "y", "normal", "exact", "theory", "method"}
    if (
        not columns <= set(table)
        or not 0 < len(table) == table["x"].nunique() * table["y"].nunique()
    ):
        raise InputError(
            Argument("scenario"),
            " is not a grid of cells. Give a scenario, or the table of phase_diagram.",
            code="wrong_type",
        )
    across, up = ((name, table[name].min(), table[name].max()) for name in "xy")
    known = {name: value for name, value in table.attrs.items() if name in Map._fields}
    return Map(across, up)._replace(**known)
