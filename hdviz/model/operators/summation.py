"""Sums of smooth sequences whose length can be a billion."""

import math

import numpy as np

from hdviz.arrays import Floats

HEAD = 1024  # from here on, a midpoint integral of a power law is right to about 1e-8
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(96)
_FEW_NODES, _FEW_WEIGHTS = np.polynomial.legendre.leggauss(24)
_TAPER = np.cumsum([math.comb(8, m) for m in range(8)]) / 2**8


def summation_rule(start: int, stop: int, alternating: bool = False) -> tuple[Floats, Floats]:
    """Points and weights such that Σ weight · f(point) = f(start) + … + f(stop − 1).

    The first terms are taken one by one. The rest is the midpoint integral on a log scale, whose
    relative error is about 1e-8 for power laws and stretched exponentials. If `alternating`, the
    term f(k) has the sign (−1)^k, and a smooth middle cancels out (Euler's transform).
    """
    points = np.arange(start, min(stop, start + HEAD), dtype=float)
    weights = np.ones_like(points)
    if alternating:
        if stop > start + HEAD:
            weights[-len(_TAPER) :] = _TAPER[::-1]
            points = np.concatenate([points, np.arange(stop - len(_TAPER), stop)])
            weights = np.concatenate([weights, _TAPER])
        return points, np.where(points % 2, -weights, weights)
    if stop <= start + HEAD:
        return points, weights
    first = start + HEAD - 0.5
    half_span = np.log1p((stop - 0.5 - first) / first) / 2
    tail = first * np.exp(half_span * (_NODES + 1))
    return np.concatenate([points, tail]), np.concatenate([weights, _WEIGHTS * half_span * tail])


def slow_summation_rule(starts: Floats, stops: Floats) -> tuple[Floats, Floats]:
    """The same for many sums, one a row, of a sequence that changes little from term to term.

    It is the midpoint integral with the first correction of Euler and Maclaurin.
    """
    middle, half = ((starts + stops - 1) / 2)[:, None], ((stops - starts) / 2)[:, None]
    ends = np.transpose([starts - 1, starts, stops - 1, stops])
    corrections = np.broadcast_to(np.array([-1, 1, 1, -1]) / 24, ends.shape)
    return (
        np.hstack([middle + half * _FEW_NODES, ends]),
        np.hstack([half * _FEW_WEIGHTS, corrections]),
    )
