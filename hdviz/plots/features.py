"""The charts of the features that matter."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.inspection.features import rank_features
from hdviz.analysis.inspection.panels import panel_errors
from hdviz.charts import features as charts
from hdviz.charts.standalone import as_plotly
from hdviz.errors import InputError, quoted
from hdviz.model.parts import Number
from hdviz.plots.results import is_table

_COUNT = Number("count", 1, 1000, (1, 50), 1, whole=True)


def _best(given: Any, X: Any, y: Any, groups: Any, seed: int, count: int) -> pd.DataFrame:
    count = int(_COUNT.read(count, "count"))
    if not is_table(given, "rank_features", ["weight", "highest", "labels"]):
        given = rank_features(given, X, y, groups, seed, resamples=0)
    return given.head(count)


def plot_features(
    classifier: Any,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    seed: int = 0,
    count: int = charts.BEST,
) -> Figure:
    """Show the features with the most weight in a classifier.

    Parameters
    ----------
    classifier, X, y, groups, seed
        As for `rank_features`. Or give only its result.
    count : int, default 20
        How many features to show.

    Returns
    -------
    plotly.graph_objects.Figure
        A bar for each feature, coloured by the class in which it is highest.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_features(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> len(figure.data[0].x)
    20
    """
    best = _best(classifier, X, y, groups, seed, count)
    return as_plotly(charts.weight_chart(best, pd.Index(best.attrs["labels"]), count))


def plot_heat_map(
    classifier: Any, X: Any, y: Any, groups: Any = None, seed: int = 0, count: int = charts.BEST
) -> Figure:
    """Show the best features in each sample, class by class.

    They are picked with these same samples, so even pure noise shows blocks.

    Parameters
    ----------
    classifier, X, y, groups, seed
        As for `rank_features`, whose result may take the place of `classifier`.
    count : int, default 20
        How many features to show.

    Returns
    -------
    plotly.graph_objects.Figure
        A row for each feature. Colour is a value's rank among the samples.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_heat_map(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> np.shape(figure.data[0].z)
    (20, 56)
    """
    best = _best(classifier, X, y, groups, seed, count)
    return as_plotly(charts.heat_map(Samples.as_given(X, y), best, count))


def plot_feature(X: Any, y: Any, feature: object) -> Figure:
    """Show one feature's values, class by class.

    Parameters
    ----------
    X : DataFrame or array
        The samples, one in each row.
    y : array-like
        Each sample's class.
    feature : str or int
        Its name or, for an array, its column from 0.

    Returns
    -------
    plotly.graph_objects.Figure
        A row of points for each class, with a line at its median.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_feature(data.features, data.labels, data.features.columns[0])
    >>> len(figure.data[0].x)
    29
    """
    samples = Samples.as_given(X, y)
    if feature not in samples.feature_names.tolist():
        text = f"There is no feature {quoted(feature)}. Give a column of X."
        raise InputError(text, code="unknown_name", argument="feature")
    return as_plotly(charts.value_chart(samples, feature))


def plot_panel_errors(
    classifier: Any,
    X: Any = None,
    y: Any = None,
    counts: Sequence[int] | None = None,
    groups: Any = None,
    seed: int = 0,
) -> Figure:
    """Show the cross-validated error against the number of features kept.

    Each point is a fair estimate. The lowest of them is not, since it is partly the luckiest.

    Parameters
    ----------
    classifier, X, y, counts, groups, seed
        As for `panel_errors`. Or give only its result.

    Returns
    -------
    plotly.graph_objects.Figure
        A marker with its 95% interval for each number of features.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> classifier = hdviz.DistanceClassifier()
    >>> figure = hdviz.plot_panel_errors(classifier, data.features, data.labels, [5, 20])
    >>> figure.data[0].x[:2]
    (5, 20)
    """
    done = is_table(classifier, "panel_errors", ["features", "error", "labels"])
    errors = classifier if done else panel_errors(classifier, X, y, counts, groups, seed)
    return as_plotly(charts.panel_chart(errors, len(errors.attrs["labels"])))
