"""The statistics that rules share, from inner products alone.

Every array may have leading batch axes: one training set and its queries for each index.
"""

from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.caching import cached_property

# A variance below this share of the total is rounding error.
NEGLIGIBLE = 1e-12


class Principal(NamedTuple):
    """Eigenvalues of the pooled covariance, largest first, and coordinates on its eigenvectors."""

    eigenvalues: Floats  # (..., r)
    queries: Floats  # (..., m, r)
    means: Floats  # (..., k, r)
    residuals: Floats  # (..., n, r), training samples less their class means


def inner(left: Floats, right: Floats) -> Floats:
    """The inner product of every row of `left` with every row of `right`."""
    return left @ right.swapaxes(-1, -2)


def squared_norms(rows: Floats) -> Floats:
    return np.einsum("...l,...l->...", rows, rows)


def weighted_distances(points: Floats, means: Floats, weights: Floats) -> Floats:
    """Σₗ wᵢₗ(xₗ − mᵢₗ)², (..., m, k), from weights (..., k, q) or (..., 1, q)."""
    weighted = weights * means
    offsets = (weighted * means).sum(axis=-1)[..., None, :]
    return inner(points**2, weights) - 2 * inner(points, weighted) + offsets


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

    def centred(self, gram: Floats) -> Floats:
        """The inner products of n rows → those of the same rows, each less its class mean."""
        return self.within_classes(self.within_classes(gram).swapaxes(-1, -2))

    def pooled(self, scatter: Floats) -> Floats:
        """Class sums of squares (..., k, q) → the pooled variance (..., 1, q)."""
        return scatter.sum(axis=-2, keepdims=True) / max(self.pooled_df, 1)

    def unbiased(self, scatter: Floats) -> Floats:
        """Class sums of squares → class variances; a class left with one sample gets the pooled."""
        df = self.sizes[:, None] - 1
        return np.where(df > 0, scatter / np.maximum(df, 1), self.pooled(scatter))

    @cached_property
    def train_products(self) -> Floats:
        """x′mᵢ for the training samples, (..., n, k)."""
        return self.class_means(self.gram).swapaxes(-1, -2)

    @cached_property
    def mean_products(self) -> Floats:
        """mᵢ′mⱼ, (..., k, k)."""
        return self.class_means(self.train_products)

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
        return self.distances_to_means(self.query_norms, self.query_products)

    def distances_to_means(self, norms: Floats, products: Floats) -> Floats:
        """‖x − mᵢ‖² from ‖x‖² and x′mᵢ."""
        return norms[..., None] - 2 * products + self.mean_norms[..., None, :]

    @cached_property
    def scatter(self) -> Floats:
        """(nᵢ − 1)·tr(Sᵢ), (..., k, 1)."""
        scatter = self.train_norms @ self.members.T - self.sizes * self.mean_norms
        return np.maximum(scatter, 0)[..., None]

    @cached_property
    def traces(self) -> Floats:
        """tr(Sᵢ), (..., 1, k)."""
        return self.unbiased(self.scatter).swapaxes(-1, -2)

    @cached_property
    def total_trace(self) -> Floats:
        """The mean squared distance from the grand mean, (..., 1, 1)."""
        shares = self.sizes / self.sizes.sum()
        total = self.train_norms.mean(axis=-1) - self.mean_products @ shares @ shares
        return np.maximum(total, 0)[..., None, None]

    @cached_property
    def pooled_trace(self) -> Floats:
        """tr(S) of the pooled covariance, or the total where no class varies, (..., 1, 1)."""
        return usable_spread(self.pooled(self.scatter), self.total_trace, self.total_trace)

    @cached_property
    def residual_gram(self) -> Floats:
        """Inner products of the training samples, each less its class mean."""
        return self.centred(self.gram)

    @cached_property
    def principal(self) -> Principal:
        scatter, vectors = np.linalg.eigh(self.residual_gram)
        scatter, vectors = scatter[..., ::-1], vectors[..., ::-1]
        scatter = np.where(scatter > NEGLIGIBLE * self.total_trace[..., 0], scatter, 0)
        axes = self.within_classes(vectors) * np.sqrt(reciprocal(scatter))[..., None, :]
        return Principal(
            scatter / max(self.pooled_df, 1),
            self.cross @ axes,
            self.class_means(self.gram) @ axes,
            vectors * np.sqrt(scatter)[..., None, :],
        )

    def hold_out(self, train: Integers, test: Integers) -> "Geometry":
        """A split of the training samples themselves. Not for batches."""
        return GramSplit.take(self.gram, self.classes[train], train, test, self.p)


class MeansSplit(Geometry):
    """A training set known only by its class means and norms, for a rule `from_means`."""

    def __init__(
        self, means: Floats, train_norms: Floats, classes: Integers, queries: Floats
    ) -> None:
        super().__init__(classes, means.shape[-1])
        self.train_norms, self.query_norms = train_norms, squared_norms(queries)
        self.mean_products, self.query_products = inner(means, means), inner(queries, means)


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
