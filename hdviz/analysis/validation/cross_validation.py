"""A validation with all the evidence that its headline needs."""

from dataclasses import replace
from typing import Any

from hdviz.analysis.checks.data_check import DataCheck, check_steps
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.validation.batches import batch_steps
from hdviz.analysis.validation.lone_feature import lone_feature_steps
from hdviz.analysis.validation.permutation import chosen_test
from hdviz.analysis.validation.result import CrossValidation, Validation
from hdviz.progress import Steps, finish, part


class Assessment:
    """The two stages of `cross_validate`, each in short steps. Building one computes nothing."""

    def __init__(self, samples: Samples, procedure: Any, seed: int = 0) -> None:
        self._samples, self._procedure, self._seed = samples, procedure, seed
        self._job: CrossValidation | None = None

    def validation_steps(self) -> Steps[Validation]:
        """Every figure, and a headline that claims nothing yet."""
        yield 0.0
        if self._job is None:
            self._job = CrossValidation(self._samples, self._procedure, None, self._seed, None)
        yield from self._job.steps()
        return self._job.result()

    def verdict_steps(self, check: DataCheck | None = None) -> Steps[Validation]:
        """The final result. It reuses what `validation_steps` has done, and a `check` if given."""
        result = yield from part(self.validation_steps(), 0, 0)
        assert self._job is not None
        held_out, seed = self._job.held_out, self._seed
        samples = held_out.learner.samples
        check = check or (yield from part(check_steps(samples), 0, 0.05))
        test = yield from part(chosen_test(held_out, seed), 0.05, 0.65)
        batches = None
        if samples.batches is not None:
            batches = yield from part(
                batch_steps(held_out.learner, result.outcomes, seed), 0.7, 0.1
            )
        notes = (*check.notes, *(batches.notes if batches else ()))
        result = replace(result, test=test, batches=batches, check=check, notes=notes)
        if not result.separates:
            return result
        lone = yield from part(lone_feature_steps(held_out, result.outcomes, seed), 0.8, 0.2)
        return replace(result, lone=lone, notes=(lone.note, *notes)) if lone else result

    def result(self) -> Validation:
        return finish(self.verdict_steps())


def cross_validate(
    classifier: Any, X: Any, y: Any, groups: Any = None, batches: Any = None, seed: int = 0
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
        Each sample's class.
    groups : sequence, optional
        Each sample's subject. A subject's samples are left out together.
    batches : sequence, optional
        Each sample's batch, such as its site or plate. Labels are then shuffled within batches,
        and whole batches are left out in a second validation.
    seed : int
        Fixes the folds and the shuffles.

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
    return Assessment(Samples.of(X, y, groups, batches), classifier, seed).result()
