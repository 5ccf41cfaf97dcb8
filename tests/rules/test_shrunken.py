"""Shrunken centroids against scikit-learn's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import NearestCentroid

from hdviz.rules.distance import decide
from hdviz.rules.shrunken import shrunken_centroids
from hdviz.rules.split import Split
from tests.rules.test_rules import draw


def library_scores(train, classes, queries, threshold):
    model = NearestCentroid(shrink_threshold=threshold or None).fit(train, classes)
    spread = model.within_class_std_dev_ + np.median(model.within_class_std_dev_)
    return (((queries[:, None] - model.centroids_) / spread) ** 2).sum(axis=-1)


@pytest.mark.parametrize(("sizes", "p"), [((7, 9), 30), ((5, 7, 6), 11)])
def test_it_is_scikit_learns_at_the_threshold_that_inner_folds_choose(sizes, p):
    train, classes, queries = draw(sizes, p, seed=3)
    train[:, 4:] -= classes[:, None]
    largest = abs(NearestCentroid().fit(train, classes).deviations_).max()
    thresholds = np.linspace(0, largest, 20, endpoint=False)
    folds, losses = np.empty(len(classes)), np.zeros(20)
    folds[np.argsort(classes, kind="stable")] = np.arange(len(classes)) % 5
    for held in (folds == fold for fold in range(5)):
        for step, threshold in enumerate(thresholds):
            scores = library_scores(train[~held], classes[~held], train[held], threshold)
            for row, truth in zip(scores, classes[held], strict=True):
                losses[step] += ((row <= row[truth]).sum() > 1) / sizes[truth]
    best = thresholds[np.isclose(losses, losses.min())]
    expected = library_scores(train, classes, queries, best[(len(best) - 1) // 2])
    found = shrunken_centroids(Split(train, classes, queries))
    assert_allclose(found - found[:, :1], expected - expected[:, :1], atol=1e-9)


def test_it_finds_a_few_features_among_many():
    classes = np.arange(240) % 2
    x = np.random.default_rng(0).normal(size=(240, 2000))
    x[:, :4] += 2 * classes[:, None]
    found = decide(shrunken_centroids(Split(x[:40], classes[:40], x[40:])))
    assert np.mean(found != classes[40:]) < 0.07  # the least possible is 2.3%
