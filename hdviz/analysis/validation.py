"""Cross-validated errors of a whole procedure, and a permutation test of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hdviz.analysis.evidence.folds import permute_classes
from hdviz.analysis.evidence.held_out import HeldOut
from hdviz.analysis.evidence.intervals import wilson
from hdviz.analysis.procedure import Procedure
from hdviz.analysis.samples import Samples
from hdviz.arrays import Floats, Integers
from hdviz.rules.distance import decide

# A permutation test stops once this many permutations have done as well as the real labels.
_ENOUGH_AS_GOOD = 10
PERMUTATIONS = 199


@dataclass(frozen=True, eq=False)
class Validation:
    """How a procedure does on samples that it was not trained on."""

    procedure: Procedure
    scheme: str  # such as "stratified 10-fold cross-validation"
    balanced_error: float  # the mean of the class errors
    classes: pd.DataFrame  # class, samples, errors, error, low, high
    confusion: pd.DataFrame  # true class × predicted class
    samples: pd.DataFrame  # sample, class, predicted, correct, margin, missing, fold
    missing: int  # values imputed

    @cached_property
    def balanced_interval(self) -> tuple[float, float]:
        """A 95% interval: the classes' Wilson intervals, combined by squaring and adding."""
        error, low, high = self.classes[["error", "low", "high"]].to_numpy().T
        below, above = (float(np.linalg.norm(end - error)) / len(error) for end in (low, high))
        return max(self.balanced_error - below, 0), min(self.balanced_error + above, 1)


@dataclass(frozen=True)
class PermutationTest:
    """The state of a permutation test. Only the p-value of a finished one should be reported."""

    permutations: int
    as_good: int  # those with a balanced error no higher than the real one
    finished: bool

    @property
    def p_value(self) -> float:
        """Besag and Clifford's sequential p-value, which stays valid when the test stops early."""
        if self.as_good >= _ENOUGH_AS_GOOD:
            return self.as_good / self.permutations
        return (self.as_good + 1) / (self.permutations + 1)


def class_errors(classes: Integers, predicted: Integers) -> Floats:
    return np.bincount(classes, predicted != classes) / np.bincount(classes)


def margins(scores: Floats, classes: Integers) -> Floats:
    """Half the lead of the given class over its best rival: ±w of (1.2) for the paper's rule."""
    own = np.arange(scores.shape[1]) == classes[:, None]
    return (np.where(own, np.inf, scores).min(axis=1) - scores[own]) / 2


class CrossValidation:
    """A validation that runs in short steps, and can be abandoned and resumed between them."""

    def __init__(
        self, samples: Samples, procedure: Procedure, folds: int | None = None, seed: int = 0
    ) -> None:
        self._samples, self._procedure, self._seed = samples, procedure, seed
        self._held_out = HeldOut(samples, procedure, folds, seed)
        self._pending = self._held_out.batches(samples.classes)
        self._scores = np.full((len(samples.classes), len(samples.labels)), np.nan)

    def steps(self) -> Iterator[float]:
        """Run the remaining folds, yielding the share of samples done after each."""
        try:
            for rows, scores in self._pending:
                self._scores[rows] = scores
                yield float(np.isfinite(self._scores[:, 0]).mean())
        except Exception:
            # A failed generator is spent: start again, so that no result has gaps.
            self._pending = self._held_out.batches(self._samples.classes)
            raise

    def result(self) -> Validation:
        """Finish any remaining folds."""
        list(self.steps())
        samples, predicted = self._samples, decide(self._scores)
        labels, k = samples.labels, len(samples.labels)
        counts = np.bincount(samples.classes * k + predicted, minlength=k * k).reshape(k, k)
        errors = class_errors(samples.classes, predicted)
        # Repeated measurements are not independent trials, so each subject counts once.
        low, high = wilson(errors * samples.subject_counts, samples.subject_counts)
        by_class = {
            "class": labels,
            "samples": samples.sizes,
            "errors": samples.sizes - counts.diagonal(),
            "error": errors,
            "low": low,
            "high": high,
        }
        by_sample = {
            "sample": samples.ids.to_flat_index(),
            "class": labels[samples.classes],
            "predicted": labels[predicted],
            "correct": predicted == samples.classes,
            "margin": margins(self._scores, samples.classes),
            "missing": np.isnan(samples.values).sum(axis=1),
            "fold": self._held_out.folds + 1,
        }
        return Validation(
            self._procedure,
            self._scheme(),
            float(errors.mean()),
            pd.DataFrame(by_class),
            pd.DataFrame(counts, labels.rename("class"), labels.rename("predicted")),
            pd.DataFrame(by_sample),
            samples.missing,
        )

    def permutation_steps(self, permutations: int = PERMUTATIONS) -> Iterator[PermutationTest]:
        """Repeat the whole validation on permuted labels, yielding after every fold."""
        samples, observed = self._samples, self.result().balanced_error
        rng = np.random.default_rng([self._seed, 1])
        done = as_good = 0
        while done < permutations and as_good < _ENOUGH_AS_GOOD:
            classes = permute_classes(samples.classes, samples.subjects, self._held_out.folds, rng)
            predicted = np.empty_like(classes)
            for rows, scores in self._held_out.batches(classes):
                predicted[rows] = decide(scores)
                yield PermutationTest(done, as_good, finished=False)
            done += 1
            as_good += bool(class_errors(classes, predicted).mean() <= observed + 1e-12)
        yield PermutationTest(done, as_good, finished=True)

    def permutation_test(self, permutations: int = PERMUTATIONS) -> PermutationTest:
        *_, last = self.permutation_steps(permutations)
        return last

    def _scheme(self) -> str:
        count, repeated = self._held_out.folds.max() + 1, self._samples.repeated
        if count > self._samples.subjects.max():
            return f"leave-one-{'subject-' if repeated else ''}out cross-validation"
        return f"stratified {count}-fold cross-validation{' by subject' if repeated else ''}"


def validate(
    samples: Samples, procedure: Procedure, folds: int | None = None, seed: int = 0
) -> Validation:
    """Cross-validate in one call."""
    return CrossValidation(samples, procedure, folds, seed).result()
