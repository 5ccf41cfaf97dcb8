"""Large tables are worked through in blocks, which bound the memory and the length of a step."""

from collections.abc import Callable

import numpy as np

from hdviz.arrays import Floats
from hdviz.progress import Steps

_NUMBERS = 2**15  # a block and its copies stay in the processor's cache


def blocks(count: int, width: int, numbers: int = _NUMBERS, least: int = 1) -> list[slice]:
    """Slices of `count` lines, each of which holds `width` numbers."""
    step = max(least, numbers // max(width, 1))
    return [slice(start, min(start + step, count)) for start in range(0, count or 1, step)]


def by_rows(step: Callable[[Floats], Floats], table: Floats, kind: type = float) -> Steps[Floats]:
    """A step that looks at one sample at a time, applied to a whole table."""
    result: Floats = np.empty(table.shape, kind)
    for rows in blocks(len(table), table.shape[1], 2**17):
        result[rows] = step(table[rows])
        yield rows.stop / len(table)
    return result
