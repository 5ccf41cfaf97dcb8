"""How much was measured in each sample: its depth, and its share of missing values.

Either moves all features at once, by an amount that depends on how abundant each is. A real
difference moves some features and not their neighbours in abundance.
"""

import numpy as np

from hdviz.analysis.checks.cells import column_blocks
from hdviz.analysis.preprocessing.summary import standardised
from hdviz.analysis.separation import best, members_of, squares
from hdviz.arrays import Flags, Floats, Integers
from hdviz.progress import Steps
from hdviz.rules.geometry import reciprocal

DEPTH, MISSING = "depth", "share missing"
_FEWEST_FEATURES = 20  # with fewer there is no bulk, only the features themselves
_MARKERS = 0.1  # the share of features that differ most, which would explain themselves away
_NEIGHBOURS, _MOST_BANDS = 50, 40  # enough in a band of abundance that no marker decides it
_EQUAL_TOTALS = 1e-3  # rounding leaves the totals of proportions this far apart


def level_steps(values: Floats, classes: Integers, gaps: bool) -> Steps[dict[str, Floats]]:
    """Each sample's depth, where 1 is usual, and its share missing, on the bulk of the features.

    A table that is centred on zero has no depth, and nor has one whose totals are all equal.
    """
    (n, p), members = values.shape, members_of(classes)
    if p < _FEWEST_FEATURES:
        return {}
    shares, gap_shares, means, spreads = np.zeros((4, p))
    for block in column_blocks(values):
        rows, features = standardised(values[:, block])
        shares[block] = squares(rows, members).share
        means[block], spreads[block] = features.means, features.spreads
        if gaps:
            gap_shares[block] = squares(np.isnan(values[:, block]) * 1.0, members).share
        yield block.stop / p / 2
    weights, gap_bulk = _bulk(shares) * reciprocal(spreads), _bulk(gap_shares)
    sums, counts, absent = np.zeros((3, n))
    for block in column_blocks(values):
        present = ~np.isnan(values[:, block])
        sums += np.where(present, values[:, block] - means[block], 0) @ weights[block]
        counts += present @ (weights[block] > 0).astype(float)
        absent += ~present @ gap_bulk[block].astype(float)
        yield (1 + block.stop / p) / 2
    found = {MISSING: absent / gap_bulk.sum()} if gaps else {}
    totals, sizes = np.nansum(values, axis=1), (np.abs(means) * weights)[weights > 0]
    amounts = np.fmin.reduce(values, axis=None) >= 0 or (len(sizes) and np.median(sizes) > 1)
    if amounts and len(sizes) and np.ptp(totals) > _EQUAL_TOTALS * np.abs(totals).max():
        found[DEPTH] = 1 + sums * reciprocal(counts) / sizes.mean()
    return found


def _bulk(shares: Floats) -> Flags:
    bulk = np.ones(len(shares), bool)
    bulk[best(shares, int(_MARKERS * len(shares)))] = False
    return bulk


def levelled(values: Floats, abundances: Floats, classes: Integers | None = None) -> Floats:
    """Each value less what its sample has in features of about the same abundance. Gaps stay.

    With `classes`, the features that then differ most take no part in that level.
    """
    least = np.fmin.reduce(values, axis=None)
    offsets = np.log(values) if least > 0 else values.copy()
    means = np.nansum(offsets, axis=0) * reciprocal((~np.isnan(offsets)).sum(axis=0))
    offsets -= means
    if least == 0 and not np.isin(values, (0, 1)).all():  # counts, whose zeros have no log
        offsets *= reciprocal(means)
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    order = np.argsort(abundances, kind="stable")
    for band in np.array_split(order, np.clip(len(order) // _NEIGHBOURS, 1, _MOST_BANDS)):
        rows, trend = offsets[:, band], np.vander(np.linspace(-1, 1, len(band)), 2)
        # A feature that is never there says nothing of the level, but one that always is does.
        used = varies[band] | (means[band] != 0)
        rest = _less_trend(rows, trend, used)
        if classes is not None:
            shares = squares(np.nan_to_num(rest), members_of(classes)).share
            rest = _less_trend(rows, trend, used & _bulk(shares))
        offsets[:, band] = np.where(varies[band], rest, 0 * rows)
    return offsets


def _less_trend(rows: Floats, trend: Floats, used: Flags) -> Floats:
    """Each row less its own least-squares line through the values that it has."""
    weights = ~np.isnan(rows) * used * 1.0
    products = np.einsum("ij,ja,jb->iab", weights, trend, trend, optimize=True)
    lines = np.linalg.pinv(products) @ ((weights * np.nan_to_num(rows)) @ trend)[..., None]
    return rows - lines[..., 0] @ trend.T


def abundances_of(values: Floats) -> Floats:
    """A gap counts as the least value: near a limit of detection, the others say too little."""
    return np.nan_to_num(values, nan=np.fmin.reduce(values, axis=None)).mean(axis=0)
