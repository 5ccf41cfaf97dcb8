"""The law of a quadratic form in normal variables, by inverting its generating function."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.quadrature import Measure

# Between two step sizes; the finer result is then better still.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 3e-5, 1e-7
LOG_NEGLIGIBLE = -60  # below about 1e-27, the saddlepoint approximation stands in for the integral
# Past the first, condensing a law is quicker than inverting it; the others keep it to 1e-10.
MOST_TERMS, KEPT_TERMS, STAND_INS = 600, 48, 8
MOST_NODES = 2**15  # only a law with one or two terms decays slowly enough to need them
CELLS_AT_ONCE = 2**15  # keeps the work arrays in the processor's cache


@dataclass(frozen=True)
class QuadraticLaw:
    """mean + Σ [weight · (χ²(dof) − dof) + √linear · Z], where Z² is one of that χ²'s squares.

    `mean` is (laws,) and the other fields are (laws, terms): many laws are inverted at once.
    """

    mean: Floats
    weights: Floats
    dofs: Floats
    linear: Floats

    @classmethod
    def stack(cls, laws: Sequence[Self]) -> Self:
        width = max(law.weights.shape[1] for law in laws)
        means = np.concatenate([law.mean for law in laws])
        fields, row = np.zeros((3, len(means), width)), 0
        for law in laws:
            count, terms = law.weights.shape
            fields[:, row : row + count, :terms] = law.weights, law.dofs, law.linear
            row += count
        return cls(means, *fields)

    def __getitem__(self, rows: slice | np.ndarray) -> "QuadraticLaw":
        return QuadraticLaw(self.mean[rows], self.weights[rows], self.dofs[rows], self.linear[rows])

    @property
    def variance(self) -> Floats:
        return (2 * self.dofs * self.weights**2 + self.linear).sum(axis=1)

    def condensed(self) -> "QuadraticLaw":
        """The same to about 1e-10, with a few terms standing in for very many small ones."""
        if self.weights.shape[1] <= MOST_TERMS:
            return self
        laws = []
        for mean, weights, dofs, linear in zip(
            self.mean, self.weights, self.dofs, self.linear, strict=True
        ):
            order = np.argpartition(-np.abs(weights), KEPT_TERMS)
            kept, rest = order[:KEPT_TERMS], order[KEPT_TERMS:]
            a, counts = Measure(weights[rest], dofs[rest]).condensed(STAND_INS)
            b, masses = Measure(weights[rest], linear[rest]).condensed(STAND_INS)
            fields = (
                [weights[kept], a, b],
                [dofs[kept], counts, 0 * masses],
                [linear[kept], 0 * counts, masses],
            )
            laws.append(QuadraticLaw(mean[None], *(np.hstack(each)[None] for each in fields)))
        return self.stack(laws)

    def _rescaled(self, shift: Floats | float, factor: Floats) -> "QuadraticLaw":
        """The law of (X − shift) · factor."""
        column = factor[:, None]
        weights = np.where((self.dofs > 0) | (self.linear > 0), self.weights * column, 0)
        return QuadraticLaw(
            (self.mean - shift) * factor, weights, self.dofs, self.linear * column**2
        )

    def exceeds(self, threshold: Floats | float = 0) -> Floats:
        """P(X > threshold), with relative accuracy far into the tail."""
        flipped = self.mean > threshold
        law = self._rescaled(threshold, np.where(flipped, -1, 1) / np.sqrt(self.variance))
        tail = np.clip(law._upper_tail(), 0, 1)
        return np.where(flipped, 1 - tail, tail)

    def _upper_tail(self) -> Floats:
        """(1/π) ∫ Re[M(c + iy)/(c + iy)] dy over y > 0, with c at the saddlepoint."""
        c = self._saddlepoint()
        log_height, tilted = self._tilted(c)
        # At the saddlepoint log M is at most 1. Far more is rounding, at the end of the support.
        log_height = np.where(log_height > -LOG_NEGLIGIBLE, -np.inf, log_height)
        width = 1 / np.sqrt(tilted.variance + c**-2)
        # With y = width · sinh(τ), the trapezoid rule copes with a slow algebraic decay too.
        span = tilted._span(width)

        def integrand(rows: np.ndarray, fractions: Floats) -> Floats:
            tau = span[rows, None] * fractions
            y = width[rows, None] * np.sinh(tau)
            log_size, phase = tilted[rows]._log_characteristic(y)
            slope = y / c[rows, None]
            real = (np.cos(phase) + slope * np.sin(phase)) / (1 + slope**2)
            return (np.exp(log_size) * real * np.cosh(tau)).sum(axis=1)

        height = np.exp(log_height) * width / (np.pi * c)
        nodes, area = 8, np.full(len(c), np.sqrt(np.pi / 2))
        rows = np.flatnonzero(log_height > LOG_NEGLIGIBLE)
        area[rows] = span[rows] * (0.5 + integrand(rows, np.arange(1, nodes) / nodes)) / nodes
        while len(rows) and nodes < MOST_NODES:
            between = span[rows] * integrand(rows, (np.arange(nodes) + 0.5) / nodes) / nodes
            change = (between - area[rows]) / 2
            area[rows] += change
            nodes *= 2
            tolerance = np.minimum(
                RELATIVE_TOLERANCE * area[rows], ABSOLUTE_TOLERANCE / height[rows]
            )
            rows = rows[np.abs(change) > tolerance]
        return height * area

    def _saddlepoint(self) -> Floats:
        """Roughly the c > 0 that minimises M(c)/c. Any c gives the same integral."""
        low = np.zeros(len(self.mean))
        # Just short of the pole, which a term with next to no mass would let c round onto.
        high = np.minimum(1e100, (0.5 - 1e-13) / np.maximum(self.weights.max(axis=1), 1e-100))
        c = np.minimum((np.sqrt(self.mean**2 + 4) - self.mean) / 2, high / 2)
        for _ in range(200):
            log_height, tilted = self._tilted(c)
            slope, curvature = tilted.mean - 1 / c, tilted.variance + c**-2
            unsettled = (slope**2 > 0.01 * curvature) & (log_height > -740)
            if not unsettled.any():
                break
            low, high = np.where(slope < 0, c, low), np.where(slope < 0, high, c)
            newton = c - slope / curvature
            step = np.where((low < newton) & (newton < high), newton, (low + high) / 2)
            c = np.where(unsettled, step, c)
        return c

    def _tilted(self, c: Floats) -> tuple[Floats, "QuadraticLaw"]:
        """log M(c), and the law with density proportional to exp(cx) times this one's."""
        t = c[:, None]
        step = 2 * self.weights * t
        gain = 1 / (1 - step)
        terms = self.linear * t**2 * gain / 2 - self.dofs / 2 * (np.log1p(-step) + step)
        drift = self.dofs * self.weights * step * gain + self.linear * t * gain * (1 + gain) / 2
        tilted = QuadraticLaw(
            self.mean + drift.sum(axis=1), self.weights * gain, self.dofs, self.linear * gain**3
        )
        return self.mean * c + terms.sum(axis=1), tilted

    def _span(self, width: Floats) -> Floats:
        """A τ past which the characteristic function, which only falls, is negligible."""
        span, rows = np.full(len(width), 3.0), np.arange(len(width))
        while len(rows) and span.max() < 40:
            y = width[rows] * np.sinh(span[rows])
            rows = rows[self[rows]._log_characteristic(y[:, None])[0][:, 0] > -21]
            span[rows] += 0.5 * np.floor(span[rows] / 3)
        return span

    def _log_characteristic(self, y: Floats) -> tuple[Floats, Floats]:
        """The real and imaginary parts of log E exp(iyX), for y of shape (laws, nodes)."""
        size, phase = np.empty_like(y), np.empty_like(y)
        terms = self.weights.shape[1]
        node_step = max(1, CELLS_AT_ONCE // terms)
        law_step = max(1, node_step // y.shape[1])
        for first in range(0, len(y), law_step):
            rows = slice(first, first + law_step)
            dofs, linear = self.dofs[rows, :, None], self.linear[rows, :, None]
            for start in range(0, y.shape[1], node_step):
                block = rows, slice(start, start + node_step)
                theta = 2 * y[block][:, :, None] * self.weights[rows, None, :]
                damping, half_square = 1 / (1 + theta**2), y[block] ** 2 / 2
                size[block] = (np.log1p(theta**2) @ dofs)[..., 0] / -4
                size[block] -= half_square * (damping @ linear)[..., 0]
                phase[block] = ((np.arctan(theta) - theta) @ dofs)[..., 0] / 2
                phase[block] -= half_square * ((theta * damping) @ linear)[..., 0]
        return size, phase + self.mean[:, None] * y

    def standard_curves(self, z: Floats) -> tuple[Floats, Floats]:
        """The density and the distribution function of (X − mean)/sd, each (laws, len(z))."""
        law = self._rescaled(self.mean, self.variance**-0.5)
        step = 2 * np.pi / 48  # so the tails that wrap around lie 48 standard deviations away
        reach = min(np.sinh(law._span(np.ones(len(law.mean)))).max(), 150)
        y = step * (np.arange(int(reach / step) + 1) + 0.5)
        log_size, phase = law._log_characteristic(np.tile(y, (len(law.mean), 1)))
        # The taper damps the ripples from cutting off a slowly decaying transform.
        transform = np.exp(log_size + 1j * phase - 20 * (y / 150) ** 8) * step / np.pi
        waves = np.exp(-1j * np.outer(y, z))
        density, below = (transform @ waves).real, 0.5 - (transform / y @ waves).imag
        return np.maximum(density, 0), np.clip(below, 0, 1)
