"""One point of a line, and the reasons that mechanisms share for giving none."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from hdviz.arrays import Floats
from hdviz.model.setting import Setting

Prepared = TypeVar("Prepared")

SINGULAR = 1e-11  # of the largest eigenvalue; below it, a computed one is mostly rounding
NEARLY_SINGULAR = "a covariance is too close to singular"
FEWEST_TERMS = 8  # the smaller class's samples times the directions of noise
LOST_TO_ROUNDING = "the rule itself would take so small a variance for rounding error"
TOO_FEW = "it needs more samples, or noise in more directions"
UNLIKE = "one population varies far more than another, at least along some directions"
DECISIVE = 10  # standard deviations, past which the shape of a law hardly matters


class NoLineError(Exception):
    """Its text is the reason, as the end of a sentence."""


class Point(NamedTuple):
    errors: Floats | None
    method: str = ""
    reason: str = ""
    # Each population's margin in standard deviations, as its signal and its bias: (2, populations).
    margins: Floats | None = None


def attempt(find: Callable[..., Point], *arguments: object) -> Point:
    try:
        return find(*arguments)
    except NoLineError as reason:
        return Point(None, reason=str(reason))


def points_of(
    settings: Sequence[Setting],
    prepare: Callable[[Setting], Prepared],
    solve: Callable[[list[int], list[Prepared]], Sequence[Point]],
) -> list[Point]:
    """Prepares each setting, and then solves together those that raised no `NoLineError`."""
    points, ready = {}, {}
    for index, setting in enumerate(settings):
        try:
            ready[index] = prepare(setting)
        except NoLineError as reason:
            points[index] = Point(None, reason=str(reason))
    if ready:
        points |= zip(ready, solve(list(ready), list(ready.values())), strict=True)
    return [points[index] for index in range(len(settings))]


def require_gaussian_pair(setting: Setting, fewest: int = 0) -> None:
    if len(setting.sizes) > 2:
        raise NoLineError("it is known only for two populations")
    if not setting.gaussian:
        raise NoLineError("it is known only for Gaussian noise")
    if sum(setting.sizes) < fewest:
        raise NoLineError(f"it needs at least {fewest} samples in all")
