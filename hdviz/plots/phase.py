"""The chart of the Phase diagram page."""

from collections.abc import Sequence

from plotly import graph_objects

from hdviz.charts.phase import phase_chart
from hdviz.charts.standalone import as_plotly
from hdviz.errors import Argument, InputError
from hdviz.experiments.boundaries import boundary_steps
from hdviz.experiments.phase import CELLS, phase_diagram, read_p
from hdviz.experiments.plane import Plane
from hdviz.model.parts import Choice
from hdviz.model.scenario import Scenario
from hdviz.progress import finish

_SHOW = Choice("show", {"error": "", "gap": ""})


def plot_phase(
    scenario: Scenario,
    x: str | None = None,
    y: str | None = None,
    p: int | None = None,
    x_range: Sequence[float] | None = None,
    y_range: Sequence[float] | None = None,
    cells: int = CELLS,
    show: str = "error",
) -> graph_objects.Figure:
    """Plot the error over two of a scenario's numbers, with the regions where theorems apply.

    Parameters
    ----------
    scenario, x, y, p, x_range, y_range, cells
        As for `phase_diagram`.
    show : {"error", "gap"}
        The error, or the normal approximation (2.3) less the exact error. Where there is no exact
        error, "error" shows (2.3) or the bound (3.2), and the colour bar says so.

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
    table = phase_diagram(scenario, x, y, p, x_range, y_range, cells)
    if gap and table["exact"].isna().all():
        raise InputError(
            "There is no exact error here to compare with. It needs two Gaussian populations. Set ",
            Argument("show"),
            ' to "error".',
            code="no_exact_error",
        )
    plane = Plane.named(scenario, x, y, x_range, y_range)
    return as_plotly(
        phase_chart(plane, read_p(scenario, p), table, finish(boundary_steps(plane)), gap)
    )
