"""The check of a table, as one call."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.cells import (
    Spread,
    column_blocks,
    describe_cells,
    spread_steps,
    wild_cell_steps,
)
from hdviz.analysis.checks.copies import tight_groups
from hdviz.analysis.checks.samples import Samples
from hdviz.arrays import Flags, Floats, Integers
from hdviz.errors import Argument, Note
from hdviz.phrases import counted, named
from hdviz.progress import Stages, Steps, finish
from hdviz.rules.geometry import reciprocal

_MOSTLY, _FEW_GAPS = 0.5, 5  # in a narrow table, a few gaps are already most of a row
WELL_MEASURED = 0.7  # of one class's samples: the usual filter in proteomics
# An outlying sample is this many times as far out as is usual in its class, and that is this many
# robust standard deviations beyond the others, on a log scale.
_TIMES, _DEVIATIONS = 2.5, 7.0
_SD_PER_MAD = 1.4826


@dataclass(frozen=True, eq=False, repr=False)
class DataCheck:
    """What could mislead in a table.

    Attributes
    ----------
    samples : DataFrame
        `sample`, `class`, `missing` (a share), `distance` from the centre of the data (1 is usual
        for its class) and `outlying`.
    features : DataFrame
        `feature`, `missing` (a share), `kept_from` (the lowest `max_missing` that keeps it), and
        whether it is `mostly_missing` and well measured in no class.
    cells : DataFrame
        The wild cells: `sample`, `feature`, `value`, and the range of that feature's other
        values, `usual_low` and `usual_high`.
    copies : DataFrame
        The samples that have a copy: `sample`, `group` and `kind` ("copy" or "near-copy").
    mixtures : tuple
        The samples that were made from others, and so are left out of everything else.
    notes : tuple of Note
        What needs attention; empty for clean data. The note with the code "wild_cells" has the
        `values` to count as missing.

    Examples
    --------
    >>> hdviz.check_data(hdviz.load_example("khan").features)
    63 samples × 2,308 features: nothing needs attention.
    """

    samples: pd.DataFrame
    features: pd.DataFrame
    cells: pd.DataFrame
    copies: pd.DataFrame
    mixtures: tuple[Any, ...]
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        size = f"{counted(len(self.samples), 'sample')} × {counted(len(self.features), 'feature')}"
        if not self.notes:
            return f"{size}: nothing needs attention."
        return "\n".join([f"{size}:", *(f"- {note}" for note in self.notes)])


def check_data(X: Any, y: Any = None, groups: Any = None) -> DataCheck:
    """Look for missing values, outlying samples, wild cells and copied rows.

    Parameters
    ----------
    X : DataFrame or array
        A row for each sample and a column for each feature, with NaN for a missing value.
    y : sequence, optional
        Each sample's class, so that a small, distinct class is not taken for outliers.
    groups : sequence, optional
        Each sample's subject. Copies within one subject need no note.

    Returns
    -------
    DataCheck

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(30, 200))
    >>> X[4, 17] = -999
    >>> check = hdviz.check_data(X)
    >>> check.cells[["sample", "feature", "value"]]
       sample  feature  value
    0       4       17 -999.0
    >>> check.notes[0].values
    (-999.0,)
    """
    samples = Samples.as_given(X, y, groups).settled() if y is None else Samples.of(X, y, groups)
    return finish(check_steps(samples), "Checking the data")


def check_steps(samples: Samples) -> Steps[DataCheck]:
    """`check_data`, in steps."""
    stage = Stages(3)
    values, ids, names = samples.values, samples.ids.to_flat_index(), samples.feature_names
    spread = yield from stage(spread_steps(values))
    rows, columns = yield from stage(wild_cell_steps(values, spread))
    distance = yield from stage(_distance_steps(samples, spread, rows, columns))
    absent = np.isnan(values)
    by_sample = pd.DataFrame(
        {
            "sample": ids,
            "class": samples.labels[samples.classes],
            "missing": absent.mean(axis=1),
            "distance": distance,
            "outlying": _outlying(distance),
        }
    )
    by_feature = pd.DataFrame({"feature": names.to_flat_index(), "missing": absent.mean(axis=0)})
    fewest = np.min(
        [absent[samples.classes == i].mean(axis=0) for i in range(len(samples.labels))], axis=0
    )
    by_feature["kept_from"] = by_feature["missing"].mask(fewest <= 1 - WELL_MEASURED + 1e-9, fewest)
    by_feature["mostly_missing"] = by_feature["kept_from"] > _MOSTLY
    affected, position = np.unique(columns, return_inverse=True)
    others = values[:, affected]
    others[rows, position] = np.nan
    cells = pd.DataFrame(
        {
            "sample": ids[rows],
            "feature": names[columns].to_flat_index(),
            "value": values[rows, columns],
            "usual_low": np.fmin.reduce(others)[position],
            "usual_high": np.fmax.reduce(others)[position],
        }
    )
    wild = [describe_cells(cells, "That can mislead a rule.")] if len(cells) else []
    on_samples = _sample_notes(by_sample, len(names))
    notes = (
        *samples.notes,
        *_group_notes(samples),
        *wild,
        *on_samples,
        *_feature_notes(by_feature),
    )
    assert samples.copies is not None
    return DataCheck(by_sample, by_feature, cells, samples.copies, samples.mixtures, notes)


def _distance_steps(
    samples: Samples, spread: Spread, rows: Integers, columns: Integers
) -> Steps[Floats]:
    """A mean of each sample's scaled deviations, of their roots so that no one cell decides it."""
    values, weights = samples.values, reciprocal(spread.scale)
    total, count = np.zeros((2, len(values)))
    for block in column_blocks(values):
        roots = np.sqrt(np.abs(values[:, block] - spread.centre[block]) * weights[block])
        wild = (columns >= block.start) & (columns < block.stop)
        roots[rows[wild], columns[wild] - block.start] = np.nan
        total += np.nansum(roots, axis=1)
        count += (~np.isnan(roots)).sum(axis=1)
        yield block.start / len(weights)
    distance = (total * reciprocal(count)) ** 2
    usual = pd.Series(distance).groupby(samples.classes).transform("median").to_numpy()
    return distance * reciprocal(usual)


def _outlying(distance: Floats) -> Flags:
    logs = np.log(np.maximum(distance, 1e-3))
    scatter = _SD_PER_MAD * np.median(np.abs(logs))
    return logs > max(np.log(_TIMES), _DEVIATIONS * scatter)


def _group_notes(samples: Samples) -> list[Note]:
    if not (groups := tight_groups(samples.values, samples.classes, samples.subjects)):
        return []
    text = (
        f"{sum(map(len, groups)):,} samples fall into {len(groups):,} tight groups, such as "
        f"{named(samples.ids[groups[0]], 3)}. If each group is one specimen measured many times, "
        "the errors are far too low: set "
    )
    rest = " to say which samples belong together. Real subtypes need no change."
    return [Note(text, Argument("groups"), rest, code="tight_groups")]


def _sample_notes(table: pd.DataFrame, p: int) -> list[Note]:
    notes = []
    if len(far := table[table["outlying"]].sort_values("distance", ascending=False)):
        one = len(far) == 1
        them = "it" if one else "them"
        text = (
            f"{'Sample' if one else 'Samples'} {named(far['sample'], 5)} "
            f"{'lies' if one else 'lie up to'} {far['distance'].max():,.1f} times as far from the "
            f"centre of the data as is usual. Check {them}, or leave {them} out."
        )
        notes.append(Note(text, code="outlying_samples"))
    # Where every sample has many gaps, that is the method and no sample's fault.
    limit = max((1 + table["missing"].median()) / 2, _FEW_GAPS / p)
    if len(sparse := table.loc[table["missing"] > limit, "sample"]):
        text = (
            f"Most values are missing for {named(sparse, 5)}, so little is left to classify "
            f"{'it' if len(sparse) == 1 else 'them'} by."
        )
        notes.append(Note(text, code="mostly_missing_samples"))
    return notes


def _feature_notes(table: pd.DataFrame) -> list[Note]:
    # The reader reports features without any value, and no setting can bring those back.
    if not (table["mostly_missing"] & (table["missing"] < 1)).any():
        return []
    count = int(table["mostly_missing"].sum())
    verb = "is" if count == 1 else "are"
    text = (
        f"{count:,} of {len(table):,} features {verb} missing in over half of the samples and well "
        "measured in no class, and so left out. To keep more, raise "
    )
    return [Note(text, Argument("max_missing"), ".", code="mostly_missing_features")]
