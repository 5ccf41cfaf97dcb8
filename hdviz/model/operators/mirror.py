"""Even and odd halves of R^p.

A matrix that is unchanged by reversing the coordinates acts on each half alone, so its
eigenproblem splits into two of half the size, for a quarter of the work.
"""

import math

import numpy as np

from hdviz.arrays import Floats

ROOT_HALF = math.sqrt(0.5)


def fold(x: Floats, odd: bool) -> Floats:
    """The coordinates of vectors in an orthonormal basis of one half."""
    p = x.shape[-1]
    front, back = x[..., : p // 2], x[..., ::-1][..., : p // 2]
    if odd:
        return (front - back) * ROOT_HALF
    return np.concatenate([(front + back) * ROOT_HALF, x[..., p // 2 : (p + 1) // 2]], axis=-1)


def unfold(even: Floats, odd: Floats) -> Floats:
    pairs = odd.shape[-1]
    front, back = (even[..., :pairs] + odd) * ROOT_HALF, (even[..., :pairs] - odd) * ROOT_HALF
    return np.concatenate([front, even[..., pairs:], back[..., ::-1]], axis=-1)


def fold_matrix(matrix: Floats, odd: bool) -> Floats:
    """One half of a mirror-symmetric matrix."""
    p = matrix.shape[-1]
    size = p // 2 if odd else (p + 1) // 2
    near, far = matrix[..., :size, :size], matrix[..., :size, ::-1][..., :size]
    half = near - far if odd else near + far
    if p % 2 and not odd:
        half[..., -1, :] *= ROOT_HALF
        half[..., :, -1] *= ROOT_HALF
    return half
