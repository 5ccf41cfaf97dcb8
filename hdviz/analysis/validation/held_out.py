"""Answers for held-out samples on fixed folds, for the real labels or any others."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import deal_folds, train_and_test
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.validation.learners import Answers, Foreign, Learner
from hdviz.arrays import Integers
from hdviz.errors import InputError, quoted
from hdviz.progress import Steps, part

_FOLDS = 10
_FEW_SUBJECTS = 20
_MOST_REPEATS = 5
_SECONDS_FOR_REPEATS = 1.5


def split_steps(
    learner: Learner, classes: Integers, splits: Iterable[tuple[Integers, Integers]]
) -> Steps[Answers]:
    """Answers for the test rows of each split. Other rows score NaN and have the class −1."""
    splits = list(splits)
    scores = np.full((len(classes), len(learner.samples.labels)), np.nan)
    predicted = np.full(len(classes), -1)
    for done, (train, test) in enumerate(splits):
        steps = learner.answer_steps(classes, train, test)
        scores[test], predicted[test] = yield from part(steps, done / len(splits), 1 / len(splits))
    return Answers(scores, predicted)


def require_count(value: object, least: int, argument: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(
            f"{argument} is {quoted(value)}. Give a whole number of at least {least}.",
            code="out_of_range",
            argument=argument,
        )


class HeldOut:
    """A method on one or more draws of folds.

    By default each subject is left out in turn where that is cheap; otherwise there are ten folds.
    With `repeats=None` these are drawn as often as the size of the study allows.
    """

    def __init__(
        self,
        samples: Samples,
        method: Procedure | Foreign,
        folds: int | None = None,
        seed: int = 0,
        repeats: int | None = 1,
    ) -> None:
        require_count(seed, 0, "seed")
        self.learner = learner = Learner(samples, method)
        n, subjects = len(samples.classes), int(samples.subjects.max()) + 1
        if folds is None and isinstance(method, Foreign):
            # Leaving one out tilts the class frequencies against it, which misleads most of these.
            folds = min(_FOLDS, int(samples.subject_counts.min()))
        elif folds is None:
            folds = n if learner.closed_form or subjects <= _FEW_SUBJECTS else _FOLDS
        require_count(folds, 2, "folds")
        self.folds = deal_folds(samples.classes, samples.subjects, folds, seed)
        self.count = int(self.folds.max()) + 1
        self.closed_form = learner.closed_form and self.count == n
        self.seconds = learner.seconds * (1 if self.closed_form else self.count)  # of one draw
        if repeats is None:
            repeats = int(np.clip(_SECONDS_FOR_REPEATS / self.seconds, 1, _MOST_REPEATS))
        require_count(repeats, 1, "repeats")
        self.one_by_one = self.count == subjects
        seeds = np.random.default_rng(seed).integers(2**32, size=repeats - 1)
        self.draws = [self.folds] + [
            deal_folds(samples.classes, samples.subjects, folds, int(other))
            for other in ([] if self.one_by_one else seeds)
        ]

    def steps(self, classes: Integers, draw: int = 0) -> Steps[Answers]:
        """Every sample's answers, from the rule that was trained without its fold."""
        if self.closed_form:
            yield 0.0
            return self.learner.left_out(classes)
        return (yield from split_steps(self.learner, classes, train_and_test(self.draws[draw])))

    @property
    def scheme(self) -> str:
        """Such as "stratified 10-fold cross-validation"."""
        repeated = self.learner.samples.repeated
        if self.one_by_one:
            return f"leave-one-{'subject-' if repeated else ''}out cross-validation"
        times = f", repeated {len(self.draws)} times" if len(self.draws) > 1 else ""
        return f"stratified {self.count}-fold cross-validation{' by subject' * repeated}{times}"
