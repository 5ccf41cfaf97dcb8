"""How far each feature's class means differ: the parts of its F statistic."""

from typing import NamedTuple

import numpy as np

from hdviz.arrays import Flags, Floats, Integers


class Squares(NamedTuple):
    """Each has the leading axes of the members, and then one for the features."""

    means: Floats  # (..., k, p)
    between: Floats
    within: Floats

    @property
    def share(self) -> Floats:
        """Of the variance that lies between classes. It orders features as F does."""
        total = self.between + self.within
        return np.divide(self.between, total, out=np.zeros_like(total), where=total > 0)


def members_of(classes: Integers, k: int = 0) -> Floats:
    """(..., n) → (..., k, n), 1 where a sample is of a class."""
    return (classes[..., None, :] == np.arange(k or classes.max() + 1)[:, None]).astype(float)


def squares(rows: Floats, members: Floats, present: Flags | None = None) -> Squares:
    """Of roughly centred `rows` (n, p), which are 0 where not `present`, for each labelling."""
    shape, flat = (*members.shape[:-1], -1), members.reshape(-1, len(rows))
    sizes = (flat.sum(axis=1) if present is None else flat @ present).reshape(shape)
    sums = (flat @ rows).reshape(shape)
    means = sums / np.maximum(sizes, 1)
    centre = sums.sum(axis=-2, keepdims=True) / np.maximum(sizes.sum(axis=-2, keepdims=True), 1)
    between = (sizes * (means - centre) ** 2).sum(axis=-2)
    within = members.sum(axis=-2) @ rows**2 - (sums * means).sum(axis=-2)
    return Squares(means, between, np.maximum(within, 0))


def best(statistics: Floats, count: int) -> Integers:
    """The positions of the `count` largest, in order of position. Ties go to the earlier."""
    if count >= len(statistics):
        return np.arange(len(statistics))
    least = np.partition(statistics, -count)[-count]
    found = (statistics >= least).nonzero()[0]
    if len(found) > count:
        tied = (statistics[found] == least).nonzero()[0]
        found = np.delete(found, tied[count - len(found) :])
    return found
