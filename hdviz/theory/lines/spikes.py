"""The few directions along which a statistic is far from normal, and what is left without them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.model.operators.base import Eigensystem, Operator
from hdviz.model.operators.blocks import Blocks
from hdviz.model.operators.diagonal import Diagonal
from hdviz.model.operators.entries import eigensystem
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.setting import Setting
from hdviz.model.spectrum import DIRECT_REACH
from hdviz.theory.lines.points import SINGULAR, NoLineError
from hdviz.theory.moments import Moments, moments_of, signal_covariances
from hdviz.theory.spectrum import DENSE_REACH

# A sum over this many equal Gaussian directions is normal to within a point of error.
ENOUGH_DIRECTIONS = 16
MOST_KEPT = 64  # bounds the work, at about 5 ms a point
SLIGHT_SKEW = 0.1  # it moves an error by at most 0.1 · φ(0)/6, under a point


class Axes(NamedTuple):
    """One population's eigenvectors, as far as they can matter.

    One with a length over 1 is the mean direction of that many, which share an eigenvalue.
    """

    values: Floats
    lengths: Floats
    offsets: Floats  # (populations, axes): this population's mean less each one's
    place: Callable[[Floats], Floats]  # from these axes to a space that all populations share
    between: Callable[[Floats], Floats]  # v′Σw for every two rows in that space


class Spikes(NamedTuple):
    """Populations run along the first axes. Every one has as many spikes, if need be of size 0."""

    moments: Moments
    traces: Floats
    kept: Sequence[Integers]  # which of each population's axes they are
    lengths: Floats  # (k, spikes)
    products: Floats  # (k, k, spikes, spikes): √(λλ)·h′h
    along: Floats  # (k, k, spikes): √λ·h′δ, for the first population's h
    rest_traces: Floats
    rest_cross: Floats  # tr(ΣᵢΣⱼ) without the spikes
    rest_signals: Floats  # (k, k, k): δᵢⱼ′Σᵢδᵢₗ without them
    skewed: Floats  # (k, k): Σ λ^(3/2)·h′δ over the rest, by which δ′ε goes with ‖ε‖²
    # (k, k, spikes + 1, k, spikes + 1): v′Σw without Σ's spikes, among each population's √λ·h and,
    # last, δ from it. Two δ are left at 0, as `rest_signals` has them.
    leaks: Floats


def spikes_of(setting: Setting, least_share: float | None = None) -> Spikes:
    """A spike has at least that share of tr Σ², by default what the noise's tails call for."""
    moments, k = moments_of(setting), len(setting.sizes)
    traces = np.array([operator.trace() for operator in setting.operators])
    kappa = np.maximum(moments.kappa(setting.sizes), 1e-300)
    all_axes, complete = _axes(setting, traces**2 / moments.cross_traces.diagonal())
    kept = []
    for c, axes in enumerate(all_axes):
        skew, kurtosis = setting.noises[c].cumulants()
        # A product of two draws has about five times the skew² and kurtosis to average away.
        least = least_share or 1 / (ENOUGH_DIRECTIONS + 5 * (skew**2 + max(kurtosis, 0)))
        spiky = axes.values**2 / moments.cross_traces[c, c] * (axes.lengths == 1) / least
        shares = (axes.values * axes.offsets**2 / kappa[c, :, None]).max(axis=0)
        bent = (
            abs(skew) * shares**1.5 / axes.lengths**0.5 + abs(kurtosis) * shares**2 / axes.lengths
        )
        if not complete[c] and (bent > SLIGHT_SKEW)[spiky < 1].any():
            raise NoLineError(
                f"with this noise it needs eigenvectors, found only to p = {DENSE_REACH:,}"
            )
        need = np.maximum(spiky, bent / SLIGHT_SKEW)
        order = np.argsort(-need, kind="stable")[:MOST_KEPT]
        kept.append(np.sort(order[need[order] >= 1]))
    spikes = _split(setting, moments, traces, all_axes, kept)
    few = spikes.rest_traces**2 < ENOUGH_DIRECTIONS * spikes.rest_cross.diagonal()
    matters = spikes.rest_cross.diagonal() > moments.cross_traces.diagonal() / 4
    if (few & matters & ~np.array(complete[:k])).any():
        raise NoLineError(
            f"it needs this covariance's eigenvectors, found only to p = {DENSE_REACH:,}"
        )
    return spikes


def same_spikes(setting: Setting, like: Spikes) -> Spikes:
    """The spikes of another p, for a p so large that both have the same axes."""
    traces = np.array([operator.trace() for operator in setting.operators])
    all_axes, _ = _axes(setting, like.traces**2 / like.moments.cross_traces.diagonal())
    return _split(setting, moments_of(setting), traces, all_axes, like.kept)


def _split(
    setting: Setting,
    moments: Moments,
    traces: Floats,
    all_axes: Sequence[Axes],
    kept: Sequence[Integers],
) -> Spikes:
    k, most = len(kept), max(map(len, kept))
    lengths, along, skewed, vectors = np.ones((k, most)), np.zeros((k, k, most)), [], []
    for c, (axes, own) in enumerate(zip(all_axes, kept, strict=True)):
        roots, rows = np.sqrt(axes.values), np.zeros((most, len(axes.values)))
        lengths[c, : len(own)] = axes.lengths[own]
        along[c, :, : len(own)] = (roots * axes.offsets)[:, own]
        rows[np.arange(len(own)), own] = roots[own] * (axes.lengths[own] == 1)
        vectors.append(axes.place(rows) if most else rows[:, :0])
        weights = roots**3 * np.sqrt(axes.lengths)
        weights[own] *= axes.lengths[own] > 1
        skewed.append(axes.offsets @ weights)
    stacked = np.array(vectors)
    products = stacked[:, None] @ stacked.swapaxes(1, 2)
    return Spikes(
        moments,
        traces,
        kept,
        lengths,
        products,
        along,
        np.maximum(traces - (stacked**2).sum(axis=(1, 2)), 0),
        np.maximum(moments.cross_traces - (products**2).sum(axis=(2, 3)), 0),
        signal_covariances(setting) - along @ along.swapaxes(1, 2),
        np.array(skewed),
        np.array([_leaks(*each, stacked) for each in zip(all_axes, kept, strict=True)]),
    )


def _leaks(axes: Axes, kept: Integers, spikes: Floats) -> Floats:
    k, most, _ = spikes.shape
    if not spikes.any():
        return np.zeros((k, most + 1) * 2)
    vectors = np.concatenate([spikes, axes.place(axes.offsets)[:, None]], axis=1)
    vectors = vectors.reshape(k * (most + 1), -1)
    own = axes.place(np.sqrt(axes.values) * (np.arange(len(axes.values)) == kept[:, None]))
    whole, along = axes.between(vectors), vectors @ own.T
    leaks = whole - along @ along.T
    outside = leaks.diagonal() > SINGULAR * whole.diagonal()
    leaks = (leaks * np.outer(outside, outside)).reshape((k, most + 1) * 2)
    leaks[:, -1, :, -1] = 0
    return leaks


def _between(operator: Operator, rows: Floats) -> Floats:
    values, along = operator.decompose(rows)
    return along * values @ along.T


def _axes(setting: Setting, directions: Floats) -> tuple[list[Axes], list[bool]]:
    """Each population's, and whether they are its true eigenvectors."""
    runs, operators, p = setting.runs, setting.operators, setting.p
    dense = np.array([operator.dense_basis for operator in operators])
    spiky = dense & (directions < 2 * ENOUGH_DIRECTIONS)
    uneven = spiky | (dense & ~np.array(setting.spherical))
    if p <= (DENSE_REACH if any(uneven) else DIRECT_REACH) or any(o.largest_p for o in operators):
        means, found = runs.expand(runs.means), []
        for operator, mean in zip(operators, means, strict=True):
            values, offsets = operator.decompose(mean - means)
            found.append(
                Axes(values, np.ones(p), offsets, operator.rotate, partial(_between, operator))
            )
        return found, [True] * len(found)
    # A spike lies on a first axis of a diagonal Σ, and changes slowly along a correlated one.
    cuts = (
        [*range(ENOUGH_DIRECTIONS + 1)] if any(isinstance(o, Diagonal) for o in operators) else []
    )
    finer, lift = runs.cut_at(cuts + ([p // 4, p // 2, 3 * p // 4] if any(spiky) else []))

    def on_runs(operator: Operator, mean: Floats) -> Axes:
        offsets = mean - runs.means

        def between(rows: Floats) -> Floats:
            if not isinstance(operator, LowRank):
                return operator.between(finer, rows)
            outside = rows - rows @ lift.T @ lift  # of the runs, which hold its spikes
            return operator.between(runs, rows @ lift.T) + operator.floor * outside @ outside.T

        if isinstance(operator, Diagonal | Blocks):
            lengths = finer.lengths / (operator.size if isinstance(operator, Blocks) else 1)
            return Axes(
                operator.form(finer).diagonal(),
                lengths.clip(1),
                offsets @ lift,
                np.asarray,
                between,
            )
        if isinstance(operator, LowRank):
            core = operator.core
            return Axes(
                core.values,
                runs.lengths,
                core.project(offsets),
                lambda z: core.rotate(z) @ lift,
                between,
            )
        ritz = Eigensystem(*eigensystem(operator.form(finer)))
        return Axes(
            ritz.values, np.ones(ritz.p), ritz.project(offsets @ lift), ritz.rotate, between
        )

    return list(map(on_runs, operators, runs.means)), [not o.dense_basis for o in operators]
