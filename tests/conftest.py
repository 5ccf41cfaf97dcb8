import gc
import os

from hypothesis import HealthCheck, settings

from tests.strength import effort

# The tests run side by side, and threads only slow matrices this small.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=effort(30, 200),
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure():
    gc.set_threshold(100_000)  # the default collects thousands of times while libraries load


def pytest_collection_modifyitems(items):
    """The browser's first, so that one worker has them all, and one browser serves them."""
    items.sort(key=lambda item: item.path.parent.name != "browser")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all the libraries
