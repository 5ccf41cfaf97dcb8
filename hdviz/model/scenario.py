"""The scenario: populations and their noise, for every p at once."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from hdviz.errors import InputError, quoted, require
from hdviz.model.covariances import Covariance
from hdviz.model.means import Mean
from hdviz.model.noise import Gaussian, Noise
from hdviz.model.parts import Number, read_list, read_object
from hdviz.model.runs import Runs
from hdviz.model.setting import Setting
from hdviz.model.sizes import SampleSize, read_size, size_at

FORMAT = 1
MOST_POPULATIONS = 8
LONGEST_NAME = 200
LARGEST_FILE = 100_000
UNTITLED = "Untitled"
_SURROGATE = re.compile("[\ud800-\udfff]")  # text that UTF-8 cannot hold
DIMENSION = Number("Dimension p", 1, 10**12, (2, 1024), 1, whole=True)


@dataclass(frozen=True, kw_only=True)
class Population:
    n: SampleSize
    mean: Mean
    covariance: Covariance

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", read_size(self.n, "n"))
        require(self.mean, Mean, "mean", "Give a mean, such as hdviz.Dense().")
        require(self.covariance, Covariance, "covariance", "Give one such as hdviz.Identity().")

    @classmethod
    def from_dict(cls, spec: object, where: str) -> Self:
        names = ["n", "mean", "covariance"]
        fields = read_object(spec, where, names, names)
        return cls(
            n=read_size(fields["n"], f"{where}.n"),
            mean=Mean.read_any(fields["mean"], f"{where}.mean"),
            covariance=Covariance.read_any(fields["covariance"], f"{where}.covariance"),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "n": self.n if isinstance(self.n, int) else self.n.to_dict(),
            "mean": self.mean.to_dict(),
            "covariance": self.covariance.to_dict(),
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class Scenario:
    """Two to eight populations."""

    name: str = UNTITLED
    populations: Sequence[Population]
    noise: Noise = field(default_factory=Gaussian)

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
        require(self.noise, Noise, "noise", "Give a noise, such as hdviz.Gaussian().")

    # Written out so that a preset equals the plain scenario that a file or a link gives back.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[object, ...]:
        return self.name, self.populations, self.noise

    @classmethod
    def from_dict(cls, spec: object) -> Self:
        version = read_object(spec, "The scenario", ["format"])["format"]
        if version != FORMAT or isinstance(version, bool):
            raise InputError(
                f"format is {quoted(version)}, and this release reads format {FORMAT}. "
                "If the scenario comes from a newer hdviz, upgrade."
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
        if len(text) > LARGEST_FILE:
            raise InputError(
                f"A scenario file holds at most {LARGEST_FILE:,} bytes and this has {len(text):,}. "
                "Choose a file that hdviz saved."
            )
        try:
            spec = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"The scenario is not valid JSON ({error}). Mend it there, or save it again."
            ) from error
        return cls.from_dict(spec)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)

    @property
    def k(self) -> int:
        return len(self.populations)

    def at(self, p: int) -> Setting:
        runs = Runs(
            p,
            [population.mean for population in self.populations],
            [population.covariance.profile().directions for population in self.populations],
        )
        return Setting(
            p,
            tuple(size_at(population.n, p) for population in self.populations),
            self.noise,
            runs,
            tuple(population.covariance.at(runs) for population in self.populations),
        )


def read_scenario(value: object) -> Scenario:
    remedy = "Give a hdviz.Scenario; Scenario.from_dict makes one from a dict."
    return require(value, Scenario, "scenario", remedy)


def read_dims(dims: Iterable[int]) -> list[int]:
    """Checked values of p, in the order given and without repeats."""
    if not isinstance(dims, Iterable) or isinstance(dims, str):
        raise InputError(
            f"dims is {quoted(dims)}. Use a list of dimensions, such as [2, 64, 1024]."
        )
    checked = [int(DIMENSION.read(p, "A value of p in dims")) for p in dims]
    if not checked:
        raise InputError("dims is empty. Give at least one dimension, such as [2, 64, 1024].")
    return list(dict.fromkeys(checked))
