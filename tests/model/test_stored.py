"""Files and links that the first release wrote, with the numbers that it gave for them."""

import json
from pathlib import Path

import numpy as np
import pytest

import hdviz
from hdviz.model.parameters import parameters
from hdviz.ui.links import decode_scenario
from tests.twin import ZERO, block, dense, equal_correlation, scenario, toeplitz

STORED = json.loads(Path(__file__).with_name("stored.json").read_text())


@pytest.mark.parametrize("case", STORED)
def test_a_stored_scenario_keeps_its_meaning(case):
    model = hdviz.Scenario.from_json(case["file"])
    assert decode_scenario(case["link"]) == model
    assert model.to_dict() == json.loads(case["file"])
    table = hdviz.predict_errors(model, [3, 50])
    np.testing.assert_allclose(table.normal, case["normal"], atol=1e-8)
    np.testing.assert_allclose(table.exact.dropna(), case["exact"], atol=1e-7)
    assert hdviz.check_assumptions(model).verdict.tolist() == case["verdicts"]


def test_a_links_axis_for_every_correlation_keeps_its_name_and_range():
    shapes = toeplitz(), equal_correlation(), block()
    model = scenario(*zip([3, 3, 3], [ZERO, dense(), dense(2)], shapes, strict=True))
    number = parameters(model)["all.covariance.rho"].number
    assert (number.low, number.usual) == (0, (0, 0.95))
