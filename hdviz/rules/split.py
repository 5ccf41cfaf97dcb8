"""Training samples and queries as coordinates, with the statistics that several rules share."""

from collections.abc import Callable

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.caching import cached_property
from hdviz.rules.geometry import (
    Geometry,
    Principal,
    central_point,
    inner,
    squared_norms,
    usable_spread,
)


class Split(Geometry):
    """Training samples (..., n, p) of classes 0 to k − 1, and queries (..., m, p).

    It measures both from a point inside the data, unless they are already so `centred`.
    """

    subjects: Integers | None = None  # of the training samples, which inner folds keep together

    def __init__(
        self,
        train: Floats,
        classes: Integers,
        queries: Floats,
        centred: bool = False,
        subjects: Integers | None = None,
    ) -> None:
        super().__init__(classes, train.shape[-1])
        if not centred:
            origin = central_point(train)
            train, queries = (np.subtract(rows, origin, dtype=float) for rows in (train, queries))
        self.train, self.queries, self.subjects = train, queries, subjects
        self.train_norms = squared_norms(self.train)
        self.query_norms = squared_norms(self.queries)

    @cached_property
    def gram(self) -> Floats:  # type: ignore[override]
        return inner(self.train, self.train)

    @cached_property
    def cross(self) -> Floats:  # type: ignore[override]
        return inner(self.queries, self.train)

    @cached_property
    def means(self) -> Floats:
        """mᵢ, (..., k, p)."""
        return self.class_means(self.train)

    @cached_property
    def train_products(self) -> Floats:
        return inner(self.train, self.means)

    @cached_property
    def mean_products(self) -> Floats:
        return inner(self.means, self.means)

    @cached_property
    def query_products(self) -> Floats:
        return inner(self.queries, self.means)

    @cached_property
    def residuals(self) -> Floats:
        return self.train - self.means[..., self.classes, :]

    @cached_property
    def _feature_scatter(self) -> Floats:
        return self.members @ self.residuals**2

    @cached_property
    def variances(self) -> Floats:
        """sᵢₗ, (..., k, p)."""
        return self.unbiased(self._feature_scatter)

    @cached_property
    def total_variances(self) -> Floats:
        """Each feature's mean squared distance from its grand mean, (..., 1, p)."""
        shares = self.sizes[None] / self.sizes.sum()
        between = shares @ (self.means - shares @ self.means) ** 2
        return between + self._feature_scatter.sum(axis=-2, keepdims=True) / self.sizes.sum()

    @cached_property
    def pooled_variances(self) -> Floats:
        """sₗ, or the total variance where no class varies, (..., 1, p)."""
        total = self.total_variances
        return usable_spread(self.pooled(self._feature_scatter), total, total)

    @cached_property
    def principal(self) -> Principal:
        if self.p >= len(self.classes):
            return super().principal
        scatter, axes = np.linalg.eigh(self.residuals.swapaxes(-1, -2) @ self.residuals)
        eigenvalues, axes = scatter[..., ::-1] / max(self.pooled_df, 1), axes[..., ::-1]
        return Principal(eigenvalues, self.queries @ axes, self.means @ axes, self.residuals @ axes)

    def hold_out(self, train: Integers, test: Integers) -> Geometry:
        if self.p >= len(self.classes):
            return super().hold_out(train, test)
        return Split(self.train[train], self.classes[train], self.train[test])


class SummarisedSplit(Split):
    """Each feature's class means and sums of squares, (..., k, p), which are all most rules read.

    `samples` makes the training samples, if a rule asks for them. All are already centred.
    """

    def __init__(
        self,
        means: Floats,
        scatter: Floats,
        samples: Callable[[], Floats],
        classes: Integers,
        queries: Floats,
    ) -> None:
        Geometry.__init__(self, classes, means.shape[-1])
        self.means, self._feature_scatter, self._samples = means, scatter, samples
        self.queries, self.query_norms = queries, squared_norms(queries)

    @cached_property
    def train(self) -> Floats:  # type: ignore[override]
        return self._samples()

    @cached_property
    def train_norms(self) -> Floats:  # type: ignore[override]
        return squared_norms(self.train)

    @cached_property
    def scatter(self) -> Floats:
        return self._feature_scatter.sum(axis=-1, keepdims=True)

    @cached_property
    def total_trace(self) -> Floats:
        return self.total_variances.sum(axis=-1, keepdims=True)
