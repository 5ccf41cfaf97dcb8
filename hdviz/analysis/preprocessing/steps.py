"""The preprocessing steps, in the order in which they run."""

from dataclasses import dataclass

import numpy as np

from hdviz.analysis.checks.cells import medians
from hdviz.analysis.checks.data_check import WELL_MEASURED
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.preprocessing.declaration import Option, step
from hdviz.analysis.preprocessing.ranks import ranks
from hdviz.analysis.preprocessing.summary import FeatureSummary, standardised
from hdviz.arrays import Flags, Floats
from hdviz.model.parts import Number
from hdviz.phrases import percent
from hdviz.rules.geometry import reciprocal

_MILLION, _MEDIAN = 1e6, 1e3  # far above the 1 that the log adds


def _log(rows: Floats) -> Floats:
    return np.sign(rows) * np.log1p(np.abs(rows)) / np.log(2)


def _standard(rows: Floats) -> Floats:
    return np.where(np.isnan(rows), np.nan, standardised(rows.T)[0].T)


def _by_total(rows: Floats) -> Floats:
    return rows * (_MILLION * reciprocal(np.nansum(np.abs(rows), axis=1, keepdims=True)))


def _by_median(rows: Floats) -> Floats:
    return (
        rows * (_MEDIAN * reciprocal(medians(np.where(rows == 0, np.nan, np.abs(rows)).T)))[:, None]
    )


def _complete_enough(features: FeatureSummary, most: float) -> Flags:
    """Never none: if every feature is too sparse, the most complete stay."""
    overall = features.present >= min(1 - most - 1e-9, features.present.max())
    return overall | (features.present_in_a_class >= max(1 - most, WELL_MEASURED) - 1e-9)


def _describe_gaps(most: float, samples: Samples) -> str:
    dropped = (
        f"A feature missing in over {percent(most)} of a training set was dropped, unless it was "
        f"present in {percent(max(1 - most, WELL_MEASURED))} of one class. "
    )
    filled = f"Missing values ({samples.missing:,}) were replaced by the feature's training mean."
    return f"{dropped if most < 1 else ''}{filled}" if samples.missing else ""


def _describe_selection(count: int, samples: Samples) -> str:
    fewer = count < samples.values.shape[1]
    return f"Features were ranked by the F statistic and the top {count:,} kept." if fewer else ""


@dataclass(kw_only=True, eq=False, repr=False)
class Keywords:
    """Each field is a step, and so a keyword of both classifiers and a control on the page."""

    log: bool | str = step(
        False,
        "Log transform",
        "log2",
        {
            False: Option("None"),
            True: Option(
                "For counts and intensities",
                "Each value x was replaced by sign(x)·log2(1 + |x|).",
                _log,
            ),
            "proportions": Option(
                "For proportions",
                "Each value x was replaced by sign(x)·log2(1 + 1,000,000·|x|).",
                lambda rows: _log(_MILLION * rows),
            ),
        },
        "x becomes log₂(1 + x), with its sign. Proportions are first put in parts per million.",
    )
    normalise: str | None = step(
        None,
        "Normalise each sample",
        "normalise",
        {
            None: Option("None"),
            "total": Option(
                "By its total",
                "Each sample was scaled to a total of one million.",
                _by_total,
                whole_rows=True,
                first=True,
            ),
            "median": Option(
                "By its median",
                "Each sample was scaled so that the median of its non-zero values was 1,000.",
                _by_median,
                whole_rows=True,
                first=True,
            ),
            "standard": Option(
                "Mean 0, variance 1",
                "Each sample was centred and scaled to unit variance.",
                _standard,
                whole_rows=True,
            ),
            "rank": Option(
                "Ranks",
                "Each sample was replaced by the ranks of its values.",
                ranks,
                whole_rows=True,
            ),
        },
        "A total or a median evens out depth or loading, and comes before the log.",
    )
    max_missing: float = step(
        0.5,
        "Leave out features that are missing in more than",
        "max_missing",
        Number("Share missing", 0, 1, (0, 1), 0.05, percent=True),
        "100% keeps them all. One that is well measured in some class stays anyway.",
        keeps=_complete_enough,
        sentence=_describe_gaps,
        for_gaps=True,
    )
    scale: bool = step(
        False,
        "Scale each feature",
        "scaled",
        {False: Option("No"), True: Option("Yes", "Each feature was scaled to unit variance.")},
        "Gives every feature a variance of 1, so that large ones do not dominate.",
        weighs=lambda features, _: reciprocal(features.spreads),
    )
    # The one step that compares the classes, so each learner repeats it in its own inner folds.
    select: int | None = step(
        None,
        "Features to keep (0 for all)",
        "select",
        Number("Features to keep", 1, 10**12, (1, 1000), 10, whole=True),
        "Those with the largest F statistic are chosen afresh in each fold.",
        sentence=_describe_selection,
    )
