"""Covariances written outside the package. They have no `kind`, so that they stay off the menus."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import hdviz
from hdviz.model.covariances import Covariance, Profile
from hdviz.model.operators.base import Eigensystem
from hdviz.model.operators.toeplitz import Toeplitz
from tests import twin


@dataclass(frozen=True)
class WholeMatrix(Covariance):
    def at(self, runs):
        j = np.arange(runs.p)
        return Eigensystem.of(self.scale * 0.5 ** np.abs(j[:, None] - j))


@dataclass(frozen=True)
class OnlyNeighbours(Covariance):
    def __call__(self, lags):
        return (lags == 0) + 0.4 * (lags == 1)

    def at(self, runs):
        return Toeplitz(runs.p, self.scale, self)

    def profile(self):
        return Profile(waves=True)


def pair(first, second):
    return hdviz.Scenario(
        populations=[
            hdviz.Population(n=4, mean=hdviz.Zero(), covariance=first),
            hdviz.Population(n=6, mean=hdviz.Dense(exponent=-0.24), covariance=second),
        ]
    )


@pytest.mark.parametrize("second", [WholeMatrix(scale=2), hdviz.Spiked(), hdviz.Block(spread=0.5)])
def test_a_whole_matrix_works_as_far_as_it_fits(second):
    model, built_in = pair(WholeMatrix(), second), hdviz.PowerToeplitz(rho=0.5)
    same = pair(built_in, hdviz.PowerToeplitz(rho=0.5, scale=2) if second.scale == 2 else second)
    theory = hdviz.predict_errors(model, [1, 50])
    pd.testing.assert_frame_equal(theory, hdviz.predict_errors(same, [1, 50]), atol=1e-8)
    found = hdviz.simulate_errors(model, [1, 50], 4000).error
    twin.assert_within_monte_carlo_error(found, theory.exact, 4000)
    assert hdviz.check_assumptions(model).verdict.equals(hdviz.check_assumptions(same).verdict)
    assert set(hdviz.assumption_ratios(model, [4, 300, 10**6]).p) == {4, 300}
    with pytest.raises(hdviz.InputError, match="Use p up to 2,048"):
        hdviz.predict_errors(model, [10**9])


def test_a_new_correlation_reaches_any_p():
    model = pair(OnlyNeighbours(), OnlyNeighbours())
    theory = hdviz.predict_errors(model, [200, 10**9])
    values = 1 + 0.8 * np.cos(np.pi * np.arange(1, 201) / 201)
    delta = np.sin(np.pi * np.outer(*[np.arange(1, 201)] * 2) / 201).sum(axis=0) / 100.5**0.5
    expected = twin.diagonal_errors((4, 6), 200**-0.24 * delta, [values] * 2, np.ones(200))
    np.testing.assert_allclose(theory.exact[:2], expected, atol=1e-8)
    np.testing.assert_allclose(theory.exact[2:], theory.normal[2:], atol=1e-4)
    found = hdviz.simulate_errors(model, [200, 10**9], 4000).error
    twin.assert_within_monte_carlo_error(found, theory.exact, 4000)
