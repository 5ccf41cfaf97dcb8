"""Scores of held-out samples on fixed folds, for the real labels or any others."""

from collections.abc import Iterator

import numpy as np

from hdviz.analysis.evidence.folds import deal_folds, train_and_test
from hdviz.analysis.procedure import Procedure
from hdviz.analysis.samples import Samples
from hdviz.analysis.scoring import Scorer
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError

_FOLDS = 10
_FEW_SUBJECTS = 20


class HeldOut:
    """A procedure on fixed folds.

    By default each subject is left out in turn where that is cheap; otherwise there are ten folds.
    """

    def __init__(
        self, samples: Samples, procedure: Procedure, folds: int | None = None, seed: int = 0
    ) -> None:
        if folds is not None and folds < 2:
            raise InputError(f"folds is {folds}. Cross-validation needs at least 2.")
        self._scorer = Scorer(samples, procedure)
        n, closed_form = len(samples.classes), self._scorer.closed_form
        if folds is None:
            folds = n if closed_form or samples.subjects.max() < _FEW_SUBJECTS else _FOLDS
        self.folds = deal_folds(samples.classes, samples.subjects, folds, seed)
        self._closed_form = closed_form and folds >= n

    def batches(self, classes: Integers) -> Iterator[tuple[Integers, Floats]]:
        """Rows and their scores, a fold at a time."""
        if self._closed_form:
            yield np.arange(len(classes)), self._scorer.left_out(classes)
            return
        for train, test in train_and_test(self.folds):
            yield test, self._scorer.scores(classes, train, test)
