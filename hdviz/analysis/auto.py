"""The automatic choice: average the candidate rules that are not clearly worse than the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdviz.analysis.evidence.folds import deal_folds, train_and_test
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.arrays import Flags, Floats, Integers
from hdviz.rules.catalog import RULES
from hdviz.rules.distance import decide
from hdviz.rules.geometry import Geometry, reciprocal
from hdviz.rules.left_out import left_out_scores, whitened_scores

RIDGES = {"strongly": 0.03, "moderately": 0.3, "lightly": 3.0}
# The rules that run on the features as given, each with the reason why it can beat the paper's.
PLAIN_RULES = {
    "corrected": "",
    "geometric": "also uses how widely each class is spread",
}
STANDARD_ERRORS = 2.0
INNER_FOLDS = 5


def forms_of(preprocessing: Preprocessing) -> dict[Preprocessing, str]:
    """The distinct forms of the data that candidates work on, with their names."""
    forms = {preprocessing: "the features as given"}
    forms.setdefault(replace(preprocessing, scale=True), "scaled features")
    forms.setdefault(replace(preprocessing, normalise="rank"), "ranks within each sample")
    return forms


@dataclass(frozen=True, eq=False)
class Ensemble:
    """How each candidate did on the training data, and its weight in the average."""

    forms: tuple[str, ...]
    errors: Floats
    kept: Flags
    weights: Floats

    def combine(self, scores: Floats) -> Floats:
        """Candidates' scores (c, m, k) → (m, k), in units of the spread of held-out scores."""
        return np.tensordot(self.weights, _contrasts(scores), axes=1)

    def scores(self, splits: Sequence[Geometry]) -> Floats:
        return self.combine(_candidate_scores(splits)[0])

    @property
    def table(self) -> pd.DataFrame:
        """candidate, inner_error, kept. The errors guide the choice and flatter the winner."""
        names = [RULES[key].title for key in PLAIN_RULES] + [
            f"Distance on {form}, {degree} whitened" for form in self.forms for degree in RIDGES
        ]
        return pd.DataFrame({"candidate": names, "inner_error": self.errors, "kept": self.kept})

    @property
    def explanation(self) -> str:
        """What was chosen, and why it differs from the paper's rule, in plain text."""
        reasons = list(PLAIN_RULES.values()) + [
            f"works on {form} and discounts the directions in which samples of one class vary most"
            for form in self.forms
            for _ in RIDGES
        ]
        best = int(self.errors.argmin())
        count, total = int(self.kept.sum()), len(self.kept)
        chosen = (
            f"The automatic choice averages {count} of its {total} candidate rules: those that "
            "were not clearly worse than the best on the training data."
            if count > 1
            else f"One of {total} candidate rules was clearly best on the training data."
        )
        if self.kept[0]:
            differ = (
                " The others also use each class's spread, or discount its noisiest directions, "
                "so they can decide close cases differently."
            )
            stands = f"{chosen} That includes the paper's rule, which nothing clearly beat."
            return stands + differ * (count > 1)
        return (
            f"{chosen} The paper's rule, which weighs every direction alike, is left out: its "
            f"balanced error there was {self.errors[0]:.0%}, against {self.errors[best]:.0%} for "
            f"a rule that {reasons[best]}. Those figures flatter the winner; validation does not."
        )


def choose(
    splits: Sequence[Geometry], forms: Sequence[str], subjects: Integers
) -> tuple[Ensemble, Floats]:
    """Judge the candidates on the training samples alone; return that and the queries' scores.

    `splits` holds the same samples in each of the `forms`.
    """
    scores, held_out = _candidate_scores(splits)
    if len(np.unique(subjects)) < len(subjects):
        held_out = _held_out_by_subject(splits, subjects, held_out.shape)
    classes, sizes = splits[0].classes, splits[0].sizes
    losses = (decide(held_out) != classes) / (sizes[classes] * len(sizes))
    errors = losses.sum(axis=1)
    # Paired differences, summed by subject because only subjects are independent.
    excess = np.array([np.bincount(subjects, row) for row in losses - losses[errors.argmin()]])
    kept = excess.sum(axis=1) <= STANDARD_ERRORS * np.linalg.norm(excess, axis=1) + 1e-12
    weights = kept * reciprocal(_contrasts(held_out).std(axis=(1, 2))) / kept.sum()
    if not weights.any():  # nothing could be held out, so the paper's rule stands
        kept = np.arange(len(kept)) == 0
        weights = kept * reciprocal(splits[0].total_trace[0])
    choice = Ensemble(tuple(forms), errors, kept, weights)
    return choice, choice.combine(scores)


def _contrasts(scores: Floats) -> Floats:
    return scores - scores.mean(axis=-1, keepdims=True)


def _candidate_scores(splits: Sequence[Geometry]) -> tuple[Floats, Floats]:
    """Every candidate's scores for the queries (c, m, k), and by leave-one-out (c, n, k)."""
    plain = [RULES[key].scores for key in PLAIN_RULES]
    pairs = [(rule(splits[0]), left_out_scores(rule, splits[0])) for rule in plain]
    pairs += [whitened_scores(split, ridge) for split in splits for ridge in RIDGES.values()]
    scores, left_out = zip(*pairs, strict=True)
    return np.array(scores), np.array(left_out)


def _held_out_by_subject(
    splits: Sequence[Geometry], subjects: Integers, shape: tuple[int, ...]
) -> Floats:
    classes = splits[0].classes
    scores = np.zeros(shape)
    for train, test in train_and_test(deal_folds(classes, subjects, INNER_FOLDS)):
        if len(np.unique(classes[train])) == shape[-1]:
            parts = [split.hold_out(train, test) for split in splits]
            scores[:, test] = _candidate_scores(parts)[0]
    return scores
