"""Sample sizes: fixed, or growing with p."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from hdviz.model.notation import power_of_p
from hdviz.model.parts import Number, Part, declare

FIXED_SIZE = Number(
    "Sample size n",
    2,
    10**9,
    usual=(2, 50),
    step=1,
    whole=True,
    help="Training samples from this population.",
    reason="tr(S) needs two samples.",
)


def round_half_up(value: float) -> int:
    # The nudge keeps a half that binary arithmetic left just short, such as 0.145 × 100.
    return math.floor(value + 0.5 + 1e-9)


_FORMULA = "n = factor · p^exponent · (log p)^power"


@dataclass(frozen=True, kw_only=True)
class GrowingSize(Part):
    """A sample size that grows with p: max(2, round(size · p^exponent · (log p)^logs)).

    Parameters
    ----------
    size : float, default 1
        The constant factor.
    exponent : float, default 0.5
        The power of p, from 0 to 2.
    logs : int, default 0
        The power of the natural logarithm of p, from 0 to 3.

    Examples
    --------
    >>> hdviz.GrowingSize(size=2, exponent=0, logs=1).at(1000)
    14
    """

    quiet = ("logs",)

    size: float = declare(
        1.0, Number("Sample size factor", 0, 1e9, (0.5, 10), 0.5, _FORMULA, above_low=True)
    )
    exponent: float = declare(0.5, Number("Sample size exponent", 0, 2, (0, 1), help=_FORMULA))
    logs: int = declare(
        0, Number("Power of log p", 0, 3, (0, 3), 1, _FORMULA, whole=True), optional=True
    )

    def at(self, p: int) -> int:
        return max(2, round_half_up(self.size * p**self.exponent * math.log(p) ** self.logs))


SampleSize = int | GrowingSize


def read_size(spec: object, where: str) -> SampleSize:
    if isinstance(spec, GrowingSize):
        return spec
    if isinstance(spec, Mapping):
        return GrowingSize.from_dict(spec, where)
    return int(FIXED_SIZE.read(spec, where))


def size_at(n: SampleSize, p: int) -> int:
    return n if isinstance(n, int) else n.at(p)


def size_latex(n: SampleSize) -> str:
    return str(n) if isinstance(n, int) else power_of_p(n.size, n.exponent, n.logs)
