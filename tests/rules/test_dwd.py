"""Distance-weighted discrimination against a general solver of its defining problem."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from hdviz.rules.dwd import dwd
from hdviz.rules.split import Split
from tests.rules.test_rules import draw


def signed_distances(first, second, queries):
    """By SLSQP over (w, b, r), where ξ = r − y(w′x + b)."""
    unit = np.sqrt(np.median(cdist(first, second, "sqeuclidean")))
    x, y = np.vstack([first, second]) / unit, np.repeat([-1, 1], [len(first), len(second)])
    n, p = x.shape
    slack = np.hstack([-y[:, None] * x, -y[:, None], np.eye(n)])
    is_w = np.arange(p + 1 + n) < p
    found = minimize(
        lambda v: (1 / v[-n:]).sum() / 100 + (slack @ v).sum(),
        np.append(np.zeros(p + 1), np.ones(n)),
        jac=lambda v: np.append(np.zeros(p + 1), -0.01 / v[-n:] ** 2) + slack.sum(axis=0),
        bounds=[(None, None)] * (p + 1) + [(1e-3, None)] * n,
        constraints=[
            {"type": "ineq", "fun": lambda v: slack @ v, "jac": lambda v: slack},
            {"type": "ineq", "fun": lambda v: 1 - v[:p] @ v[:p], "jac": lambda v: -2 * v * is_w},
        ],
        options={"ftol": 1e-13, "maxiter": 1000},
    )
    return queries @ found.x[:p] + unit * found.x[p]


@pytest.mark.parametrize(("sizes", "p"), [((6, 9), 1), ((12, 9), 3), ((3, 5), 40), ((1, 4), 6)])
@pytest.mark.parametrize("overlap", [False, True])
def test_two_classes(sizes, p, overlap):
    train, classes, queries = draw(sizes, p)
    train += classes[:, None] * (-1 if overlap else 3)
    expected = signed_distances(train[classes == 0], train[classes == 1], queries)
    found = dwd(Split(train, classes, queries))
    assert_allclose(found, np.outer(expected, [1, -1]), atol=1e-3)


def test_a_class_scores_its_worst_pair():
    train, classes, queries = draw((4, 6, 5), 12)
    groups = [train[classes == i] for i in range(3)]
    expected = [
        np.max([signed_distances(own, rival, queries) for rival in groups if rival is not own], 0)
        for own in groups
    ]
    assert_allclose(dwd(Split(train, classes, queries)).T, expected, atol=1e-3)
