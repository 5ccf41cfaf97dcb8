"""Simulated samples themselves, in forms that can be drawn in two or three dimensions."""

from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.scenario import Scenario
from hdviz.rules.catalog import RULES
from hdviz.rules.split import Split
from hdviz.simulation.draws import Chunk
from hdviz.simulation.populations import Populations

_FAR = 50  # beyond the edge of any picture


def training_samples(scenario: Scenario, p: int, sets: int = 1) -> list[Floats]:
    """For each population, (sets, n, p)."""
    return Populations.at(scenario.at(p)).draw(Chunk(0, 0, sets))


def radii(samples: Floats) -> Floats:
    """Distances from the origin, in units of √p."""
    return np.sqrt((samples**2).mean(axis=-1))


def flattened(samples: Floats) -> Floats:
    """(n, 2): each sample at its true radius, in the direction of its first two features."""
    plane = samples[:, :2]
    return plane * (radii(samples) / np.linalg.norm(plane, axis=1))[:, None]


def own_space(samples: Floats) -> Floats:
    """(..., n, p) to (..., n, n), in units of √p, with every length and angle kept.

    Of all such rotations, the Gram matrix's symmetric root puts sample i closest to axis i.
    """
    values, axes = np.linalg.eigh(samples @ samples.swapaxes(-1, -2) / samples.shape[-1])
    return (axes * np.sqrt(np.maximum(values, 0))[..., None, :]) @ axes.swapaxes(-1, -2)


def sides(corners: Floats) -> Floats:
    """The side lengths of polygons whose corners are rows."""
    return np.linalg.norm(corners - np.roll(corners, 1, axis=-2), axis=-1)


class Ellipse(NamedTuple):
    """Two standard deviations around a centre, in every direction of a plane."""

    centre: Floats
    covariance: Floats

    @classmethod
    def fitted(cls, points: Floats) -> "Ellipse":
        return cls(points.mean(axis=0), np.cov(points.T))

    @classmethod
    def of_population(cls, scenario: Scenario) -> "Ellipse":
        """The first population's, at p = 2."""
        frame = scenario.at(2).whole_space()
        return cls(frame.means[0], frame.operators[0].dense())

    @property
    def deviations(self) -> Floats:
        """The standard deviations along its axes, smallest first."""
        return np.sqrt(np.maximum(np.linalg.eigvalsh(self.covariance), 0))

    def outline(self) -> Floats:
        axes = np.linalg.eigh(self.covariance)[1]
        return self.centre + 2 * (unit_circle() * self.deviations) @ axes.T


def unit_circle() -> Floats:
    angles = np.linspace(0, 2 * np.pi, 73)
    return np.column_stack([np.cos(angles), np.sin(angles)])


class TrainingSets:
    """Repeated training sets of two populations in the plane."""

    def __init__(self, scenario: Scenario, sets: int) -> None:
        populations = Populations.at(scenario.at(2))
        setting = populations.setting
        self.samples = training_samples(scenario, 2, sets)
        self.true_means = populations.means
        self.means = np.stack([each.mean(axis=1) for each in self.samples], axis=1)
        self.expected_misses = np.array([o.trace() for o in setting.operators]) / setting.sizes

    def misses(self, sets: int) -> Floats:
        """Each population's ‖m − μ‖², averaged over the first sets."""
        return ((self.means[:sets] - self.true_means) ** 2).sum(axis=-1).mean(axis=0)

    def boundary(self, index: int, rule: str) -> Floats:
        """Two far points on the line where a distance rule's two scores are equal."""
        train, (first, second) = [each[index] for each in self.samples], self.means[index]
        middle, step = (first + second) / 2, second - first
        classes = np.repeat([0, 1], [len(each) for each in train])
        ((own, rival),) = RULES[rule].scores(Split(np.vstack(train), classes, middle[None]))
        crossing = middle - step * (own - rival) / (2 * step @ step)
        return crossing + np.outer([-_FAR, _FAR], [-step[1], step[0]]) / np.linalg.norm(step)

    def territory(self, index: int, population: int) -> Floats:
        """The corners of the half-plane that is nearer to this population's sample mean."""
        edge = self.boundary(index, "centroid")
        outward = self.means[index, population] - self.means[index, 1 - population]
        return np.vstack([edge, edge[::-1] + _FAR * outward / np.linalg.norm(outward)])
