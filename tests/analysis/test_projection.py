"""A study's principal plane."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from hdviz.analysis.inspection.projection import project
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.samples import Samples


@pytest.mark.parametrize("p", [3, 60])
def test_the_view_is_the_principal_plane(p, draw):
    X, y = draw((8, 9), p, shift=1)
    view = project(Samples.of(X, y), Preprocessing(), new=pd.DataFrame(X[:2] + 1))
    pca = PCA(2).fit(X)
    assert_allclose(view.points[["x", "y"]].abs(), abs(pca.transform(np.vstack([X, X[:2] + 1]))))
    assert_allclose(view.shares, pca.explained_variance_ratio_)
    assert view.points["class"].isna().sum() == 2
