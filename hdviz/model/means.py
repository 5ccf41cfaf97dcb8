"""Mean vectors. Each is a sum of constant stretches, so that p can be as large as we like."""

from dataclasses import dataclass
from typing import NamedTuple

from hdviz.model.notation import factor, power_of_p
from hdviz.model.parts import LARGEST, Choice, Kind, Number, declare
from hdviz.model.sizes import round_half_up


class Stretch(NamedTuple):
    """The value size · p^exponent on the first or last count · round(p^support)."""

    size: float
    exponent: float = 0
    support: float = 1
    at: str = "first"
    count: int = 1  # type: ignore[assignment]

    def span(self, p: int) -> tuple[int, int]:
        length = min(p, self.count * round_half_up(p**self.support))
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
SIZE_EXPONENT = Number(
    "Size exponent",
    -2,
    1,
    (-0.5, 0.5),
    help="Each shift is size · p^exponent, so below zero it shrinks as p grows.",
)
END = Choice(
    "Shifted coordinates",
    {"first": "The first", "last": "The last"},
    "Spikes on the axes, and the largest power-law variances, sit on the first ones.",
)


@dataclass(frozen=True, kw_only=True)
class Zero(Mean):
    """A mean of zero in every coordinate. It takes no parameters.

    Examples
    --------
    >>> hdviz.Zero()
    Zero()
    """

    kind = "zero"
    title = "Zero"

    def stretches(self) -> tuple[Stretch, ...]:
        return ()

    def latex(self) -> str:
        return r"\mathbf 0"


@dataclass(frozen=True, kw_only=True)
class Dense(Mean):
    """A mean whose every coordinate is size · p^exponent.

    Parameters
    ----------
    size : float, default 1
        The constant factor.
    exponent : float, default −1/6
        From −2 to 1. The squared length of the mean grows like p^(1 + 2·exponent).

    Examples
    --------
    >>> hdviz.Dense(size=2, exponent=-0.25)
    Dense(size=2.0, exponent=-0.25)
    """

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
    """A mean that is size · p^exponent on round(p^support) coordinates, and zero elsewhere.

    Parameters
    ----------
    size : float, default 1
        The constant factor.
    support : float, default 0.5
        From 0, for one coordinate, to 1, for all.
    at : {"last", "first"}
        Which coordinates shift.
    exponent : float, default 0
        From −2 to 1. Below zero, the shift shrinks as p grows.

    Examples
    --------
    >>> hdviz.Sparse(support=0.8, exponent=-0.1)
    Sparse(size=1.0, support=0.8, at='last', exponent=-0.1)
    """

    kind = "sparse"
    title = "Sparse: a few coordinates shift"
    quiet = ("exponent",)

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
    at: str = declare("last", END)
    exponent: float = declare(0.0, SIZE_EXPONENT, optional=True)

    def stretches(self) -> tuple[Stretch, ...]:
        return (Stretch(self.size, self.exponent, self.support, self.at),)

    def latex(self) -> str:
        count = power_of_p(1, self.support)
        return rf"{power_of_p(self.size, self.exponent)}\text{{ on the {self.at} }}{count}"


@dataclass(frozen=True, kw_only=True)
class FixedCount(Mean):
    """A mean that is size · p^exponent on a fixed number of coordinates, and zero elsewhere.

    Parameters
    ----------
    size : float, default 1
        The constant factor.
    count : int, default 10
        How many coordinates shift. While p is smaller, all do.
    at : {"last", "first"}
        Which coordinates shift.
    exponent : float, default 0
        From −2 to 1. Above zero, the shift grows with p.

    Examples
    --------
    >>> hdviz.FixedCount(count=30, at="first")
    FixedCount(size=1.0, count=30, at='first', exponent=0.0)
    """

    kind = "fixed_count"
    title = "Sparse: a fixed number shift"

    size: float = declare(1.0, MEAN_SIZE)
    count: int = declare(
        10, Number("Count", 1, 10**6, (1, 100), 1, "How many coordinates shift.", whole=True)
    )
    at: str = declare("last", END)
    exponent: float = declare(0.0, SIZE_EXPONENT, optional=True)

    def stretches(self) -> tuple[Stretch, ...]:
        return (Stretch(self.size, self.exponent, 0, self.at, self.count),)

    def latex(self) -> str:
        return rf"{power_of_p(self.size, self.exponent)}\text{{ on the {self.at} }}{self.count}"
