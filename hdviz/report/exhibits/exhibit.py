"""One chart, table or sentence, with the work that it waits for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from hdviz.charts.style import Figure
from hdviz.errors import Note
from hdviz.jobs import Job

# A tuple holds warnings.
Content: TypeAlias = Figure | pd.DataFrame | str | tuple[Note, ...]


@dataclass(frozen=True)
class Exhibit:
    """`build` takes the values of the `jobs`. A chart has a `height`, in pixels.

    An `early` one is built again as each job finishes, and reads the jobs for itself. An
    `optional` one stays out of sight until its jobs have finished, and for good if it is empty.
    """

    title: str
    caption: str
    build: Callable[..., Content | None]
    jobs: Sequence[Job[Any]]
    height: int = 0
    early: bool = False
    optional: bool = False
    wide: bool = False  # in the report, where one with a title is otherwise half as wide
    rows: Sequence[Any] = ()  # the names down its side, which can be drawn before the rest

    def content(self) -> Content | None:
        """None while there is nothing to show yet."""
        if self.early:
            return self.build()
        values = [job.value for job in self.jobs]
        return None if any(value is None for value in values) else self.build(*values)

    @property
    def problem(self) -> str:
        return "" if self.early else next((job.problem for job in self.jobs if job.problem), "")


def is_empty(content: Content | None) -> bool:
    return content is None or not len(content)


def rows_height(rows: int) -> int:
    return max(290, 70 + 30 * rows)
