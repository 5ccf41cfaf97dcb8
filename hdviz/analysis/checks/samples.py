"""The one door for samples: numbers are checked, and ids, copies and subjects settled."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.cells import refusal, refuse_uncomputable
from hdviz.analysis.checks.columns import column_codes, covariate_table, ids_of, in_order_of
from hdviz.analysis.checks.copies import find_copies
from hdviz.analysis.checks.mixtures import find_mixtures
from hdviz.arrays import Floats, Integers
from hdviz.data.copies import connected
from hdviz.data.dataset import Dataset, small_classes
from hdviz.data.limits import MAX_VALUES
from hdviz.data.quantities import places
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import counted, named

# Eighth powers of the values have to fit in a float.
LARGEST_VALUE = 1e30
# Squares of the differences between values must not round to zero.
_SMALLEST_RANGE = 1e-140
_NO_BATCH = "not given"


@dataclass(frozen=True, eq=False)
class Samples:
    """A table of numbers with a class for each row. Build it with `Samples.of`."""

    values: Floats  # (n, p), NaN where missing
    classes: Integers  # (n,), positions in `labels`
    subjects: Integers  # (n,), codes from 0; all different without repeated measurements
    labels: pd.Index  # sorted
    ids: pd.Index
    feature_names: pd.Index
    missing: int = 0
    batches: Integers | None = None  # (n,), positions in `batch_names`; None unless two or more
    batch_names: pd.Index = field(default_factory=lambda: pd.RangeIndex(0))
    covariates: pd.DataFrame | None = None
    copies: pd.DataFrame | None = None  # sample, group, kind; None until `settled`
    mixtures: tuple[Any, ...] = ()  # the ids of rows that were left out, as made from the others
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(
        cls, X: Any, y: Any, groups: Any = None, batches: Any = None, covariates: Any = None
    ) -> "Samples":
        """Ready to be validated."""
        if y is None:
            raise InputError(
                "y is missing. Give each sample's class.", code="no_labels", argument="y"
            )
        samples = cls.as_given(X, y, groups, batches, covariates).settled()
        samples._require_two_of_each(" once copied rows count as one")
        return samples

    @classmethod
    def as_given(
        cls, X: Any, y: Any, groups: Any = None, batches: Any = None, covariates: Any = None
    ) -> "Samples":
        """Not yet `settled`, which costs more than a simple rule's fit. Without `y`, one class."""
        values, ids, columns, extent = _read_table(X)
        if 0 < extent < _SMALLEST_RANGE:
            raise InputError(
                f"All values lie within {extent:.1g} of each other, which is too little to compute "
                f"with. Give them in a unit in which they span at least {_SMALLEST_RANGE:g}.",
                code="too_small_values",
                argument="X",
            )
        refuse_uncomputable(values, ids, columns, extent)
        n, missing = len(values), int(np.count_nonzero(np.isnan(values)))
        given = {"y": y, "groups": groups, "batches": batches, "covariates": covariates}
        y, groups, batches, covariates = (in_order_of(ids_of(X), given[x], x) for x in given)
        classes, labels = column_codes([""] * n if y is None else y, n, "label", "y")
        subjects = (
            np.arange(n) if groups is None else column_codes(groups, n, "subject", "groups")[0]
        )
        fields = None if covariates is None else covariate_table(covariates, n)
        samples = cls(values, classes, subjects, labels, ids, columns, missing, covariates=fields)
        if y is not None:
            samples._require_two_of_each()
            require_variation(values)
        return samples if batches is None else samples._in_batches(batches)

    @classmethod
    def made(cls, values: Floats, classes: Integers) -> "Samples":
        """Of independent rows without gaps that hdviz made itself, which need no checks."""
        (n, p), k = values.shape, classes.max() + 1
        return cls(values, classes, np.arange(n), *map(pd.RangeIndex, (k, n, p)))

    @classmethod
    def labelled(cls, data: Dataset) -> "Samples":
        """The rows of a data set that have a class."""
        known = data.labels.notna().to_numpy()
        if not known.any():
            raise InputError(
                "No sample has a class. Set ",
                Argument("label"),
                ", or give a label file.",
                code="no_labels",
            )
        rows = slice(None) if known.all() else known  # a slice copies nothing
        parts = (data.features, data.labels, data.subjects, data.batches, data.covariates)
        return cls.of(*(None if part is None else part.iloc[rows] for part in parts))

    def _in_batches(self, batches: Any) -> "Samples":
        n = len(self.values)
        codes, names = column_codes(batches, n, "batch", "batches", required=False)
        if len(names) > n / 2:  # most samples are alone in theirs, so it is an order of running
            name = str(getattr(batches, "name", None) or "batch")
            order = places(pd.Series(names)).reindex(codes).to_numpy()
            fields = covariate_table(self.covariates, n)
            return replace(
                self, covariates=fields if name in fields else fields.assign(**{name: order})
            )
        if (codes < 0).any():
            codes, names = np.where(codes < 0, len(names), codes), pd.Index([*names, _NO_BATCH])
        return replace(self, batches=codes, batch_names=names) if len(names) > 1 else self

    def settled(self) -> "Samples":
        """Without rows that were made from the others, and with copies counted as one subject."""
        if self.copies is not None:
            return self
        if not (made := find_mixtures(self.values, self.classes)).any():
            return self.with_copies_joined()
        ids = self.ids.to_flat_index()[made]
        text = (
            f"{counted(len(ids), 'sample is', 'samples are')} left out ({named(ids, 3)}): each is "
            "an exact mixture of others of its class, as oversampling or averaging makes them, and "
            "would give away the class of those."
        )
        notes = (*self.notes, Note(text, code="mixtures"))
        rest = replace(self.only(np.flatnonzero(~made)), mixtures=tuple(ids), notes=notes)
        return rest.with_copies_joined()

    def only(self, rows: Integers) -> "Samples":
        """They must hold every class."""
        values, batches, names = self.values[rows], None, self.batch_names[:0]
        if self.batches is not None and np.ptp(self.batches[rows]):
            used, batches = np.unique(self.batches[rows], return_inverse=True)
            names = self.batch_names[used]
        return replace(
            self,
            values=values,
            classes=self.classes[rows],
            subjects=np.unique(self.subjects[rows], return_inverse=True)[1],
            ids=self.ids[rows],
            missing=int(np.count_nonzero(np.isnan(values))),
            batches=batches,
            batch_names=names,
            covariates=None if self.covariates is None else self.covariates.iloc[rows],
        )

    def with_copies_joined(self) -> "Samples":
        if self.copies is not None:
            return self
        exact, groups = find_copies(self.values, self.classes)
        rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
        rows = rows[np.argsort(groups[rows], kind="stable")]
        copies = pd.DataFrame(
            {
                "sample": self.ids.to_flat_index()[rows],
                "group": np.unique(groups[rows], return_inverse=True)[1] + 1,
                "kind": np.where(np.bincount(exact)[exact[rows]] > 1, "copy", "near-copy"),
            }
        )
        subjects = connected(self.subjects, groups)
        # Replicates of a known subject are no news, but a row that is there twice always is.
        if subjects.max() == self.subjects.max() and exact.max() + 1 == len(exact):
            return replace(self, copies=copies)
        note = _describe_copies(copies, self.classes[rows])
        return replace(self, subjects=subjects, copies=copies, notes=(*self.notes, note))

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

    def _require_two_of_each(self, when: str = "") -> None:
        if len(self.labels) < 2:
            raise InputError(
                f"There is only one class, {named(self.labels)}, and classifying needs two "
                "or more. Check the choice of label.",
                code="one_class",
                argument="label",
            )
        if self.subject_counts.min() < 2:  # quicker than naming them
            small = self.labels[small_classes(self.classes, self.subjects)]
            unit = "subject" if self.repeated else "sample"
            which = "Class {} has" if len(small) == 1 else "Classes {} each have"
            raise InputError(
                f"{which.format(named(small))} only 1 {unit}{when}, and a class needs at least 2. "
                f"Add {unit}s or leave the class out.",
                code="small_class",
            )


def class_table(classes: Integers, subjects: Integers) -> Integers:
    """1 where a subject (row) has a sample of a class (column), otherwise 0."""
    table = np.zeros((subjects.max() + 1, classes.max() + 1), dtype=np.int8)
    table[subjects, classes] = 1
    return table


def dense(features: Any) -> Any:
    """A sparse matrix in full, which is refused from its shape. Anything else as it is."""
    if not hasattr(features, "tocsr"):
        return features
    if (size := int(np.prod(features.shape))) > MAX_VALUES:
        raise InputError(
            f"The sparse table has {size:,} cells, and the limit is {MAX_VALUES:,}, zeros "
            "included. Give fewer samples or features.",
            code="too_large",
            argument="X",
        )
    return features.toarray()


def numeric_table(features: Any) -> Floats:
    """Samples × features as floats: missing values pass, infinite ones do not."""
    return _read_table(features)[0]


def _read_table(features: Any) -> tuple[Floats, pd.Index, pd.Index, float]:
    """The values, the names of the rows and of the columns, and the range of the values."""
    named_table, features = isinstance(features, pd.DataFrame), dense(features)
    try:
        table = features.to_numpy(dtype=float, na_value=np.nan) if named_table else features
        values = np.ascontiguousarray(table, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Features must be numbers ({error}). Leave out the others.",
            code="not_numbers",
            argument="X",
        ) from error
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"Features have shape {values.shape}. Give a table with a row for each sample and "
            "a column for each feature.",
            code="wrong_shape",
            argument="X",
        )
    ids, columns = features.axes if named_table else map(pd.RangeIndex, values.shape)
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if max(high, -low) > LARGEST_VALUE:
        beyond = np.argwhere(np.abs(values) > LARGEST_VALUE)
        raise refusal(
            [(ids[row], columns[column], values[row, column]) for row, column in beyond[:1000]],
            f"Values must be within the limit of ±{LARGEST_VALUE:g}; if all are large, rescale.",
        )
    return values, ids, columns, float(high - low)


def require_variation(values: Floats, when: str = "") -> None:
    # The first two rows nearly always settle it.
    if not any((np.fmax.reduce(v) > np.fmin.reduce(v)).any() for v in (values[:2], values)):
        remedy = "Turn that step off." if when else "Check which columns are features."
        raise InputError(
            f"No feature varies across the {len(values):,} samples{when}, so nothing can tell "
            f"the classes apart. {remedy}",
            code="no_variation",
        )


def _describe_copies(copies: pd.DataFrame, classes: Integers) -> Note:
    kinds = " or ".join(sorted({f"{kind[:-1]}ies" for kind in copies["kind"]}))
    example = named(copies.loc[copies["group"] == 1, "sample"], 3)
    count = int(copies["group"].max())
    text = f"Samples {example} are {kinds} of each other, and count as one subject."
    if count > 1:
        text = (
            f"{len(copies):,} samples are {kinds} of each other in {count:,} groups, such as "
            f"{example}. Each group counts as one subject."
        )
    if mixed := int((class_table(classes, copies["group"].to_numpy()).sum(axis=1) > 1).sum()):
        text += f" Their classes differ in {counted(mixed, 'group')}: check the labels."
    return Note(text, code="copies", argument="groups")
