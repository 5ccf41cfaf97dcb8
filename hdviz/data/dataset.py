"""The result of a reading."""

from dataclasses import dataclass, field, replace

import pandas as pd

from hdviz.data.layout import Layout, LeftOut
from hdviz.errors import InputError
from hdviz.phrases import named


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples with their classes, and an account of how they were read.

    Attributes:
        features: Samples × features, as floats with NaN for a missing value. Sample ids and
            feature names are unique strings.
        labels: Each sample's class as a string; missing where it has none.
        subjects: Each sample's subject, if some subject was measured more than once.
        left_out: The rows and columns of the file that are not here.
        notes: Plain text on whatever the reader should check.
        layout: How the file was read.
    """

    features: pd.DataFrame
    labels: pd.Series
    subjects: pd.Series | None = None
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()
    layout: Layout = field(default_factory=Layout)

    @property
    def class_counts(self) -> dict[str, int]:
        return {str(name): int(n) for name, n in self.labels.value_counts().sort_index().items()}

    @property
    def small_classes(self) -> tuple[str, ...]:
        """Classes of one sample, for which the rule cannot estimate tr(S)."""
        return tuple(name for name, count in self.class_counts.items() if count < 2)


def match_features(new: Dataset, training: Dataset, *, allow_absent: bool = False) -> Dataset:
    """`new` with exactly the features of `training`, matched by name and in the same order.

    Features that `new` lacks are an error or, with `allow_absent`, missing values.
    """
    wanted, given = training.features.columns, new.features.columns
    if new.layout.header == training.layout.header == 0:
        return _match_by_position(new, wanted)
    absent, extra = wanted.difference(given, sort=False), given.difference(wanted, sort=False)
    lack = f"The new samples lack {len(absent):,} of {len(wanted):,} features: {named(absent)}."
    if len(absent) == len(wanted) or (len(absent) and not allow_absent):
        instead = f" They have {named(extra)} instead." if len(extra) else ""
        other_way = ", or set allow_absent" if len(absent) < len(wanted) else ""
        raise InputError(f"{lack}{instead} Name the features as in the training data{other_way}.")
    notes = [f"{lack} They count as missing."] if len(absent) else []
    if len(extra):
        notes.append(f"Features that the training data lack are ignored: {named(extra)}.")
    return replace(
        new,
        features=new.features.reindex(columns=wanted),
        left_out=(*new.left_out, *(LeftOut(name, "not a training feature") for name in extra)),
        notes=(*new.notes, *notes),
    )


def _match_by_position(new: Dataset, wanted: pd.Index) -> Dataset:
    if new.features.shape[1] != len(wanted):
        raise InputError(
            f"The new samples have {new.features.shape[1]:,} features, not {len(wanted):,}, and "
            "neither file names them. Give the same features in the same order."
        )
    note = "Neither file names its features, so they are matched by position."
    return replace(new, features=new.features.set_axis(wanted, axis=1), notes=(*new.notes, note))
