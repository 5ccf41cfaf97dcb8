"""Labelled samples, checked once so that everything downstream can rely on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdviz.arrays import Floats, Integers
from hdviz.data.dataset import Dataset
from hdviz.errors import InputError
from hdviz.phrases import named

# Eighth powers of the values have to fit in a float.
LARGEST_VALUE = 1e30


@dataclass(frozen=True, eq=False)
class Samples:
    """A table of numbers with a class for each row. Build it with `Samples.of`."""

    values: Floats  # (n, p), NaN where missing
    classes: Integers  # (n,), positions in `labels`
    subjects: Integers  # (n,), codes from 0; all different without repeated measurements
    labels: pd.Index  # sorted
    ids: pd.Index
    feature_names: pd.Index
    missing: int

    @classmethod
    def of(cls, features: Any, labels: Any, groups: Any = None) -> "Samples":
        """`labels` and `groups` (each row's subject) go with the rows of `features` in order."""
        values = numeric_table(features)
        n, p = values.shape
        classes, names = _codes(labels, n, "label")
        subjects = np.arange(n) if groups is None else _codes(groups, n, "subject")[0]
        labelled = isinstance(features, pd.DataFrame)
        ids, columns = features.axes if labelled else (pd.RangeIndex(n), pd.RangeIndex(p))
        samples = cls(values, classes, subjects, names, ids, columns, int(np.isnan(values).sum()))
        samples._require_two_of_each()
        require_variation(values)
        return samples

    @classmethod
    def labelled(cls, data: Dataset) -> "Samples":
        """The rows of a data set that have a class."""
        known = data.labels.notna().to_numpy()
        if not known.any():
            raise InputError("No sample has a class. Set label, or give a label file.")
        rows = slice(None) if known.all() else known  # a slice copies nothing
        subjects = None if data.subjects is None else data.subjects.iloc[rows]
        return cls.of(data.features.iloc[rows], data.labels.iloc[rows], subjects)

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.classes)

    @property
    def subject_counts(self) -> Integers:
        """The number of subjects in each class."""
        return class_table(self.classes, self.subjects).sum(axis=0)

    @property
    def repeated(self) -> bool:
        """Whether any subject was measured more than once."""
        return bool(self.subjects.max() + 1 < len(self.subjects))

    def _require_two_of_each(self) -> None:
        if len(self.labels) < 2:
            raise InputError(
                f"There is only one class, {named(self.labels)}, and classifying needs two "
                "or more. Check the choice of label."
            )
        small = self.labels[self.subject_counts < 2]
        if len(small):
            unit = "subject" if self.repeated else "sample"
            which = "Class {} has" if len(small) == 1 else "Classes {} each have"
            raise InputError(
                f"{which.format(named(small))} only 1 {unit}, and a class needs at least 2. "
                f"Add {unit}s or leave the class out."
            )


def class_table(classes: Integers, subjects: Integers) -> Integers:
    """1 where a subject (row) has a sample of a class (column), otherwise 0."""
    table = np.zeros((subjects.max() + 1, classes.max() + 1), dtype=np.int8)
    table[subjects, classes] = 1
    return table


def numeric_table(features: Any) -> Floats:
    """Samples × features as floats: missing values pass, infinite ones do not."""
    try:
        if isinstance(features, pd.DataFrame):
            features = features.to_numpy(dtype=float, na_value=np.nan)
        values = np.ascontiguousarray(features, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Features must be numbers ({error}). Leave out the others.") from error
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"Features have shape {values.shape}. Give a table with a row for each sample and "
            "a column for each feature."
        )
    if max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) > LARGEST_VALUE:
        row, column = np.argwhere(np.abs(values) > LARGEST_VALUE)[0]
        raise InputError(
            f"Sample {row + 1:,} has the value {values[row, column]:g} for feature {column + 1:,}, "
            f"beyond the limit of ±{LARGEST_VALUE:g}. Mark it as missing or rescale the data."
        )
    return values


def require_variation(values: Floats, when: str = "") -> None:
    # The first two rows nearly always settle it.
    if not any((np.fmax.reduce(v) > np.fmin.reduce(v)).any() for v in (values[:2], values)):
        remedy = "Turn that step off." if when else "Check which columns are features."
        raise InputError(
            f"No feature varies across the {len(values):,} samples{when}, so nothing can tell "
            f"the classes apart. {remedy}"
        )


def _codes(column: Any, n: int, what: str) -> tuple[Integers, pd.Index]:
    # A plain list would otherwise turn a missing label among strings into the text "nan".
    entries = pd.Series(column).to_numpy() if isinstance(column, list) else np.asarray(column)
    if entries.shape not in ((n,), (n, 1)):
        raise InputError(f"There are {n:,} samples but {entries.size:,} {what}s. Give one each.")
    codes, names = pd.factorize(entries.ravel(), sort=True)
    if absent := np.count_nonzero(codes < 0):
        raise InputError(
            f"The {what} is missing for {absent:,} of {n:,} samples. Fill it in or leave them out."
        )
    return codes, pd.Index(names)
