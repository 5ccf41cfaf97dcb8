"""The charts of the Plan page."""

from typing import Any

from numpy.typing import ArrayLike
from plotly import graph_objects

from hdviz.analysis.checks.samples import Samples
from hdviz.charts.planning import curve_chart, pilot_chart, plan_chart
from hdviz.charts.standalone import as_plotly
from hdviz.experiments.planning import learning
from hdviz.experiments.planning.goal import TARGET
from hdviz.experiments.planning.pilot import plan_from_pilot
from hdviz.experiments.planning.scenario import plan_samples
from hdviz.model.scenario import Scenario
from hdviz.progress import finish


def plot_plan(
    scenario: Scenario,
    p: int,
    targets: ArrayLike,
    costs: ArrayLike = 1,
    move_threshold: bool = True,
    exact: bool = True,
) -> graph_objects.Figure:
    """Plot a plan: the sizes that meet the targets or, for three or more classes, every error.

    Parameters
    ----------
    scenario, p, targets, costs, move_threshold, exact
        As for `plan_samples`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> hdviz.plot_plan(hdviz.PRESETS["Figure 2.1"], p=256, targets=0.2).layout.xaxis.title.text
    'Samples from population 1'
    """
    return as_plotly(plan_chart(plan_samples(scenario, p, targets, costs, move_threshold, exact)))


def plot_learning_curve(
    classifier: Any,
    X: Any,
    y: Any,
    sizes: ArrayLike | None = None,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
    target: float | None = None,
) -> graph_objects.Figure:
    """Plot a classifier's error against the number of samples, observed and then extrapolated.

    Parameters
    ----------
    classifier, X, y, sizes, groups, batches, seed
        As for `learning_curve`.
    target : float, optional
        An error to draw across the chart.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_learning_curve(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> figure.layout.yaxis.title.text
    'Balanced error'
    """
    targets = [] if target is None else [TARGET.read(target, "target")]
    asked = None if sizes is None else learning.read_sizes(sizes)
    curves = finish(learning.curve_steps(Samples.of(X, y, groups, batches), classifier, seed))
    table = learning.curve_table(curves, learning.sizes_within(curves) if asked is None else asked)
    return as_plotly(
        curve_chart(table.sort_values("size"), learning.observed_table(curves), targets)
    )


def plot_pilot_plan(X: Any, y: Any, targets: ArrayLike, **options: Any) -> graph_objects.Figure:
    """Plot a pilot's learning curve with the targets, and the size that is likely to meet them.

    Parameters
    ----------
    X, y, targets, **options
        As for `plan_from_pilot`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data, rule = hdviz.load_example("khan"), hdviz.DistanceClassifier()
    >>> hdviz.plot_pilot_plan(data.features, data.labels, 0.3, classifier=rule).data[-1].name
    'The plan'
    """
    return as_plotly(pilot_chart(plan_from_pilot(X, y, targets, **options)))
