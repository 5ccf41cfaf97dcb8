"""Training samples and queries, with the statistics that several rules share.

Every array may have leading batch axes: one training set and its queries for each index.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats, Integers

# A variance below this share of the total is rounding error.
NEGLIGIBLE = 1e-12


class Principal(NamedTuple):
    """Eigenvalues of the pooled covariance, largest first, and coordinates on its eigenvectors."""

    eigenvalues: Floats  # (..., r)
    queries: Floats  # (..., m, r)
    means: Floats  # (..., k, r)


def inner(left: Floats, right: Floats) -> Floats:
    """The inner product of every row of `left` with every row of `right`."""
    return left @ right.swapaxes(-1, -2)


def squared_norms(rows: Floats) -> Floats:
    return np.einsum("...l,...l->...", rows, rows)


def central_point(rows: Floats) -> Floats:
    """An origin (..., 1, p) inside the data, so that inner products do not cancel.

    Unlike the mean, the median of three rows turns a constant feature into exact zeros.
    """
    first, middle, last = (rows[..., [row], :] for row in (0, rows.shape[-2] // 2, -1))
    return np.clip(middle, np.minimum(first, last), np.maximum(first, last))


def reciprocal(values: Floats) -> Floats:
    """1/x, and 0 where x is not positive: what does not vary gets no weight."""
    return np.divide(1.0, values, out=np.zeros(np.shape(values)), where=values > 0)


def usable_spread(own: Floats, fallback: Floats, total: Floats) -> Floats:
    """`own`, or `fallback` where it is zero and so would outweigh all other evidence."""
    return np.where(own > NEGLIGIBLE * total, own, fallback)


class Geometry:
    """What follows from inner products alone. Subclasses supply the four products below."""

    gram: Floats  # (..., n, n), training samples with each other
    cross: Floats  # (..., m, n), queries with training samples
    train_norms: Floats  # (..., n), squared
    query_norms: Floats  # (..., m), squared

    def __init__(self, classes: Integers, p: int) -> None:
        self.classes = np.asarray(classes)
        self.p = p
        self.sizes = np.bincount(self.classes)
        self.members = (self.classes == np.arange(len(self.sizes))[:, None]).astype(float)
        self.pooled_df = len(self.classes) - len(self.sizes)

    def class_means(self, rows: Floats) -> Floats:
        """(..., n, q) → (..., k, q)."""
        return self.members @ rows / self.sizes[:, None]

    def within_classes(self, rows: Floats) -> Floats:
        """Each of n rows less the mean row of its class."""
        return rows - self.class_means(rows)[..., self.classes, :]

    def pooled(self, scatter: Floats) -> Floats:
        """Class sums of squares (..., k, q) → the pooled variance (..., 1, q)."""
        return scatter.sum(axis=-2, keepdims=True) / max(self.pooled_df, 1)

    def unbiased(self, scatter: Floats) -> Floats:
        """Class sums of squares → class variances; a class left with one sample gets the pooled."""
        df = self.sizes[:, None] - 1
        return np.where(df > 0, scatter / np.maximum(df, 1), self.pooled(scatter))

    @cached_property
    def mean_products(self) -> Floats:
        """mᵢ′mⱼ, (..., k, k)."""
        return self.class_means(self.class_means(self.gram).swapaxes(-1, -2))

    @cached_property
    def query_products(self) -> Floats:
        """x′mᵢ, (..., m, k)."""
        return inner(self.cross, self.members) / self.sizes

    @cached_property
    def mean_norms(self) -> Floats:
        return np.einsum("...ii->...i", self.mean_products)

    @cached_property
    def squared_distances(self) -> Floats:
        """‖x − mᵢ‖², (..., m, k)."""
        return self.query_norms[..., None] - 2 * self.query_products + self.mean_norms[..., None, :]

    @cached_property
    def _scatter(self) -> Floats:
        scatter = self.train_norms @ self.members.T - self.sizes * self.mean_norms
        return np.maximum(scatter, 0)[..., None]

    @cached_property
    def traces(self) -> Floats:
        """tr(Sᵢ), (..., 1, k)."""
        return self.unbiased(self._scatter).swapaxes(-1, -2)

    @cached_property
    def total_trace(self) -> Floats:
        """The mean squared distance from the grand mean, (..., 1, 1)."""
        shares = self.sizes / self.sizes.sum()
        total = self.train_norms.mean(axis=-1) - self.mean_products @ shares @ shares
        return np.maximum(total, 0)[..., None, None]

    @cached_property
    def pooled_trace(self) -> Floats:
        """tr(S) of the pooled covariance, or the total where no class varies, (..., 1, 1)."""
        return usable_spread(self.pooled(self._scatter), self.total_trace, self.total_trace)

    @cached_property
    def residual_gram(self) -> Floats:
        """Inner products of the training samples, each less its class mean."""
        return self.within_classes(self.within_classes(self.gram).swapaxes(-1, -2))

    @cached_property
    def principal(self) -> Principal:
        scatter, vectors = np.linalg.eigh(self.residual_gram)
        scatter, vectors = scatter[..., ::-1], vectors[..., ::-1]
        scatter = np.where(scatter > NEGLIGIBLE * self.total_trace[..., 0], scatter, 0)
        axes = self.within_classes(vectors) * np.sqrt(reciprocal(scatter))[..., None, :]
        eigenvalues = scatter / max(self.pooled_df, 1)
        return Principal(eigenvalues, self.cross @ axes, self.class_means(self.gram) @ axes)


class GramSplit(Geometry):
    """A split known only through inner products, taken about an origin inside the data."""

    def __init__(
        self, gram: Floats, classes: Integers, cross: Floats, query_norms: Floats, p: int
    ) -> None:
        super().__init__(classes, p)
        self.gram, self.cross, self.query_norms = gram, cross, query_norms
        self.train_norms = np.einsum("...ii->...i", gram)

    @classmethod
    def take(
        cls, gram: Floats, classes: Integers, train: Integers, test: Integers, p: int
    ) -> "GramSplit":
        """The rows `train` and `test` of one Gram matrix; `classes` labels the rows `train`."""
        columns = train[..., None, :]
        return cls(
            gram[train[..., None], columns],
            classes,
            gram[test[..., None], columns],
            gram[test, test],
            p,
        )


class Split(Geometry):
    """Training samples (..., n, p) of classes 0 to k − 1, and queries (..., m, p)."""

    def __init__(self, train: Floats, classes: Integers, queries: Floats) -> None:
        super().__init__(classes, train.shape[-1])
        origin = central_point(train)
        self.train = np.subtract(train, origin, dtype=float)
        self.queries = np.subtract(queries, origin, dtype=float)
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
        return Principal(eigenvalues, self.queries @ axes, self.means @ axes)
