"""The sentence at the top of a result, which claims no more than the verdict allows."""

import numpy as np

from hdviz.analysis.validation.evidence import Evidence
from hdviz.errors import Argument, Note
from hdviz.phrases import listed, percent, span

# By the balanced error, and by the top of its interval, as shares of the error of guessing.
_GRADES = ((0.1, 0.4, " very well"), (0.35, 0.7, " well"))
_SMALL_ERROR, _PARTLY = 0.35, 0.25  # the same share, for the error and for its interval's bottom
_STRONG_LEVEL = 0.6  # the same share, below which depth or gaps alone are worth a sentence
_MANY_FEATURES = 0.1
_CAVEATS = {
    "copies": "Copied samples count as one.",
    "mixtures": "Samples that were made by mixing others are left out.",
    "wild_cells": "A value far from all others may distort this.",
    "outlying_samples": "An outlying sample may distort this.",
    "mostly_missing_samples": "Some samples lack most of their values.",
}


def p_text(p_value: float) -> str:
    """With enough digits that a value just above a cut-off never reads as the cut-off."""
    if p_value < 1e-4:
        return "p < 0.0001"
    return f"p = {p_value:.{3 if f'{p_value:.2g}' in ('0.05', '0.025') else 2}g}"


def headline(result: Evidence) -> str:
    """Plain text, which may hold names from the data."""
    figures = (
        f"the balanced error is {percent(result.balanced_error, 1)} (95% interval "
        f"{span(*result.balanced_interval)}), against {percent(result.chance)} for guessing"
    )
    if result.test is None:
        return f"In cross-validation {figures}. It has not been tested against chance yet."
    sentences = [
        _finding(result, figures, p_text(result.test.p_value)),
        _rivals(result),
        _batches(result),
    ]
    if result.lone is not None:
        sentences.append(result.lone.finding)
    sentences += [_CAVEATS.get(note.code, "") for note in result.notes]
    if result.check and (sparse := result.check.features["mostly_missing"]).mean() > _MANY_FEATURES:
        sentences.append(f"{percent(sparse.mean())} of the features are mostly missing.")
    return " ".join(filter(None, sentences))


def _finding(result: Evidence, figures: str, p_value: str) -> str:
    if result.separates and any(note.code == "tight_groups" for note in result.notes):
        return (
            f"The classes separate only if the samples are independent: {figures}. But they fall "
            "into tight groups, and if those are replicates, noise could give that result."
            f"{_missed_class(result)}"
        )
    if result.separates:
        return f"The classes separate{_grade(result)}: {figures}.{_missed_class(result)}"
    if result.explanation and result.verdict == "explained":
        return (
            f"These data cannot tell class from {listed(result.explanation.names, 4)}: {figures}."
        )
    if result.verdict == "confounded":
        return (
            f"These data cannot tell class from batch: {figures}, but the two are confounded, and "
            "differences between the batches could give that result."
        )
    opening = f"There is no clear sign that the classes separate: {figures}"
    if result.balanced_error <= _SMALL_ERROR * result.chance:
        opening = f"These data are too few to tell whether the classes separate: {figures}"
    if result.balanced_interval[1] >= result.chance:
        return f"{opening}."
    needed = f"p ≤ {result.significance:g}{' where there are batches' if result.batches else ''}"
    return (
        f"{opening}, but a permutation test does not rule out chance: {p_value}, and a claim needs "
        f"{needed}."
    )


def _rivals(result: Evidence) -> str:
    """A rival that the features add to is worth naming only if it classifies by itself."""
    found = result.explanation
    if not (found and found.alone):
        return ""
    # Depth differs a little in many clean studies.
    most = _STRONG_LEVEL if all(rival.level for rival in found.rivals) else 1
    classifies = found.alone.balanced_interval[1] < result.chance
    if not found.explains and not (
        classifies and found.alone.balanced_error < most * result.chance
    ):
        return ""
    names, one = listed(found.names, 4), len(found.rivals) == 1
    gives, it = ("gives", "it") if one else ("give", "them")
    alone = (
        f"{names[0].upper()}{names[1:]} alone {gives} {percent(found.alone.balanced_error)} error"
    )
    if not found.explains and found.alone.balanced_error <= result.balanced_error:
        return f"{alone}; the features add evidence that holds after allowing for {it}."
    return f"{alone}; the features add{' nothing clear' if found.explains else ''} to {it}."


def remedy_for(result: Evidence) -> Note:
    """For a result that covariates explain."""
    assert result.explanation is not None
    return Note(
        f"The classes differ in {listed(result.explanation.names, 4)}, which alone could give this "
        "result. To tell, add samples of each class that are alike in that. If it follows from "
        "the class, as a grade does, name it under ",
        Argument("consequences"),
        ".",
        code="explained",
    )


def _grade(result: Evidence) -> str:
    batches = result.batches
    if batches is not None and (batches.worse or np.isnan(batches.balanced_error)):
        return " in these batches"
    error, low, high = np.array([result.balanced_error, *result.balanced_interval]) / result.chance
    words = (word for most, top, word in _GRADES if error <= most and high <= top)
    return next(words, " only partly" if error > _SMALL_ERROR and low > _PARTLY else "")


def _missed_class(result: Evidence) -> str:
    """A good mean can hide one class that is not recognised at all."""
    worst = result.classes.loc[result.classes["error"].idxmax()]
    if worst["error"] < 0.5:
        return ""
    return f" But {percent(worst['error'])} of “{worst['class']}” is misclassified."


def _batches(result: Evidence) -> str:
    batches = result.batches
    if batches is None:
        return ""
    if np.isnan(batches.balanced_error):
        return "The error in a new batch cannot be estimated: a class depends on a single batch."
    if batches.worse:
        return (
            "In a batch left out of training the error is clearly worse, "
            f"{percent(batches.balanced_error, 1)}."
        )
    return ""
