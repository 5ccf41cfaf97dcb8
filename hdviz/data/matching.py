"""Matching the features of new samples to those of the training data."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from hdviz.data.headings import made_unique
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import named


@dataclass(frozen=True, eq=False)
class Matched:
    """A table with exactly the wanted columns, the names that it lacked, and those passed over."""

    features: pd.DataFrame
    absent: tuple[object, ...] = ()
    ignored: tuple[object, ...] = ()

    @property
    def notes(self) -> tuple[Note, ...]:
        lacking = f"{_lacking(self.absent, self.features.shape[1])} They count as missing."
        extra = f"Features that the training data lack are ignored: {named(self.ignored)}."
        return (
            *([Note(lacking, code="absent_features")] if self.absent else []),
            *([Note(extra, code="ignored_features")] if self.ignored else []),
        )


def match_columns(
    features: pd.DataFrame,
    wanted: Iterable[object],
    *,
    allow_absent: bool | None = False,
    missing: Iterable[object] = (),
) -> Matched:
    """The columns called `wanted`, in that order, with the marks in `missing` made NaN.

    Names are compared as text. A repeated name is matched by occurrence, so the second "g" of a
    DataFrame is the "g (2)" of a file that was read. A caller that has no `allow_absent` of its
    own gives None, and the error then does not suggest it.
    """
    names = wanted if isinstance(wanted, pd.Index) else pd.Index(list(wanted))
    if features.columns.equals(names):
        return Matched(_without_marks(features, missing))
    ours, theirs = _keys(names), _keys(features.columns)
    absent, ignored = tuple(names[~ours.isin(theirs)]), tuple(features.columns[~theirs.isin(ours)])
    if absent and (len(absent) == len(names) or not allow_absent):
        helps = allow_absent is not None and len(absent) < len(names)
        other_way = (", or set ", Argument("allow_absent")) if helps else ()
        raise InputError(
            _lacking(absent, len(names)),
            f" They have {named(ignored)} instead." if ignored else "",
            " Name the features as in the training data",
            *other_way,
            ".",
            code="absent_features",
        )
    chosen = features.set_axis(theirs, axis=1).reindex(columns=ours).set_axis(names, axis=1)
    return Matched(_without_marks(chosen, missing), absent, ignored)


def _keys(names: pd.Index) -> pd.Index:
    return pd.Index(made_unique(list(map(str, names.tolist()))), dtype=object)


def _lacking(absent: tuple[object, ...], count: int) -> str:
    return f"The new samples lack {len(absent):,} of {count:,} features: {named(absent)}."


def _without_marks(features: pd.DataFrame, missing: Iterable[object]) -> pd.DataFrame:
    if not (marks := list(missing)):
        return features
    return features.mask(features.isin([*marks, *numeric_marks(marks)]))


def numeric_marks(marks: Iterable[object]) -> list[float]:
    """The marks of a missing value that are numbers, such as "-999"."""
    numbers = []
    for mark in marks:
        with suppress(ValueError):
            numbers.append(float(str(mark).replace("−", "-")))
    return numbers
