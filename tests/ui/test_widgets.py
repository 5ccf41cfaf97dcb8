import pytest

from hdviz.ui import widgets


def menu(label, key, on_change, value):
    return on_change


@pytest.fixture
def state(monkeypatch):
    monkeypatch.setattr(widgets.st, "session_state", state := {})
    return state


def test_only_a_real_change_is_reported(state):
    heard = []
    report = widgets.control(menu, "Data", "data", "example", heard.append)
    for state["data"] in ("example", "mine", "mine", "example"):
        report()
    assert heard == ["mine", "example"]


def test_a_replaced_control_does_not_report_the_value_of_its_successor(state):
    heard, state["size"] = [], 1.0
    reports = [widgets.control(menu, "Size", "size", shown, heard.append) for shown in (1.0, 4.0)]
    for report in reports:
        report()
    assert state["size"] == 4.0 and not heard
