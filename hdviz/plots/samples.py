"""The charts of the samples themselves."""

from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from hdviz.analysis.checks.data_check import DataCheck, check_data
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.inspection.projection import for_batches, projection_steps
from hdviz.analysis.learners.procedure import procedure_of
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.charts import samples as charts
from hdviz.charts.standalone import as_plotly
from hdviz.data.layout import require_choice
from hdviz.errors import InputError
from hdviz.progress import finish


def plot_map(X: Any, y: Any, batches: Any = None, classifier: Any = None) -> Figure:
    """Show the samples on their first two principal components, which ignore the labels.

    Parameters
    ----------
    X : DataFrame or array
        The samples, one in each row.
    y : array-like
        Each sample's class.
    batches : array-like, optional
        Each sample's batch. Colour then shows the batch, shape the class, and each feature is
        scaled.
    classifier : AutoClassifier or DistanceClassifier, optional
        Its log, normalising and scaling are applied first.

    Returns
    -------
    plotly.graph_objects.Figure
        A point for each sample.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_map(data.features, data.labels)
    >>> figure.layout.xaxis.title.text[:11]
    'Component 1'
    """
    samples, procedure = Samples.as_given(X, y, batches=batches), procedure_of(classifier)
    preprocessing = procedure.preprocessing if procedure else Preprocessing()
    batched = samples.batches is not None
    plane = finish(
        projection_steps(samples, for_batches(preprocessing) if batched else preprocessing)
    )
    draw = charts.batch_map_chart if batched else charts.map_chart
    return as_plotly(draw(plane, samples.labels))


def plot_batches(X: Any, y: Any, batches: Any) -> Figure:
    """Show how the classes are spread over the batches.

    Parameters
    ----------
    X : DataFrame or array
        The samples, one in each row.
    y : array-like
        Each sample's class.
    batches : array-like
        Each sample's batch, such as its site or plate.

    Returns
    -------
    plotly.graph_objects.Figure
        A bar for each batch, divided among the classes.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_batches(data.features, data.labels, ["Mon", "Tue"] * 28)
    >>> figure.layout.yaxis.ticktext
    ('Mon', 'Tue')
    """
    samples = Samples.as_given(X, y, batches=batches)
    if samples.batches is None:
        text = "There are fewer than two batches. Give each sample's batch."
        raise InputError(text, code="one_batch", argument="batches")
    return as_plotly(charts.batch_chart(samples))


def plot_missing(X: Any, y: Any = None, by: str = "sample") -> Figure:
    """Show how much is missing, in each sample or over the features.

    Parameters
    ----------
    X : DataFrame, array or DataCheck
        The samples, one in each row, or the result of `check_data`.
    y : array-like, optional
        Each sample's class.
    by : {"sample", "feature"}
        For "feature", the chart shows how many features each limit on the missing share keeps.

    Returns
    -------
    plotly.graph_objects.Figure
        A point for each sample, or a curve over the limits.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> gaps = data.features.mask(data.features > 2)
    >>> hdviz.plot_missing(gaps, data.labels, by="feature").layout.yaxis.title.text
    'Features kept'
    """
    require_choice("by", by, ["sample", "feature"])
    check = X if isinstance(X, DataCheck) else check_data(X, y)
    if by == "sample":
        labels = pd.Index(check.samples["class"].unique()).sort_values()
        return as_plotly(charts.missing_by_sample_chart(check.samples, labels))
    return as_plotly(charts.missing_by_feature_chart(check.features, Preprocessing().max_missing))
