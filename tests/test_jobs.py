import io
import sys

import pytest

from hdviz import jobs, progress
from hdviz.jobs import Job

WINDOWS_TICK = 1 / 64


def counting(count, step=lambda: None):
    for done in range(count):
        step()
        yield (done + 1) / count
    return count


@pytest.mark.parametrize("tick", [1e-9, WINDOWS_TICK])
@pytest.mark.parametrize("step_seconds", [0.0005, 0.004, 0.02, 0.3])
def test_the_time_left_is_right_on_a_coarse_clock_too(monkeypatch, tick, step_seconds):
    now = [0.0]

    def step():
        now[0] += step_seconds

    monkeypatch.setattr(jobs.time, "thread_time", lambda: now[0] // tick * tick)
    job = Job("Counting.", lambda: counting(100_000, step))
    while now[0] < max(0.3, 5 * step_seconds):
        job.advance()
    assert job.seconds_left == pytest.approx(100_000 * step_seconds - now[0], rel=0.25)


def test_an_interrupted_job_can_be_run_again():
    interruptions = [KeyboardInterrupt]

    def step():
        if interruptions:
            raise interruptions.pop()

    job = Job("Counting.", lambda: counting(3, step))
    with pytest.raises(KeyboardInterrupt):
        job.advance()
    assert job.result() == 3


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_result_shows_a_bar_in_a_terminal_only(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", -1)
    assert Job("Counting.", lambda: counting(4)).result() == 4
    assert ("Counting  25%" in screen.getvalue()) == terminal
