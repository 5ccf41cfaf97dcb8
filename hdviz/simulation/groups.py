"""A Gaussian model with a few distinct eigenvalues, in place of one with a shared correlation.

A group of equal eigenvalues costs one draw whatever its size. The grouping is used only if it
keeps the sums of the eigenvalues' powers so well that an error moves by far less than 1e-4.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.caching import cache_results
from hdviz.model.operators import szego
from hdviz.model.operators.quadrature import Measure
from hdviz.model.setting import Setting
from hdviz.model.spectrum import SharedCorrelation

MOST_GROUPS = 4
POWERS = np.arange(2, 2 * MOST_GROUPS + 3)
# In tr(Rᵐ)/tr(R²)^(m/2). An error moves by less than that.
TOLERANCE = 3e-5


class Groups(NamedTuple):
    """A few single coordinates, which hold the means, and then the groups."""

    means: Floats  # [population, coordinate]
    variances: Floats  # [population, coordinate]
    floors: Floats  # [population, group]
    counts: Floats  # [group]: at least 1, and not always whole


def groups_of(setting: Setting) -> Groups | None:
    shared = SharedCorrelation.of(setting) if setting.gaussian else None
    return _groups(setting) if shared and shared.in_reach else None


@cache_results(64)
def _groups(setting: Setting) -> Groups | None:
    shared = SharedCorrelation.of(setting)
    assert shared
    whole = shared.eigenvalues
    unit = float(whole.counts @ whole.values**2) ** 0.5
    for singles, offsets in _single_coordinates(shared):
        rest = Measure(
            np.concatenate([whole.values, singles]),
            np.concatenate([whole.counts, -np.ones_like(singles)]),
        )
        wanted = (rest.values / unit) ** POWERS[:, None] @ rest.counts
        for count in range(1, MOST_GROUPS + 1):
            values, counts = rest.condensed(count)
            values = np.maximum(values, 0)
            missed = np.abs((values / unit) ** POWERS[:, None] @ counts - wanted).max()
            if counts.min() >= 1 and missed < TOLERANCE:
                means = np.vstack([np.zeros_like(singles), -offsets])
                return Groups(means, shared.variances(singles), shared.variances(values), counts)
    return None


def _single_coordinates(shared: SharedCorrelation) -> Iterator[tuple[Floats, Floats]]:
    """Ways to choose them, the cheapest first: their eigenvalues, and μ₁ − μⱼ along them."""
    runs = shared.setting.runs
    differences = runs.means[0] - runs.means[1:]
    yield shared.along(differences)
    # Where a few eigenvalues stand out, a level vector and a step bring them all out singly.
    edges = np.array(sorted({*runs.edges, runs.p // 2}))
    levels = (differences / np.sqrt(runs.lengths))[:, np.searchsorted(runs.edges, edges[1:]) - 1]
    extra = [np.ones(len(edges) - 1), np.where(edges[1:] > runs.p // 2, 1.0, -1.0)]
    values, offsets = shared.along_levels(np.diff(edges), np.vstack([levels, *extra]), szego.NODES)
    yield values, offsets[: len(differences)]
    yield shared.along(differences, szego.NODES // 2)
