"""The result of a reading."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdviz.data.layout import Layout
from hdviz.data.matching import match_columns
from hdviz.data.reasons import NOT_TRAINED, LeftOut
from hdviz.errors import InputError, Note, quoted, require
from hdviz.phrases import counted, listed, named


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Samples with their classes, and an account of how they were read.

    Attributes
    ----------
    features : DataFrame
        A row for each sample and a column for each feature, as floats with NaN for a missing
        value. Sample ids and feature names are unique strings.
    labels : Series
        Each sample's class as a string; missing where it has none.
    subjects : Series or None
        Each sample's subject, if some subject was measured more than once.
    batches : Series or None
        Each sample's batch, such as its site or plate, if there are two or more; missing where
        the file gives none.
    covariates : DataFrame
        What else describes the samples, such as age, sex or run order, from either file. It is
        indexed like `features`. A column of numbers is of floats, and any other is text.
    left_out : tuple
        The rows and columns of the file that are no samples or features,
        each with a `name` and a `reason`.
    notes : tuple of Note
        What to check, in plain words.
    layout : Layout
        How the file was read. `layout.arguments()` gives the arguments that repeat the reading.

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> data
    Dataset of 63 samples × 2,308 features
    Classes: BL (8), EWS (23), NB (12) and RMS (20)
    >>> X, y = data.features, data.labels
    """

    features: pd.DataFrame
    labels: pd.Series
    subjects: pd.Series | None = None
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[Note, ...] = ()
    layout: Layout = field(default_factory=Layout)
    batches: pd.Series | None = None
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Fields of numbers that were taken for ids, classes or codes. A model may know better.
    other_numbers: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __post_init__(self) -> None:
        # So they follow the features through any choice of samples.
        for name in ("covariates", "other_numbers"):
            if not (table := getattr(self, name)).index.equals(self.features.index):
                object.__setattr__(self, name, table.reindex(self.features.index))

    @property
    def class_counts(self) -> dict[str, int]:
        """The number of samples in each class."""
        return {str(name): int(n) for name, n in self.labels.value_counts().sort_index().items()}

    @property
    def small_classes(self) -> tuple[str, ...]:
        """The classes that are too small to train on, with fewer than two subjects."""
        return tuple(map(str, small_classes(self.labels, self.subjects)))

    def __repr__(self) -> str:
        samples, features = self.features.shape
        classes = [f"{name} ({count:,})" for name, count in self.class_counts.items()]
        unlabelled = int(self.labels.isna().sum())
        unused = (item for item in self.left_out if item.name not in self.covariates)
        parts = {
            "Classes": listed(classes, 12),
            "Unlabelled": unlabelled and counted(unlabelled, "sample"),
            "Subjects": self.subjects is not None and f"{self.subjects.nunique():,}",
            "Batches": self.batches is not None and named(self.batches.dropna().unique()),
            "Covariates": named(self.covariates.columns),
            "Left out": listed((f"{item.name} ({item.reason})" for item in unused), 5),
        }
        return "\n".join(
            [
                f"Dataset of {counted(samples, 'sample')} × {counted(features, 'feature')}",
                *(f"{title}: {text}" for title, text in parts.items() if text),
                *(f"Note: {note}" for note in self.notes),
            ]
        )


def small_classes(labels: ArrayLike, subjects: ArrayLike | None = None) -> list[object]:
    """The classes with fewer than two subjects, whose spread cannot be estimated, sorted.

    Without `subjects`, each sample is its own. Samples without a class are passed over.
    """
    classes = np.asarray(labels)
    members = np.arange(len(classes)) if subjects is None else np.asarray(subjects)
    known = pd.notna(classes)
    pairs = set(zip(classes[known].tolist(), members[known].tolist(), strict=True))
    return sorted(name for name, count in Counter(name for name, _ in pairs).items() if count < 2)


def with_features(data: Dataset, names: pd.Index) -> Dataset:
    """Fields with these names are features, whatever part the reader gave them."""
    back = data.other_numbers.loc[:, data.other_numbers.columns.isin(names.astype(str))]
    if back.columns.empty:
        return data
    features, layout = pd.concat([data.features, back], axis=1), data.layout
    features.attrs = data.features.attrs
    ids = features.index
    if layout.sample_id in back:
        ids = pd.Index([f"sample {n + 1}" for n in range(len(ids))], dtype="str", name=ids.name)

    def unless(name: str | None, column: pd.Series | None) -> pd.Series | None:
        return None if column is None or name in back else column.set_axis(ids)

    return replace(
        data,
        features=features.set_axis(ids),
        labels=data.labels.mask(np.full(len(ids), layout.label in back)).set_axis(ids),
        subjects=unless(layout.subject or layout.sample_id, data.subjects),
        batches=unless(layout.batch, data.batches),
        covariates=data.covariates.drop(columns=back.columns, errors="ignore").set_axis(ids),
        other_numbers=pd.DataFrame(),
        left_out=tuple(item for item in data.left_out if item.name not in back),
    )


def match_features(
    new: Dataset, training: Dataset | Iterable[object], *, allow_absent: bool = False
) -> Dataset:
    """Give new samples exactly the features of the training data, in the same order.

    Features are matched by name, and by position only if neither file names them. What marks a
    missing value in the training file, such as -999, does so in the new samples too.
    They are refused if they were read as another measure, or if features that share a name
    cannot be paired because the order differs.

    Parameters
    ----------
    new : Dataset
        The new samples, from `read_dataset`.
    training : Dataset or list of str
        The training data, or just the names of their features.
    allow_absent : bool, default False
        Count features that `new` lacks as missing values. By default they are an error.

    Returns
    -------
    Dataset
        `new` without the features that `training` lacks. Its notes say what changed.

    Examples
    --------
    >>> training = hdviz.load_example("khan")
    >>> new = hdviz.load_example("khan", part="new")
    >>> hdviz.match_features(new, training).features.shape
    (20, 2308)
    """
    require(new, Dataset, "new", "Give what hdviz.read_dataset returns.")
    if isinstance(training, Dataset):
        wanted, layout = training.features.columns, training.layout
    elif isinstance(training, Iterable) and not isinstance(training, str):
        wanted, layout = pd.Index(list(training)), Layout()
    else:
        text = f"training is {quoted(training)}. Give a Dataset or a list of feature names."
        raise InputError(text, code="wrong_type", argument="training")
    new = with_features(new, wanted) if layout.header != 0 else new
    features, notes = new.features, []
    if new.layout.header == layout.header == 0:
        if features.shape[1] != len(wanted):
            raise InputError(
                f"The new samples have {features.shape[1]:,} features, not {len(wanted):,}, and "
                "neither file names them. Give the same features in the same order.",
                code="feature_count",
            )
        features = features.set_axis(wanted, axis=1)
        text = "Neither file names its features, so they are matched by position."
        notes.append(Note(text, code="matched_by_position"))
    reading = layout.for_new_samples()
    matched = match_columns(features, wanted, allow_absent=allow_absent, training=reading)
    extra = (LeftOut(str(name), NOT_TRAINED) for name in matched.ignored)
    return replace(
        new,
        features=matched.features,
        left_out=(*new.left_out, *extra),
        notes=(*new.notes, *notes, *matched.notes),
    )
