"""The charts of the Classify page's Theory tab."""

from typing import Any

from plotly import graph_objects

from hdviz.analysis.estimates.spectrum import spectrum_of
from hdviz.analysis.estimates.summary import TheoryEstimates, error_growth, estimation_set
from hdviz.charts import estimates
from hdviz.charts.standalone import as_plotly
from hdviz.errors import Argument, InputError
from hdviz.experiments.fitting import scenario_fit
from hdviz.model.parts import Choice
from hdviz.plots.results import is_table

_SHOW = Choice("show", dict.fromkeys(["error", "a_i", "a_v"], ""))


def plot_spectrum(
    X: Any, y: Any = None, groups: Any = None, classifier: Any = None
) -> graph_objects.Figure:
    """Plot the eigenvalues within the classes: as measured, noise-reduced and cross-data-matrix.

    Parameters
    ----------
    X, y, groups, classifier
        As for `estimate_theory`. Or give only its result.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> [trace.name for trace in hdviz.plot_spectrum(data.features, data.labels).data]
    ['Noise-reduced', 'As measured', 'Cross-data-matrix']
    """
    if isinstance(X, TheoryEstimates):
        return as_plotly(estimates.spectrum_chart(X.spectrum))
    study = estimation_set(X, y, groups, classifier)
    return as_plotly(estimates.spectrum_chart(spectrum_of(study.geometry, study.unit**2)))


def plot_growth(
    X: Any,
    y: Any = None,
    over: str = "features",
    groups: Any = None,
    classifier: Any = None,
    show: str = "error",
) -> graph_objects.Figure:
    """Plot the paper's rule's observed and predicted errors as features or samples are added.

    Parameters
    ----------
    X, y, over, groups, classifier
        As for `error_growth`. Or give only its result.
    show : {"error", "a_i", "a_v"}
        The errors or, over features, the ratio in assumption (A-i) or (A-v).

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> hdviz.plot_growth(data.features, data.labels, "samples").layout.xaxis.title.text
    'Training samples in each class'
    """
    if done := y is None and is_table(X, "error_growth", ["observed", "predicted"]):
        over = "features" if "features" in X else "samples"
    if _SHOW.read(show, "show") != "error" and over != "features":
        raise InputError(
            "The ratios grow only with the features. Set ",
            Argument("over"),
            ' to "features".',
            code="unknown_choice",
        )
    table = X if done else error_growth(X, y, over, groups, classifier)
    if show == "error":
        return as_plotly(estimates.growth_chart(table, over))
    return as_plotly(estimates.subset_ratio_chart(table, show))


def plot_scenario_fit(
    X: Any, y: Any = None, groups: Any = None, classifier: Any = None
) -> graph_objects.Figure:
    """Plot the paper's rule's errors on the data beside those on the scenario fitted to them.

    Parameters
    ----------
    X, y, groups, classifier
        As for `scenario_from_data`. Or give only the result of `scenario_fit`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> hdviz.plot_scenario_fit(data.features, data.labels).layout.yaxis.title.text
    'Error'
    """
    done = y is None and is_table(X, "scenario_fit", ["observed", "predicted"])
    return as_plotly(estimates.fit_chart(X if done else scenario_fit(X, y, groups, classifier)))
