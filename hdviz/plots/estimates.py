"""The charts of the Classify page's Theory tab."""

from typing import Any

from plotly import graph_objects

from hdviz.analysis.estimates.spectrum import spectrum_of
from hdviz.analysis.estimates.summary import error_growth, estimation_set
from hdviz.charts import estimates
from hdviz.charts.standalone import as_plotly
from hdviz.errors import Argument, InputError
from hdviz.experiments.fitting import scenario_fit
from hdviz.model.parts import Choice

_SHOW = Choice("show", dict.fromkeys(["error", "a_i", "a_v"], ""))


def plot_spectrum(
    X: Any, y: Any, groups: Any = None, classifier: Any = None
) -> graph_objects.Figure:
    """Plot the eigenvalues within the classes: as measured, noise-reduced and cross-data-matrix.

    Parameters
    ----------
    X, y, groups, classifier
        As for `estimate_theory`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> [trace.name for trace in hdviz.plot_spectrum(data.features, data.labels).data]
    ['Noise-reduced', 'As measured', 'Cross-data-matrix']
    """
    study = estimation_set(X, y, groups, classifier)
    return as_plotly(estimates.spectrum_chart(spectrum_of(study.geometry, study.unit**2)))


def plot_growth(
    X: Any,
    y: Any,
    over: str = "features",
    groups: Any = None,
    classifier: Any = None,
    show: str = "error",
) -> graph_objects.Figure:
    """Plot the paper's rule's observed and predicted errors as features or samples are added.

    Parameters
    ----------
    X, y, over, groups, classifier
        As for `error_growth`.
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
    if _SHOW.read(show, "show") == "error":
        return as_plotly(estimates.growth_chart(error_growth(X, y, over, groups, classifier), over))
    if over != "features":
        raise InputError(
            "The ratios grow only with the features. Set ",
            Argument("over"),
            ' to "features".',
            code="unknown_choice",
        )
    table = error_growth(X, y, over, groups, classifier)
    return as_plotly(estimates.subset_ratio_chart(table, show))


def plot_scenario_fit(
    X: Any, y: Any, groups: Any = None, classifier: Any = None
) -> graph_objects.Figure:
    """Plot the paper's rule's errors on the data beside those on the scenario fitted to them.

    Parameters
    ----------
    X, y, groups, classifier
        As for `scenario_from_data`.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> hdviz.plot_scenario_fit(data.features, data.labels).layout.yaxis.title.text
    'Error'
    """
    return as_plotly(estimates.fit_chart(scenario_fit(X, y, groups, classifier)))
