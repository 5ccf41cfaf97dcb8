"""The Plan page."""

import hdviz
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.ui.links import encode_scenario
from tests.ui.pages import text_of


def test_the_plan_is_confirmed_or_its_floor_is_given(open_page):
    plan = hdviz.plan_samples(FIGURE_2_1, 1024, (0.03, 0.15))
    text = text_of(open_page("plan", targets="0.03,0.15"))
    assert f"**{plan.sizes[0]}** from population 1" in text
    assert text.count(":green[✓]") == 2
    assert "threshold moves" in text
    assert "No sample size is enough" in text_of(open_page("plan", features="16"))


def test_a_plan_that_simulation_refutes_says_so(open_page):
    heavy = encode_scenario(PRESETS["Dependent heavy tails"].scenario)
    text = text_of(open_page("plan", scenario=heavy, features="2048", targets="0.005", seed="1"))
    assert ":red[✗ misses]" in text and "Simulation misses a target" in text
    assert "misses" not in text_of(open_page("plan"))


def test_a_plan_from_the_pilot_has_a_range(open_page):
    text = text_of(open_page("plan", source="pilot", targets="0.2"))
    assert "in all" in text
    assert "fitted to the pilot" in text
