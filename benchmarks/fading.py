"""How far the short cuts for a shared correlation move an error, over random scenarios."""

import numpy as np

from hdviz.simulation.groups import groups_of
from hdviz.theory.exact import exact_errors
from tests.theory.test_fading import grouped_errors, model_with_z, whole_errors
from tests.twin import (
    IDENTITY,
    block,
    dense,
    equal_correlation,
    fixed_count,
    sparse,
    spread,
    toeplitz,
)

SCENARIOS = 300
MEANS = [dense, sparse, fixed_count, lambda size: sparse(size, 0.9, "first")]
SIZES = [(2, 2), (5, 10), (2, 30), (1000, 100)]


def main() -> None:
    rng, exact, grouped = np.random.default_rng(0), [], []
    for number in range(SCENARIOS):
        rho = rng.uniform(-0.95, 0.95) if rng.random() < 0.7 else 1 - 10 ** rng.uniform(-4, -1)
        shape = toeplitz(rho, float(rng.choice([1 / 3, 1, 2, rng.uniform(0.1, 2)])))
        if number % 2:
            shapes = [shape, shape, equal_correlation(abs(rho)), block(abs(rho), 20)]
            shape = spread(shapes[rng.integers(len(shapes))], rng.uniform(0, 0.9))
        p, second = int(10 ** rng.uniform(2.12, 3.1)), IDENTITY if rng.random() < 0.2 else None
        mean, sizes = MEANS[rng.integers(len(MEANS))], SIZES[rng.integers(len(SIZES))]
        model = model_with_z(shape, mean, sizes, rng.uniform(0.1, 2), p, second)
        setting, truth = model.at(p), whole_errors(model, p)
        exact.append(np.abs(exact_errors([setting])[0] - truth).max())
        if groups_of(setting):
            grouped.append(np.abs(grouped_errors(setting) - truth).max())
    print(f"Largest change in an error, against all p eigenvalues, in {SCENARIOS} scenarios")
    print(f"Exact error: {max(exact):.1e}")
    print(f"Grouped for simulation: {max(grouped):.1e} ({len(grouped)} were grouped)")


if __name__ == "__main__":
    main()
