"""The charts of a validation."""

from typing import Any

from plotly.graph_objects import Figure

from hdviz.analysis.validation.cross_validation import cross_validate
from hdviz.analysis.validation.external import ExternalValidation
from hdviz.analysis.validation.performance import Performance
from hdviz.analysis.validation.positive import positive_class
from hdviz.analysis.validation.result import Validation
from hdviz.charts import results
from hdviz.charts.standalone import as_plotly
from hdviz.errors import InputError, require


def _outcome(classifier: Any, X: Any, y: Any, groups: Any, batches: Any, seed: int) -> Performance:
    if isinstance(classifier, Validation | ExternalValidation):
        return classifier
    if X is None or y is None:
        text = "Give a classifier with X and y, or what cross_validate returned."
        raise InputError(text, code="missing_argument", argument="X" if X is None else "y")
    return cross_validate(classifier, X, y, groups, batches, seed)


def plot_margins(
    classifier: Any,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
) -> Figure:
    """Show how safely each sample is classified when it is held out.

    Parameters
    ----------
    classifier : classifier or result
        What to cross-validate, or what `cross_validate` returned.
    X, y, groups, batches, seed
        As for `cross_validate`. Not needed with a result.

    Returns
    -------
    plotly.graph_objects.Figure
        A row of points for each class. Those below 0 are misclassified.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_margins(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> [len(row.x) for row in figure.data]
    [29, 27]
    """
    result = _outcome(classifier, X, y, groups, batches, seed)
    remedy = "Give a classifier, or what cross_validate returned."
    return as_plotly(results.margin_chart(require(result, Validation, "classifier", remedy)))


def plot_class_errors(
    classifier: Any,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
) -> Figure:
    """Show each class's error with its 95% interval.

    Parameters
    ----------
    classifier : classifier or result
        What to cross-validate, or what `cross_validate` or `validate_external` returned.
    X, y, groups, batches, seed
        As for `cross_validate`. Not needed with a result.

    Returns
    -------
    plotly.graph_objects.Figure
        A marker for each class.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_class_errors(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> figure.layout.xaxis.title.text
    'Error, with 95% interval'
    """
    result = _outcome(classifier, X, y, groups, batches, seed)
    title = "Cross-validated" if isinstance(result, Validation) else "New samples"
    return as_plotly(results.class_error_chart({title: result}))


def plot_confusion(
    classifier: Any,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
) -> Figure:
    """Show which classes are mistaken for which.

    Parameters
    ----------
    classifier : classifier or result
        What to cross-validate, or what `cross_validate` or `validate_external` returned.
    X, y, groups, batches, seed
        As for `cross_validate`. Not needed with a result.

    Returns
    -------
    plotly.graph_objects.Figure
        A row for each true class and a column for each predicted one.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_confusion(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> np.shape(figure.data[0].z)
    (2, 2)
    """
    return as_plotly(results.confusion_chart(_outcome(classifier, X, y, groups, batches, seed)))


def plot_roc(
    classifier: Any,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
    positive: Any = None,
) -> Figure:
    """Show sensitivity against specificity over every threshold.

    Parameters
    ----------
    classifier : classifier or result
        What to cross-validate, or what `cross_validate` or `validate_external` returned.
    X, y, groups, batches, seed
        As for `cross_validate`. Not needed with a result.
    positive : str, optional
        As for `write_report`.

    Returns
    -------
    plotly.graph_objects.Figure
        One curve for two classes; for more, one for each class against the rest.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_roc(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> figure.layout.yaxis.title.text
    'Sensitivity'
    """
    result = _outcome(classifier, X, y, groups, batches, seed)
    return as_plotly(
        results.roc_chart(result, None, positive_class(result.outcomes.labels, positive))
    )


def plot_calibration(
    classifier: Any,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
) -> Figure:
    """Show how often held-out samples were right, against the confidence that was stated.

    Parameters
    ----------
    classifier : classifier or result
        What to cross-validate, or what `cross_validate` returned.
    X, y, groups, batches, seed
        As for `cross_validate`. Not needed with a result.

    Returns
    -------
    plotly.graph_objects.Figure
        A marker for each band of confidence, with the Brier score.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> figure = hdviz.plot_calibration(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> figure.layout.yaxis.title.text
    'Right, with 95% interval'
    """
    if (result := _outcome(classifier, X, y, groups, batches, seed)).calibration.empty:
        text = "This result has no probabilities. Cross-validate a classifier with predict_proba."
        raise InputError(text, code="no_probabilities", argument="classifier")
    return as_plotly(results.calibration_chart(result))
