"""Class against batch, and the error in a batch that the rule has never seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import deal_folds
from hdviz.analysis.learners.learner import Learner
from hdviz.analysis.validation.held_out import held_out_steps
from hdviz.analysis.validation.intervals import clearly_larger, error_interval
from hdviz.analysis.validation.performance import BALANCED_DEPENDENCE, Outcomes
from hdviz.arrays import Integers
from hdviz.errors import Note
from hdviz.phrases import named, percent, span
from hdviz.progress import Steps

_MOST_FOLDS = 20  # more batches are left out in groups, to bound the work
_STANDS_OUT = 0.05  # a batch that errs less above the rest is not worth naming
# Class and batch are confounded if their association is this unlikely and this strong (Cramér's V).
_UNLIKELY, _STRONG = 0.01, 0.25


@dataclass(frozen=True, eq=False, repr=False)
class BatchValidation:
    """How a classifier does when whole batches are left out of its training."""

    counts: pd.DataFrame  # batch × class
    confounded: bool
    errors: pd.DataFrame  # batch, samples, error (the mean over its classes; NaN if not tested)
    balanced_error: float  # NaN unless every class could be tested
    balanced_interval: tuple[float, float]
    worse: bool  # clearly, than in ordinary cross-validation
    folds: int  # fewer than the batches, if there are so many that several go together

    @property
    def summary(self) -> str:
        """In plain text."""
        return f"{self._association} {self._outcome}"

    @property
    def notes(self) -> tuple[Note, ...]:
        """What needs attention."""
        notes = (
            (self.confounded, self._association, "confounded"),
            (self.worse, self._outcome, "batch_worse"),
            (np.isnan(self.balanced_error), self._outcome, "batch_untestable"),
        )
        return tuple(Note(text, code=code, argument="batches") for due, text, code in notes if due)

    @property
    def _association(self) -> str:
        single = self.counts.index[(self.counts > 0).sum(axis=1) == 1]
        if not self.confounded:
            return "The mix of classes does not differ clearly between the batches."
        if len(single) == len(self.counts):
            return "Class and batch are confounded: no batch holds more than one class."
        verb = "holds" if len(single) == 1 else "each hold"
        alone = f", and {named(single, 3)} {verb} only one" if len(single) else ""
        return f"Class and batch are confounded: the mix of classes differs between batches{alone}."

    @property
    def _outcome(self) -> str:
        untested = self.errors.loc[self.errors["error"].isna(), "batch"]
        cause = f"Without {named(untested, 3, 'or')}, too little of some class is left to train on"
        if np.isnan(self.balanced_error):
            return f"{cause}, so the error in a new batch cannot be estimated."
        worst = self.errors.loc[self.errors["error"].idxmax()]
        text = (
            f"Leaving out whole batches gives a balanced error of "
            f"{percent(self.balanced_error, 1)} (95% interval {span(*self.balanced_interval)})"
        )
        if self.worse:
            text += ", which is clearly worse"
        if worst["error"] > self.balanced_error + _STANDS_OUT:
            text += f"; in “{worst['batch']}” it is {percent(worst['error'])}"
        return f"{text}. {cause}, so that was not tested." if len(untested) else f"{text}."

    def __repr__(self) -> str:
        errors = ["–" if np.isnan(error) else percent(error, 1) for error in self.errors["error"]]
        table = self.counts.copy()
        table.insert(table.shape[1], "error when left out", errors, allow_duplicates=True)
        return f"{self.summary}\n{table.rename_axis(index=None, columns=None).to_string()}"


def batch_steps(learner: Learner, ordinary: Outcomes, seed: int) -> Steps[BatchValidation]:
    """Leave out each batch in turn, and compare with the `ordinary` cross-validation."""
    samples = learner.samples
    classes, subjects, batches = samples.classes, samples.subjects, samples.batches
    assert batches is not None
    answers = yield from held_out_steps(learner, batch_splits(samples, seed))
    tested, losses = answers.predicted >= 0, (answers.predicted != classes).astype(float)
    by_class = pd.Series(losses[tested]).groupby([batches[tested], classes[tested]]).mean()
    errors = {
        "batch": samples.batch_names,
        "samples": np.bincount(batches),
        "error": by_class.groupby(level=0).mean().reindex(range(batches.max() + 1)).to_numpy(),
    }
    error, low, high, worse = np.nan, np.nan, np.nan, False
    if len(np.unique(classes[tested])) == len(samples.labels):
        design = classes[tested], subjects[tested]
        error, low, high = error_interval(losses[tested], *design, BALANCED_DEPENDENCE)
        worse = clearly_larger(losses[tested], ordinary.losses[:, tested], *design)
    counts = pd.DataFrame(
        _counts(batches, classes),
        samples.batch_names.rename("batch"),
        samples.labels.rename("class"),
    )
    once = np.unique(np.column_stack([subjects, batches, classes]), axis=0)
    confounded = _associated(_counts(once[:, 1], once[:, 2]))
    folds = int(_batch_folds(samples, seed).max()) + 1
    return BatchValidation(
        counts, confounded, pd.DataFrame(errors), error, (low, high), worse, folds
    )


def _batch_folds(samples: Samples, seed: int) -> Integers:
    assert samples.batches is not None
    return deal_folds(samples.classes, samples.batches, _MOST_FOLDS, seed)


def batch_splits(samples: Samples, seed: int = 0) -> list[tuple[Integers, Integers]]:
    """Training and test rows for each batch that leaves enough of every class to train on.

    A subject that was also measured in the left-out batch does not train.
    """
    folds = _batch_folds(samples, seed)
    splits: list[tuple[Integers, Integers]] = []
    for fold in range(folds.max() + 1):
        test = np.flatnonzero(folds == fold)
        train = np.flatnonzero(~np.isin(samples.subjects, samples.subjects[test]))
        if np.bincount(samples.classes[train], minlength=len(samples.labels)).min() >= 2:
            splits.append((train, test))
    return splits


def _counts(batches: Integers, classes: Integers) -> Integers:
    counts = np.zeros((batches.max() + 1, classes.max() + 1), dtype=int)
    np.add.at(counts, (batches, classes), 1)
    return counts


def _associated(counts: Integers) -> bool:
    from scipy.special import chdtrc

    if ((counts > 0).sum(axis=1) == 1).all():
        return True
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chi_square = ((counts - expected) ** 2 / expected).sum()
    strength = np.sqrt(chi_square / counts.sum() / (min(counts.shape) - 1))
    unlikely = chdtrc((counts.shape[0] - 1) * (counts.shape[1] - 1), chi_square) < _UNLIKELY
    return bool(unlikely and strength >= _STRONG)
