"""Long work as a generator of short steps, whose share done follows from its parts."""

import sys
import time
from collections.abc import Generator, Iterable
from typing import TypeVar

Value = TypeVar("Value")
# Yields the share of the work that is done, and returns the result.
Steps = Generator[float, None, Value]
_QUIET_SECONDS = 3.0  # shorter work needs no bar


def finish(steps: Steps[Value], label: str = "") -> Value:
    """Run all the steps now. With a `label`, long work shows a bar in a terminal or notebook."""
    watched = bool(label) and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    began = time.monotonic()
    try:
        while True:
            share = next(steps)
            if watched and time.monotonic() - began > _QUIET_SECONDS:
                _show(steps, label, share)
    except StopIteration as end:
        return end.value


def _show(steps: Steps[Value], label: str, share: float) -> None:
    """Ends as `next` does, with StopIteration."""
    from tqdm import tqdm

    text = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(None, label, 1, leave=False, initial=share, bar_format=text, miniters=0) as bar:
        while True:
            if bar.update(max(min(next(steps), 1) - bar.n, 0)) and (
                rate := bar.format_dict["rate"]
            ):
                days = (1 - bar.n) / rate / 86400
                bar.bar_format = (
                    text.replace("{remaining}", f"{days:,.0f} days") if days > 2 else text
                )


def _part(steps: Steps[Value], start: float, share: float) -> Steps[Value]:
    """`steps` as the part of a larger work from `start` to `start + share`."""
    while True:
        try:
            yield start + share * next(steps)
        except StopIteration as end:
            return end.value


class Stages:
    """Gives each of `count` parts an equal share, in turn: `yield from stage(steps)`."""

    def __init__(self, count: int) -> None:
        self._share, self._begun = 1 / max(count, 1), 0

    def __call__(self, steps: Steps[Value]) -> Steps[Value]:
        self._begun += 1
        return _part(steps, (self._begun - 1) * self._share, self._share)


def each(works: Iterable[Steps[Value]]) -> Steps[list[Value]]:
    """The results of works of about equal size, done one after another."""
    works = list(works)
    stage, results = Stages(len(works)), []
    for work in works:
        results.append((yield from stage(work)))
    return results


def unshared(steps: Steps[Value]) -> Steps[Value]:
    """For a minor part that comes first: it pauses as often, but takes no share of the whole."""
    return _part(steps, 0, 0)
