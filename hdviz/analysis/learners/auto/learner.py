"""The automatic rule: try many distance rules on the training data, and average the good ones."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hdviz.analysis.blocks import by_rows
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.auto.average import Average, Term
from hdviz.analysis.learners.auto.candidates import (
    Candidate,
    InnerFolds,
    candidate_steps,
    separation_steps,
)
from hdviz.analysis.learners.auto.choice import Contest, Ensemble, contrasts
from hdviz.analysis.learners.auto.forms import (
    FLOORED,
    FORM_NAMES,
    GIVEN,
    RANKED,
    Form,
    FormTable,
    restore_sizes,
    scaled_steps,
    tamed_steps,
)
from hdviz.analysis.learners.learner import OwnLearner, Trained
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.preprocessing.ranks import ranks
from hdviz.analysis.preprocessing.summary import summary_steps
from hdviz.analysis.separation import best
from hdviz.arrays import Floats, Integers
from hdviz.progress import Stages, Steps, each, unshared
from hdviz.rules.catalog import RULES

# Folds that are visited again, as in a permutation test, keep their forms up to this many numbers.
_CACHED_NUMBERS = 32_000_000
_SCALED = "scaled"  # no candidate's form: panels are chosen on it


class _Tried(NamedTuple):
    form: Form
    candidates: list[Candidate]
    means: Floats  # (k, features)


class _Cells(NamedTuple):
    """The part of the table that one fit reads, and the preprocessing's weight for each feature."""

    train: Integers
    columns: Integers
    weights: Floats


class AutoLearner(OwnLearner):
    def __init__(self, procedure: Procedure, samples: Samples) -> None:
        super().__init__(procedure, samples)
        self._ranks: Floats | None = None
        self._seen: set[int] = set()
        self._cache: dict[int, list[FormTable]] = {}
        self._room = _CACHED_NUMBERS

    def fit_steps(self, classes: Integers, train: Integers) -> Steps[Trained]:
        select, gaps = self.preprocessing.select, [FLOORED] if self.samples.missing else []
        # Ranks need whole rows, which would defeat a small panel.
        kinds = [GIVEN, *([] if select else [RANKED]), *gaps]
        stage = Stages(len(kinds) + bool(select))
        cells = yield from unshared(self._cell_steps(classes, train))
        inner, panels = InnerFolds(classes[train], self.samples.subjects[train]), None
        if select:
            cells, panels = yield from stage(self._panel_steps([_SCALED, *gaps], cells, inner))
        tried = []
        for kind in kinds:
            tried += yield from stage(self._try(kind, cells, inner, panels))
        return _combine(tried, inner, len(cells.weights))

    def _cell_steps(self, classes: Integers, train: Integers) -> Steps[_Cells]:
        table = yield from self.table_steps()
        if not self.preprocessing.judges(self.samples):
            return _Cells(train, np.arange(table.shape[1]), np.ones(table.shape[1]))
        features = yield from summary_steps(table, train, classes[train])
        kept, weights = self.preprocessing.judge(features)
        return _Cells(train, np.flatnonzero(kept), weights)

    def _panel_steps(
        self, kinds: list[str], cells: _Cells, inner: InnerFolds
    ) -> Steps[tuple[_Cells, list[Integers]]]:
        """The features that any training set selects, and each one's positions among those."""
        stage, statistics = Stages(2 * len(kinds)), []
        for kind in kinds:
            (form,) = yield from stage(self._shared(kind, cells))
            statistics.append((yield from stage(separation_steps(form.values, inner.members)))[0])
        panels = [best(f, self.preprocessing.width(len(f))) for f in np.max(statistics, axis=0)]
        union = np.unique(panels)
        positions: list[Integers] = [np.searchsorted(union, panel) for panel in panels]
        return cells._replace(columns=cells.columns[union]), positions

    def _try(
        self, kind: str, cells: _Cells, inner: InnerFolds, panels: list[Integers] | None
    ) -> Steps[list[_Tried]]:
        stage = Stages(2)
        tables = yield from stage((self._forms if panels else self._shared)(kind, cells))
        works = (candidate_steps(t, inner, panels, plain=t.form.kind == GIVEN) for t in tables)
        found = yield from stage(each(works))
        return [_Tried(table.form, *result) for table, result in zip(tables, found, strict=True)]

    def _forms(self, kind: str, cells: _Cells) -> Steps[list[FormTable]]:
        """The form `kind`. The given one brings the tamed one, with which it shares its start."""
        table, stage = (yield from self.table_steps()), Stages(2)
        if kind == RANKED:
            if self._ranks is None:
                self._ranks = yield from stage(by_rows(ranks, table, np.float32))
            table = self._ranks
        scaled = yield from stage(scaled_steps(kind, table, cells.train, cells.columns))
        if kind != GIVEN:
            return [scaled]
        tamed = yield from stage(tamed_steps(scaled))
        restore_sizes(scaled, cells.weights[cells.columns])
        return [scaled, tamed]

    def _shared(self, kind: str, cells: _Cells) -> Steps[list[FormTable]]:
        """`_forms`, kept from the second time that the same cells ask for them."""
        key = hash((kind, cells.train.tobytes(), cells.columns.tobytes()))
        forms = self._cache.get(key) or (yield from self._forms(kind, cells))
        size = sum(form.values.size for form in forms)
        if key in self._seen and key not in self._cache and size <= self._room:
            self._cache[key], self._room = forms, self._room - size
        self._seen.add(key)
        return forms


def _combine(tried: list[_Tried], inner: InnerFolds, p: int) -> Trained:
    pairs = [(one.form.kind, candidate) for one in tried for candidate in one.candidates]
    held_out = np.array([candidate.held_out for _, candidate in pairs])
    contest = Contest(held_out, inner.classes, inner.subjects, inner.held)
    multipliers = contest.multipliers()
    by_form = np.split(multipliers, np.cumsum([len(one.candidates) for one in tried])[:-1])
    terms, separation = [], np.zeros(p)
    for one, shares in zip(tried, by_form, strict=True):
        if shares.any():
            term, used = _term(one, shares)
            terms.append(term)
            gaps = contrasts(one.means.T[used])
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
