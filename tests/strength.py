"""`make test` is quick, and `make test-full` gives the same tests many more draws."""

import os


def effort(quick, full):
    return full if os.environ.get("HDVIZ_FULL_TESTS") else quick
