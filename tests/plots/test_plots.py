"""The Classify page's charts, from Python."""

import numpy as np
import pandas as pd
import pytest

import hdviz

y = pd.Series(list("abc") * 8)
X = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 30))).add_prefix("g")
X["g7"] += 4 * (y == "c")
RULE = hdviz.DistanceClassifier()


@pytest.fixture(scope="module")
def result():
    return hdviz.cross_validate(RULE, X, y)


def test_the_charts_of_a_validation_show_its_numbers(result):
    margins = np.concatenate([row.x for row in hdviz.plot_margins(RULE, X, y).data])
    assert np.allclose(np.sort(margins), np.sort(result.samples["margin"]))
    errors = [marker.x[0] for marker in hdviz.plot_class_errors(result).data[1:]]
    assert np.allclose(errors, result.classes["error"])
    assert np.allclose(hdviz.plot_confusion(result).data[0].z, result.confusion / 8)
    areas = [abs(np.trapezoid(curve.y, curve.x)) for curve in hdviz.plot_roc(result).data[1:]]
    assert np.allclose(areas, result.aucs["auc"], atol=0.01)


def test_the_heat_map_holds_the_ranks_of_the_best_feature_class_by_class():
    figure = hdviz.plot_heat_map(RULE, X, y, count=1)
    ranks = (X["g7"].rank() - 0.5) / 24
    assert figure.layout.yaxis.ticktext == ("g7",)
    assert np.allclose(figure.data[0].z[0], ranks[y.sort_values(kind="stable").index], atol=0.01)


def test_the_map_is_coloured_by_batch_when_there_are_batches():
    batches = ["north"] * 9 + ["south"] * 15
    counts = {}
    for trace in hdviz.plot_map(X, y, batches).data:
        if not trace.showlegend:
            counts[trace.marker.color] = counts.get(trace.marker.color, 0) + len(trace.x)
    assert list(counts.values()) == [9, 15]


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda: hdviz.plot_roc(RULE), "X"),
        (lambda: hdviz.plot_feature(X, y, "g99"), "feature"),
        (lambda: hdviz.plot_batches(X, y, None), "batches"),
        (lambda: hdviz.plot_missing(X, y, by="class"), "by"),
        (lambda: hdviz.plot_features(RULE, X, y, count=0), "count"),
    ],
)
def test_a_wrong_argument_is_named(call, argument):
    with pytest.raises(hdviz.InputError) as raised:
        call()
    assert raised.value.argument == argument
