"""The one function that scores held-out samples."""

from collections.abc import Sequence

import numpy as np

from hdviz.analysis.folds import Folds
from hdviz.analysis.learners.learner import Answers, Learner
from hdviz.arrays import Integers
from hdviz.progress import Stages, Steps


def held_out_steps(
    learner: Learner,
    splits: Sequence[tuple[Integers, Integers]],
    classes: Integers | None = None,
    in_full: bool = False,
) -> Steps[Answers]:
    """Answers for each split's test rows, learned from its training rows.

    Other rows score NaN and have the class −1. `classes` stands in for the real ones.
    """
    classes = learner.samples.classes if classes is None else classes
    n, k = len(classes), len(learner.samples.labels)
    if learner.closed_form and isinstance(splits, Folds) and len(splits) == n:
        yield 0.0
        return learner.left_out(classes, in_full)
    scores, probabilities, intercepts = np.full((3, n, k), np.nan)
    predicted, stage = np.full(n, -1), Stages(len(splits))
    for train, test in splits:
        answers = yield from stage(learner.answer_steps(classes, train, test, in_full))
        scores[test], predicted[test], probabilities[test], intercepts[test] = answers
    return Answers(scores, predicted, probabilities, intercepts)
