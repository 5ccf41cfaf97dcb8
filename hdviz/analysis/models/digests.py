"""Short digests of the training rows, by which a model knows them again without keeping them."""

from hashlib import blake2b

import numpy as np

from hdviz.analysis.blocks import blocks
from hdviz.analysis.models.likeness import evenly
from hdviz.arrays import Floats, Integers

_MOST_FEATURES, _COMPARED_ROWS = 1000, 40
_SURPRISE = 10  # minus the log of the chance that a new sample equals some training row
_FEW_FEATURES = 50


def row_digests(values: Floats, positions: Integers | slice = slice(None)) -> Integers:
    """One number for each row, from its values at `positions`."""
    return _digests(_rounded(values, positions))


def telling_digests(values: Floats, positions: Integers | slice) -> Integers:
    """Sorted, and without rows that another sample could equal by chance, as few genotypes can."""
    compared, found = (
        _rounded(values[evenly(np.arange(len(values)), _COMPARED_ROWS)], positions),
        [],
    )
    for some in blocks(len(values), compared.shape[1]):
        rows = _rounded(values[some], positions)
        equal = np.ones(rows.shape, np.uint8)
        for row in compared:
            equal += rows == row
        surprise = -np.log(equal / np.float32(len(compared) + 1)).sum(axis=1)
        found.append(_digests(rows[surprise > np.log(len(values)) + _SURPRISE]))
    digests, counts = np.unique(np.concatenate(found), return_counts=True)
    # A few features that go together repeat whole patterns, however rare each value is.
    return digests[counts == 1] if compared.shape[1] < _FEW_FEATURES else digests


def _rounded(values: Floats, positions: Integers | slice) -> Floats:
    """To about seven digits, which survive being written as text. All gaps are alike, as are ±0."""
    part = values[:, evenly(np.arange(values.shape[1])[positions], _MOST_FEATURES)]
    fractions, exponents = np.frexp(part)
    return np.where(
        np.isnan(part), np.inf, np.ldexp(fractions.astype("f4").astype(float), exponents) + 0.0
    )


def _digests(rows: Floats) -> Integers:
    parts = (blake2b(row.astype("<f8").tobytes(), digest_size=8).digest() for row in rows)
    return np.frombuffer(b"".join(parts), "<i8")
