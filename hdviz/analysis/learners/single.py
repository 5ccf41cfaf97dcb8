"""One rule of the catalogue, trained on a study."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hdviz.analysis.blocks import blocks
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import Folds, deal_folds
from hdviz.analysis.learners.calibration import Calibration, calibrate
from hdviz.analysis.learners.learner import Answers, InnerScores, OwnLearner, Trained
from hdviz.analysis.learners.procedure import LARGEST_SYSTEM, Procedure
from hdviz.analysis.preprocessing.pipeline import Transform
from hdviz.arrays import Floats, Integers
from hdviz.caching import cached_property
from hdviz.progress import Steps, finish
from hdviz.rules.catalog import Rule
from hdviz.rules.geometry import (
    Geometry,
    GramSplit,
    MeansSplit,
    central_point,
    inner,
    squared_norms,
)
from hdviz.rules.left_out import left_out_scores
from hdviz.rules.split import Split

_QUERIES_AT_ONCE = 2000
_CACHED_NUMBERS = 4_000_000
_INNER_FOLDS = 5


def _by_gram(rule: Rule, n: int, p: int) -> bool:
    """Whether a Gram matrix both serves the rule and is a small form of an n × p table."""
    return rule.from_gram and n <= min(p, LARGEST_SYSTEM)


@dataclass(frozen=True, eq=False)
class SingleRule:
    """A fitted rule. `points` are the class means if those suffice, or else the training rows."""

    procedure: Procedure
    transform: Transform
    classes: Integers
    points: Floats
    norms: Floats  # of the training rows, squared
    subjects: Integers | None = None  # of the training rows, if some are repeated

    @property
    def columns(self) -> Integers | None:
        kept = self.transform.kept
        return None if isinstance(kept, slice) else kept

    def scores(self, table: Floats) -> Floats:
        # The other rules solve their problem again for each block.
        small = self.procedure.from_means
        parts = (
            blocks(len(table), table.shape[1], least=16)
            if small
            else blocks(len(table), 1, _QUERIES_AT_ONCE)
        )
        return np.vstack([self.scores_at(self.transform(table[rows])) for rows in parts])

    def scores_at(self, queries: Floats) -> Floats:
        """For rows that have been through `transform`."""
        return self.procedure.single.scores(self._split(queries))

    def _split(self, queries: Floats) -> Geometry:
        points, classes = self.points, self.classes
        if self.procedure.from_means:
            return MeansSplit(points, self.norms, classes, queries)
        if _by_gram(self.procedure.single, *points.shape):
            cross = inner(queries, points)
            return GramSplit(self._gram, classes, cross, squared_norms(queries), points.shape[1])
        return Split(points, classes, queries, subjects=self.subjects)

    @cached_property
    def _gram(self) -> Floats:
        return inner(self.points, self.points)


class RuleLearner(OwnLearner):
    """Each fold is split by the cheapest route that leaks nothing."""

    def __init__(self, procedure: Procedure, samples: Samples) -> None:
        super().__init__(procedure, samples)
        self._rule, select = procedure.single, self.preprocessing.select
        self._learns = bool(select) or self.preprocessing.judges(samples)
        self._by_gram = _by_gram(self._rule, *samples.values.shape) and not select
        self._grams: dict[bytes | None, tuple[Floats, int]] = {}
        # Scaling and filling gaps hardly look at the classes, so inner folds may share them.
        self._inner_closed_form = self._rule.from_means and not (select or samples.repeated)
        self.closed_form = self._inner_closed_form and not (self._learns or procedure.targets)

    def fit_steps(self, classes: Integers, train: Integers) -> Steps[Trained]:
        table = yield from self.table_steps()
        own, inner_scores = classes[train], partial(self._inner_scores, classes, train)
        table = table if len(train) == len(table) else table[train]
        if self._rule.from_means and not self._learns:
            return Trained((yield from self._from_means(table, own)), inner_scores)
        transform, rows = self.preprocessing.learn(table, own)
        points = Geometry(own, 0).class_means(rows) if self._rule.from_means else rows
        subjects = self.samples.subjects[train] if self.samples.repeated else None
        model = SingleRule(self.method, transform, own, points, squared_norms(rows), subjects)
        return Trained(model, inner_scores)

    def _from_means(self, table: Floats, classes: Integers) -> Steps[SingleRule]:
        """The same fit, without a copy of the table."""
        origin, layout = central_point(table)[0], Geometry(classes, table.shape[1])
        sums, norms = np.zeros((len(layout.sizes), layout.p)), np.empty(len(table))
        for block in blocks(len(table), table.shape[1], least=8):
            rows = table[block] - origin
            sums += layout.members[:, block] @ rows
            norms[block] = squared_norms(rows)
            yield block.stop / len(table)
        transform = Transform(slice(None), origin, sums.sum(axis=0) / len(table), np.ones(layout.p))
        return SingleRule(self.method, transform, classes, sums / layout.sizes[:, None], norms)

    def _score_steps(
        self, classes: Integers, train: Integers, test: Integers
    ) -> Steps[tuple[Floats, InnerScores]]:
        yield from self.table_steps()
        yield 0.0
        scores = self._rule.scores(self._split(classes, train, test))
        return scores, partial(self._inner_scores, classes, train)

    def left_out(self, classes: Integers, in_full: bool = False) -> Answers:
        rows = np.arange(len(classes))
        scores = left_out_scores(self._rule.scores, self._split(classes, rows, rows[:0]))
        return self._answers(scores, rows, partial(self._inner_scores, classes, rows), in_full)

    def _calibrations(
        self, test: Integers, inner_scores: InnerScores
    ) -> list[tuple[Any, Calibration]]:
        """Inner folds would cost more than the answers, so a few calibrations serve them all."""
        folds, calibrations = self._shared_calibrations
        return [(folds[test] == fold, calibrations[fold]) for fold in np.unique(folds[test])]

    @cached_property
    def _shared_calibrations(self) -> tuple[Integers, list[Calibration]]:
        classes = self.samples.classes
        folds = deal_folds(classes, self.samples.subjects, _INNER_FOLDS)
        return folds, [calibrate(*self._inner_scores(classes, train)) for train, _ in Folds(folds)]

    def _inner_scores(
        self, classes: Integers, train: Integers
    ) -> tuple[Floats, Integers, Integers]:
        own, subjects = classes[train], self.samples.subjects[train]
        if self._inner_closed_form:
            split = self._split(classes, train, train[:0])
            scores = left_out_scores(self._rule.scores, split)
            return np.where(split.sizes[own, None] > 1, scores, np.nan), own, subjects
        scores = np.full((len(train), own.max() + 1), np.nan)
        p = self.preprocessing.width(self.samples.values.shape[1])
        final = self._spread(classes, train)
        for fit, held in Folds(deal_folds(own, subjects, _INNER_FOLDS)):
            sizes = np.bincount(own[fit], minlength=scores.shape[1])
            if sizes.all() and self._rule.defined(p, sizes):
                found = self._rule.scores(self._split(classes, train[fit], train[held]))
                scores[held] = found * (final / self._spread(classes, train[fit]))
        return scores, own, subjects

    def _spread(self, classes: Integers, train: Integers) -> float:
        """The unit of a fit's scores, where folds choose features that may differ in size."""
        if not self.preprocessing.select or self.preprocessing.scale:
            return 1.0
        gaps = np.ptp(self._rule.scores(self._split(classes, train, train)), axis=1)
        return float(gaps.mean()) or 1.0

    def _split(self, classes: Integers, train: Integers, test: Integers) -> Geometry:
        own = classes[train]
        if not self._by_gram:
            table = finish(self.table_steps())
            if self._rule.from_gram and not self._learns:
                return Split(table[train], own, table[test])
            transform, rows = self.preprocessing.learn(table[train], own)
            subjects = self.samples.subjects[train] if self.samples.repeated else None
            return Split(rows, own, transform(table[test]), subjects=subjects)
        # The classes decide only which features have too many gaps.
        fold = train.tobytes() + (own.tobytes() if self.samples.missing else b"")
        key = fold if self._learns else None
        found = self._grams.get(key) or self._gram(train, own)
        if len(self._grams) * found[0].size < _CACHED_NUMBERS:
            self._grams[key] = found
        return GramSplit.take(found[0], own, train, test, found[1])

    def _gram(self, train: Integers, own: Integers) -> tuple[Floats, int]:
        """Of every row, with the number of features behind it."""
        table = finish(self.table_steps())
        if self._learns:
            rows = self.preprocessing.learn(table[train], own)[0](table)
        else:
            rows = table - central_point(table)
        return inner(rows, rows), rows.shape[1]
