"""Which of the paper's results apply to a scenario."""

from dataclasses import dataclass

from hdviz.theory.assumptions import (
    ESTIMATION_DOMINATES,
    INDEPENDENT_NOISE,
    NO_STRONG_SPIKE,
    SHARED_EIGENVECTORS,
    SIGNAL_BEATS_ESTIMATION,
    SIGNAL_BEATS_NOISE,
    SIGNAL_IS_SPREAD,
    Assumption,
)
from hdviz.theory.limits import Limits
from hdviz.theory.orders import ONE


@dataclass(frozen=True)
class Theorem:
    name: str
    claim: str
    needs: tuple[Assumption, ...]
    multiclass: bool
    # Whether all the sample sizes but one must grow with p.
    growing_samples: bool = False

    def failing(self, limits: Limits) -> list[Assumption]:
        return [assumption for assumption in self.needs if not assumption.holds(limits)]

    def sizes_suffice(self, limits: Limits) -> bool:
        return not self.growing_samples or limits.sizes.count(ONE) <= 1

    def applies(self, limits: Limits) -> bool:
        return (
            self.multiclass == (limits.scenario.k > 2)
            and self.sizes_suffice(limits)
            and all(assumption.holds(limits) for assumption in self.needs)
        )


_CONSISTENT = (SIGNAL_BEATS_NOISE, SIGNAL_BEATS_ESTIMATION)
_GROWING = (NO_STRONG_SPIKE, INDEPENDENT_NOISE, ESTIMATION_DOMINATES)
_FIXED = (NO_STRONG_SPIKE, INDEPENDENT_NOISE, SIGNAL_IS_SPREAD, SHARED_EIGENVECTORS)

CONSISTENCY = (
    Theorem("Theorem 2.1", "Both errors tend to zero.", _CONSISTENT, False),
    Theorem("Theorem 3.1", "Every error tends to zero.", _CONSISTENT, True),
)
NORMALITY = (
    Theorem("Theorem 2.2", "w is normal in the limit, so (2.3) holds.", _GROWING, False, True),
    Theorem("Corollary 2.1", "The same, with any sample sizes.", _FIXED, False),
    Theorem("Theorem 3.2", "Each pair's statistic is normal in the limit.", _GROWING, True, True),
    Theorem("Corollary 3.1", "The bound (3.2) holds in the limit.", _GROWING, True, True),
    Theorem("Corollary 3.2", "Both of those, with any sample sizes.", _FIXED, True),
)
THEOREMS = (CONSISTENCY[0], *NORMALITY[:2], CONSISTENCY[1], *NORMALITY[2:])


def first_that_applies(theorems: tuple[Theorem, ...], limits: Limits) -> Theorem | None:
    return next((theorem for theorem in theorems if theorem.applies(limits)), None)
