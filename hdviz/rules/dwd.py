"""Distance-weighted discrimination, after Marron, Todd and Ahn (2007)."""

import itertools

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.rules.geometry import NEGLIGIBLE, Geometry, inner, reciprocal, squared_norms
from hdviz.rules.split import Split

PENALTY = 100.0  # C, where the median distance between the two classes is 1
TOLERANCE = 1e-8  # on the optimality conditions, in units of the median distance
MOST_STEPS = 80  # a guard against data that never settle


def dwd(split: Geometry) -> Floats:
    """One plane for each pair of classes. A class scores its worst signed distance from them."""
    k = len(split.sizes)
    scores = np.full((*split.query_norms.shape, k), -np.inf)
    for i, j in itertools.combinations(range(k), 2):
        rows = np.flatnonzero(np.isin(split.classes, (i, j)))
        signs = np.where(split.classes[rows] == j, 1.0, -1.0)
        train, queries = _coordinates(split, rows)
        unit = _typical_distance(train[..., signs < 0, :], train[..., signs > 0, :])
        plane = _plane(train * reciprocal(unit), signs)
        towards_j = (queries @ plane[..., :-1, :] + unit * plane[..., -1:, :])[..., 0]
        scores[..., i] = np.maximum(scores[..., i], towards_j)
        scores[..., j] = np.maximum(scores[..., j], -towards_j)
    return scores


def _coordinates(split: Geometry, rows: Integers) -> tuple[Floats, Floats]:
    """Those samples and the queries, about the samples' mean, in at most len(rows) dimensions."""
    if isinstance(split, Split) and split.p < len(rows):
        centre = split.train[..., rows, :].mean(axis=-2, keepdims=True)
        return split.train[..., rows, :] - centre, split.queries - centre
    gram = split.gram[..., rows[:, None], rows]
    centre = gram.mean(axis=-2, keepdims=True)
    gram, cross = (
        products - products.mean(axis=-1, keepdims=True)
        for products in (gram - centre, split.cross[..., rows] - centre)
    )
    values, vectors = np.linalg.eigh(gram)
    lengths = np.sqrt(np.where(values > NEGLIGIBLE * split.total_trace[..., 0], values, 0))
    return vectors * lengths[..., None, :], cross @ vectors * reciprocal(lengths)[..., None, :]


def _typical_distance(first: Floats, second: Floats) -> Floats:
    """The median distance between the classes, or the mean where most samples coincide."""
    squared = squared_norms(first)[..., None] + squared_norms(second)[..., None, :]
    squared -= 2 * inner(first, second)
    median, mean = (f(squared, axis=(-2, -1), keepdims=True) for f in (np.median, np.mean))
    return np.sqrt(np.where(median > NEGLIGIBLE * mean, median, mean))


def _plane(points: Floats, signs: Floats) -> Floats:
    """(w, b) as a column: minimises Σ 1/r + C·Σ ξ, with r = y(w′x + b) + ξ and ‖w‖ ≤ 1.

    A primal-dual interior-point method, on a whole batch at once. At the optimum the weight of a
    sample is α = 1/r², λw = Σ αyx, and both ξ(C − α) and λ(1 − ‖w‖²) vanish.
    """
    *batch, n, width = points.shape
    signed = np.concatenate([points, np.ones((*batch, n, 1))], axis=-1) * signs[:, None]
    across = signed.swapaxes(-1, -2)
    in_w = np.append(np.ones(width), 0)[:, None]
    plane = np.zeros((*batch, width + 1, 1))
    alpha, spare, slack = (np.full((*batch, n, 1), x) for x in (PENALTY / 4, PENALTY * 0.75, 0.1))
    pull, room = (np.full((*batch, 1, 1), x) for x in (n * PENALTY / 10, 0.5))  # λ, (1 − ‖w‖²)/2
    unsolved = np.ones((*batch, 1, 1), dtype=bool)

    def total(column: Floats) -> Floats:
        return column.sum(axis=-2, keepdims=True)

    for _ in range(MOST_STEPS):
        w, r, margins = plane * in_w, alpha**-0.5, signed @ plane
        true_room = (1 - total(w**2)) / 2
        gap = (total(slack * spare) + pull * room) / (n + 1)
        misfit = total(abs(r - margins - slack)) / n + abs(room - true_room)
        unsolved &= gap + misfit > TOLERANCE
        if not unsolved.any():
            break
        aim = np.maximum(gap * np.clip(gap + misfit, 0.02, 0.15), np.minimum(gap, misfit) / 2)
        give, shortfall = 1 / (r**3 / 2 + slack / spare), r - margins - aim / spare
        push = (aim - pull * true_room) / room
        curvature = across @ (give * signed) + pull / room * inner(w, w)
        curvature += (pull * in_w + NEGLIGIBLE) * np.eye(width + 1)
        move = np.linalg.solve(curvature, across @ (alpha + give * shortfall) - w * (pull + push))
        outward, d_alpha = total(w * move), give * (shortfall - signed @ move)
        changes = [
            (alpha, d_alpha),
            (spare, -d_alpha),
            (slack, (aim + slack * d_alpha) / spare - slack),
            (pull, push + pull / room * outward),
            (room, true_room - outward - room),
        ]
        shrinking = np.concatenate([-change / value for value, change in changes], axis=-2)
        step = unsolved / np.maximum(1, shrinking.max(axis=-2, keepdims=True) / 0.95)
        for value, change in [(plane, move), *changes]:
            value += step * change
    return plane
