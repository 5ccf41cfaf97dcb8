"""What a lesson is: a few steps, each a prediction and a picture with one slider."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cachetools import cached

from hdviz.charts.style import Figure
from hdviz.model.scenario import Scenario


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return None


@dataclass(frozen=True)
class Frame:
    """One position of the slider. `facts` are the numbers that the step's sentences quote."""

    name: str
    figure: Figure
    facts: Mapping[str, Any]
    scenario: Scenario | None = None  # what the explorer opens
    link: Mapping[str, str] = field(default_factory=dict)  # the explorer's settings for this frame
    nearest: str = ""  # what the explorer shows instead, if it cannot show this very frame

    def is_called(self, text: str) -> bool:
        """By its name or by its number: 1024 for “1,024”, 1 for “1.0”, and 1e6 for “10⁶”."""
        own = _number(self.name)
        own = self.facts.get("p", math.nan) if own is None else own
        return text == self.name or _number(text) == own


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    """`caption` is filled from each frame's facts, and `answer` from the deciding frame's."""

    key: str  # in links, so it never changes
    setup: str
    question: str
    options: tuple[str, ...]
    right: str
    slider: str
    draw: Callable[[], Iterable[Frame]]
    caption: str
    answer: str
    mathematics: str
    decided_at: str = ""  # the frame that settles the question, if not the last
    page: str = ""  # of the explorer, if one shows the same thing
    link: Mapping[str, str] = field(default_factory=dict)  # that page's own settings

    # There are only so many steps, and a class that arrives together shares one computation.
    @cached({}, condition=threading.Condition())
    def frames(self) -> dict[str, Frame]:
        return {frame.name: frame for frame in self.draw()}

    def deciding_frame(self) -> Frame:
        return self.frames()[self.decided_at or list(self.frames())[-1]]

    def is_decided(self, frame: str) -> bool:
        names = list(self.frames())
        return names.index(frame) >= names.index(self.deciding_frame().name)


@dataclass(frozen=True, eq=False)
class Lesson:
    number: int
    key: str  # in links, so it never changes
    label: str
    title: str
    steps: tuple[Step, ...]
