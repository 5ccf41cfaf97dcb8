"""Ranks within each sample, which are the dearest step of the automatic rule."""

import numpy as np

from hdviz.arrays import Floats, Integers


def ranks(values: Floats) -> Floats:
    """Mid-ranks among a row's values, as fractions, so that gaps do not shift the scale."""
    result, positions = np.empty(values.shape), np.arange(values.shape[1])
    evenly = (positions + 0.5) / len(positions)
    for row, ranked, absent in zip(values, result, np.isnan(values), strict=True):
        if not absent.any():
            _rank(row, ranked, positions, evenly)
            continue
        ranked[:], present = np.nan, row[~absent]
        if n := len(present):
            ranked[~absent] = _rank(present, np.empty(n), positions[:n], (positions[:n] + 0.5) / n)
    return result


def _rank(row: Floats, ranked: Floats, positions: Integers, evenly: Floats) -> Floats:
    n = len(row)
    if float(row[0]).is_integer() and np.ptp(row) < 4 * n and (np.rint(row) == row).all():
        codes = (row - row.min()).astype(np.intp)  # counts need no sorting
        counts = np.bincount(codes)
        return ((2 * counts.cumsum() - counts) / (2 * n)).take(codes, out=ranked)
    order = _near_order(row, positions)
    if (gaps := np.diff(row.take(order))).min(initial=0) < 0:
        gaps = np.diff(row.take(order := np.argsort(row)))
    if not gaps.all():
        edges = np.concatenate([[True], gaps > 0, [True]]).nonzero()[0]
        evenly = ((edges[:-1] + edges[1:]) / (2 * n)).repeat(np.diff(edges))
    ranked[order] = evenly
    return ranked


def _near_order(row: Floats, positions: Integers) -> Integers:
    """argsort, unless two values agree in all but their last bits.

    Sorting values is several times as fast as sorting positions, so each value carries its
    position in those bits.
    """
    last_bits = (1 << len(row).bit_length()) - 1
    keys = (np.ascontiguousarray(row, dtype=float).view(np.int64) & ~last_bits) | positions
    keys.view(float).sort()
    return keys & last_bits
