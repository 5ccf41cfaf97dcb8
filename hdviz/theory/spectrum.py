"""Two populations as a list of eigenvalues, with their counts and the signal on each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.model.operators.base import AXES
from hdviz.model.operators.blocks import Blocks
from hdviz.model.operators.summation import HEAD, summation_rule
from hdviz.model.setting import Setting, Subspace, shared_basis
from hdviz.model.spectrum import DIRECT_REACH, SharedCorrelation
from hdviz.theory.moments import moments_of

DENSE_REACH = 1024  # past it, a new eigenproblem for every setting takes over a second
# Eigenvalues within this ratio are merged, which changes tr Σ² by less than a thousandth.
MERGED_RATIO = 1.1


class Spectrum(NamedTuple):
    """After `stack`, every field has a leading axis of settings."""

    values: Floats  # (2, groups): the eigenvalues of both Σ on shared eigenvectors
    counts: Floats  # need not be whole; zero for a value that serves only to carry δ
    signal: Floats  # the part of Δ that lies on each group

    @classmethod
    def stack(cls, spectra: Sequence["Spectrum"]) -> "Spectrum":
        fields = np.zeros((len(spectra), 4, max(len(each.counts) for each in spectra)))
        for rows, each in zip(fields, spectra, strict=True):
            rows[:, : len(each.counts)] = np.vstack(each)
        return cls(fields[:, :2], fields[:, 2], fields[:, 3])

    @classmethod
    def joined(cls, values: Floats, counts: Floats, carriers: Floats, signal: Floats) -> "Spectrum":
        """From eigenvalues that carry no signal, and others that carry nothing else."""
        return cls(
            np.hstack([carriers, values]),
            np.append(0 * signal, counts),
            np.append(signal, 0 * counts),
        )

    def times(self, factor: Floats) -> "Spectrum":
        """A stack, with each setting's variances multiplied by its own factor."""
        factor = factor[:, None]
        return Spectrum(self.values * factor[:, None], self.counts, self.signal * factor)

    @property
    def traces(self) -> Floats:
        return (self.values @ self.counts[..., None])[..., 0]

    @property
    def cross_traces(self) -> Floats:
        return self.values * self.counts[..., None, :] @ self.values.swapaxes(-1, -2)

    @property
    def signal_variances(self) -> Floats:
        return (self.values @ self.signal[..., None])[..., 0]

    @property
    def largest(self) -> Floats:
        """Each Σ's largest eigenvalue. One with next to no count only carries δ, or a remainder."""
        return np.where(self.counts[..., None, :] > 1 / 4, self.values, 0).max(axis=-1)

    @property
    def directions(self) -> Floats:
        """How many equal eigenvalues the less even Σ is worth."""
        return (self.traces**2 / np.diagonal(self.cross_traces, 0, -2, -1)).min(axis=-1)

    def merged(self) -> "Spectrum":
        """Fewer groups, with the same tr Σ and δ′Σδ."""
        if len(self.counts) <= 32:
            return self
        steps = np.floor(np.log(np.maximum(self.values, 1e-300)) / np.log(MERGED_RATIO))
        _, group = np.unique(steps[0] * 1e5 + steps[1], return_inverse=True)
        parts = []
        for masses in (self.counts, self.signal):
            total = np.bincount(group, masses)
            sums = np.array([np.bincount(group, masses * row) for row in self.values])
            parts += [sums[:, total > 0] / total[total > 0], total[total > 0]]
        return Spectrum.joined(*parts)


class Features(NamedTuple):
    """Positions whose weighted sums stand in for sums over all p features."""

    positions: Floats
    counts: Floats
    runs: Integers  # the run that each lies in

    @classmethod
    def of(cls, setting: Setting) -> "Features":
        runs, p = setting.runs, setting.p
        if p <= HEAD or any(operator.largest_p for operator in setting.operators):
            index = np.repeat(np.arange(len(runs.lengths)), runs.lengths.astype(int))
            return cls(np.arange(1.0, p + 1), np.ones(p), index)
        positions, counts = zip(
            *(summation_rule(a + 1, b + 1) for a, b in runs.spans()), strict=True
        )
        index = np.repeat(np.arange(len(counts)), list(map(len, counts)))
        return cls(np.concatenate(positions), np.concatenate(counts), index)

    def diagonals(self, setting: Setting, pair: Sequence[int] = (0, 1)) -> Spectrum:
        """The spectrum that the pair would have without its correlations."""
        first, second = setting.runs.means[list(pair)]
        squares = (first - second) ** 2 / setting.runs.lengths
        values = np.array([setting.operators[i].variances(self.positions) for i in pair])
        return Spectrum(values, self.counts, squares[self.runs] * self.counts)


def grouped_spectrum(setting: Setting, pair: Sequence[int] = (0, 1)) -> Spectrum | None:
    """Where p is large, and the structure gives shared eigenvectors without an eigenproblem."""
    if setting.p <= DIRECT_REACH or setting.compressible:
        return None
    first, second = setting.runs.means[list(pair)]
    if shared := SharedCorrelation.of(setting):
        if not shared.in_reach:
            return None
        (values, counts), rows = shared.few_eigenvalues, list(pair)
        carriers, (difference,) = shared.along((first - second)[None])
        values, carriers = shared.variances(values)[rows], shared.variances(carriers)[rows]
        return Spectrum.joined(values, counts, carriers, difference**2)
    basis = shared_basis(setting.operators, spherical=True)
    if isinstance(basis, Blocks):
        lengths, counts, signal = basis.groups(setting.runs, first - second)
        values = np.array(
            [
                each.trace() / each.p * (1 + getattr(each, "rho", 0) * (lengths - 1))
                for each in (setting.operators[i] for i in pair)
            ]
        )
        return Spectrum(values, counts, signal)
    return Features.of(setting).diagonals(setting, pair) if basis and basis.basis == AXES else None


def listed_spectrum(setting: Setting) -> Spectrum:
    """From the eigenproblem on the smallest subspace that will do."""
    frame = setting.smallest_subspace()
    if basis := frame.shared_basis():
        means, values = frame.diagonalised(basis)
        inside = Spectrum(values, np.ones(len(values[0])), (means[0] - means[1]) ** 2)
    else:
        inside = _on_pooled_axes(frame, np.array(setting.sizes, dtype=float))
    return with_bulk(inside, frame)


def with_bulk(inside: Spectrum, frame: Subspace) -> Spectrum:
    if not frame.bulk:
        return inside
    values = np.column_stack([inside.values, frame.floors])
    return Spectrum(values, np.append(inside.counts, frame.bulk), np.append(inside.signal, 0))


def _on_pooled_axes(frame: Subspace, sizes: Floats) -> Spectrum:
    """Without shared eigenvectors, take those of the pooled Σ.

    Each pooled eigenvalue is split in two, shared differently between the populations, so that
    what lies off the diagonal still counts in every tr(ΣᵢΣⱼ).
    """
    matrices = np.array([operator.dense() for operator in frame.operators])
    weights = sizes / (np.trace(matrices, axis1=1, axis2=2) + frame.floors * frame.bulk)
    pooled, axes = np.linalg.eigh(np.tensordot(weights, matrices, 1))
    pooled = np.maximum(pooled, 1e-15 * pooled[-1])
    first = weights[0] * axes.T @ matrices[0] @ axes
    share = np.clip(first.diagonal() / pooled, 1e-15, 1 - 1e-15)
    np.fill_diagonal(first, 0)
    scatter = (2 * first**2 / np.add.outer(pooled**2, pooled**2)).sum(axis=1)
    apart = np.sqrt(np.minimum(scatter / (share * (1 - share)), 1))

    def values(shares: Floats, totals: Floats) -> Floats:
        return np.array([shares, 1 - shares]) * totals / weights[:, None]

    delta = frame.means[0] - frame.means[1]
    signal, carriers = (delta @ axes) ** 2, values(share, pooled)
    if signal.any():
        carriers *= np.maximum(matrices @ delta @ delta / (carriers @ signal), 0)[:, None]
    shares = np.append(share * (1 - apart), share + apart * (1 - share))
    split = values(shares, np.tile(pooled, 2))
    return Spectrum.joined(split, np.append(1 - share, share), carriers, signal)


def matched_spectrum(setting: Setting) -> Spectrum:
    """Four values, some perhaps negative, with the true tr Σᵢ, tr(ΣᵢΣⱼ), Δ and δ′Σᵢδ."""
    moments, p = moments_of(setting), float(setting.p)
    centre = np.array([operator.trace() for operator in setting.operators]) / p
    scatter, axes = np.linalg.eigh(moments.cross_traces / p / np.outer(centre, centre) - 1)
    steps = axes * np.sqrt(2 * np.maximum(scatter, 0)) * np.where(axes.sum(axis=0) < 0, -1, 1)
    lean = np.maximum(steps.max(axis=0), 1)  # a few far above the mean, and so none far below
    values = centre[:, None] * (1 + np.hstack([steps * lean, -steps / lean]))
    counts = p / 2 * np.append(1 / (1 + lean**2), lean**2 / (1 + lean**2))
    signal = moments.separation[0, 1:]
    along = moments.signal_variance[[0, 1], [1, 0]] / np.maximum(signal, 1e-300)
    return Spectrum.joined(values, counts, along[:, None], signal)
