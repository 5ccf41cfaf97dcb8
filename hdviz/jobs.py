"""Work that runs in short steps, and that whoever needs its result can take further."""

import threading
import time
from collections import deque
from collections.abc import Callable
from statistics import median
from typing import Any, Generic, TypeVar

from hdviz.errors import InputError, Note
from hdviz.progress import Steps, finish

Value = TypeVar("Value")
# Steps are timed in stretches of at least two ticks of the coarsest clock: 16 ms, on Windows.
_STRETCH_SECONDS = 0.03
# One stretch alone may have met a pause, such as a garbage collection.
_STRETCHES_FOR_A_PACE = 3


class Job(Generic[Value]):
    """Nothing runs until `advance`. It ends with either a `value` or a `problem`.

    `seconds` is its cost on one core, if that is known before it starts; otherwise the cost is
    measured as it runs. `memory` is its peak in bytes and `longest_step` is in seconds, if known.
    """

    def __init__(
        self,
        label: str,
        start: Callable[[], Steps[Value]],
        seconds: float | None = None,
        memory: float = 0,
        longest_step: float = 0,
    ) -> None:
        self.label, self._start = label, start
        self._seconds, self.memory, self.longest_step = seconds, memory, longest_step
        self.approved = False  # whether someone has agreed to wait for it
        self._steps, self._lock = start(), threading.Lock()
        self.value: Value | None = None
        self.problem = Note()
        self.progress = 0.0
        self._paces: deque[float] = deque(maxlen=3 * _STRETCHES_FOR_A_PACE)
        self._spent = self._gained = 0.0  # in the present stretch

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
        """Of processor time, at the usual pace of the latest steps; 0 until that is known."""
        if self._seconds is not None:
            return self._seconds * (1 - self.progress)
        paces = tuple(self._paces)
        return median(paces) * (1 - self.progress) if len(paces) >= _STRETCHES_FOR_A_PACE else 0.0

    def advance(self) -> None:
        with self._lock:
            if self.finished:
                return
            began, before = time.thread_time(), self.progress
            try:
                self.progress = next(self._steps)
            except StopIteration as end:
                self.value, self.progress = end.value, 1.0
            except InputError as error:
                self.problem = error.note
            except BaseException:
                self._steps = self._start()  # a failed or interrupted generator is spent
                raise
            if self.progress > before:
                self._time(time.thread_time() - began, self.progress - before)

    def _time(self, seconds: float, gain: float) -> None:
        self._spent, self._gained = self._spent + seconds, self._gained + gain
        if self._spent >= _STRETCH_SECONDS:
            self._paces.append(self._spent / self._gained)
            self._spent = self._gained = 0.0

    def restart(self) -> None:
        """Let go of all that the unfinished steps hold."""
        with self._lock:
            self._steps = self._start()

    def _to_the_end(self) -> Steps[None]:
        while not self.finished:
            self.advance()
            yield self.progress

    def steps(self) -> Steps[Value]:
        """For another job that waits on this one."""
        yield from (0.0 for _ in self._to_the_end())
        return self.result()

    def result(self) -> Value:
        """Finish now, with a bar in a terminal. A problem is raised as an InputError."""
        finish(self._to_the_end(), self.label.removesuffix("."))
        if self.value is None:
            raise InputError(self.problem, code=self.problem.code, argument=self.problem.argument)
        return self.value
