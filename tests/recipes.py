"""A program that uses what the recipes of extending.md define, released or present."""

USE_RECIPES = """
from hdviz.rules.catalog import RULES
RULES["city_block"] = CITY_BLOCK
import hdviz
from tests.twin import *
for kind in ("ring", "neighbours"):
    model = scenario(*[(4, mean, {"kind": kind, "rho": 0.4}) for mean in (ZERO, dense())])
    exact, found = hdviz.predict_errors(model, [50]).exact, hdviz.simulate_errors(model, [50]).error
    assert_within_monte_carlo_error(found, exact, 2000)
    assert (hdviz.check_assumptions(model).verdict == "holds").all()
assert 0 < hdviz.compare_rules(model, [50], ["city_block"], 200).error[0] < 0.5
"""
