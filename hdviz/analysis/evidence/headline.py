"""The sentence at the top of a result, which claims no more than the verdict allows."""

from typing import TYPE_CHECKING

import numpy as np

from hdviz.analysis.evidence.performance import percent, span

if TYPE_CHECKING:
    from hdviz.analysis.validation import Validation

# By the balanced error, and by the top of its interval, as shares of the error of guessing.
_GRADES = ((0.1, 0.4, " very well"), (0.35, 0.7, " well"), (0.35, 1.0, ""))
_CAVEATS = {
    "copies": "Copied samples count as one.",
    "wild_cells": "A value far from all others may distort this.",
    "outlying_samples": "An outlying sample may distort this.",
    "mostly_missing_samples": "Some samples have almost no values.",
}


def p_text(p_value: float) -> str:
    return f"p = {p_value:.2g}"


def headline(result: "Validation") -> str:
    """Plain text, which may hold names from the data."""
    figures = (
        f"the balanced error is {percent(result.balanced_error, 1)} (95% interval "
        f"{span(*result.balanced_interval)}), against {percent(result.chance)} for guessing"
    )
    if result.test is None:
        return f"In cross-validation {figures}. It has not been tested against chance yet."
    sentences = [_finding(result, figures, p_text(result.test.p_value)), _batches(result)]
    if result.lone is not None:
        sentences.append(result.lone.finding)
    sentences += [_CAVEATS.get(note.code, "") for note in result.notes]
    return " ".join(filter(None, sentences))


def _finding(result: "Validation", figures: str, p_value: str) -> str:
    if result.separates:
        return f"The classes separate{_grade(result)}: {figures}.{_missed_class(result)}"
    if result.verdict == "confounded":
        return (
            f"These data cannot tell class from batch: {figures}, but the two are confounded, and "
            "differences between the batches could give that result."
        )
    opening = f"There is no clear sign that the classes separate: {figures}"
    if result.balanced_interval[1] >= result.chance:
        return f"{opening}."
    return f"{opening}, but shuffled labels do as well too often ({p_value})."


def _grade(result: "Validation") -> str:
    batches = result.batches
    if batches is not None and (batches.worse or np.isnan(batches.balanced_error)):
        return " in these batches"
    error, high = result.balanced_error / result.chance, result.balanced_interval[1] / result.chance
    words = (word for most, top, word in _GRADES if error <= most and high <= top)
    return next(words, " only partly")


def _missed_class(result: "Validation") -> str:
    """A good mean can hide one class that is not recognised at all."""
    worst = result.classes.loc[result.classes["error"].idxmax()]
    if worst["error"] < max(result.chance, 0.5):
        return ""
    return f" But {percent(worst['error'])} of “{worst['class']}” is misclassified."


def _batches(result: "Validation") -> str:
    batches = result.batches
    if batches is None:
        return ""
    if np.isnan(batches.balanced_error):
        return (
            "The error in a new batch cannot be estimated, since some class is in one batch only."
        )
    if batches.worse:
        return (
            "In a batch left out of training the error is clearly worse, "
            f"{percent(batches.balanced_error, 1)}."
        )
    return ""
