from hdviz.ui import widgets


def test_only_a_real_change_is_reported(monkeypatch):
    def menu(label, key, on_change, value):
        return on_change

    heard, state = [], {}
    monkeypatch.setattr(widgets.st, "session_state", state)
    report = widgets.control(menu, "Data", "data", "example", heard.append)
    for state["data"] in ("example", "mine", "mine", "example"):
        report()
    assert heard == ["mine", "example"]
