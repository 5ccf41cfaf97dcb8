"""How long a simulation takes, known before it starts. It also sets the size of the chunks."""

import math
import os
from typing import NamedTuple

from hdviz.errors import InputError
from hdviz.model.noise import Gaussian
from hdviz.model.setting import Setting, shared_basis
from hdviz.simulation.factors import is_embedded
from hdviz.simulation.samplers import eigen_reach, is_compressed

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
LARGEST_DRAWN_P = 2**22
BYTES_A_CELL = 32  # with the temporary arrays that arithmetic on it makes
CHUNK_SECONDS = 0.08
CHUNK_CELLS = 2**21
CHUNK_SIZES = (500, 100, 20, 4, 1)


class Cost(NamedTuple):
    """Seconds on one core, from rough constants. Nothing is timed, so chunks are reproducible."""

    setup: float
    replicate: float
    cells: int  # the numbers that one replicate holds in memory at once
    held: int = 0  # bytes that the preparation holds, from its start until its p is done
    # The longest stretch of a replicate without a chance to stop, if it has any such chances.
    stretch: float = math.inf
    # Stands in for `replicate` in sizing the chunks, so that extra work cannot change the draws.
    paced: float | None = None

    def seconds(self, replicates: int) -> float:
        return self.setup + replicates * self.replicate

    @property
    def chunk_size(self) -> int:
        most = min(CHUNK_SECONDS / (self.paced or self.replicate), CHUNK_CELLS / self.cells)
        return next((size for size in CHUNK_SIZES if size <= most), 1)

    @property
    def peak_bytes(self) -> int:
        """The most memory in use at once with every core at work, the shared caches aside."""
        return self.held + CORES * BYTES_A_CELL * self.cells * self.chunk_size

    @property
    def longest_step(self) -> float:
        """Seconds of the longest piece of work that cannot be abandoned."""
        return max(self.setup, min(self.stretch, self.chunk_size * self.replicate))


def eigen_seconds(setting: Setting, reach: int) -> float:
    bases = {o.basis for o in setting.operators if o.dense_basis and not is_embedded(o, reach)}
    return len(bases) * 4e-11 * setting.p**3


def distance_cost(setting: Setting) -> Cost:
    k, p, noise = len(setting.sizes), setting.p, setting.noise
    if is_compressed(setting):
        return Cost(0, 4e-7 * k, 64 * k)
    if p > LARGEST_DRAWN_P:
        raise InputError(
            f"This model is drawn coordinate by coordinate, up to p = {LARGEST_DRAWN_P:,}, so "
            f"p = {p:,} is too large. Lower p, or use a Gaussian identity, spiked or "
            "equal-correlation model: those reach any p."
        )
    reach = eigen_reach(setting)
    shared = shared_basis(setting.operators, noise.spherical) is not None
    nanoseconds = noise.nanoseconds + k * k * (0.2 if shared else 2)
    for operator, n in zip(setting.operators, setting.sizes, strict=True):
        if is_embedded(operator, reach):
            nanoseconds += 1.6 * (n + 1) * (noise.nanoseconds + 4)
            shared = False
        else:
            nanoseconds += 20 if isinstance(noise, Gaussian) else n * (noise.nanoseconds + 1)
            nanoseconds += p / 50 if operator.dense_basis and not shared else 0
    cells = min(p, max(1024, p // 4)) if shared else p * k
    held = p * (12 * k * k + 36 * k if shared else 24 * k)
    return Cost(eigen_seconds(setting, reach), 1e-9 * nanoseconds * max(p, 16), cells, held)
