"""Mean vectors. Each is a sum of constant stretches, so that p can be as large as we like."""

from dataclasses import dataclass
from typing import NamedTuple

from hdviz.model.notation import factor, numeral, power_of_p
from hdviz.model.parts import LARGEST, Choice, Kind, Number, declare
from hdviz.model.sizes import round_half_up


class Stretch(NamedTuple):
    """The value size · p^exponent on the first or last round(p^support) coordinates."""

    size: float
    exponent: float = 0
    support: float = 1
    at: str = "first"

    def span(self, p: int) -> tuple[int, int]:
        length = round_half_up(p**self.support)
        return (0, length) if self.at == "first" else (p - length, p)


@dataclass(frozen=True, kw_only=True)
class Mean(Kind):
    def stretches(self) -> tuple[Stretch, ...]:
        raise NotImplementedError

    def patterns(self) -> tuple[tuple[int, float, float], ...]:
        """(number, size, exponent): adds that pattern, with entries of about size · p^exponent."""
        return ()


MEAN_SIZE = Number(
    "Mean size", -LARGEST, LARGEST, (-2, 2), 0.05, "How far each shifted coordinate is from zero."
)


@dataclass(frozen=True, kw_only=True)
class Zero(Mean):
    kind = "zero"
    title = "Zero"

    def stretches(self) -> tuple[Stretch, ...]:
        return ()

    def latex(self) -> str:
        return r"\mathbf 0"


@dataclass(frozen=True, kw_only=True)
class Dense(Mean):
    kind = "dense"
    title = "Dense: every coordinate shifts"

    size: float = declare(1.0, MEAN_SIZE)
    exponent: float = declare(
        -1 / 6,
        Number(
            "Signal exponent",
            -2,
            1,
            (-0.5, 0.1),
            help="Every coordinate is size · p^exponent, so ‖μ‖² grows like p^(1 + 2·exponent).",
        ),
    )

    def stretches(self) -> tuple[Stretch, ...]:
        return (Stretch(self.size, self.exponent),)

    def latex(self) -> str:
        value = power_of_p(self.size, self.exponent) if self.exponent else factor(self.size)
        return rf"{value}(1,\dots,1)"


@dataclass(frozen=True, kw_only=True)
class Sparse(Mean):
    kind = "sparse"
    title = "Sparse: a few coordinates shift"

    size: float = declare(1.0, MEAN_SIZE)
    support: float = declare(
        0.5,
        Number(
            "Signal exponent",
            0,
            1,
            (0, 1),
            help="p^exponent coordinates shift, so ‖μ‖² grows like p^exponent.",
        ),
    )
    at: str = declare(
        "last",
        Choice(
            "Shifted coordinates",
            {"first": "The first", "last": "The last"},
            "Spikes on the axes, and the largest power-law variances, sit on the first ones.",
        ),
    )

    def stretches(self) -> tuple[Stretch, ...]:
        return (Stretch(self.size, 0, self.support, self.at),)

    def latex(self) -> str:
        count = power_of_p(1, self.support)
        return rf"{numeral(self.size)}\text{{ on the {self.at} }}{count}"
