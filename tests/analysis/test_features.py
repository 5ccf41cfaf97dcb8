"""The features that matter."""

import pytest

from hdviz.analysis.estimates import Study, estimate
from hdviz.analysis.inspection.features import driving_features
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.samples import Samples


def test_driving_features_are_the_terms_of_delta(draw):
    X, y = draw((10, 12, 9), 30)
    X[y == 2, 17] += 5
    samples = Samples.of(X, y)
    top = driving_features(samples, Preprocessing(select=5)).iloc[0]
    alone = estimate(Study.of(Samples.of(X[:, [17]], y)))
    assert (top.feature, top.highest) == (17, 2)
    assert top.contribution == pytest.approx(alone.pairs.delta.mean())
