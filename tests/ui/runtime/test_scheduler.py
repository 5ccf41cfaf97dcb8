import threading
import time

from hdviz.ui.runtime import scheduler


def test_slow_work_waits_for_a_first_chart_and_then_goes_on(monkeypatch):
    monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 60)
    waiting, worked = threading.Event(), threading.Event()

    def slow_visitor():
        with scheduler.new_run():
            scheduler.first_chart_sent()
            scheduler.take_turn(waiting.set)
            worked.set()

    with scheduler.new_run():
        thread = threading.Thread(target=slow_visitor)
        thread.start()
        assert waiting.wait(30)
        assert not worked.wait(0.2)
        assert scheduler.first_chart_sent()
        assert worked.wait(30)
        assert not scheduler.first_chart_sent()
    thread.join()


def test_a_run_stuck_in_one_step_does_not_hold_up_the_others(monkeypatch):
    monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(scheduler, "AT_ONCE", 1)
    worked = threading.Event()

    def other_visitor():
        with scheduler.new_run():
            scheduler.take_turn(lambda: None)
            worked.set()

    with scheduler.new_run():
        scheduler.take_turn(lambda: None)
        threading.Thread(target=other_visitor).start()
        assert worked.wait(30)


def test_two_runs_work_side_by_side_and_a_third_waits(monkeypatch):
    monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 60)
    working, done = threading.Semaphore(0), threading.Event()

    def visitor():
        with scheduler.new_run():
            scheduler.first_chart_sent()
            scheduler.take_turn(lambda: None)
            working.release()
            done.wait()

    for _ in range(3):
        threading.Thread(target=visitor).start()
    started = [working.acquire(timeout=seconds) for seconds in (30, 30, 0.2)]
    done.set()
    assert started == [True, True, False]
    assert working.acquire(timeout=30)


def test_a_short_job_overtakes_a_long_one(monkeypatch):
    monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(scheduler, "TURN_SECONDS", 0)
    monkeypatch.setattr(scheduler, "LONG_SECONDS", 0.5)
    steps, under_way, done = [], threading.Event(), threading.Event()

    def long_job():
        with scheduler.new_run():
            scheduler.first_chart_sent()
            while not done.is_set():
                scheduler.take_turn(lambda: None)
                steps.append("long")
                time.sleep(0.02 if under_way.is_set() else 1)
                under_way.set()

    thread = threading.Thread(target=long_job)
    thread.start()
    under_way.wait()
    with scheduler.new_run():
        scheduler.first_chart_sent()
        for _ in range(5):
            scheduler.take_turn(lambda: None)
            steps.append("short")
            time.sleep(0.01)
    done.set()
    thread.join()
    # The long job may finish the step that it had begun.
    assert steps[steps.index("short") :][:6].count("short") == 5


def started(visitor):
    """Runs a visitor in a thread. The event is set once they have got through."""
    through = threading.Event()

    def run():
        with scheduler.new_run():
            visitor()
            through.set()

    threading.Thread(target=run).start()
    return through


def test_a_frame_waits_for_the_one_before_and_slow_work_for_neither(monkeypatch):
    monkeypatch.setattr(scheduler, "FRAME_SECONDS", 60)
    monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 60)
    with scheduler.new_run():
        scheduler.await_frame()
        second = started(scheduler.await_frame)
        assert started(scheduler.checkpoint).wait(30)
        assert not second.wait(0.2)
        scheduler.stand_by(0)
        assert second.wait(30)


def test_a_costly_frame_does_not_stall_other_drags():
    with scheduler.new_run():
        scheduler.await_frame()
        assert started(scheduler.await_frame).wait(30)
