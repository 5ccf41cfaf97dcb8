"""Scores of held-out samples, for the real labels or any others.

Work that does not depend on the labels is done once, which is what makes permutation tests quick.
"""

from collections.abc import Iterator

import numpy as np

from hdviz.analysis import auto
from hdviz.analysis.folds import deal_folds, train_and_test
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import AUTO, Procedure
from hdviz.analysis.samples import Samples
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.rules.catalog import RULES
from hdviz.rules.geometry import Geometry, GramSplit, central_point, inner
from hdviz.rules.left_out import left_out_scores
from hdviz.rules.split import Split

_FOLDS = 10
_FEW_SUBJECTS = 20
_CACHED_NUMBERS = 4_000_000


class _Form:
    """One form of the data, split for each fold by the cheapest route that leaks nothing."""

    def __init__(self, table: Floats, steps: Preprocessing, missing: bool, from_gram: bool) -> None:
        self.table, self.steps = table, steps
        self.p = table.shape[1]
        self.learns = bool(missing or steps.scale or steps.select)
        self._by_gram = from_gram and not steps.select
        self._grams: dict[int | None, Floats] = {}

    def split(self, classes: Integers, train: Integers, test: Integers) -> Geometry:
        if not self._by_gram:
            rows = self._rows(classes, train)
            return Split(rows[train], classes[train], rows[test])
        fold = int(test[0]) if self.learns else None
        gram = self._grams.get(fold)
        if gram is None:
            rows = self._rows(classes, train)
            rows = rows if self.learns else rows - central_point(rows)
            gram = inner(rows, rows)
            if len(self._grams) * gram.size < _CACHED_NUMBERS:
                self._grams[fold] = gram
        return GramSplit.take(gram, classes[train], train, test, self.p)

    def _rows(self, classes: Integers, train: Integers) -> Floats:
        if not self.learns:
            return self.table
        transform, _ = self.steps.learn(self.table[train], classes[train])
        return transform(self.table)


class HeldOut:
    """A procedure on fixed folds.

    By default each subject is left out in turn where that is cheap; otherwise there are ten folds.
    """

    def __init__(
        self, samples: Samples, procedure: Procedure, folds: int | None = None, seed: int = 0
    ) -> None:
        if folds is not None and folds < 2:
            raise InputError(f"folds is {folds}. Cross-validation needs at least 2.")
        self._subjects, self._names = samples.subjects, list(procedure.forms.values())
        self._rule = None if procedure.rule == AUTO else RULES[procedure.rule]
        from_gram = procedure.from_gram(*samples.values.shape)
        self._forms = [
            _Form(table, steps, samples.missing > 0, from_gram)
            for steps, table in procedure.per_sample(samples).items()
        ]
        n = len(samples.classes)
        closed_form = procedure.from_means and not self._forms[0].learns and not samples.repeated
        if folds is None:
            folds = n if closed_form or samples.subjects.max() < _FEW_SUBJECTS else _FOLDS
        self.folds = deal_folds(samples.classes, samples.subjects, folds, seed)
        self._closed_form = closed_form and folds >= n

    def batches(self, classes: Integers) -> Iterator[tuple[Integers, Floats]]:
        """Rows and their scores, a fold at a time."""
        if self._rule and self._closed_form:
            rows = np.arange(len(classes))
            whole = self._forms[0].split(classes, rows, rows[:0])
            yield rows, left_out_scores(self._rule.scores, whole)
            return
        for train, test in train_and_test(self.folds):
            splits = [form.split(classes, train, test) for form in self._forms]
            if self._rule:
                yield test, self._rule.scores(splits[0])
            else:
                yield test, auto.choose(splits, self._names, self._subjects[train])[1]
