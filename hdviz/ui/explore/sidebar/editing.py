"""Changes to a scenario that take more than replacing one value."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from hdviz.model.covariances import Covariance
from hdviz.model.means import Dense
from hdviz.model.noise import Noise
from hdviz.model.parameters import with_value
from hdviz.model.presets import PRESETS
from hdviz.model.scenario import Scenario

EDITED = " (edited)"


def renamed(scenario: Scenario) -> Scenario:
    """A changed preset must not go on bearing the preset's name."""
    original = PRESETS.get(scenario.name.removesuffix(EDITED))
    if not original:
        return scenario
    name = original.scenario.name
    unchanged = dataclasses.replace(scenario, name=name) == original.scenario
    return dataclasses.replace(scenario, name=name if unchanged else name + EDITED)


def _shape(covariance: Covariance) -> Covariance:
    return dataclasses.replace(covariance, scale=1.0)


def have_one_shape(scenario: Scenario) -> bool:
    """Whether the covariances differ only in their scales."""
    return len({_shape(each.covariance) for each in scenario.populations}) == 1


def with_shape_of(scenario: Scenario, source: int) -> Scenario:
    """Every population has that population's Σ, at its own scale."""
    shape = scenario.populations[source].covariance
    for index, each in enumerate(scenario.populations):
        covariance = dataclasses.replace(shape, scale=each.covariance.scale)
        scenario = with_value(scenario, ("populations", index, "covariance"), covariance)
    return scenario


def noises_spelt_out(scenario: Scenario) -> Scenario:
    """Each population names its noise, so that it can be edited there."""
    populations = [
        dataclasses.replace(each, noise=noise)
        for each, noise in zip(scenario.populations, scenario.noises, strict=True)
    ]
    return dataclasses.replace(scenario, populations=populations, noise=scenario.noises[0])


def with_noises(scenario: Scenario, noises: Sequence[Noise]) -> Scenario:
    """One for each population. A population names its own only if it differs from the first's."""
    populations = [
        dataclasses.replace(each, noise=None if noise == noises[0] else noise)
        for each, noise in zip(scenario.populations, noises, strict=True)
    ]
    return dataclasses.replace(scenario, populations=populations, noise=noises[0])


def with_another_population(scenario: Scenario) -> Scenario:
    """A copy of the last, with its mean beyond the others, on alternate sides.

    Each gap is wider than the one before. A mirror image would have the same errors as its twin,
    and one curve would hide the other.
    """
    means: list[Any] = [each.mean for each in scenario.populations]
    like = next((mean for mean in reversed(means) if getattr(mean, "size", 0)), Dense())
    sizes = sorted({0, *(getattr(mean, "size", 0) for mean in means)})
    unit = min((abs(size) for size in sizes if size), default=1.0)
    gap = unit * (1 + (scenario.k - 1) / 4)
    size = sizes[0] - gap if -sizes[0] < sizes[-1] else sizes[-1] + gap
    mean = dataclasses.replace(like, size=float(f"{size:.6g}"))
    new = dataclasses.replace(scenario.populations[-1], mean=mean)
    return dataclasses.replace(scenario, populations=(*scenario.populations, new))
