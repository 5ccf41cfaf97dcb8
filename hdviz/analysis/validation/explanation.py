"""Whether the features tell more than the covariates that go with the class."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.covariates.levels import DEPTH, MISSING, abundances_of, levelled
from hdviz.analysis.covariates.screening import (
    Covariate,
    Screening,
    averaged,
    basis_of,
    cells_of,
    screening_steps,
)
from hdviz.analysis.folds import thinned
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.procedure import LARGEST_SYSTEM, Procedure
from hdviz.analysis.preprocessing.summary import standardised
from hdviz.analysis.separation import members_of
from hdviz.analysis.validation.held_out import held_out_steps
from hdviz.analysis.validation.performance import Outcomes, Performance
from hdviz.analysis.validation.schemes import scheme_of
from hdviz.arrays import Floats
from hdviz.progress import Stages, Steps, each

ADDS = 0.025  # one-sided, as the permutation test is where there are batches
# Each pair of samples meets twice in held-out scores, as trainer and trained, which can double
# the variance of a sum over them.
_DEPENDENCE = 2
# Linear rules, which a difference in spread cannot fool: for a thin signal, and for a few markers.
_PROBES = (Procedure("ridge"), Procedure.of("ridge", select=20))
_IN_PROSE = {DEPTH: "each sample's depth", MISSING: "the share of missing values"}


def in_prose(covariate: Covariate) -> str:
    return _IN_PROSE[covariate.name] if covariate.level else f"“{covariate.name}”"


@dataclass(frozen=True, eq=False)
class Explanation:
    """What else could give a result.

    `rivals` are the covariates to name: those that clearly go with the class or, if the features
    add nothing, whichever were allowed for. `p_value` tests whether the features add to them, and
    is None if there was nothing to test. `alone` is how the rivals classify without the features,
    and `baseline` how all the given covariates do, but for consequences of the class.
    """

    screening: Screening
    rivals: tuple[Covariate, ...] = ()
    p_value: float | None = None
    alone: Performance | None = None
    baseline: Performance | None = None

    @property
    def explains(self) -> bool:
        return self.p_value is not None and self.p_value > ADDS

    @property
    def names(self) -> list[str]:
        """Of the rivals, as they stand in a sentence."""
        return list(map(in_prose, self.rivals))

    @property
    def table(self) -> pd.DataFrame:
        """covariate, p_value of its association with the class, consequence, allowed_for."""
        allowed = self.screening.suspects
        rows = [(c.name, c.p_value, c.consequence, c in allowed) for c in self.screening.covariates]
        return pd.DataFrame(rows, columns=["covariate", "p_value", "consequence", "allowed_for"])

    def __repr__(self) -> str:
        return self.table.to_string(index=False, float_format="{:.2g}".format)


def explanation_steps(
    samples: Samples, outcomes: Outcomes, seed: int, consequences: Any, claimed: bool
) -> Steps[Explanation]:
    """The features are put to the test only if the classes would otherwise be `claimed` apart."""
    stage = Stages(4)
    screening = yield from stage(screening_steps(samples, consequences))
    baseline = yield from stage(_alone_steps(samples, screening.given, seed))
    found = Explanation(screening, baseline=baseline)
    if not (claimed and (suspects := screening.suspects)):
        return found
    if any(covariate.level for covariate in screening.clear):
        # The classifier may measure a level better than its covariate does, and so seem to add.
        p_value = yield from stage(_levelled_steps(samples, suspects, seed))
    else:
        p_value = _added(samples, outcomes.ranked.mean(axis=0), suspects)
    rivals = screening.clear or (suspects if p_value > ADDS else [])
    alone = yield from stage(_alone_steps(samples, rivals, seed))
    return replace(found, rivals=tuple(rivals), p_value=p_value, alone=alone)


def _outcome_steps(samples: Samples, table: Floats, rule: Procedure, seed: int) -> Steps[Outcomes]:
    """Of the same samples, described by another table."""
    names = pd.RangeIndex(table.shape[1])
    learner = learner_of(rule, replace(samples, values=table, feature_names=names, missing=0))
    answers = yield from held_out_steps(learner, scheme_of(learner, seed, once=True).draws[0])
    truth = samples.labels, samples.classes, samples.subjects
    return Outcomes(*truth, answers.scores[None], answers.predicted[None])


def _alone_steps(samples: Samples, some: list[Covariate], seed: int) -> Steps[Performance | None]:
    if not some:
        return None
    table = np.hstack([covariate.columns() for covariate in some])[:, :LARGEST_SYSTEM]
    return Performance((yield from _outcome_steps(samples, table, Procedure("regularised"), seed)))


def _levelled_steps(samples: Samples, suspects: list[Covariate], seed: int) -> Steps[float]:
    """Whether the values or the gaps still tell the class once each sample's level is removed."""
    others = [covariate for covariate in suspects if not covariate.level]
    if len(samples.classes) > LARGEST_SYSTEM:
        rows = thinned(samples.classes, LARGEST_SYSTEM, np.random.default_rng(seed))
        samples = samples.only(rows)
        others = [replace(c, values=c.values.iloc[rows]) for c in others]
    values, abundances = samples.values, abundances_of(samples.values)
    tables = [values, ~np.isnan(values) * 1.0] if samples.missing else [values]
    table = np.hstack([standardised(levelled(one, abundances))[0] for one in tables])
    probes = yield from each(_outcome_steps(samples, table, rule, seed) for rule in _PROBES)
    return min(1.0, len(probes) * min(_added(samples, p.leanings[0], others) for p in probes))


def _added(samples: Samples, leanings: Floats, covariates: list[Covariate]) -> float:
    """The one-sided p-value of the class in a regression of held-out scores on the covariates.

    Numbers enter as polynomials, of the degree up to 3 that Akaike's criterion chooses.
    """
    cells = cells_of(samples)
    scores, classes = averaged(leanings, cells), averaged(members_of(samples.classes).T, cells)
    scores, n, fits = scores / (np.abs(scores).max() or 1), len(classes), []
    for degree in (1, 2, 3):
        columns = [np.ones((len(cells), 1)), *(each.columns(degree) for each in covariates)]
        known = basis_of(averaged(np.hstack(columns), cells))
        own, left = (part - known @ (known.T @ part) for part in (classes, scores))
        extra = basis_of(own)
        noise, df = left - extra @ (extra.T @ left), n - known.shape[1] - extra.shape[1]
        if df > 0:
            fits.append((n * np.log((noise**2).sum() + 1e-300) - 2 * df, own, left, noise, df))
    if not fits:
        return 1.0
    _, own, left, noise, df = min(fits, key=lambda fit: fit[0])
    # The larger of the usual variance and one that allows the classes different spreads.
    usual = np.trace(own.T @ own @ noise.T @ noise) / df
    variance = max(usual, ((own * noise).sum(axis=1) ** 2).sum() * n / df, 1e-18)
    return float(stdtr(df, -(own * left).sum() / np.sqrt(_DEPENDENCE * variance)))
