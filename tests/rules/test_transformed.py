"""The transformed rule against a literal version, and against knowing the spikes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hdviz.rules.distance import decide
from hdviz.rules.spherical import corrected
from hdviz.rules.split import Split
from hdviz.rules.transformed import transformed
from tests.rules.test_rules import draw


def literal(train, classes, queries, spikes):
    """Each training sample is scored on directions rebuilt from the other samples alone."""
    groups = [np.flatnonzero(classes == i) for i in range(classes.max() + 1)]
    means = np.array([train[rows].mean(axis=0) for rows in groups])
    u, s, axes = np.linalg.svd(train - means[classes], full_matrices=False)
    u, s, axes = u[:, :spikes], s[:spikes], axes[:spikes]
    products = []
    for left in range(len(train)):
        x, loadings, own = (
            np.delete(train, left, 0),
            np.delete(u, left, 0),
            np.delete(classes, left),
        )
        design = np.column_stack([loadings, np.eye(len(groups))[own]])
        directions = np.linalg.lstsq(design, x)[0][:spikes]
        products.append(directions @ (train[left] - means[classes[left]]))
    reduced = (u * products).sum(axis=0)
    scores = []
    for rows, mean in zip(groups, means, strict=True):
        along = ((queries - mean) @ axes.T * s) ** 2 @ (1 / reduced)
        spread = (np.square(products)[rows] / reduced).sum() / (len(rows) - 1)
        trace = train[rows].var(axis=0, ddof=1).sum()
        scores.append(((queries - mean) ** 2).sum(axis=1) - along - (trace - spread) / len(rows))
    return np.transpose(scores)


@pytest.mark.parametrize(("sizes", "p"), [((9, 12), 80), ((7, 6, 8), 50), ((20, 25), 12)])
@pytest.mark.parametrize("spikes", [0, 1, 3])
def test_it_matches_the_literal_rule(sizes, p, spikes):
    train, classes, queries = draw(sizes, p)
    train[:, :spikes] *= [60, 50, 40][:spikes]
    expected = literal(train, classes, queries, spikes)
    assert_allclose(transformed(Split(train, classes, queries)), expected, rtol=1e-7)


def errors(sizes, spikes, shift, p=400):
    """Of the paper's rule, the transformed rule, and the paper's rule without the true spikes."""
    classes = np.repeat([0, 1, 0, 1], [*sizes, 40, 40])
    x = np.random.default_rng(1).standard_normal((30, len(classes), p))
    x *= np.sqrt([*spikes, *[1] * (p - len(spikes))]) * np.sqrt(1 + classes[:, None] / 2)
    x[..., -100:] += shift * classes[:, None]
    whole, known = (
        Split(x[:, :-80, start:], classes[:-80], x[:, -80:, start:]) for start in (0, len(spikes))
    )
    found = corrected(whole), transformed(whole), corrected(known)
    return [np.mean(decide(scores) != classes[-80:]) for scores in found]


def test_it_approaches_the_removal_of_the_known_spikes():
    few, many = errors((4, 8), [300, 50], 0.6), errors((25, 50), [300, 50], 0.4)
    assert few[1] < few[0] - 0.1
    assert many[1] < many[0] - 0.1
    assert many[1] - many[2] < min(0.012, (few[1] - few[2]) / 3)


@pytest.mark.parametrize("sizes", [(5, 10), (8, 2), (20, 20)])
def test_it_loses_nothing_where_there_is_no_spike(sizes):
    plain, found, _ = errors(sizes, [], 0.5)
    assert found == pytest.approx(plain, abs=0.01)
