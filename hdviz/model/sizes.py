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


@dataclass(frozen=True, kw_only=True)
class GrowingSize(Part):
    """n = max(2, round(size · p^exponent))."""

    size: float = declare(
        1.0,
        Number("Sample size factor", 0, 1e9, (0.5, 10), 0.5, "n = factor · p^exponent", "", True),
    )
    exponent: float = declare(
        0.5, Number("Sample size exponent", 0, 2, (0, 1), help="n = factor · p^exponent")
    )


SampleSize = int | GrowingSize


def read_size(spec: object, where: str) -> SampleSize:
    if isinstance(spec, GrowingSize):
        return spec
    if isinstance(spec, Mapping):
        return GrowingSize.from_dict(spec, where)
    return int(FIXED_SIZE.read(spec, where))


def size_at(n: SampleSize, p: int) -> int:
    return n if isinstance(n, int) else max(2, round_half_up(n.size * p**n.exponent))


def size_exponent(n: SampleSize) -> float:
    return 0 if isinstance(n, int) else n.exponent


def size_latex(n: SampleSize) -> str:
    return str(n) if isinstance(n, int) else power_of_p(n.size, n.exponent)
