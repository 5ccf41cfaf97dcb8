"""Lines of numbers beside the samples, such as a score, that are unlike them."""

import numpy as np
import pandas as pd

from hdviz.arrays import Flags, Integers
from hdviz.data import headings
from hdviz.data.formats.grid import FRACTION, Grid

_SOME_LINES, _SOME_FIELDS = 60, 400
_ANNOTATION = rf".*({headings.MEASURE}|score|prob|length|mass|psm).*"


def unlike_samples(
    grid: Grid,
    lines: Integers,
    fields: Integers,
    names: list[str],
    free: Flags,
    text: Flags,
    sure: Flags | None,
) -> Flags:
    """Which `free` lines are no samples. `sure` are those that the label file names.

    A line whose name is built like the samples' stays. Any other must stand among them, and not
    beyond a line of `text`, and hold values like theirs.
    """
    odd = np.zeros(len(lines), bool)
    numbered = headings.matches(names, r".*\d.*")
    core = _likely_samples(free, numbered, text) if sure is None else sure & free
    if core.sum() < 2 or not (free & ~core).any():
        return odd
    some = np.flatnonzero(core)[:: core.sum() // _SOME_LINES + 1]
    shapes = {headings.shape_of(names[at]) for at in some}
    first, last = np.flatnonzero(core)[[0, -1]]
    suspects = [
        at
        for at in np.flatnonzero(free & ~core).tolist()
        if not (numbered[at] and headings.shape_of(names[at]) in shapes) and not first < at < last
    ][: 5 * _SOME_LINES]
    alike = _values_alike(grid, lines[some], lines[suspects], fields)
    for at, similar in zip(suspects, alike, strict=True):
        apart = text[at:first].any() or text[last:at].any()
        if not grid.flipped:
            odd[at] = not similar and (apart or sure is not None)
            continue
        unnumbered = sure is not None and numbered[core].all() and not numbered[at]
        odd[at] = apart or unnumbered or not similar or headings.is_a(names[at], _ANNOTATION)
    return odd


def _likely_samples(free: Flags, numbered: Flags, text: Flags) -> Flags:
    """Those with a number in their name, if most have one; else most that no text divides."""
    if 2 * (free & numbered).sum() > free.sum():
        free = free & numbered
    stretch = np.cumsum(text)
    sizes = np.bincount(stretch[free], minlength=1)
    return free & (stretch == sizes.argmax()) if 2 * sizes.max() > free.sum() else free


def _values_alike(grid: Grid, core: Integers, others: Integers, fields: Integers) -> Flags:
    if not len(others):
        return np.zeros(0, bool)
    at = np.concatenate([core, others])[:, None], fields[:: len(fields) // _SOME_FIELDS + 1]
    values = pd.DataFrame(grid.numbers[at].T.clip(-1e100, 1e100))
    low, middle, high = values.quantile([0.1, 0.5, 0.9]).to_numpy()
    spread, fractional = high - low, (grid.kinds[at] == FRACTION).any(axis=1)
    ours, theirs = slice(len(core)), slice(len(core), None)
    least, most = np.fmin.reduce(spread[ours]), np.fmax.reduce(spread[ours])
    return (
        (middle[theirs] >= np.fmin.reduce(middle[ours]) - most)
        & (middle[theirs] <= np.fmax.reduce(middle[ours]) + most)
        & (spread[theirs] >= least / 4)
        & (spread[theirs] <= most * 4)
        & np.isin(fractional[theirs], fractional[ours])
    )
