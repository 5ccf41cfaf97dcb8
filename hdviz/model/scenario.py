"""The scenario: populations and their noise, for every p at once."""

import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from hdviz.errors import InputError, quoted, require
from hdviz.model.covariances import Covariance
from hdviz.model.covariances.base import largest_p
from hdviz.model.given import Given, GivenMean, common_p, read_moments
from hdviz.model.means import Mean
from hdviz.model.noise import Gaussian, Noise
from hdviz.model.operators.base import LARGEST_MATRIX
from hdviz.model.parts import Number, read_json, read_list, read_object
from hdviz.model.runs import Coordinates, Runs
from hdviz.model.setting import Setting
from hdviz.model.sizes import SampleSize, read_size, size_at

FORMAT = 1
MOST_POPULATIONS = 8
LONGEST_NAME = 200
LARGEST_FILE = 100_000  # of a scenario that is made of formulas
UNTITLED = "Untitled"
_GIVE_A_NOISE = "Give a noise, such as hdviz.Gaussian()."
_SURROGATE = re.compile("[\ud800-\udfff]")  # text that UTF-8 cannot hold
DIMENSION = Number("Dimension p", 1, 10**12, (2, 1024), 1, whole=True)


@dataclass(frozen=True, kw_only=True)
class Population:
    """One class of a scenario.

    Parameters
    ----------
    n : int or GrowingSize
        The number of training samples, at least 2.
    mean : Zero, Dense, Sparse or FixedCount
    covariance : Identity, PowerToeplitz, CompoundSymmetry, Block, PowerLaw or Spiked
    noise : Gaussian, StudentT, ChiSquare, Uniform or MultivariateT, optional
        This population's own noise, in place of the scenario's.

    Examples
    --------
    >>> hdviz.Population(n=5, mean=hdviz.Zero(), covariance=hdviz.PowerLaw())
    Population(
        n=5,
        mean=Zero(),
        covariance=PowerLaw(scale=1.0, decay=0.3),
    )
    """

    n: SampleSize
    mean: Mean
    covariance: Covariance
    noise: Noise | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", read_size(self.n, "n"))
        require(self.mean, Mean, "mean", "Give a mean, such as hdviz.Dense().")
        require(self.covariance, Covariance, "covariance", "Give one such as hdviz.Identity().")
        if self.noise is not None:
            require(self.noise, Noise, "noise", _GIVE_A_NOISE)

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"Population({_one_a_line(fields)})"

    @classmethod
    def from_dict(cls, spec: object, where: str) -> Self:
        names = ["n", "mean", "covariance"]
        fields = read_object(spec, where, names, [*names, "noise"])
        noise = fields.get("noise")
        return cls(
            n=read_size(fields["n"], f"{where}.n"),
            mean=Mean.read_any(fields["mean"], f"{where}.mean"),
            covariance=Covariance.read_any(fields["covariance"], f"{where}.covariance"),
            noise=None if noise is None else Noise.read_any(noise, f"{where}.noise"),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "n": self.n if isinstance(self.n, int) else self.n.to_dict(),
            "mean": self.mean.to_dict(),
            "covariance": self.covariance.to_dict(),
        } | ({"noise": self.noise.to_dict()} if self.noise else {})


@dataclass(frozen=True, kw_only=True, eq=False)
class Scenario:
    """Two to eight populations, described for every p at once or given as numbers at one p.

    Parameters
    ----------
    populations : list of Population
    noise : Gaussian, StudentT, ChiSquare, Uniform or MultivariateT, default Gaussian()
        The law of z in x = μ + HΛ^½z, for each population that has none of its own.
    name : str, optional

    Attributes
    ----------
    k : int
        The number of populations.
    fixed_p : int or None
        The only p of a scenario made by `from_moments`.

    Examples
    --------
    >>> first = hdviz.Population(n=5, mean=hdviz.Zero(), covariance=hdviz.Identity())
    >>> second = hdviz.Population(n=10, mean=hdviz.Dense(), covariance=hdviz.Identity())
    >>> scenario = hdviz.Scenario(populations=[first, second])
    >>> hdviz.Scenario.from_json(scenario.to_json()) == scenario
    True
    """

    name: str = UNTITLED
    populations: Sequence[Population]
    noise: Noise = field(default_factory=Gaussian)
    fixed_p: int | None = field(init=False)

    def __post_init__(self) -> None:
        name = self.name
        if not isinstance(name, str) or len(name) > LONGEST_NAME or _SURROGATE.search(name):
            raise InputError(
                f"name is {quoted(name)}. Use text of up to {LONGEST_NAME} characters.",
                code="out_of_range",
                argument="name",
            )
        populations = tuple(read_list(self.populations, "populations", 2, MOST_POPULATIONS))
        for i, each in enumerate(populations):
            require(each, Population, f"populations[{i}]", "Give a hdviz.Population.")
        object.__setattr__(self, "populations", populations)
        require(self.noise, Noise, "noise", _GIVE_A_NOISE)
        parts = {}
        if any(isinstance(e.mean, Given) or isinstance(e.covariance, Given) for e in populations):
            parts = {
                f"populations[{i}].{part}": getattr(each, part)
                for i, each in enumerate(populations)
                for part in ("mean", "covariance")
            }
        object.__setattr__(self, "fixed_p", common_p(parts))

    def __repr__(self) -> str:
        populations = f"populations=[{_one_a_line(map(repr, self.populations))}]"
        fields = f"name={self.name!r}", f"noise={self.noise!r}", populations
        return f"Scenario({_one_a_line(fields)})"

    # Written out so that a preset equals the plain scenario that a file or a link gives back.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[object, ...]:
        return self.name, self.populations, self.noise

    @classmethod
    def from_moments(
        cls,
        means: Any,
        covariances: Any,
        sizes: Any,
        *,
        noise: Noise | None = None,
        name: str = UNTITLED,
    ) -> Self:
        """A scenario at one p, from each population's own mean and covariance.

        Parameters
        ----------
        means : array-like of shape (populations, p)
        covariances : list of array-like
            For each population a symmetric, positive semi-definite matrix, up to p = 2,048, or
            the vector of a diagonal Σ, up to p = 262,144.
        sizes : int or list of int
            The number of training samples in every population, or in each.
        noise, name
            As for `Scenario`.

        Returns
        -------
        Scenario
            It works wherever a scenario does, at its `fixed_p`. Limits need a sequence in p, so
            most assumptions have a ratio but no verdict.

        Examples
        --------
        >>> covariances = [[[1, 0.5], [0.5, 1]], [2, 1]]
        >>> scenario = hdviz.Scenario.from_moments([[0, 0], [2, 1]], covariances, [5, 10])
        >>> hdviz.predict_errors(scenario, [scenario.fixed_p]).exact.round(2).tolist()
        [0.18, 0.22]
        """
        means, covariances, sizes = read_moments(means, covariances, sizes, MOST_POPULATIONS)
        populations = [
            Population(n=n, mean=mean, covariance=covariance)
            for n, mean, covariance in zip(sizes, means, covariances, strict=True)
        ]
        return cls(name=name, populations=populations, noise=Gaussian() if noise is None else noise)

    @classmethod
    def from_dict(cls, spec: object) -> Self:
        """From the fields of a scenario file, as `to_dict` gives them."""
        version = read_object(spec, "The scenario", ["format"])["format"]
        if version != FORMAT or isinstance(version, bool):
            raise InputError(
                f"format is {quoted(version)}, and this release reads format {FORMAT}. "
                "If the scenario comes from a newer hdviz, upgrade.",
                code="unknown_format",
                argument="format",
            )
        names = ["format", "name", "noise", "populations", "settings"]  # a page reads the last
        fields = read_object(spec, "The scenario", ["populations"], names)
        populations = read_list(fields["populations"], "populations", 2, MOST_POPULATIONS)
        return cls(
            name=fields.get("name", UNTITLED),
            populations=tuple(
                Population.from_dict(p, f"populations[{i}]") for i, p in enumerate(populations)
            ),
            noise=Noise.read_any(fields.get("noise", {"kind": "gaussian"}), "noise"),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "name": self.name,
            "noise": self.noise.to_dict(),
            "populations": [population.to_dict() for population in self.populations],
        }

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """From the text of a scenario file, as `to_json` gives it."""
        return cls.from_dict(read_json(text))

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)

    @property
    def k(self) -> int:
        return len(self.populations)

    @property
    def noises(self) -> tuple[Noise, ...]:
        """The noise that is in force in each population."""
        return tuple(population.noise or self.noise for population in self.populations)

    @property
    def largest_p(self) -> int | None:
        """None unless a covariance stores numbers for every coordinate."""
        limits = (largest_p(population.covariance) for population in self.populations)
        return self.fixed_p or min(filter(None, limits), default=None)

    def reachable(self, dims: Iterable[int]) -> list[int]:
        """Those of `dims` at which it can be worked out or, if there are none, the nearest p."""
        if self.fixed_p:
            return [self.fixed_p]
        largest = self.largest_p or int(DIMENSION.high)
        return [p for p in dims if p <= largest] or [largest]

    def at(self, p: int) -> Setting:
        """The populations at one p."""
        means = [population.mean for population in self.populations]
        covariances = [population.covariance for population in self.populations]
        if self.fixed_p and p != self.fixed_p:
            raise InputError(
                f"This scenario's moments are given at p = {self.fixed_p:,} only, so it has no "
                f"p = {p:,}. Use p = {self.fixed_p:,}.",
                code="fixed_p",
                argument="p",
            )
        if p > LARGEST_MATRIX and p > (largest := self.largest_p or p):
            raise InputError(
                f"A covariance here stores all its numbers, so p = {p:,} is too large. Use p up "
                f"to {largest:,}.",
                code="too_large",
                argument="p",
            )
        if vectors := [mean.vector for mean in means if isinstance(mean, GivenMean)]:
            runs: Runs = Coordinates(np.array(vectors))
        else:
            runs = Runs(p, means, [covariance.profile().directions for covariance in covariances])
        sizes = tuple(size_at(population.n, p) for population in self.populations)
        return Setting(p, sizes, self.noises, runs, tuple(each.at(runs) for each in covariances))


def _one_a_line(items: Iterable[str]) -> str:
    return "\n" + textwrap.indent("".join(f"{item},\n" for item in items), "    ")


def read_scenario(value: object) -> Scenario:
    remedy = "Give a hdviz.Scenario; Scenario.from_dict makes one from a dict."
    return require(value, Scenario, "scenario", remedy)


def read_dims(dims: Iterable[int]) -> list[int]:
    """Checked values of p, in the order given and without repeats."""
    if not isinstance(dims, Iterable) or isinstance(dims, str):
        raise InputError(
            f"dims is {quoted(dims)}. Use a list of dimensions, such as [2, 64, 1024].",
            code="wrong_type",
            argument="dims",
        )
    checked = [int(DIMENSION.read(p, "A value of p in dims", "dims")) for p in dims]
    if not checked:
        raise InputError(
            "dims is empty. Give at least one dimension, such as [2, 64, 1024].",
            code="wrong_length",
            argument="dims",
        )
    return list(dict.fromkeys(checked))
