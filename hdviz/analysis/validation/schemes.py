"""Which samples are held out together, and how often. Only stated sizes decide, never a clock."""

from collections.abc import Iterable
from copy import copy
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from hdviz.analysis.checks.samples import Samples, class_table
from hdviz.analysis.folds import Folds, deal_folds
from hdviz.analysis.learners.foreign import Foreign, seeded, splits_of
from hdviz.analysis.learners.learner import Learner
from hdviz.errors import Argument, InputError, quoted
from hdviz.model.parts import Number

FEW_SUBJECTS = 20  # so few that none can be spared from training
MANY_SUBJECTS = 500  # so many that a fifth can
# Repeats only average out the luck of the folds, which a large study has little of.
_MOST_REPEATS, _REPEATED_SAMPLES, _REPEATED_VALUES = 5, 1000, 2_000_000
_FOLD_COUNT = Number("cv", 2, 10**9, (2, 10), whole=True)


class Scheme(NamedTuple):
    """Each draw holds out every sample once."""

    draws: list[Folds]
    name: str  # such as "stratified 10-fold cross-validation"


def scheme_of(learner: Learner, seed: int, cv: Any = None, once: bool = False) -> Scheme:
    """`cv` is as for `cross_validate`. With `once`, dealt folds are not repeated."""
    samples = learner.samples
    if cv is not None and not isinstance(cv, Integral):
        return _given_scheme(samples, cv, seed)
    subjects = int(samples.subjects.max()) + 1
    count = _fold_count(learner, subjects) if cv is None else int(_FOLD_COUNT.read(cv, "cv"))
    first = Folds(deal_folds(samples.classes, samples.subjects, count, seed))
    if len(first) == subjects:
        unit = "subject-" if samples.repeated else ""
        return Scheme([first], f"leave-one-{unit}out cross-validation")
    room = min(_REPEATED_SAMPLES // len(samples.values), _REPEATED_VALUES // samples.values.size)
    repeats = 1 if once else int(np.clip(room, 1, _MOST_REPEATS))
    seeds = np.random.default_rng(seed).integers(2**32, size=repeats - 1)
    others = [Folds(deal_folds(samples.classes, samples.subjects, count, int(s))) for s in seeds]
    name = f"stratified {count}-fold cross-validation{' by subject' if samples.repeated else ''}"
    return Scheme([first, *others], f"{name}, repeated {repeats} times" if others else name)


def _fold_count(learner: Learner, subjects: int) -> int:
    usual = 10 if subjects <= MANY_SUBJECTS else 5
    if isinstance(learner.method, Foreign):
        # Leaving one out tilts the class frequencies against it, which misleads most of these.
        return min(usual, int(learner.samples.subject_counts.min()))
    return subjects if learner.closed_form or subjects <= FEW_SUBJECTS else usual


def _given_scheme(samples: Samples, cv: Any, seed: int) -> Scheme:
    """A subject goes whole to the fold of its first sample, so that no splitter can leak."""
    n, leaders = len(samples.classes), np.unique(samples.subjects, return_index=True)[1]
    draws, folds = [], np.full(n, -1)
    for train, test in _splits(samples, cv, seed):
        if len(train) + len(test) != n or not len(test) or (folds[test] >= 0).any():
            break
        folds[test] = folds.max() + 1
        if (folds >= 0).all():
            draws.append(Folds(np.unique(folds[leaders][samples.subjects], return_inverse=True)[1]))
            folds = np.full(n, -1)
    else:
        if draws and (folds < 0).all():
            if any(class_table(samples.classes, d.of_sample).sum(axis=0).min() < 2 for d in draws):
                raise _refusal(
                    "puts a whole class in one fold, which leaves none of it to train on"
                )
            name = " ".join(repr(cv).split()) if hasattr(cv, "split") else "the given folds"
            return Scheme(draws, f"cross-validation with {name}")
    raise _refusal("does not hold out each sample once a repeat while training on all the others")


def _splits(samples: Samples, cv: Any, seed: int) -> Iterable[tuple[Any, Any]]:
    try:
        if hasattr(cv, "get_n_splits"):
            cv = splits_of(
                seeded(copy(cv), seed), samples.values, samples.classes, samples.subjects
            )
        rows = np.arange(len(samples.classes))
        return [(rows[train], rows[test]) for train, test in cv]
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise _refusal(f"is {quoted(cv)}, which cannot split these samples ({error})") from error


def _refusal(cause: str) -> InputError:
    remedy = "Give a number of folds, or a splitter such as RepeatedStratifiedKFold()."
    return InputError(Argument("cv"), f" {cause}. {remedy}", code="unusable_folds")
