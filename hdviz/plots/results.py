"""A plot takes the arguments of a computation, or the table that it gave."""

from collections.abc import Iterable

import pandas as pd

from hdviz.errors import InputError


def is_table(given: object, source: str, needs: Iterable[str]) -> bool:
    """A table must have what the plot `needs`, as columns or in its `attrs`."""
    if not isinstance(given, pd.DataFrame):
        return False
    if any(name not in given and name not in given.attrs for name in needs):
        raise InputError(
            f"This table is not what {source} returned. Give that, or the arguments of {source}.",
            code="wrong_type",
        )
    return True
