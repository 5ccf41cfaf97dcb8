"""The eigenvalues of the covariance within classes: as measured, and with their noise taken off."""

import numpy as np
import pandas as pd

from hdviz.arrays import Floats
from hdviz.rules.covariance import noise_reduced
from hdviz.rules.geometry import Geometry, reciprocal


def cross_data_eigenvalues(geometry: Geometry) -> Floats:
    """Yata and Aoshima's estimate: the singular values of X₁′X₂/√(df₁·df₂).

    X₁ holds the first ⌈n/2⌉ samples of each class and X₂ the rest, each centred class by class.
    Noise in one half is unrelated to noise in the other, so it does not inflate their products.
    """
    firsts, seconds = [], []
    for index, n in enumerate(geometry.sizes):
        rows = np.flatnonzero(geometry.classes == index)
        firsts.append(rows[: (n + 1) // 2])
        seconds.append(rows[(n + 1) // 2 :])
    first, second = np.concatenate(firsts), np.concatenate(seconds)
    left, right = (Geometry(geometry.classes[rows], geometry.p) for rows in (first, second))
    products = right.within_classes(left.within_classes(geometry.gram[np.ix_(first, second)]).T)
    values = np.linalg.svd(products, compute_uv=False)[: right.pooled_df]
    return values / np.sqrt(max(left.pooled_df * right.pooled_df, 1))


def spectrum_of(geometry: Geometry, unit: float = 1.0) -> pd.DataFrame:
    """`share` is of the pooled trace. `cross_data` is NaN past the rank of half the samples."""
    eigenvalues = geometry.principal.eigenvalues
    count = min(geometry.pooled_df - 1, geometry.p)
    reduced = noise_reduced(eigenvalues, geometry.pooled_df)[:count]
    crossed = np.concatenate([cross_data_eigenvalues(geometry), np.full(count, np.nan)])[:count]
    return pd.DataFrame(
        {
            "component": np.arange(1, count + 1),
            "sample": eigenvalues[:count] * unit,
            "noise_reduced": reduced * unit,
            "cross_data": crossed * unit,
            "share": reduced * reciprocal(eigenvalues.sum()),
        }
    )
