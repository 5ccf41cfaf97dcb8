"""A study's principal plane."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.inspection.projection import projection_steps
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.progress import finish


@pytest.mark.parametrize(("p", "scale"), [(3, False), (60, True), (150_000, False)])
def test_the_view_is_the_principal_plane(p, scale, draw):
    X, y = draw((8, 9), p, shift=1)
    new, steps = X[:2] + 1, Preprocessing(scale=scale)
    view = finish(projection_steps(Samples.of(X, y), steps, pd.DataFrame(new)))
    units = X.std(axis=0) if scale else 1
    pca = PCA(2, svd_solver="full").fit(X / units)
    expected = pca.transform(np.vstack([X, new]) / units)
    assert_allclose(view.points[["x", "y"]].abs(), abs(expected), atol=1e-7)
    assert_allclose(view.shares, pca.explained_variance_ratio_)
    assert view.points["class"].isna().sum() == 2


def test_a_single_feature_lies_along_a_line():
    view = finish(projection_steps(Samples.of([[0], [1], [4], [7]], list("aabb")), Preprocessing()))
    assert_allclose(view.points[["x", "y"]].abs(), [[3, 0], [2, 0], [1, 0], [4, 0]])
    assert view.shares == pytest.approx((1, 0))
