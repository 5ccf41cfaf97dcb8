"""What a training set shows of each feature, which is all that a step may learn from."""

from typing import NamedTuple

import numpy as np

from hdviz.analysis.blocks import blocks
from hdviz.analysis.separation import members_of
from hdviz.arrays import Flags, Floats, Integers
from hdviz.progress import Steps
from hdviz.rules.geometry import central_point, reciprocal, squared_norms

# A spread this small beside the values is a few roundings, as between 0.3 and 0.1 + 0.2.
_ROUNDING = 16 * np.finfo(float).eps
# 0.1 + 0.2 − 0.3 leaves a few last bits, where a measurement so small would have all its digits.
_RESIDUE, _LAST_BIT = 1e-12, 2.0**-62


class FeatureSummary(NamedTuple):
    """Each has an entry for each feature."""

    means: Floats
    spreads: Floats  # standard deviations
    present: Floats  # the share of samples with a value
    present_in_a_class: Floats  # the same, in the class where it is largest
    kept: Flags  # by the steps before


def summarise(
    train: Floats, classes: Integers | None = None
) -> tuple[Floats, Floats, Floats, FeatureSummary]:
    """Rows from an origin, with gaps filled by the mean; that origin; that mean; a summary.

    The origin is made of values that occur, so a constant feature is exactly 0 and ties stay exact.
    """
    origin, n = central_point(train)[0], len(train)
    if np.isnan(origin).any():
        origin = np.nan_to_num(np.where(np.isnan(origin), np.fmax.reduce(train), origin))
    rows = train - origin
    means, counts = rows.mean(axis=0), np.full(len(origin), n)
    in_a_class = counts / n
    if np.isnan(means).any():
        absent = np.isnan(rows)
        counts -= absent.sum(axis=0)
        np.copyto(rows, 0, where=absent)
        means = rows.sum(axis=0) * reciprocal(counts)
        np.copyto(rows, means, where=absent)
        members = np.ones((1, n)) if classes is None else members_of(classes)
        in_a_class = 1 - (members @ absent / members.sum(axis=1, keepdims=True)).min(axis=0)
    spreads = np.sqrt(np.maximum(squared_norms(rows.T) - n * means**2, 0) * reciprocal(counts))
    rounded = (spreads > 0) & (spreads <= _ROUNDING * np.abs(origin))
    if (tiny := (spreads > 0) & (spreads < _RESIDUE)).any():
        rounded[tiny] |= ~(train[:, tiny] % _LAST_BIT > 0).any(axis=0) & (
            abs(origin[tiny]) < _RESIDUE
        )
    if rounded.any():
        rows[:, rounded] = means[rounded] = spreads[rounded] = 0
    kept = np.ones(len(origin), bool)
    return (
        rows,
        origin,
        means,
        FeatureSummary(origin + means, spreads, counts / n, in_a_class, kept),
    )


def standardised(train: Floats) -> tuple[Floats, FeatureSummary]:
    """Each column at mean 0 and variance 1. A gap or a constant column becomes 0."""
    rows, _, means, summary = summarise(train)
    rows -= means
    rows *= reciprocal(summary.spreads)
    return rows, summary


def summary_steps(
    table: Floats, train: Integers, classes: Integers | None = None
) -> Steps[FeatureSummary]:
    """Without a copy of the table."""
    parts = []
    for block in blocks(table.shape[1], len(train), 2**16, least=64):
        parts.append(summarise(table[train, block], classes)[-1])
        yield block.stop / table.shape[1]
    return FeatureSummary(*map(np.concatenate, zip(*parts, strict=True)))
