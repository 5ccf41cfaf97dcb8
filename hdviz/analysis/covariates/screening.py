"""Which covariates go with the class, and so have to be allowed for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.covariates.levels import DEPTH, MISSING, level_steps
from hdviz.analysis.preprocessing.summary import standardised
from hdviz.analysis.separation import members_of
from hdviz.arrays import Floats, Integers
from hdviz.data.quantities import as_dates, as_numbers
from hdviz.errors import InputError, quoted
from hdviz.phrases import named
from hdviz.progress import Steps

# Allowing for a covariate costs little, so that takes less evidence than naming it does.
_SUSPECT, _CLEAR = 0.05, 0.01
_SAMPLES_A_COLUMN = 4  # a regression with fewer fits anything
_OUTCOME = re.compile(
    r"(?<![a-z])(grade|grading|stage|staging|gleason|tnm|outcome|survival|surv|os|pfs|dfs|rfs|dss"
    r"|event|death|dead|died|vital|relapsed?|recurrence|progression|metastas[ie]s|respon(se|der)"
    r"|diagnos[ie]s|dx|disease|severity|subtype|histology|pathology|icd|braak|ecog|follow.?up"
    r"|futime)(?![a-z])|^(status|class|label|group|condition|target|y|[pc] ?[tnm])\d?$"
)
# What people write for a class that has no such thing.
_NOTHING = r"(?i)none|nd|not.applicable|.*\b(normal|healthy|control)\b.*"
# In "weight at diagnosis" or "diagnosis age", the outcome only says when.
_SAYS_WHEN = re.compile(r"(?<![a-z])at(?![a-z]).*|.*(?<![a-z])age(?![a-z]).*")


@dataclass(frozen=True, eq=False)
class Covariate:
    name: str
    values: pd.Series
    p_value: float  # of its association with the class
    consequence: bool  # of the class, and so no explanation of it
    level: bool  # whether it is the depth or the share missing, which hdviz measures itself

    def columns(self, degree: int = 1) -> Floats:
        return columns_of(self.values, degree)


def columns_of(values: pd.Series, degree: int = 1) -> Floats:
    """Standardised regressors: powers of a number, or a column for each level but the first."""
    if not pd.api.types.is_numeric_dtype(values):
        return standardised(members_of(pd.factorize(values, use_na_sentinel=False)[0])[1:].T)[0]
    numbers = values.to_numpy(float, na_value=np.nan)[:, None]
    powers = standardised(numbers)[0] ** np.arange(1, min(degree, values.nunique() - 1) + 1)
    gaps = np.isnan(numbers)[:, np.isnan(numbers).any(axis=0)]
    return standardised(np.hstack([powers, gaps]))[0]


def cells_of(samples: Samples) -> Integers:
    """A code for each subject in each class: rows that share one are averaged before a test."""
    pairs = samples.subjects * len(samples.labels) + samples.classes
    return np.unique(pairs, return_inverse=True)[1]


def averaged(rows: Floats, cells: Integers) -> Floats:
    return pd.DataFrame(rows).groupby(cells).mean().to_numpy()


def basis_of(columns: Floats) -> Floats:
    """Orthonormal columns that span the same."""
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > 1e-9 * max(sizes.max(initial=0), 1)]


@dataclass(frozen=True, eq=False)
class Screening:
    """The covariates that vary, with the most clearly associated first."""

    covariates: tuple[Covariate, ...]
    cells: int
    untested: tuple[str, ...] = ()  # text with too many different values

    @property
    def _rivals(self) -> list[Covariate]:
        return [each for each in self.covariates if not each.consequence]

    @property
    def given(self) -> list[Covariate]:
        """The user's own, but for consequences of the class."""
        return [each for each in self._rivals if not each.level]

    @property
    def clear(self) -> list[Covariate]:
        """Those that go with the class beyond doubt, however many were tried."""
        return [each for each in self._rivals if each.p_value < _CLEAR / len(self._rivals)]

    @property
    def suspects(self) -> list[Covariate]:
        """As many as a regression can hold, but always the first."""
        found = [each for each in self._rivals if each.p_value < _SUSPECT]
        widths = np.cumsum([each.columns().shape[1] for each in found])
        return found[: max(1, int(np.count_nonzero(widths <= self.cells / _SAMPLES_A_COLUMN)))]


def screening_steps(samples: Samples, consequences: Any = None) -> Steps[Screening]:
    """`consequences` is as for `cross_validate`."""
    fields, cells = _usable_fields(samples), cells_of(samples)
    if consequences is None:
        excused = _consequences_among(fields, samples.classes)
    else:
        excused = read_consequences(consequences, samples)
    levels = yield from level_steps(samples.values, samples.classes, bool(samples.missing))
    given = [(name, values, False) for name, values in fields.items()]
    given += [(name, pd.Series(values), True) for name, values in levels.items() if np.ptp(values)]
    classes = averaged(members_of(samples.classes).T, cells)
    found = [
        Covariate(name, values, _association(values, classes, cells), name in excused, level)
        for name, values, level in given
    ]
    others = (
        () if samples.covariates is None else samples.covariates.drop(columns=[*fields]).items()
    )
    untested = tuple(name for name, values in others if values.nunique() > 1)
    return Screening(tuple(sorted(found, key=lambda each: each.p_value)), len(classes), untested)


def _usable_fields(samples: Samples) -> dict[str, pd.Series]:
    """Those that vary and can be tested. A series' name is its title."""
    given = () if samples.covariates is None else samples.covariates.items()
    fields = {name: _testable(values.reset_index(drop=True)) for name, values in given}
    return {n: v for n, v in fields.items() if v is not None and v.nunique(dropna=False) > 1}


def _testable(values: pd.Series) -> pd.Series | None:
    """Many dates count as numbers. Text in which most samples have their own value is a name."""
    many = values.nunique() > len(values) / 3
    if many and not pd.api.types.is_numeric_dtype(values):
        if (dates := as_dates(values)) is not None:
            days = (dates - dates.min()).dt.total_seconds() / 86400
            return days.rename(f"{values.name}, in days from {dates.min():%Y-%m-%d}")
        values = as_numbers(values)
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(float).replace([np.inf, -np.inf], np.nan)
    return None if many else values


def likely_consequences(samples: Samples) -> tuple[str, ...]:
    return _consequences_among(_usable_fields(samples), samples.classes)


def _consequences_among(fields: dict[str, pd.Series], classes: Integers) -> tuple[str, ...]:
    """Those that are named like a grade or an outcome, or that a whole class lacks."""
    return tuple(
        name
        for name, values in fields.items()
        if _OUTCOME.search(_SAYS_WHEN.sub("", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))
        or _a_class_lacks(values, classes)
    )


def _a_class_lacks(values: pd.Series, classes: Integers) -> bool:
    """It has gaps, or else says "none" or "normal" where no other class does."""
    nothing = values.astype("str").str.fullmatch(_NOTHING) & values.notna()
    lacking = (values.isna() | nothing).groupby(classes).transform("all")
    return bool(lacking.any() and not (nothing[lacking].any() and nothing[~lacking].any()))


def covariate_names(samples: Samples) -> list[str]:
    return list(
        dict.fromkeys([*(() if samples.covariates is None else samples.covariates), DEPTH, MISSING])
    )


def read_consequences(given: Any, samples: Samples) -> tuple[str, ...]:
    known = covariate_names(samples)
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if unknown := [name for name in names if str(name) not in known]:
        raise InputError(
            f"consequences holds {quoted(unknown[0])}, which is no covariate. Choose from "
            f"{named(known)}.",
            code="unknown_name",
            argument="consequences",
        )
    return tuple(map(str, names))


def _association(values: pd.Series, classes: Floats, cells: Integers) -> float:
    """Pearson's χ² for levels, and Kruskal and Wallis's for a number: both are one formula.

    A number's square counts too, since one class may have been run in the middle of the others.
    """
    from scipy.special import chdtrc

    numeric = pd.api.types.is_numeric_dtype(values)
    own, p_values = basis_of(classes - classes.mean(axis=0)), []
    for degree in (1, 2) if numeric else (1,):
        columns = averaged(columns_of(values.rank() if numeric else values, degree), cells)
        shared = basis_of(columns - columns.mean(axis=0)).T @ own
        p_values.append(
            chdtrc(shared.size, (len(own) - 1) * (shared**2).sum()) if shared.size else 1
        )
    return float(min(p_values))
