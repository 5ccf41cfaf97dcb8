"""Ready-made scenarios, each showing one thing."""

from dataclasses import dataclass

from hdviz.model.covariances import (
    Block,
    CompoundSymmetry,
    Identity,
    PowerLaw,
    PowerToeplitz,
    Spike,
    Spiked,
)
from hdviz.model.means import Dense, Sparse, Zero
from hdviz.model.noise import ChiSquare, Gaussian, MultivariateT, Noise
from hdviz.model.scenario import Population, Scenario
from hdviz.model.sizes import GrowingSize


@dataclass(frozen=True)
class Preset:
    scenario: Scenario
    about: str
    rules: tuple[str, ...] = ()  # the rules that it is meant to compare


PRESETS: dict[str, Preset] = {}


def _add(
    name: str,
    about: str,
    *populations: Population,
    noise: Noise | None = None,
    rules: tuple[str, ...] = (),
) -> Scenario:
    PRESETS[name] = Preset(Scenario(name, populations, noise or Gaussian()), about, rules)
    return PRESETS[name].scenario


def _spikes(*exponents: float) -> tuple[Spike, ...]:
    return tuple(Spike(1.0, exponent) for exponent in exponents)


_FADING = Dense(1.0, -1 / 6)
_ROOT_P = Sparse(1.0, 0.5, "last")

FIGURE_2_1 = _add(
    "Figure 2.1",
    "The paper's own example: 5 and 10 samples, fading correlation, and Δ = p^(2/3).",
    Population(5, Zero(), PowerToeplitz(1.0, 0.3, 1 / 3)),
    Population(10, _FADING, PowerToeplitz(1.2, 0.3, 1 / 3)),
)
for _name, _about, _alpha in [
    ("Spike just below one half", "α = 0.49: (A-i) holds, though only just.", 0.49),
    ("Spike at one half", "α = 0.5: the first spike for which (A-i) fails.", 0.5),
]:
    _add(
        _name,
        _about,
        Population(5, Zero(), Spiked(1.0, _spikes(_alpha))),
        Population(10, _ROOT_P, Spiked(1.0, _spikes(_alpha))),
    )
_add(
    "Strong spikes",
    "Two eigenvalues swamp the rest, as in most real data, and (2.3) misleads.",
    Population(5, Zero(), Spiked(1.0, _spikes(0.9, 0.6))),
    Population(10, Sparse(1.0, 0.8, "last"), Spiked(1.5, _spikes(0.9, 0.6))),
    rules=("corrected", "ridge", "diagonal_linear_corrected"),
)
_add(
    "Spike along the signal",
    "The noise is largest in just the direction that separates the means.",
    Population(5, Zero(), Spiked(1.0, _spikes(0.7), "along")),
    Population(10, _FADING, Spiked(1.0, _spikes(0.7), "along")),
)
_add(
    "Signal of order p",
    "Every feature adds as much signal, so three samples are enough.",
    Population(3, Zero(), Identity(1.0)),
    Population(6, Dense(0.3, 0.0), Identity(2.0)),
)
_add(
    "Different eigenvectors",
    "Weak against strong correlation: (A-vii) fails.",
    Population(4, Zero(), PowerToeplitz(1.0, 0.2, 1.0)),
    Population(8, _FADING, PowerToeplitz(1.0, 0.7, 1.0)),
)
_add(
    "Growing samples",
    "A signal too weak for fixed samples, with samples that grow like √p.",
    Population(GrowingSize(1.0, 0.5), Zero(), Identity(1.0)),
    Population(GrowingSize(2.0, 0.5), Sparse(0.5, 0.5, "last"), Identity(1.0)),
)
_add(
    "Equal correlation",
    "All features share one factor, so more of them add nothing.",
    Population(5, Zero(), CompoundSymmetry(1.0, 0.3)),
    Population(5, Dense(1.0, 0.0), CompoundSymmetry(1.0, 0.3)),
)
_add(
    "Correlated blocks",
    "Features come in small correlated groups, like genes in pathways.",
    Population(5, Zero(), Block(1.0, 0.5, 8)),
    Population(10, _FADING, Block(1.0, 0.5, 8)),
)
_add(
    "Three populations",
    "With more than two, the paper gives the bound (3.2).",
    Population(4, Zero(), PowerToeplitz(1.0, 0.3, 1.0)),
    Population(6, _FADING, PowerToeplitz(1.2, 0.3, 1.0)),
    Population(8, Dense(-1.0, -1 / 6), PowerToeplitz(0.8, 0.3, 1.0)),
)
_add(
    "Skewed noise",
    "Far from Gaussian, yet the normal approximation takes hold.",
    Population(4, Zero(), Spiked(1.0, _spikes(0.3))),
    Population(8, _ROOT_P, Spiked(1.5, _spikes(0.3))),
    noise=ChiSquare(2.0),
)
_add(
    "Dependent heavy tails",
    "One random scale multiplies all features, which breaks (A-ii).",
    Population(4, Zero(), Identity(1.0)),
    Population(8, _ROOT_P, Identity(1.0)),
    noise=MultivariateT(6.0),
)
_add(
    "Unequal sample sizes",
    "Without its bias correction, the nearest mean abandons the small class.",
    Population(3, Zero(), Identity(1.0)),
    Population(20, _FADING, Identity(1.0)),
    rules=("corrected", "centroid", "saranadasa", "nearest_neighbour"),
)
_add(
    "Equal means, unequal spread",
    "The means say nothing; only a rule that looks at spread can win.",
    Population(8, Zero(), Identity(1.0)),
    Population(8, Zero(), Identity(1.3)),
    rules=("corrected", "geometric", "diagonal_quadratic_corrected", "quadratic"),
)
_add(
    "Unequal feature variances",
    "The signal sits in quiet features, which a diagonal rule turns up.",
    Population(10, Zero(), PowerLaw(1.0, 0.8)),
    Population(10, Sparse(0.2, 0.5, "last"), PowerLaw(1.0, 0.8)),
    rules=("corrected", "diagonal_linear_corrected", "diagonal_quadratic_corrected", "ridge"),
)
_add(
    "One strong common factor",
    "A spike that runs through every feature; a rule must discount its direction.",
    Population(10, Zero(), CompoundSymmetry(1.0, 0.5)),
    Population(10, Sparse(0.6, 0.6, "last"), CompoundSymmetry(1.0, 0.5)),
    rules=("corrected", "ridge", "diagonal_linear_corrected", "linear_svm"),
)
