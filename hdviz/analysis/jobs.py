"""Work that runs in short steps, and that whoever needs its result can take further."""

import threading
import time
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar

from hdviz.errors import InputError

Value = TypeVar("Value")
# Yields the share of the work that is done, and returns the result.
Steps = Generator[float, None, Value]


class Job(Generic[Value]):
    """Nothing runs until `advance`. It ends with either a `value` or a `problem`."""

    def __init__(self, label: str, start: Callable[[], Steps[Value]]) -> None:
        self.label, self._start = label, start
        self._steps, self._lock = start(), threading.Lock()
        self.value: Value | None = None
        self.problem = ""
        self.progress = self.seconds = 0.0

    @classmethod
    def of(cls, label: str, work: Callable[..., Value], *needs: "Job[Any]") -> "Job[Value]":
        """`work` as one step, given the values of the jobs that it needs."""

        def steps() -> Steps[Value]:
            for job in needs:
                yield from job.steps()
            return work(*(job.result() for job in needs))

        return cls(label, steps)

    @property
    def finished(self) -> bool:
        return self.value is not None or bool(self.problem)

    @property
    def seconds_left(self) -> float:
        """Of processor time, at the pace so far; 0 before there is a pace."""
        return self.seconds * (1 / self.progress - 1) if self.progress else 0.0

    def advance(self) -> None:
        with self._lock:
            if self.finished:
                return
            began = time.thread_time()
            try:
                self.progress = next(self._steps)
            except StopIteration as end:
                self.value, self.progress = end.value, 1.0
            except InputError as error:
                self.problem = str(error)
            except Exception:
                self._steps = self._start()  # a failed generator is spent
                raise
            self.seconds += time.thread_time() - began

    def steps(self) -> Steps[Value]:
        """For another job that waits on this one."""
        while not self.finished:
            self.advance()
            yield 0.0
        return self.result()

    def result(self) -> Value:
        """Finish now. A problem is raised as an InputError."""
        while not self.finished:
            self.advance()
        if self.value is None:
            raise InputError(self.problem)
        return self.value
