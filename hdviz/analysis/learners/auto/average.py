"""The automatic rule: try many distance rules on the training data, and average the good ones.

The average is itself a short formula in each form of the data, so it needs no training sample.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from hdviz.analysis.blocks import blocks, by_rows
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.auto.candidates import (
    INNER_FOLDS,
    Candidate,
    InnerFolds,
    candidate_steps,
    separation_steps,
)
from hdviz.analysis.learners.auto.choice import STANDARD_ERRORS, Contest, Ensemble, contrasts
from hdviz.analysis.learners.auto.forms import (
    FORM_NAMES,
    GIVEN,
    RANKED,
    Form,
    FormTable,
    restore_sizes,
    scaled_steps,
    tamed_steps,
)
from hdviz.analysis.learners.trainer import Trained, Trainer
from hdviz.analysis.preprocessing.pipeline import Preprocessing, best
from hdviz.analysis.preprocessing.ranks import ranks
from hdviz.arrays import Floats, Integers
from hdviz.progress import Steps, part
from hdviz.rules.catalog import RULES
from hdviz.rules.geometry import squared_norms

# Folds that are visited again, as in a permutation test, keep their forms up to this many numbers.
_CACHED_NUMBERS = 32_000_000
_SCALED = "scaled"  # no candidate's form: panels are chosen on it


def describe_auto(select: int | None) -> str:
    """The method, for a paper."""
    ranked = "" if select else ", and to ranks within each sample"
    return (
        "The classifier was a weighted average of candidate rules: the bias-corrected distance "
        "rule, the geometric rule, and the bias-corrected rule in two ridge-regularised "
        "Mahalanobis metrics, applied to the values as given, to scaled values compressed by an "
        f"inverse hyperbolic sine{ranked}, with the features weighted equally or chosen and "
        "weighted by a moderated F statistic. Each candidate was judged by its balanced error in "
        f"an inner {INNER_FOLDS}-fold cross-validation that repeated the choice of features. One "
        "that was t paired standard errors behind the best had the weight exp(−t²), or none past "
        f"t = {STANDARD_ERRORS:g}, tripled if it chose no features."
    )


@dataclass(frozen=True, eq=False)
class Term:
    """What one form adds to the scores: z·coefficients + ‖z‖²·curvature."""

    form: Form
    coefficients: Floats  # (features, k)
    curvature: Floats  # (k,)


@dataclass(frozen=True, eq=False)
class Average:
    """The fitted automatic rule. Its scores are in units of the spread of held-out scores."""

    terms: tuple[Term, ...]
    offsets: Floats
    choice: Ensemble

    @property
    def columns(self) -> Integers | None:
        """The features that it reads; None if it needs whole rows."""
        if any(term.form.kind == RANKED for term in self.terms):
            return None
        return np.unique(np.concatenate([term.form.columns for term in self.terms]))

    def scores(self, table: Floats) -> Floats:
        """(m, k) for rows after the per-sample steps."""
        scores = np.tile(self.offsets, (len(table), 1))
        for rows in blocks(len(table), table.shape[1], least=4):
            for term in self.terms:
                z = term.form(self._read(term, table[rows]))
                scores[rows] += z @ term.coefficients + squared_norms(z)[:, None] * term.curvature
        return scores

    @staticmethod
    def _read(term: Term, rows: Floats) -> Floats:
        return ranks(rows).astype(np.float32) if term.form.kind == RANKED else rows


class _Tried(NamedTuple):
    form: Form
    candidates: list[Candidate]
    means: Floats  # (k, features)


class AutoTrainer(Trainer):
    """Work that does not depend on the classes is shared between calls."""

    def __init__(self, samples: Samples, preprocessing: Preprocessing) -> None:
        super().__init__(samples, preprocessing)
        self._ranks: Floats | None = None
        self._seen: set[int] = set()
        self._cache: dict[tuple[str, bytes], list[FormTable]] = {}
        self._room = _CACHED_NUMBERS

    def fit_steps(self, classes: Integers, train: Integers) -> Steps[Trained]:
        table = yield from part(self.table_steps(), 0, 0.05)
        inner = InnerFolds(classes[train], self.samples.subjects[train])
        columns = self._usable(table, train)
        if self.preprocessing.select:  # ranks need whole rows, which would defeat a small panel
            columns, panels = yield from part(self._panels(train, columns, inner), 0.05, 0.5)
            forms = self._forms(GIVEN, train, columns)
            tried = yield from part(_try(forms, inner, panels), 0.55, 0.45)
        else:
            tried = yield from part(_try(self._shared(GIVEN, train, columns), inner), 0.05, 0.55)
            tried += yield from part(_try(self._shared(RANKED, train, columns), inner), 0.6, 0.4)
        return _combine(tried, inner, table.shape[1])

    def _usable(self, table: Floats, train: Integers) -> Integers:
        if not self.samples.missing:
            return np.arange(table.shape[1])
        counts = len(train) - np.isnan(table)[train].sum(axis=0)
        return np.flatnonzero(self.preprocessing.complete_enough(counts, len(train)))

    def _panels(
        self, train: Integers, columns: Integers, inner: InnerFolds
    ) -> Steps[tuple[Integers, list[Integers]]]:
        """The features that any training set selects, and each one's positions among those."""
        (scaled,) = yield from part(self._shared(_SCALED, train, columns), 0, 0.8)
        statistics, _ = yield from part(separation_steps(scaled.values, inner.members), 0.8, 0.2)
        panels = [best(f, self.preprocessing.width(len(f))) for f in statistics]
        union = np.unique(panels)
        return columns[union], [np.searchsorted(union, panel) for panel in panels]

    def _forms(self, kind: str, train: Integers, columns: Integers) -> Steps[list[FormTable]]:
        """The form `kind`. The given one brings the tamed one, with which it shares its start."""
        table = yield from self.table_steps()
        if kind == RANKED:
            if self._ranks is None:
                self._ranks = yield from part(by_rows(ranks, table, np.float32), 0, 0.5)
            return [(yield from part(scaled_steps(kind, self._ranks, train, columns), 0.5, 0.5))]
        scaled = yield from part(scaled_steps(kind, table, train, columns), 0, 0.5)
        if kind == _SCALED:
            return [scaled]
        tamed = yield from part(tamed_steps(scaled), 0.5, 0.5)
        if not self.preprocessing.scale:
            restore_sizes(scaled)
        return [scaled, tamed]

    def _shared(self, kind: str, train: Integers, columns: Integers) -> Steps[list[FormTable]]:
        """`_forms`, kept from the second time that the same rows ask for them."""
        key = kind, train.tobytes()
        forms = self._cache.get(key) or (yield from self._forms(kind, train, columns))
        size = sum(form.values.size for form in forms)
        if hash(key) in self._seen and key not in self._cache and size <= self._room:
            self._cache[key], self._room = forms, self._room - size
        self._seen.add(hash(key))
        return forms


def _try(
    forms: Steps[list[FormTable]], inner: InnerFolds, panels: list[Integers] | None = None
) -> Steps[list[_Tried]]:
    tables, tried = (yield from part(forms, 0, 0.5)), []
    share = 0.5 / len(tables)
    for number, table in enumerate(tables):
        steps = candidate_steps(table, inner, panels, plain=table.form.kind == GIVEN)
        tried.append(_Tried(table.form, *(yield from part(steps, 0.5 + number * share, share))))
    return tried


def _combine(tried: list[_Tried], inner: InnerFolds, p: int) -> Trained:
    pairs = [(each.form.kind, candidate) for each in tried for candidate in each.candidates]
    held_out = np.array([candidate.held_out for _, candidate in pairs])
    priors = np.array([candidate.prior for _, candidate in pairs])
    contest = Contest(held_out, priors, inner.classes, inner.subjects, inner.held)
    multipliers = contest.multipliers()
    by_form = np.split(multipliers, np.cumsum([len(each.candidates) for each in tried])[:-1])
    terms, separation = [], np.zeros(p)
    for each, shares in zip(tried, by_form, strict=True):
        if shares.any():
            term, used = _term(each, shares)
            terms.append(term)
            gaps = contrasts(each.means.T[used])
            separation[term.form.columns] -= np.einsum("jk,jk->j", term.coefficients, gaps)
    offsets = contrasts(multipliers @ np.array([candidate.offsets for _, candidate in pairs]))
    names = tuple(_name(kind, candidate.name) for kind, candidate in pairs)
    model = Average(tuple(terms), offsets, Ensemble(names, contest.errors, contest.weights))
    return Trained(model, partial(_held_out, contest, inner), separation)


def _term(tried: _Tried, multipliers: Floats) -> tuple[Term, Integers]:
    """The weighted sum of one form's candidates, on the features that they use."""
    k, p = tried.means.shape
    coefficients, curvature, used = np.zeros((p, k)), np.zeros(k), np.zeros(p, bool)
    for candidate, multiplier in zip(tried.candidates, multipliers, strict=True):
        if multiplier:
            coefficients[candidate.positions] += multiplier * candidate.coefficients
            curvature += multiplier * candidate.curvature
            used[candidate.positions] = True
    at = np.flatnonzero(used)
    form = tried.form if used.all() else tried.form.only(at)
    return Term(form, contrasts(coefficients[at]), contrasts(curvature)), at


def _name(kind: str, name: str) -> str:
    return RULES[name].title if name in RULES else f"Distance on {FORM_NAMES[kind]}: {name}"


def _held_out(contest: Contest, inner: InnerFolds) -> tuple[Floats, Integers, Integers]:
    return contest.held_out(), inner.classes, inner.subjects
