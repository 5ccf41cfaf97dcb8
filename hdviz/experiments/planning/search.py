"""The search for the cheapest sample sizes that are enough."""

import itertools
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from hdviz.arrays import Flags, Floats, Integers

MOST_PLANNED_SAMPLES = 10**6


def cheapest(meets: Callable[[Integers], Flags], costs: Floats) -> Integers:
    """Search ever finer grids over all sizes but one, and bisect for that one."""
    k = len(costs)
    # Steps to each side. They keep a grid within a few thousand cells, for any number of classes.
    reach = {2: 64, 3: 10, 4: 3, 5: 2}.get(k, 1)
    steps = np.array(list(itertools.product(range(-reach, reach + 1), repeat=k - 1)))
    best = least(lambda n: meets(np.repeat(n[:, None], k, axis=1)), 1, MOST_PLANNED_SAMPLES).repeat(
        k
    )
    ratio = 64 ** (1 / reach)

    def cheaper(heads: Integers) -> Integers:
        """The heads that some last size completes for less than the best so far, completed."""
        most = np.minimum(
            np.ceil((best @ costs - heads @ costs[:-1]) / costs[-1]) - 1, MOST_PLANNED_SAMPLES
        )
        heads, most = heads[most >= 2], most[most >= 2]
        heads = heads[meets(np.column_stack([heads, most]))]
        last = least(
            lambda n: meets(np.column_stack([heads, n])), len(heads), int(most.max(initial=2))
        )
        return np.column_stack([heads, last])

    while True:
        jumps = np.sign(steps) * np.maximum(np.abs(best[:-1] * (ratio**steps - 1)), np.abs(steps))
        heads = np.clip(np.round(best[:-1] + jumps), 2, MOST_PLANNED_SAMPLES).astype(int)
        candidates = np.vstack([best, cheaper(heads)])
        better = candidates[(candidates @ costs).argmin()]
        if better @ costs < best @ costs:
            best = better
        elif (ratio - 1) * best.max() <= 1:
            return best
        else:
            ratio **= 1 / max(2, reach)


def least(meets: Callable[[Integers], Flags], count: int, most: int) -> Integers:
    """For `count` problems at once, the least n from 2 that meets; `most` + 1 if none does."""
    low, high = np.full(count, 1), np.full(count, most + 1)
    while (high - low > 1).any():
        middle = np.maximum((low + high + 1) // 2, 2)
        enough = meets(middle)
        low, high = np.where(enough | (middle == high), low, middle), np.where(enough, middle, high)
    return high


def least_multiple(meets: Callable[[Integers], bool], guess: Integers) -> Integers | None:
    """The smallest sizes that meet in the proportions of a guess, in few tries if it is close."""

    def scaled(largest: int) -> Integers:
        return np.clip(-(-largest * guess // guess.max()), 2, MOST_PLANNED_SAMPLES)

    low, high, step = int(guess.max()) - 1, int(guess.max()), 1
    while not meets(scaled(high)):
        if scaled(high).min() == MOST_PLANNED_SAMPLES:
            return None
        low, high, step = high, high + step, 4 * step
    while low >= 2 and meets(scaled(low)):
        low, high, step = max(low - step, 1), low, 4 * step
    return scaled(bisect_left(range(high), True, low + 1, key=lambda n: meets(scaled(n))))
