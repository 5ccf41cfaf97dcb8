"""The assumptions' ratios against p, to be plotted beside their verdicts."""

from collections.abc import Sequence

import pandas as pd

from hdviz.model.scenario import Scenario, read_dims, read_scenario
from hdviz.theory.ratios import ratios

RATIO_DIMS = (2, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 10**6)


def assumption_ratios(scenario: Scenario, dims: Sequence[int] = RATIO_DIMS) -> pd.DataFrame:
    """The ratios in the paper's assumptions as numbers, for the worst pair of populations.

    Parameters
    ----------
    scenario : Scenario
    dims : list of int, optional
        By default, from 2 to a million. Those that the scenario cannot reach are left out, so one
        from `Scenario.from_moments` gets its own p.

    Returns
    -------
    DataFrame
        Columns `condition`, `p`, `ratio` and `asymptotic`. Where a numerator is too costly, its
        last computed value is carried on at its order in p, and `asymptotic` is true.

    Examples
    --------
    >>> table = hdviz.assumption_ratios(hdviz.PRESETS["Figure 2.1"], [1024])
    >>> table.set_index("condition").ratio["signal share"].round(2).item()
    0.52
    """
    reached = read_scenario(scenario).reachable(sorted(read_dims(dims)))
    return pd.DataFrame(ratios(scenario, reached))
