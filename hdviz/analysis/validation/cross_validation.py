"""Cross-validation in two stages: the figures, and then the evidence that a claim needs."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.data_check import DataCheck, check_steps
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import Folds
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.learner import Learner
from hdviz.analysis.validation.batches import batch_steps
from hdviz.analysis.validation.explanation import explanation_steps
from hdviz.analysis.validation.headline import remedy_for
from hdviz.analysis.validation.held_out import held_out_steps
from hdviz.analysis.validation.lone_feature import lone_feature_steps
from hdviz.analysis.validation.performance import Outcomes
from hdviz.analysis.validation.permutation import Test, permutation_steps
from hdviz.analysis.validation.result import Validation
from hdviz.analysis.validation.schemes import scheme_of
from hdviz.errors import InputError, require
from hdviz.model.seeds import read_seed
from hdviz.phrases import named
from hdviz.progress import Stages, Steps, each, finish, unshared


def figure_steps(
    learner: Learner, seed: int = 0, cv: Any = None, quick: bool = False
) -> Steps[Validation]:
    """Every figure, and a headline that claims nothing yet.

    A `quick` one has one draw of folds, and no probabilities.
    """
    yield 0.0
    samples, method, scheme = learner.samples, learner.method, scheme_of(learner, seed, cv, quick)
    draws = yield from each(held_out_steps(learner, f, in_full=not quick) for f in scheme.draws)
    scores, predicted, probabilities, intercepts = map(np.array, zip(*draws, strict=True))
    usual = np.median(intercepts, axis=(0, 1)) if intercepts.ndim == 3 else intercepts
    outcomes = Outcomes(
        samples.labels,
        samples.classes,
        samples.subjects,
        scores,
        predicted,
        getattr(method, "threshold", 0.0),
        probabilities=None if np.isnan(probabilities).any() else probabilities,
        intercepts=intercepts - usual if intercepts.ndim == 3 else 0.0,
    )
    rows = {
        "sample": samples.ids.to_flat_index(),
        "missing": np.isnan(samples.values).sum(axis=1) if samples.missing else 0,
        "fold": scheme.draws[0].of_sample + 1,
    }
    return Validation(outcomes, method, scheme.name, seed, pd.DataFrame(rows), samples.notes)


def verdict_steps(
    learner: Learner,
    result: Validation,
    check: DataCheck,
    test: Test | None = None,
    consequences: Any = None,
) -> Steps[Validation]:
    """`result` with its tests, and all that could weaken its claim."""
    seed, in_batches = result.seed, learner.samples.batches is not None
    stage, folds = Stages(3 + in_batches), Folds(result.rows["fold"].to_numpy() - 1)
    tested = yield from stage(permutation_steps(learner, folds, seed, test))
    batches = (
        (yield from stage(batch_steps(learner, result.outcomes, seed))) if in_batches else None
    )
    notes = (*check.notes, *(batches.notes if batches else ()))
    result = replace(result, test=tested, batches=batches, check=check, notes=notes)
    steps = explanation_steps(
        learner.samples, result.outcomes, seed, consequences, result.separates
    )
    result = replace(result, explanation=(yield from stage(steps)))
    if result.verdict == "explained":
        return replace(result, notes=(remedy_for(result), *notes))
    if not result.separates:
        return result
    lone = yield from stage(lone_feature_steps(learner, result.outcomes, seed))
    return replace(result, lone=lone, notes=(lone.note, *notes)) if lone else result


def validation_steps(
    classifier: Any,
    samples: Samples,
    seed: int = 0,
    cv: Any = None,
    test: Test | None = None,
    consequences: Any = None,
) -> Steps[Validation]:
    """`cross_validate`, in steps."""
    learner, stage = learner_of(classifier, samples, seed), Stages(2)
    check = yield from unshared(check_steps(samples))
    result = yield from stage(figure_steps(learner, seed, cv))
    return (yield from stage(verdict_steps(learner, result, check, test, consequences)))


def cross_validate(
    classifier: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
    *,
    covariates: Any = None,
    consequences: Any = None,
    cv: Any = None,
    test: Test | None = None,
) -> Validation:
    """Estimate a classifier's error on new samples, and say whether the classes separate.

    Each sample is classified by a rule that was trained without it. The data are checked, copies
    count as one subject, and a permutation test decides whether chance could give the result.

    Parameters
    ----------
    classifier : estimator or str
        One of hdviz's classifiers or its key, such as "auto", or any scikit-learn classifier.
        It is left as it is.
    X : DataFrame or array
        A row for each sample and a column for each feature, with NaN for a missing value.
    y : sequence
        Each sample's class. Like the next arguments, a Series is joined to X by its ids.
    groups : sequence, optional
        Each sample's subject. A subject's samples are left out together.
    batches : sequence, optional
        Each sample's batch, such as its site or plate. Labels are then shuffled within batches,
        and whole batches are left out in a second validation.
    seed : int
        Fixes the folds, the shuffles, and any `random_state` that the classifier leaves unset.
    covariates : DataFrame, optional
        What describes the samples, such as age or run order. The classes are said to separate only
        if the features tell more than these, each sample's depth and its share of missing values.
    consequences : list of str, optional
        The covariates that follow from the class, and so cannot explain it. By default, those
        named like a grade or an outcome, and those that a whole class lacks.
    cv : int, splitter or list of (train, test), optional
        A number of folds, or a scikit-learn splitter that holds out each sample once a repeat.
        A subject's samples stay together whatever it does.
    test : FullTest or ForwardTest, optional
        The permutation test. By default the size of the study decides.

    Returns
    -------
    Validation

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> result = hdviz.cross_validate(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> result.separates, result.p_value
    (True, 0.005)
    """
    if test is not None:
        require(test, Test, "test", "Give hdviz.FullTest() or hdviz.ForwardTest().")  # type: ignore[arg-type]
    samples = Samples.of(X, y, groups, batches, covariates)
    steps = validation_steps(classifier, samples, read_seed(seed), cv, test, consequences)
    return finish(steps, "Validating")


def leave_one_out(classifier: Any, X: Any, y: Any, groups: Any = None, seed: int = 0) -> Any:
    """Each sample's label as predicted without it.

    Parameters
    ----------
    classifier : estimator
        Any scikit-learn classifier will do; hdviz's own share work between the folds.
    X, y : array or DataFrame, array
        Samples × features, and each sample's class.
    groups : array, optional
        Each sample's subject. A whole subject is then left out at a time, as copies are.
    seed : int
        Fixes any `random_state` that the classifier leaves unset.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> hdviz.leave_one_out(hdviz.DistanceClassifier(), data.features, data.labels).shape
    (63,)
    """
    samples = Samples.of(X, y, groups)
    if samples.mixtures:
        raise InputError(
            f"{named(samples.mixtures, 3)} were made from other samples, as by oversampling, so "
            "they cannot be left out alone. Give only the samples that were measured.",
            code="mixtures",
            argument="X",
        )
    for note in samples.notes:  # an array has no other way to say that copies were joined
        warnings.warn(note, stacklevel=2)
    steps = held_out_steps(
        learner_of(classifier, samples, read_seed(seed)), Folds(samples.subjects)
    )
    return samples.labels.to_numpy()[finish(steps, "Leaving out").predicted]
