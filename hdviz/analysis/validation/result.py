"""Cross-validated errors of a whole procedure, and what may be claimed from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.data_check import DataCheck
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.validation.batches import BatchValidation
from hdviz.analysis.validation.headline import headline, p_text
from hdviz.analysis.validation.held_out import HeldOut
from hdviz.analysis.validation.learners import Answers, Foreign, method_of
from hdviz.analysis.validation.lone_feature import LoneFeature
from hdviz.analysis.validation.performance import Outcomes, Performance, leads
from hdviz.analysis.validation.permutation import PERMUTATIONS, PermutationTest, full_test
from hdviz.arrays import Floats, Integers
from hdviz.caching import cached_property
from hdviz.errors import Note
from hdviz.progress import finish, part

SIGNIFICANCE = 0.05
# A batch effect alone can bring the error below chance, and then the test is the only guard.
SIGNIFICANCE_WITH_BATCHES = 0.025


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Performance):
    """How a classifier does on samples that it was not trained on.

    Attributes
    ----------
    headline : str
        The result in plain words, as at the top of the Classify page.
    separates : bool
        Whether the headline says that the classes separate. That takes an interval wholly below
        the error of guessing, and a permutation test with p ≤ 0.05 (0.025 with batches).
    verdict : str
        "separates", "no_sign", "confounded" (with batch) or, without a test, "pending".
    balanced_error, chance : float
        The mean of the classes' errors, and the same for guessing.
    balanced_interval : (float, float)
        A 95% interval for the balanced error of the rule trained on all these samples.
    p_value : float or None
        Of the permutation test, whose details are in `test`.
    auc, auc_interval : float, (float, float)
        The area under the ROC curve. For more than two classes it is the mean of their areas
        against the rest, which are in `aucs`. The curves are in `roc`, and `at_threshold` gives
        sensitivity and specificity.
    classes, confusion, samples : DataFrame
        Each class's error with its interval; true against predicted class; and each sample's
        result. Counts are means over the repeats.
    batches : BatchValidation or None
        Class against batch (`counts`, `confounded`), and the result of leaving out whole batches
        (`errors`, `balanced_error`, `balanced_interval`, `worse`).
    lone_feature : str or None
        The feature that gives the result by itself, if one does.
    notes : tuple of Note
        What needs attention. `check` has the tables behind those on the data.
    scheme, repeats, seed : str, int, int
        How the folds were made.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 500))
    >>> result = hdviz.cross_validate(hdviz.DistanceClassifier(), X, ["a", "b"] * 20)
    >>> result.verdict, result.scheme
    ('no_sign', 'leave-one-out cross-validation')
    """

    procedure: Procedure | Foreign
    scheme: str
    seed: int
    rows: pd.DataFrame  # sample, missing, fold (of the first draw)
    notes: tuple[Note, ...]
    test: PermutationTest | None = None
    check: DataCheck | None = None
    batches: BatchValidation | None = None
    lone: LoneFeature | None = None

    @property
    def repeats(self) -> int:
        return len(self.outcomes.scores)

    @property
    def missing(self) -> int:
        """The number of missing values."""
        return int(self.rows["missing"].sum())

    @cached_property
    def samples(self) -> pd.DataFrame:
        """sample, class, predicted (most often), correct, margin, missing, fold, wrong (share)."""
        outcomes = self.outcomes
        labels, classes = outcomes.labels, outcomes.classes
        lead = leads(outcomes.scores).mean(axis=0)
        votes = (outcomes.predicted[..., None] == np.arange(len(labels))).sum(axis=0)
        predicted = np.where(votes == votes.max(axis=1, keepdims=True), lead, -np.inf).argmax(1)
        table = self.rows.assign(wrong=outcomes.losses.mean(axis=0))
        table.insert(1, "margin", lead[np.arange(len(classes)), classes])
        table.insert(1, "correct", predicted == classes)
        table.insert(1, "predicted", labels[predicted])
        table.insert(1, "class", labels[classes])
        return table

    @property
    def p_value(self) -> float | None:
        return None if self.test is None else self.test.p_value

    @property
    def verdict(self) -> str:
        if self.test is None:
            return "pending"
        if self.balanced_interval[1] >= self.chance:
            return "no_sign"
        if self.test.p_value <= (SIGNIFICANCE_WITH_BATCHES if self.batches else SIGNIFICANCE):
            return "separates"
        return "confounded" if self.batches and self.batches.confounded else "no_sign"

    @property
    def separates(self) -> bool:
        return self.verdict == "separates"

    @property
    def lone_feature(self) -> Any:
        return None if self.lone is None else self.lone.name

    @property
    def headline(self) -> str:
        return headline(self)

    def __repr__(self) -> str:
        test = "" if self.test is None else f"; permutation test {p_text(self.test.p_value)}"
        if self.test and not self.test.possible:
            test = "; no permutation test is possible"
        how = f"By {self.scheme} (seed {self.seed}){test}"
        notes = (fill(f"Note: {note}", 100) for note in self.notes)
        return "\n".join([fill(self.headline, 100), *self._figures(), how, *notes])


def margins(scores: Floats, classes: Integers) -> Floats:
    """Half the lead of the given class over its best rival: ±w of (1.2) for the paper's rule."""
    return leads(scores)[np.arange(len(classes)), classes]


class CrossValidation:
    """A validation that runs in short steps, and can be abandoned and resumed between them.

    With `repeats=None` the folds are drawn as often as the size of the study allows.
    """

    def __init__(
        self,
        samples: Samples,
        procedure: Any,
        folds: int | None = None,
        seed: int = 0,
        repeats: int | None = 1,
    ) -> None:
        self.held_out = HeldOut(samples.joined(), method_of(procedure), folds, seed, repeats)
        self._seed = seed
        self._answers: list[Answers] = []

    def steps(self) -> Iterator[float]:
        """Run the remaining draws of folds, yielding the share that is done."""
        held_out, count = self.held_out, len(self.held_out.draws)
        while (done := len(self._answers)) < count:
            steps = held_out.steps(held_out.learner.samples.classes, done)
            answers = yield from part(steps, done / count, 1 / count)
            self._answers[done : done + 1] = [answers]

    def result(self) -> Validation:
        """Finish any remaining folds. The verdict is pending: `cross_validate` adds the tests."""
        list(self.steps())
        samples, method = self.held_out.learner.samples, self.held_out.learner.method
        scores, predicted = map(np.array, zip(*self._answers, strict=True))
        threshold = method.threshold if isinstance(method, Procedure) else 0.0
        outcomes = Outcomes(
            samples.labels, samples.classes, samples.subjects, scores, predicted, threshold
        )
        rows = {
            "sample": samples.ids.to_flat_index(),
            "missing": np.isnan(samples.values).sum(axis=1) if samples.missing else 0,
            "fold": self.held_out.folds + 1,
        }
        scheme = self.held_out.scheme
        return Validation(outcomes, method, scheme, self._seed, pd.DataFrame(rows), samples.notes)

    def permutation_test(self, permutations: int = PERMUTATIONS) -> PermutationTest:
        """Repeat the whole validation on permuted labels, however long that takes."""
        return finish(full_test(self.held_out, self._seed, permutations, enough=10))


def validate(
    samples: Samples, procedure: Any, folds: int | None = None, seed: int = 0
) -> Validation:
    """Cross-validate once, without the tests."""
    return CrossValidation(samples, procedure, folds, seed).result()
