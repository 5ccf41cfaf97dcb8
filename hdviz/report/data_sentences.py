"""Results in plain sentences."""

import numpy as np
import pandas as pd

from hdviz.analysis.validation import PermutationTest, Validation
from hdviz.data.dataset import Dataset
from hdviz.phrases import counted

SIGNIFICANCE = 0.05
# By the balanced error, as a share of the error of guessing.
_GRADES = ((0.1, "very well"), (0.35, "well"), (1.0, "only partly"))
_UNSURE = 0.7  # the same share, for the top of the interval


def describe_data(data: Dataset) -> str:
    n, p = data.features.shape
    missing = int(np.isnan(data.features.to_numpy()).sum())
    parts = [
        f"{counted(n, 'sample')} × {counted(p, 'feature')}",
        counted(data.labels.nunique(), "class", "classes"),
        counted(missing, "missing value"),
    ]
    if unlabelled := int(data.labels.isna().sum()):
        parts.append(f"{unlabelled:,} unlabelled")
    if data.subjects is not None:
        parts.append(counted(data.subjects.nunique(), "subject"))
    return " · ".join(parts)


def describe_separation(validation: Validation, test: PermutationTest | None = None) -> str:
    """How well the classes separate, and how far to trust that. It holds no name from the data."""
    error, (low, high) = validation.balanced_error, validation.balanced_interval
    n, chance = len(validation.samples), 1 - 1 / len(validation.classes)
    figures = f"the balanced error is {error:.1%}, against {chance:.0%} for guessing"
    doubt = f"with {n:,} samples the true figure could be from {low:.0%} to {high:.0%}"
    if high >= chance:
        return f"There is no clear sign that the classes separate: {figures}, and {doubt}."
    if test is not None and test.p_value > SIGNIFICANCE:
        return (
            f"There is no clear sign that the classes separate: {figures}, but shuffled labels "
            f"do as well too often (p = {test.p_value:.2g})."
        )
    grade = next(word for share, word in _GRADES if error <= share * chance)
    if error <= _GRADES[1][0] * chance and high > _UNSURE * chance:
        return (
            f"The classes seem to separate, but the samples are too few to be sure: "
            f"{figures}, and {doubt}."
        )
    return f"The classes separate {grade}: {figures}, though {doubt}."


def describe_predictions(table: pd.DataFrame) -> str:
    counts = table["predicted"].value_counts().sort_index()
    shares = ", ".join(f"{count:,} as {name}" for name, count in counts.items())
    sentences = [f"{counted(len(table), 'sample')} classified: {shares}."]
    if "given class" in table:
        right = (table["given class"] == table["predicted"]).sum()
        sentences.append(
            f"The given class is matched in {right:,} of {table['given class'].count():,}."
        )
    if "paper's rule" in table:
        same = (table["paper's rule"] == table["predicted"]).sum()
        sentences.append(f"The paper's rule agrees on {same:,} of {len(table):,}.")
    return " ".join(sentences)
