"""A procedure trained on some rows of a study and tried on others, for any labels.

Work that does not depend on the labels is done once, which is what makes permutation tests quick.
"""

import numpy as np

from hdviz.analysis import auto
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import AUTO, Procedure
from hdviz.analysis.samples import Samples
from hdviz.arrays import Floats, Integers
from hdviz.rules.catalog import RULES
from hdviz.rules.geometry import Geometry, GramSplit, central_point, inner
from hdviz.rules.left_out import left_out_scores
from hdviz.rules.split import Split

_CACHED_NUMBERS = 4_000_000


class _Form:
    """One form of the data, split for each fold by the cheapest route that leaks nothing."""

    def __init__(self, table: Floats, steps: Preprocessing, missing: bool, from_gram: bool) -> None:
        self.table, self.steps = table, steps
        self.p = table.shape[1]
        self.learns = bool(missing or steps.scale or steps.select)
        self._by_gram = from_gram and not steps.select
        self._grams: dict[bytes | None, Floats] = {}

    def split(self, classes: Integers, train: Integers, test: Integers) -> Geometry:
        if not self._by_gram:
            rows = self._rows(classes, train)
            return Split(rows[train], classes[train], rows[test])
        fold = train.tobytes() if self.learns else None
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


class Scorer:
    """Rows are positions in `samples`, and `classes` labels all of them."""

    def __init__(self, samples: Samples, procedure: Procedure) -> None:
        self._subjects, self._names = samples.subjects, list(procedure.forms.values())
        self._rule = None if procedure.rule == AUTO else RULES[procedure.rule]
        from_gram = procedure.from_gram(*samples.values.shape)
        self._forms = [
            _Form(table, steps, samples.missing > 0, from_gram)
            for steps, table in procedure.per_sample(samples).items()
        ]
        self.closed_form = (
            procedure.from_means and not self._forms[0].learns and not samples.repeated
        )

    def scores(self, classes: Integers, train: Integers, test: Integers) -> Floats:
        """(len(test), k), learned from `train` alone, which must hold every class."""
        splits = [form.split(classes, train, test) for form in self._forms]
        if self._rule:
            return self._rule.scores(splits[0])
        return auto.choose(splits, self._names, self._subjects[train])[1]

    def left_out(self, classes: Integers) -> Floats:
        """Every sample's scores without it, at once. Only where there is a `closed_form`."""
        assert self._rule is not None
        rows = np.arange(len(classes))
        return left_out_scores(self._rule.scores, self._forms[0].split(classes, rows, rows[:0]))
