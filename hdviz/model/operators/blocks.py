"""Equal correlation within consecutive blocks of coordinates, and none between them."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import Scaled
from hdviz.model.runs import Runs


@dataclass(frozen=True)
class Blocks(Scaled):
    """The last block is cut short where p ends. H reflects each block's first axis onto 𝟏."""

    precedence = 5
    p: int
    scale: float
    rho: float
    size: int

    @property
    def basis(self) -> Hashable:
        return ("blocks", self.size)

    def eigenvalues(self) -> Floats:
        values = np.full(self.p, 1 - self.rho)
        values[:: self.size] += self.rho * np.diff([*range(0, self.p, self.size), self.p])
        return self.scale * values

    def rotate(self, z: Floats) -> Floats:
        cut = self.p - self.p % self.size
        whole = _reflect(z[..., :cut].reshape(*z.shape[:-1], cut // self.size, self.size))
        return np.concatenate([whole.reshape(*z.shape[:-1], cut), _reflect(z[..., cut:])], axis=-1)

    def project(self, x: Floats) -> Floats:
        return self.rotate(x)  # H is symmetric

    def dense(self) -> Floats:
        block = np.arange(self.p) // self.size
        return self.scale * (self.rho * (block[:, None] == block) + (1 - self.rho) * np.eye(self.p))

    def lag_sums(self, lags: Floats) -> Floats:
        """The sum of each diagonal above the main one."""
        count, rest = divmod(self.p, self.size)
        pairs = count * np.maximum(self.size - lags, 0) + np.maximum(rest - lags, 0)
        return self.scale * self.rho * pairs

    def form(self, runs: Runs) -> Floats:
        edges = np.array(runs.edges)
        whole, rest = np.divmod(edges, self.size)
        # pairs[a, b] counts the (i, j) in one block with i < edges[a] and j < edges[b].
        early = np.minimum.outer(whole, whole)
        reach = np.minimum(np.maximum.outer(edges, edges) - early * self.size, self.size)
        rests = np.where(np.less.outer(edges, edges), rest[:, None], rest[None, :])
        pairs = early * self.size**2 + rests * reach
        shared = np.diff(np.diff(pairs, axis=0), axis=1)
        shared = shared / np.sqrt(np.outer(runs.lengths, runs.lengths))
        return self.scale * ((1 - self.rho) * np.eye(len(shared)) + self.rho * shared)

    def groups(self, runs: Runs, vector: Floats) -> tuple[Floats, Floats, Floats]:
        """The three eigenvalues' lengths L, their counts, and a short vector's squares on each.

        The eigenvalue is 1 + ρ(L − 1): L is a block's length along its 𝟏, and 0 across it.
        """
        whole, rest = divmod(self.p, self.size)
        in_last = np.diff(np.maximum(runs.edges, self.p - rest))
        last = (vector / np.sqrt(runs.lengths) @ in_last) ** 2
        along = (
            vector @ Blocks(self.p, 1.0, 1.0, self.size).form(runs) @ vector - last
        ) / self.size
        squares = [along, last / max(rest, 1), vector @ vector - along - last / max(rest, 1)]
        counts = [whole, rest > 0, self.p - whole - (rest > 0)]
        return np.array([self.size, rest, 0.0]), np.array(counts, float), np.maximum(squares, 0)

    def unit_inner(self, other: Scaled) -> float:
        assert isinstance(other, Blocks)

        def shared_pairs(length: int) -> int:
            cuts = {*range(0, length, self.size), *range(0, length, other.size), length}
            return int((np.diff(sorted(cuts)) ** 2).sum()) - length

        period = math.lcm(self.size, other.size)
        pairs = self.p // period * shared_pairs(period) + shared_pairs(self.p % period)
        return self.p + self.rho * other.rho * pairs


def _reflect(z: Floats) -> Floats:
    size = z.shape[-1]
    if size < 2:
        return z
    normal = np.eye(1, size)[0] - size**-0.5
    normal = (normal / np.linalg.norm(normal)).astype(z.dtype)
    return z - 2 * (z @ normal)[..., None] * normal
