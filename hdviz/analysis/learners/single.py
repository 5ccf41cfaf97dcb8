"""One rule of the catalogue, trained on a study."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hdviz.analysis.blocks import blocks
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import deal_folds, train_and_test
from hdviz.analysis.learners.trainer import InnerScores, Trained, Trainer
from hdviz.analysis.preprocessing.pipeline import Preprocessing, Transform
from hdviz.arrays import Floats, Integers
from hdviz.caching import cached_property
from hdviz.errors import Note
from hdviz.progress import Steps, finish
from hdviz.rules.catalog import RULES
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

# The largest matrix problem that is solved, once for each fold, in a few seconds.
LARGEST_SYSTEM = 2000
_QUERY_BATCH = 2000
_CACHED_NUMBERS = 4_000_000
_INNER_FOLDS = 5


def rule_obstacle(key: str, samples: Samples, preprocessing: Preprocessing) -> Note | None:
    """Why a rule cannot run on these samples; None if it can."""
    rule, n, p = RULES[key], len(samples.values), preprocessing.width(samples.values.shape[1])
    if rule.system_size(p, n) > LARGEST_SYSTEM:
        fewer = rule.system_size(LARGEST_SYSTEM, n) <= LARGEST_SYSTEM
        return Note(
            f"“{rule.title}” would take too long on {n:,} samples of {p:,} features. "
            f"Use at most {LARGEST_SYSTEM:,} samples{' or features' if fewer else ''}, or "
            "choose the automatic rule or the bias-corrected distance.",
            code="too_large",
            argument="rule",
        )
    if not rule.defined(p, samples.sizes):
        smallest = samples.sizes.argmin()
        return Note(
            f"“{rule.title}” is not defined for {p:,} features when class "
            f"“{samples.labels[smallest]}” has {samples.sizes[smallest]:,} samples. "
            "Select fewer features or choose another rule.",
            code="undefined_rule",
            argument="rule",
        )
    return None


def _by_gram(rule: str, n: int, p: int) -> bool:
    """Whether a Gram matrix both serves the rule and is a small form of an n × p table."""
    return RULES[rule].from_gram and n <= min(p, LARGEST_SYSTEM)


@dataclass(frozen=True, eq=False)
class SingleRule:
    """A fitted rule. `points` are the class means if those suffice, or else the training rows."""

    rule: str
    transform: Transform
    classes: Integers
    points: Floats
    norms: Floats  # of the training rows, squared

    @property
    def columns(self) -> Integers | None:
        kept = self.transform.kept
        return None if isinstance(kept, slice) else kept

    def scores(self, table: Floats) -> Floats:
        # The other rules solve their problem again for each batch.
        small = RULES[self.rule].from_means
        batches = (
            blocks(len(table), table.shape[1], least=16)
            if small
            else blocks(len(table), 1, _QUERY_BATCH)
        )
        return np.vstack([self.scores_at(self.transform(table[rows])) for rows in batches])

    def scores_at(self, queries: Floats) -> Floats:
        """For rows that have been through `transform`."""
        return RULES[self.rule].scores(self._split(queries))

    def _split(self, queries: Floats) -> Geometry:
        points, classes = self.points, self.classes
        if RULES[self.rule].from_means:
            return MeansSplit(points, self.norms, classes, queries)
        if _by_gram(self.rule, *points.shape):
            cross = inner(queries, points)
            return GramSplit(self._gram, classes, cross, squared_norms(queries), points.shape[1])
        return Split(points, classes, queries)

    @cached_property
    def _gram(self) -> Floats:
        return inner(self.points, self.points)


class SingleTrainer(Trainer):
    """Each fold is split by the cheapest route that leaks nothing."""

    def __init__(self, samples: Samples, preprocessing: Preprocessing, rule: str) -> None:
        super().__init__(samples, preprocessing)
        self._rule = RULES[rule]
        self._learns = bool(samples.missing or preprocessing.scale or preprocessing.select)
        self._by_gram = _by_gram(rule, *samples.values.shape) and not preprocessing.select
        self._grams: dict[bytes | None, tuple[Floats, int]] = {}
        # Scaling and filling gaps do not look at the classes, so inner folds may share them.
        self._inner_closed_form = self._rule.from_means and not (
            preprocessing.select or samples.repeated
        )
        self.closed_form = self._inner_closed_form and not self._learns

    def fit_steps(self, classes: Integers, train: Integers) -> Steps[Trained]:
        table = yield from self.table_steps()
        own, inner_scores = classes[train], partial(self._inner_scores, classes, train)
        table = table if len(train) == len(table) else table[train]
        if self._rule.from_means and not self._learns:
            return Trained((yield from self._from_means(table, own)), inner_scores)
        transform, rows = self.preprocessing.learn(table, own)
        points = Geometry(own, 0).class_means(rows) if self._rule.from_means else rows
        model = SingleRule(self._rule.key, transform, own, points, squared_norms(rows))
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
        return SingleRule(self._rule.key, transform, classes, sums / layout.sizes[:, None], norms)

    def score_steps(
        self, classes: Integers, train: Integers, test: Integers
    ) -> Steps[tuple[Floats, InnerScores]]:
        yield from self.table_steps()
        scores = self._rule.scores(self._split(classes, train, test))
        return scores, partial(self._inner_scores, classes, train)

    def left_out(self, classes: Integers) -> Floats:
        """Every sample's scores without it, at once. Only where there is a `closed_form`."""
        rows = np.arange(len(classes))
        return left_out_scores(self._rule.scores, self._split(classes, rows, rows[:0]))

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
        for fit, held in train_and_test(deal_folds(own, subjects, _INNER_FOLDS)):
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
        if not self._by_gram:
            table = finish(self.table_steps())
            if not self._learns:
                return Split(table[train], classes[train], table[test])
            transform, rows = self.preprocessing.learn(table[train], classes[train])
            return Split(rows, classes[train], transform(table[test]))
        fold = train.tobytes() if self._learns else None
        found = self._grams.get(fold) or self._gram(train)
        if len(self._grams) * found[0].size < _CACHED_NUMBERS:
            self._grams[fold] = found
        return GramSplit.take(found[0], classes[train], train, test, found[1])

    def _gram(self, train: Integers) -> tuple[Floats, int]:
        """Of every row, with the number of features behind it."""
        table = finish(self.table_steps())
        if self._learns:
            rows = self.preprocessing.learn(table[train])[0](table)
        else:
            rows = table - central_point(table)
        return inner(rows, rows), rows.shape[1]
