"""The size of a data set, in one line."""

import numpy as np

from hdviz.data.dataset import Dataset
from hdviz.phrases import counted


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
