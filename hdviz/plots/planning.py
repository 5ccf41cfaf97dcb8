"""The charts of the Plan page."""

from typing import Any, cast

import pandas as pd
from numpy.typing import ArrayLike
from plotly import graph_objects

from hdviz.charts.planning import curve_chart, pilot_chart, plan_chart
from hdviz.charts.standalone import as_plotly
from hdviz.errors import InputError
from hdviz.experiments.planning.goal import TARGET
from hdviz.experiments.planning.learning import learning_curve
from hdviz.experiments.planning.pilot import plan_from_pilot
from hdviz.experiments.planning.pilot_plan import PilotPlan
from hdviz.experiments.planning.plan import Plan
from hdviz.experiments.planning.scenario import plan_samples
from hdviz.model.scenario import Scenario


def plot_plan(
    scenario: Plan | Scenario,
    p: int | None = None,
    targets: ArrayLike | None = None,
    costs: ArrayLike = 1,
    move_threshold: bool = True,
    exact: bool = True,
) -> graph_objects.Figure:
    """Plot a plan: the sizes that meet the targets or, for three or more classes, every error.

    Parameters
    ----------
    scenario : Plan or Scenario
        The result of `plan_samples`, or a scenario to plan for.
    p, targets, costs, move_threshold, exact
        With a scenario, as for `plan_samples`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> plan = hdviz.plan_samples(hdviz.PRESETS["Figure 2.1"], p=256, targets=0.2)
    >>> hdviz.plot_plan(plan).layout.xaxis.title.text
    'Samples from population 1'
    """
    plan, asked = scenario, cast(tuple[int, ArrayLike], (p, targets))
    if not isinstance(plan, Plan):
        plan = plan_samples(plan, *asked, costs, move_threshold, exact)
    if plan.scenario is None:
        raise InputError(
            "This plan comes from a pilot. Give the whole pilot to hdviz.plot_pilot_plan.",
            code="no_scenario",
            argument="scenario",
        )
    return as_plotly(plan_chart(plan))


def plot_learning_curve(
    classifier: Any,
    X: Any = None,
    y: Any = None,
    sizes: ArrayLike | None = None,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
    target: float | None = None,
) -> graph_objects.Figure:
    """Plot a classifier's error against the number of samples, observed and then extrapolated.

    Parameters
    ----------
    classifier : DataFrame, estimator or str
        The result of `learning_curve`, or a classifier to find it for.
    X, y, sizes, groups, batches, seed
        With a classifier, as for `learning_curve`.
    target : float, optional
        An error to draw across the chart.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> curve = hdviz.learning_curve(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> hdviz.plot_learning_curve(curve).layout.yaxis.title.text
    'Balanced error'
    """
    targets = [] if target is None else [TARGET.read(target, "target")]
    curve = classifier
    if not isinstance(curve, pd.DataFrame):
        curve = learning_curve(classifier, X, y, sizes, groups, batches, seed)
    if not {"size", "error", "low", "high"} <= set(curve) or curve.empty:
        raise InputError(
            "This table is not a learning curve. Give the result of hdviz.learning_curve.",
            code="wrong_type",
            argument="classifier",
        )
    observed = pd.DataFrame(curve.attrs.get("observed", {}))
    return as_plotly(curve_chart(curve.sort_values("size"), observed, targets))


def plot_pilot_plan(
    X: Any, y: Any = None, targets: Any = None, **options: Any
) -> graph_objects.Figure:
    """Plot a pilot's learning curve with the targets, and the size that is likely to meet them.

    Parameters
    ----------
    X : PilotPlan, DataFrame or array
        The result of `plan_from_pilot`, or the features to plan from.
    y, targets, **options
        With features, as for `plan_from_pilot`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data, rule = hdviz.load_example("khan"), hdviz.DistanceClassifier()
    >>> pilot = hdviz.plan_from_pilot(data.features, data.labels, 0.3, classifier=rule)
    >>> hdviz.plot_pilot_plan(pilot).data[-1].name
    'The plan'
    """
    pilot = X if isinstance(X, PilotPlan) else plan_from_pilot(X, y, targets, **options)
    return as_plotly(pilot_chart(pilot))
