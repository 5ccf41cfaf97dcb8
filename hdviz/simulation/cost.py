"""How long a simulation takes, known before it starts. And the size of its chunks."""

import math
import os
from typing import NamedTuple

from hdviz.errors import InputError
from hdviz.model.noise import Gaussian
from hdviz.model.operators.base import AXES
from hdviz.model.operators.toeplitz import Toeplitz
from hdviz.model.setting import Setting, shared_basis
from hdviz.simulation.draws import tiles
from hdviz.simulation.factors import is_embedded
from hdviz.simulation.groups import groups_of
from hdviz.simulation.samplers import eigen_reach
from hdviz.simulation.stand_in import stand_in

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
LARGEST_DRAWN_P = 2**22
BYTES_A_CELL = 32  # with the temporary arrays that arithmetic on it makes
MOST_BYTES = 10**9
CHUNK_SECONDS = 0.08
LONG_SECONDS = 0.3
CHUNK_DRAWS = 6_000_000  # random numbers: about CHUNK_SECONDS of work
CHUNK_CELLS = 2**21
CHUNK_SIZES = (1000, 500, 100, 20, 4, 1)  # each divides those before it


class Cost(NamedTuple):
    """Seconds on one core, from rough constants. They serve progress and limits, and no result.

    Chunks name the random streams, so their size follows from counts alone: `cells` and `draws`.
    """

    setup: float
    replicate: float
    cells: int  # the numbers that one replicate holds in memory at once
    held: int = 0  # bytes that the preparation holds, from its start until its p is done
    # The longest stretch of a replicate without a chance to stop, if it has any such chances.
    stretch: float = math.inf
    draws: int = 1  # the random numbers of one replicate

    def seconds(self, replicates: int) -> float:
        return self.setup + replicates * self.replicate

    @property
    def chunk_size(self) -> int:
        most = min(CHUNK_DRAWS / self.draws, CHUNK_CELLS / self.cells)
        return next((size for size in CHUNK_SIZES if size <= most), 1)

    @property
    def stepped(self) -> bool:
        """Whether a chunk is too long for the shared workers, and can be run in steps instead."""
        return self.chunk_size * self.replicate > LONG_SECONDS and self.stretch < math.inf

    @property
    def peak_bytes(self) -> int:
        """The most memory in use at once with every core at work, the shared caches aside."""
        workers = 1 if self.stepped else CORES
        return self.held + workers * BYTES_A_CELL * self.cells * self.chunk_size

    @property
    def longest_step(self) -> float:
        """Seconds of the longest piece of work that cannot be abandoned."""
        return max(self.setup, self.stretch if self.stepped else self.chunk_size * self.replicate)


def eigen_seconds(setting: Setting, reach: int) -> float:
    """A Toeplitz eigenproblem splits into halves, for a quarter of the work."""
    solved = {o.basis: o for o in setting.operators if o.dense_basis and not is_embedded(o, reach)}
    return sum(4e-11 if isinstance(o, Toeplitz) else 16e-11 for o in solved.values()) * setting.p**3


def distance_cost(setting: Setting) -> Cost:
    k, p = len(setting.sizes), setting.p
    if few := groups_of(setting) or stand_in(setting):  # finding it is the set-up, and is cached
        singles, groups = few.means.shape[1], len(few.counts)
        return Cost(0, k * (3e-7 + 1e-7 * groups + 2e-8 * singles), 64 * k + singles)
    if p > LARGEST_DRAWN_P:
        raise InputError(
            f"This model is drawn coordinate by coordinate, up to p = {LARGEST_DRAWN_P:,}, so "
            f"p = {p:,} is too large. Lower p. Gaussian noise reaches any p, unless a "
            "correlation dies out very slowly or the populations' kinds of Σ are very unlike.",
            code="too_large",
            argument="p",
        )
    reach = eigen_reach(setting)
    embedded = [is_embedded(operator, reach) for operator in setting.operators]
    shared = shared_basis(setting.operators, setting.spherical) is not None and not any(embedded)
    # Weights are worked out for each chunk, which tells when a chunk is a single replicate.
    nanoseconds = k * k * (min(3, 0.2 + p / 2**17) if shared else 2)
    nanoseconds += sum(noise.nanoseconds for noise in set(setting.noises))
    draws = 1
    for operator, noise, n, whole in zip(
        setting.operators, setting.noises, setting.sizes, embedded, strict=True
    ):
        draws += 2 * (n + 1) if whole else 2 if isinstance(noise, Gaussian) else n
        if whole:
            nanoseconds += 1.6 * (n + 1) * (noise.nanoseconds + 4)
        else:
            nanoseconds += 20 if isinstance(noise, Gaussian) else n * (noise.nanoseconds + 1)
            nanoseconds += p / 50 if operator.dense_basis and not shared else 0
    setup = eigen_seconds(setting, reach)
    cells = max(rows for _, rows in tiles(p)) if shared else p * (k // 4 + 3)
    # Every mean and spectrum; what turning them or finding H takes; and each tile's weights.
    turned = shared and any(operator.basis != AXES for operator in setting.operators)
    held = p * (16 * k + 32 + 20 * k * turned) + (8 * p**2 * (4 + k) if setup else 0)
    held += shared * CORES * 40 * k * cells
    stretch = CHUNK_SECONDS if shared else CHUNK_SECONDS + 1e-7 * p
    cost = Cost(setup, 1e-9 * nanoseconds * max(p, 16), cells, held, stretch, draws * p)
    if cost.peak_bytes > MOST_BYTES:
        raise InputError(
            f"Simulating this model at p = {p:,} would take about {cost.peak_bytes / 1e9:.1f} GB "
            f"of memory, and the limit is {MOST_BYTES / 1e9:g} GB. Lower p.",
            code="too_large",
            argument="p",
        )
    return cost
