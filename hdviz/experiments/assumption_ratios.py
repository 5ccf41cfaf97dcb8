"""The assumptions' ratios against p, to be plotted beside their verdicts."""

from collections.abc import Sequence

import pandas as pd

from hdviz.model.scenario import Scenario
from hdviz.theory.ratios import ratios

RATIO_DIMS = (2, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 10**6)


def assumption_ratios(scenario: Scenario, dims: Sequence[int] = RATIO_DIMS) -> pd.DataFrame:
    """Columns: condition, p, ratio, asymptotic.

    Where a numerator is too costly, its last computed value is carried on at its order in p, and
    `asymptotic` is true.
    """
    return pd.DataFrame(ratios(scenario, dims))
