"""The candidate rules on one form of the data, fitted in every inner fold and to all rows."""

from typing import Any, NamedTuple

import numpy as np

from hdviz.analysis.blocks import blocks
from hdviz.analysis.folds import deal_folds
from hdviz.analysis.learners.auto.forms import FormTable
from hdviz.analysis.learners.auto.whitening import Linear, TrainingSets, class_traces, whitened
from hdviz.analysis.separation import best, squares
from hdviz.arrays import Floats, Integers
from hdviz.caching import cached_property
from hdviz.phrases import counted
from hdviz.progress import Stages, Steps, each
from hdviz.rules.distance import corrected_scores
from hdviz.rules.geometry import reciprocal

INNER_FOLDS = 4  # few, since every candidate is fitted in each
# As shares of tr(S): one for strong spikes, and one that is nearly the paper's rule.
RIDGES = {"strongly": 0.02, "moderately": 0.3}
# Class means and F statistics come from every sample; covariances and inner errors from this many.
MOST_ROWS = 500
_MODERATION = 0.25  # this share of the median variance keeps tiny variances from leading
_GRAM_NUMBERS = 2**21
_SOLVED_NUMBERS = 2**17


class InnerFolds:
    """The training sets that every candidate is fitted to. The last is all the rows."""

    def __init__(self, classes: Integers, subjects: Integers) -> None:
        folds = deal_folds(classes, subjects, INNER_FOLDS) % INNER_FOLDS
        own = classes == np.arange(classes.max() + 1)[:, None]
        for members in own:  # a class that one fold would take away is never held out
            if np.ptp(folds[members]) == 0:
                folds[np.isin(subjects, subjects[members])] = -1
        trained = folds != np.append(np.unique(folds[folds >= 0]), INNER_FOLDS)[:, None]
        self.members = (own & trained[:, None]).astype(np.float32)  # (f, k, n)
        self.sizes = self.members.sum(axis=-1, dtype=float)
        self.rows = _spread_rows(classes, folds)
        self.classes, self.subjects = classes[self.rows], subjects[self.rows]
        self.held = ~trained[:, self.rows]  # (f, rows)
        self.sampled = len(self.rows) < len(classes)

    @cached_property
    def training(self) -> TrainingSets:
        """Among `rows` and then, if those are not all, each training set's class means."""
        members = self.members[..., self.rows].astype(float)
        if not self.sampled:
            return TrainingSets(members, members / self.sizes[..., None], self.sizes)
        means = np.eye(self.sizes.size).reshape(*self.sizes.shape, -1)
        return TrainingSets(
            np.dstack([members, 0 * means]), np.dstack([0 * members, means]), self.sizes
        )

    def held_out(self, scores: Floats) -> Floats:
        """Every fit's scores (..., f, N, k) → each row's without it, or 0: (..., rows, k)."""
        return (scores[..., : len(self.rows), :] * self.held[..., None]).sum(axis=-3)


def _spread_rows(classes: Integers, folds: Integers) -> Integers:
    """About MOST_ROWS rows, shared as evenly as can be among the classes and folds."""
    if len(classes) <= MOST_ROWS:
        return np.arange(len(classes))
    cells = classes * (INNER_FOLDS + 1) + folds + 1
    order = np.lexsort([np.random.default_rng(0).random(len(cells)), cells])
    turn = np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])
    return np.sort(order[turn < max(2, np.sort(turn)[MOST_ROWS])])


class Candidate(NamedTuple):
    """A rule's scores are offsets + z·coefficients + ‖z‖²·curvature, for z in its form."""

    name: str
    held_out: Floats  # (rows, k)
    positions: Integers | slice  # of the features that it uses
    coefficients: Floats  # (features, k)
    offsets: Floats
    curvature: Floats | float = 0.0


class Weighting(NamedTuple):
    name: str
    positions: list[Integers] | None  # for each training set; None is every feature
    weights: list[Floats] | None = None


def separation_steps(
    values: Floats, members: Floats, moderation: float = 0
) -> Steps[tuple[Floats, Floats]]:
    """For each training set of `members`, F statistics (f, p) and class means (f, k, p)."""
    (p, n), sizes = values.shape, members.sum(axis=-1, keepdims=True)
    means = np.empty((*members.shape[:2], p), values.dtype)
    between, within = np.empty((2, len(members), p), values.dtype)
    for block in blocks(p, n, 2**17):
        means[..., block], between[:, block], within[:, block] = squares(values[block].T, members)
        yield block.stop / p
    np.maximum(within, 1e-6 * between, out=within)
    if moderation:
        within += moderation * np.partition(within[-1], p // 2)[p // 2] * sizes.sum(axis=1) / n
    k, df = sizes.shape[1], np.maximum(sizes.sum(axis=1) - sizes.shape[1], 1)
    between *= df / (k - 1)
    return np.divide(between, within, out=np.zeros_like(between), where=within > 0), means


def _weightings(statistics: Floats, k: int, panels: list[Integers] | None) -> list[Weighting]:
    """Every feature alike, then ever fewer of those with the largest F, all within `panels`."""
    p = statistics.shape[1] if panels is None else len(panels[-1])
    wide, narrow, few = max(p // 4, min(p, 120)), max(p // 20, min(60, p // 2)), max(8, 3 * k)
    found = [Weighting("all features alike" if panels is None else "the panel", panels)]
    positions = panels or [np.arange(p)] * len(statistics)
    for count, weighted in [(wide, True), (narrow, True), (few, False)]:
        if count < 1 or count >= len(positions[-1]) + (len(found) == 1):
            continue
        positions = [at[best(f[at], count)] for f, at in zip(statistics, positions, strict=True)]
        weights = [f[at] for f, at in zip(statistics, positions, strict=True)]
        name = f"the best {counted(count, 'feature')}" + (" weighted by F" if weighted else "")
        found.append(Weighting(name, positions, weights if weighted else None))
    return found


def candidate_steps(
    table: FormTable, inner: InnerFolds, panels: list[Integers] | None, plain: bool
) -> Steps[tuple[list[Candidate], Floats]]:
    """The whitened candidates, after the paper's and the geometric rule if `plain`.

    Also the class means (k, p). `panels` are the features that each training set may use.
    """
    stage = Stages(2)
    statistics, means = yield from stage(separation_steps(table.values, inner.members, _MODERATION))
    points = table.values
    if inner.sampled:  # the class means join the points, so their Gram matrix cannot be shared
        # Indexing would lay them out by columns, and each choice of features would copy them all.
        points = np.hstack([points.take(inner.rows, axis=1), means.reshape(-1, len(points)).T])
        table = FormTable(table.form, points)
    weightings = _weightings(statistics, means.shape[1], panels)
    numbers = len(means) * points.shape[1] ** 2
    works = (
        _solved_steps(table, inner, weightings[some], plain and not some.start)
        for some in blocks(len(weightings), numbers, _SOLVED_NUMBERS)
    )
    return [one for some in (yield from stage(each(works))) for one in some], means[-1].copy()


def _solved_steps(
    table: FormTable, inner: InnerFolds, weightings: list[Weighting], plain: bool
) -> Steps[list[Candidate]]:
    points = table.values
    grams = np.empty((len(weightings), len(inner.members), *2 * [points.shape[1]]))
    yield from each(map(_fill, grams, [table] * len(grams), weightings))
    found = _plain(grams[0], points, inner, weightings[0]) if plain else []
    duals, offsets = whitened(grams, inner.training, np.array(list(RIDGES.values())))
    held_out = inner.held_out((grams[:, :, None] @ duals + offsets).swapaxes(1, 2))
    for i, weighting in enumerate(weightings):
        names = [f"{weighting.name}, {degree} whitened" for degree in RIDGES]
        fits = Linear(duals[i, -1], offsets[i, -1])
        found += _candidates(names, held_out[i], fits, points, weighting)
    yield 1.0
    return found


def _fill(grams: Floats, table: FormTable, weighting: Weighting) -> Steps[None]:
    """A Gram matrix for each training set, on the features that it chose."""
    if weighting.positions is None:
        if table.gram is None:
            table.gram = yield from _gram_steps(table.values)
        grams[:] = table.gram
    else:
        weights: list[Any] = weighting.weights or [None] * len(grams)
        grams[:] = yield from each(
            map(_gram_steps, [table.values] * len(grams), weighting.positions, weights)
        )


def _gram_steps(
    points: Floats, positions: Integers | None = None, weights: Floats | None = None
) -> Steps[Floats]:
    gram, count = np.zeros(2 * [points.shape[1]]), len(points if positions is None else positions)
    for block in blocks(count, len(gram), _GRAM_NUMBERS):
        if block.start:
            yield block.start / count
        some = points[block] if positions is None else points.take(positions[block], axis=0)
        if weights is not None:
            some *= np.sqrt(weights[block])[:, None]
        gram += some.T @ some
    return gram


def _candidates(
    names: list[str], held_out: Floats, fits: Linear, points: Floats, weighting: Weighting
) -> list[Candidate]:
    """Fits to all the rows, as coefficients of the features, which need no training sample."""
    at = slice(None) if weighting.positions is None else weighting.positions[-1]
    weights = None if weighting.weights is None else weighting.weights[-1]
    coefficients = points[at] @ np.hstack(list(fits.duals)).astype(np.float32)
    if weights is not None:
        coefficients *= weights[:, None]
    return [
        Candidate(name, scores, at, slopes, offsets[0])
        for name, scores, slopes, offsets in zip(
            names, held_out, np.hsplit(coefficients, len(names)), fits.offsets, strict=True
        )
    ]


def _plain(grams: Floats, points: Floats, inner: InnerFolds, every: Weighting) -> list[Candidate]:
    """The paper's rule, and the geometric rule, which divides it by each class's spread."""
    members, averages, sizes = inner.training
    norms, counts = np.einsum("fii->fi", grams)[..., None], members.sum(axis=-1)[:, None]
    scatter = (members @ norms)[:, None, :, 0] - _lengths(grams, members) / counts
    traces = class_traces(scatter * counts * reciprocal(counts - 1), counts)
    paper = Linear(
        -2 * averages.swapaxes(-1, -2),
        corrected_scores(_lengths(grams, averages), traces, sizes[:, None]),
    )
    spread = np.maximum(traces, 1e-3 * norms.mean(axis=1, keepdims=True))
    spread = np.where(spread > 0, spread, 1)
    # Folds may choose features of different sizes, so the paper's rule needs a unit as well.
    units = np.array(np.broadcast_arrays(spread.mean(axis=-1, keepdims=True), spread))
    both = Linear(paper.duals / units, paper.offsets / units)
    both.offsets[1] += np.log(spread)
    scores = grams @ both.duals + both.offsets
    scores[1] += norms / spread
    fits = Linear(both.duals[:, -1], both.offsets[:, -1])
    first, second = _candidates(
        ["corrected", "geometric"], inner.held_out(scores), fits, points, every
    )
    return [first, second._replace(curvature=1 / spread[-1, 0])]


def _lengths(grams: Floats, combinations: Floats) -> Floats:
    """The squared lengths (f, 1, k) of combinations of the points."""
    return ((combinations @ grams) * combinations).sum(axis=-1)[:, None]
