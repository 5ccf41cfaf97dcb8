import threading
from concurrent.futures import ThreadPoolExecutor

from hdviz.caching import cached_property


def test_one_objects_slow_property_does_not_hold_up_anothers():
    both_inside = threading.Barrier(2)

    class Slow:
        @cached_property
        def place(self):
            return both_inside.wait(timeout=30)

    pair = Slow(), Slow()
    with ThreadPoolExecutor(2) as executor:
        places = list(executor.map(lambda each: each.place, pair))
    assert sorted(places) == [0, 1]
    assert [each.place for each in pair] == places
