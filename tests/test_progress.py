import io
import sys

import pytest

from hdviz import progress
from hdviz.progress import Stages, each, finish, unshared


def counting(count):
    for done in range(count):
        yield done / count
    return count


def test_shares_follow_from_the_parts():
    def work():
        stage = Stages(2)
        yield from unshared(counting(2))
        return (yield from stage(each([counting(1), counting(2)]))), (yield from stage(counting(2)))

    assert list(work()) == [0, 0, 0, 0.25, 0.375, 0.5, 0.75]
    assert finish(work()) == ([1, 2], 2)


@pytest.mark.parametrize(
    ("where", "label", "quiet", "shown"),
    [
        ("terminal", "Counting", 0, True),
        ("notebook", "Counting", 0, True),
        ("pipe", "Counting", 0, False),
        ("terminal", "", 0, False),
        ("terminal", "Counting", 60, False),
    ],
)
def test_only_long_work_that_someone_watches_shows_a_bar(where, label, quiet, shown, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: where == "terminal"
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet - 1e-9)
    if where == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", sys)
    assert finish(counting(5), label) == 5
    assert ("Counting" in stream.getvalue() and "left" in stream.getvalue()) == shown
    assert shown or not stream.getvalue()
