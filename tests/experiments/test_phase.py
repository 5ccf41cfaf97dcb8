"""Phase diagrams."""

import numpy as np
import pytest

import hdviz
from hdviz.experiments import phase
from hdviz.model.parameters import parameters
from hdviz.model.presets import FIGURE_2_1


def spike_plane():
    model = phase.with_spikes(FIGURE_2_1)
    offered = parameters(model)
    spike, signal = offered["all.covariance.spikes.0.exponent"], offered["2.mean.exponent"]
    return phase.Plane(model, phase.Axis(spike, 0, 1), phase.Axis(signal, -0.5, 0.1))


@pytest.mark.parametrize("p", [10, 10**6])
def test_each_cell_is_its_scenarios_error(p):
    plane = spike_plane()
    table = phase.phase_diagram(plane, p, cells=7)
    assert len(table) == 49
    for cell in table.itertuples():
        alone = hdviz.predict_errors(plane.at(cell.x, cell.y), [p])
        assert (cell.normal, cell.exact) == pytest.approx((alone.normal.mean(), alone.exact.mean()))


def test_the_boundaries_lie_where_the_paper_puts_them():
    found = phase.boundaries(spike_plane())
    alpha, exponent = np.reshape(found["consistency"].segments, (-1, 2)).T
    np.testing.assert_allclose(1 + 2 * exponent, np.maximum(0.5, alpha), atol=2e-3)
    assert np.ptp(alpha) > 0.99
    np.testing.assert_allclose(
        np.reshape(found["normality"].segments, (-1, 2))[:, 0], 0.5, atol=1e-3
    )
    assert found["normality"].inside[0] < 0.5
