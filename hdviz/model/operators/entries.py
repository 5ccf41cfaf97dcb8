"""An array that can be part of a frozen, hashable value."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike

from hdviz.arrays import Floats
from hdviz.caching import cached_property


def eigensystem(matrix: Floats) -> tuple[Floats, Floats]:
    """Largest first. Skewed noise feels a vector's sign, so its first large entry is > 0."""
    values, vectors = np.linalg.eigh(matrix)
    vectors = vectors[:, ::-1]
    first = vectors[(np.abs(vectors) > 1e-6).argmax(axis=0), np.arange(len(values))]
    return np.maximum(values[::-1], 0), vectors * np.sign(first)


class Entries:
    """A read-only copy, compared by a digest of all its bytes."""

    def __init__(self, values: ArrayLike) -> None:
        # Adding zero makes the copy, and turns −0 into 0.
        self.array: Floats = np.add(values, 0.0, dtype=float, order="C")
        self.array.flags.writeable = False

    @cached_property
    def _digest(self) -> tuple[tuple[int, ...], bytes]:
        return self.array.shape, hashlib.sha256(self.array.data).digest()

    @cached_property
    def proportions(self) -> bytes:
        """Equal for arrays that are multiples of one another, to single precision."""
        unit = (self.array / np.abs(self.array).max()).astype(np.float32)
        return hashlib.sha256(unit.data).digest()

    @cached_property
    def eigensystem(self) -> tuple[Floats, Floats]:
        return eigensystem(self.array)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entries) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __repr__(self) -> str:
        return f"<{' × '.join(f'{length:,}' for length in self.array.shape)} numbers>"
