"""One chart, table or sentence, with the work that it waits for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from hdviz.charts.style import Figure
from hdviz.jobs import Job

Content: TypeAlias = Figure | pd.DataFrame | str


@dataclass(frozen=True)
class Panel:
    """`build` takes the values of the `jobs`. A chart has a `height`, in pixels.

    An `early` one is built again as each job finishes, and reads the jobs for itself.
    """

    title: str
    caption: str
    build: Callable[..., Content | None]
    jobs: Sequence[Job[Any]]
    height: int = 0
    early: bool = False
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


def rows_height(rows: int) -> int:
    return max(290, 70 + 30 * rows)
