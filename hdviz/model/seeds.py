"""The seed that fixes every random draw."""

from hdviz.model.parts import Number

# The largest whole number that a browser holds exactly.
SEED = Number("Seed", 0, 2**53 - 1, (0, 100), 1, whole=True)


def read_seed(seed: object) -> int:
    return int(SEED.read(seed, "seed"))
