"""Sums of smooth sequences whose length can be a billion."""

import functools

import numpy as np

from hdviz.arrays import Floats

HEAD = 1024


@functools.cache
def _legendre() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(96)


def summation_rule(start: int, stop: int) -> tuple[Floats, Floats]:
    """Points and weights such that Σ weight · f(point) = f(start) + … + f(stop − 1).

    The first terms are taken one by one. The rest is the midpoint integral on a log scale, whose
    relative error is about 1e-8 for power laws and stretched exponentials.
    """
    head = np.arange(start, min(stop, start + HEAD), dtype=float)
    if stop <= start + HEAD:
        return head, np.ones_like(head)
    nodes, weights = _legendre()
    first = start + HEAD - 0.5
    half_span = np.log1p((stop - 0.5 - first) / first) / 2
    tail = first * np.exp(half_span * (nodes + 1))
    return np.concatenate([head, tail]), np.concatenate([np.ones(HEAD), weights * half_span * tail])
