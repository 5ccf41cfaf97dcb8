"""The assumptions' ratios against p, to be plotted beside their verdicts."""

import math
from collections.abc import Sequence

import pandas as pd

from hdviz.model.scenario import Scenario
from hdviz.theory.assumptions import ASSUMPTIONS
from hdviz.theory.limits import Limits
from hdviz.theory.ratios import ratios_at

RATIO_DIMS = (2, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 10**6)


def assumption_ratios(scenario: Scenario, dims: Sequence[int] = RATIO_DIMS) -> pd.DataFrame:
    """Columns: condition, p, ratio, asymptotic.

    Where a ratio is too costly, its last computed value is carried on at its order in p, and
    `asymptotic` is true.
    """
    limits = Limits(scenario)
    computed = {p: ratios_at(scenario.at(p)) for p in dims}
    rows = []
    for condition in (each for assumption in ASSUMPTIONS for each in assumption.conditions):
        known = {
            p: ratios[condition.key] for p, ratios in computed.items() if condition.key in ratios
        }
        rows += [(condition.key, p, ratio, False) for p, ratio in known.items()]
        if known and (beyond := [p for p in dims if p > max(known)]):
            last, order = max(known), condition.order(limits)
            growth = order.growth if math.isfinite(order.power) else lambda start, stop: 1
            rows += [(condition.key, p, known[last] * growth(last, p), True) for p in beyond]
    return pd.DataFrame(rows, columns=["condition", "p", "ratio", "asymptotic"])
