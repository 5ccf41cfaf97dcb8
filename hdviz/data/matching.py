"""Matching the features of new samples to those of the training data."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdviz.data import headings
from hdviz.data.layout import PLAIN, Layout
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


def remember_reading(features: pd.DataFrame, layout: Layout, numbered: list[str]) -> None:
    """Note on the table what a model must know of its file. pandas passes `attrs` on.

    `numbered` are the repeated names that the reader made unique.
    """
    # A new file may have other fields around the features, so their ends are kept by name.
    ends = [at for at, given in ((0, layout.first_feature), (-1, layout.last_feature)) if given]
    layout = replace(layout, keep=(*layout.keep, *features.columns[ends]))
    features.attrs["reading"] = layout.for_new_samples().arguments()
    features.attrs |= {"long": layout.shape == "long", "sheet": layout.sheet}
    if numbered:
        features.attrs["numbered"] = [features.columns.get_loc(numbered[-1]), numbered[-1]]


def reading_of(features: object) -> Layout:
    return Layout(**getattr(features, "attrs", {}).get("reading", {}))


def require_same_measure(features: pd.DataFrame, training: Layout) -> None:
    """Values of another kind would get classes that look as sure as any."""
    ours, theirs = training.measure or "", reading_of(features).measure or ""
    kinds = {headings.kind_of_measure(name) for name in (ours, theirs)}
    differences = [
        ("measure", ours, theirs, len(kinds) == 2 and () not in kinds),
        ("sheet", training.sheet, "X", training.sheet and features.attrs.get("sheet") == "X"),
    ]
    for argument, wanted, given, differs in differences:
        if differs:
            raise InputError(
                f"The model was trained on “{wanted}”, but the new samples were read as “{given}”. "
                "Read them again with ",
                *(Argument(argument), f" set to “{wanted}”."),
                code="other_measure",
            )


def require_same_order(features: pd.DataFrame, names: pd.Index, needed: pd.Index) -> None:
    """Only their places tell the features of one name apart, so those must be as in training."""
    columns = features.columns
    at, last = features.attrs.get("numbered", (0, None))
    # Numbered names that were rearranged after the reading have taken their numbers along.
    numbered = last is not None and list(columns[at : at + 1]) == [last]
    if columns.equals(names) or (columns.is_unique and not numbered):
        return
    ours, theirs = _keys(names), _keys(columns)
    stems = theirs.str.replace(r" \(\d+\)$", "", regex=True)
    repeated = stems[stems.duplicated(keep=False) & theirs.isin(_keys(needed))].unique()
    if len(repeated) and not ours[ours.isin(theirs)].equals(theirs[theirs.isin(ours)]):
        raise InputError(
            f"Several features share a name ({named(repeated, 3)}), and the features are in "
            "another order than in the training data, so there is no telling which is which. Put "
            "them in the same order, or name them by unique ids in both files.",
            code="repeated_names",
        )


def match_columns(
    features: pd.DataFrame,
    wanted: Iterable[object],
    *,
    allow_absent: bool | None = False,
    training: Layout = PLAIN,
) -> Matched:
    """The columns called `wanted`, in that order, read as the `training` file was.

    Names are compared as text, and the second "g" of a DataFrame is the "g (2)" of a file that was
    read. A caller that has no `allow_absent` of its own gives None, and the error then does not
    suggest it.
    """
    names = wanted if isinstance(wanted, pd.Index) else pd.Index(list(wanted))
    missing = training.missing_marks
    require_same_measure(features, training)
    require_same_order(features, names, names)
    # A long table that leaves out its zeros has no row for a feature that is always zero.
    sparse = features.attrs.get("long") and "zeros" in (training.gaps, reading_of(features).gaps)
    features = features.fillna(0) if sparse else features
    if features.columns.equals(names):
        return Matched(_without_marks(features, missing))
    ours, theirs = _keys(names), _keys(features.columns)
    absent, ignored = tuple(names[~ours.isin(theirs)]), tuple(features.columns[~theirs.isin(ours)])
    absent = () if sparse and len(absent) < len(names) else absent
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
    gap = 0 if sparse else np.nan
    chosen = features.set_axis(theirs, axis=1).reindex(columns=ours, fill_value=gap)
    return Matched(_without_marks(chosen.set_axis(names, axis=1), missing), absent, ignored)


def others(names: pd.Index, beside: pd.Index) -> tuple[object, ...]:
    """The names that are not among those `beside` them."""
    return () if names.equals(beside) else tuple(names[~_keys(names).isin(_keys(beside))])


def _keys(names: pd.Index) -> pd.Index:
    return pd.Index(headings.made_unique(list(map(str, names.tolist()))), dtype=object)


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
