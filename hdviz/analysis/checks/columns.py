"""What goes with each row of a table: its class, subject, batch and covariates."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from hdviz.arrays import Integers
from hdviz.errors import InputError
from hdviz.phrases import counted, named


def ids_of(features: Any) -> pd.Index | None:
    return features.index if isinstance(features, pd.DataFrame) else None


def in_order_of(ids: pd.Index | None, given: Any, argument: str) -> Any:
    """Joined by id where both sides have the same ids. Otherwise it goes with the rows in order."""
    if ids is None or not isinstance(given, pd.Series | pd.DataFrame) or given.index.equals(ids):
        return given
    ids, theirs = ids.to_flat_index(), given.index.to_flat_index()
    numbered = any(each.equals(pd.RangeIndex(len(each))) for each in (ids, theirs))
    if not numbered and is_numeric_dtype(ids) != is_numeric_dtype(theirs):
        ids, theirs = _as_numbers(ids), _as_numbers(theirs)
    found = ids.isin(theirs)
    same = len(theirs) == len(ids) and ids.is_unique
    if found.all() and theirs.is_unique and (same or not numbered):
        return given.iloc[theirs.get_indexer(ids)]
    # Rows that were only numbered have no ids, and ids that agree wherever they recur are in order.
    if numbered or len(theirs) != len(ids) or (ids[found] == theirs[found]).all():
        return given
    cause = f"{named(ids[~found], 3)} not in it" if not found.all() else "some of them repeat"
    raise InputError(
        f"{argument} has the ids of X in another order, but cannot be joined by them ({cause}). "
        "Make the ids agree or, to pair the rows in order, give it as an array.",
        code="unmatched_ids",
        argument=argument,
    )


def _as_numbers(ids: pd.Index) -> pd.Index:
    """One reader leaves the id 17 as text, and another makes it a number."""
    numbers = pd.to_numeric(ids.map(str), errors="coerce")
    return ids if numbers.hasnans else numbers


def require_rows(count: int, n: int, what: str, argument: str) -> None:
    if count != n:
        given = counted(count, what, "batches" if what == "batch" else "")
        raise InputError(
            f"There are {n:,} samples but {given}. Give one each.",
            code="wrong_length",
            argument=argument,
        )


def column_codes(
    column: Any, n: int, what: str, argument: str, required: bool = True
) -> tuple[Integers, pd.Index]:
    """Positions in the sorted names, and those names. A gap is refused, or else −1."""
    # A plain list would otherwise turn a missing label among strings into the text "nan".
    entries = pd.Series(column).to_numpy() if isinstance(column, list) else np.asarray(column)
    require_rows(entries.size, n, what, argument)
    require_rows(len(entries), n, what, argument)
    codes, names = pd.factorize(entries.ravel(), sort=True)
    if not (absent := np.count_nonzero(codes < 0)) or not required:
        return codes, pd.Index(names)
    raise InputError(
        f"The {what} is missing for {absent:,} of {n:,} samples. Fill it in or leave them out.",
        code="missing_entries",
        argument=argument,
    )


def covariate_table(given: Any, n: int) -> pd.DataFrame:
    """A column for each field, with the rows numbered."""
    try:
        table = pd.DataFrame(given)
    except (TypeError, ValueError) as error:
        text = f"covariates is not a table ({error}). Give a DataFrame with a column for each."
        raise InputError(text, code="wrong_type", argument="covariates") from error
    if not table.shape[1]:
        return pd.DataFrame(index=pd.RangeIndex(n))
    require_rows(len(table), n, "row of covariates", "covariates")
    if not (names := table.columns.to_flat_index().map(str)).is_unique:
        text = f"Several covariates are called {named(names[names.duplicated()])}. Rename them."
        raise InputError(text, code="repeated_name", argument="covariates")
    return table.set_axis(names, axis=1).reset_index(drop=True).infer_objects()
