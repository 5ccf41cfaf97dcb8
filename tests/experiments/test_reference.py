"""Figures that were worked out elsewhere, from dense matrices and literal simulation."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hdviz
from hdviz.model.presets import PRESETS
from tests.twin import assert_within_monte_carlo_error

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())
pytestmark = pytest.mark.parametrize("case", CASES, ids=[c["scenario"]["name"] for c in CASES])


def unpack(case):
    expected = pd.DataFrame(case["errors"])
    expected = expected.reindex(columns=["p", "population", "normal", "exact", "simulated"])
    return hdviz.Scenario.from_dict(case["scenario"]), expected.p.unique(), expected


def test_scenario_round_trips_and_is_a_preset(case):
    scenario = hdviz.Scenario.from_dict(case["scenario"])
    assert scenario.to_dict() == case["scenario"]
    assert PRESETS[scenario.name].scenario == scenario


def test_normal_and_exact_errors(case):
    scenario, dims, expected = unpack(case)
    columns = ["p", "population", "normal", "exact"]
    found = hdviz.predict_errors(scenario, dims)
    np.testing.assert_allclose(found[columns], expected[columns], rtol=0, atol=1e-8)


def test_verdicts(case):
    table = hdviz.check_assumptions(hdviz.Scenario.from_dict(case["scenario"]))
    found = dict(zip(table.assumption, table.verdict, strict=True))
    assert len(found) == 7
    assert case["verdicts"].items() <= found.items()


def test_simulation(case):
    scenario, dims, expected = unpack(case)
    found = hdviz.simulate_errors(scenario, dims, replicates=8000)
    truth = expected.exact.fillna(expected.simulated)
    assert_within_monte_carlo_error(found.error, truth, 8000, 200_000, sigmas=4)
    assert ((found.low < found.error) & (found.error < found.high)).all()
