import threading
import time

from hdviz.ui import turns


def test_slow_work_waits_for_a_first_chart_and_then_goes_on(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 60)
    waiting, worked = threading.Event(), threading.Event()

    def slow_visitor():
        with turns.new_run():
            turns.first_chart_sent()
            turns.take_turn(waiting.set)
            worked.set()

    with turns.new_run():
        thread = threading.Thread(target=slow_visitor)
        thread.start()
        assert waiting.wait(30)
        assert not worked.wait(0.2)
        assert turns.first_chart_sent()
        assert worked.wait(30)
        assert not turns.first_chart_sent()
    thread.join()


def test_a_run_stuck_in_one_step_does_not_hold_up_the_others(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0.05)
    worked = threading.Event()

    def other_visitor():
        with turns.new_run():
            turns.take_turn(lambda: None)
            worked.set()

    with turns.new_run():
        turns.take_turn(lambda: None)
        threading.Thread(target=other_visitor).start()
        assert worked.wait(30)


def test_a_short_job_overtakes_a_long_one(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)
    steps, under_way, done = [], threading.Event(), threading.Event()

    def long_job():
        with turns.new_run():
            turns.first_chart_sent()
            while not done.is_set():
                turns.take_turn(lambda: None)
                steps.append("long")
                time.sleep(0.02 if under_way.is_set() else 1)
                under_way.set()

    thread = threading.Thread(target=long_job)
    thread.start()
    under_way.wait()
    with turns.new_run():
        turns.first_chart_sent()
        for _ in range(5):
            turns.take_turn(lambda: None)
            steps.append("short")
    done.set()
    thread.join()
    assert steps[steps.index("short") :][:5] == ["short"] * 5
