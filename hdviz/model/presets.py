"""Ready-made scenarios, each showing one thing."""

from dataclasses import dataclass
from typing import Any

from hdviz.model.covariances import (
    Block,
    CompoundSymmetry,
    Identity,
    PowerLaw,
    PowerToeplitz,
    Spike,
    Spiked,
)
from hdviz.model.means import Dense, FixedCount, Sparse, Zero
from hdviz.model.noise import ChiSquare, Gaussian, MultivariateT, Noise, StudentT
from hdviz.model.scenario import Population, Scenario
from hdviz.model.sizes import GrowingSize


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Preset(Scenario):
    """A scenario, with a sentence on what it shows and the rules that it is meant to compare."""

    about: str = ""
    rules: tuple[str, ...] = ()
    # The axis that shows it: what varies, between which ends, and at which p.
    over: str = "p"
    ends: tuple[float, ...] = ()
    p: int | None = None

    @property
    def scenario(self) -> Scenario:
        """Without the description, which would not be true of an edited copy."""
        return Scenario(name=self.name, populations=self.populations, noise=self.noise)


PRESETS: dict[str, Preset] = {}


def _add(
    name: str, about: str, *populations: Population, noise: Noise | None = None, **shown: Any
) -> Scenario:
    PRESETS[name] = Preset(
        name=name, populations=populations, noise=noise or Gaussian(), about=about, **shown
    )
    return PRESETS[name].scenario


def _spikes(*exponents: float) -> tuple[Spike, ...]:
    return tuple(Spike(size=1.0, exponent=exponent) for exponent in exponents)


_FADING = Dense(size=1.0, exponent=-1 / 6)
_ROOT_P = Sparse(size=1.0, support=0.5, at="last")

FIGURE_2_1 = _add(
    "Figure 2.1",
    "The paper's own example: 5 and 10 samples, fading correlation, and Δ = p^(2/3).",
    Population(n=5, mean=Zero(), covariance=PowerToeplitz(rho=0.3, q=1 / 3)),
    Population(n=10, mean=_FADING, covariance=PowerToeplitz(scale=1.2, rho=0.3, q=1 / 3)),
)
for _name, _about, _alpha in [
    ("Spike just below one half", "α = 0.49: (A-i) holds, though only just.", 0.49),
    ("Spike at one half", "α = 0.5: the first spike for which (A-i) fails.", 0.5),
]:
    _add(
        _name,
        _about,
        Population(n=5, mean=Zero(), covariance=Spiked(spikes=_spikes(_alpha))),
        Population(n=10, mean=_ROOT_P, covariance=Spiked(spikes=_spikes(_alpha))),
    )
_add(
    "Strong spikes",
    "Two eigenvalues swamp the rest, as in most real data, and (2.3) misleads.",
    Population(n=5, mean=Zero(), covariance=Spiked(spikes=_spikes(0.9, 0.6))),
    Population(
        n=10,
        mean=Sparse(size=1.0, support=0.8, at="last"),
        covariance=Spiked(scale=1.5, spikes=_spikes(0.9, 0.6)),
    ),
    rules=("corrected", "transformed", "ridge", "diagonal_linear_corrected"),
)
_add(
    "Spike along the signal",
    "The noise is largest in just the direction that separates the means.",
    Population(n=5, mean=Zero(), covariance=Spiked(spikes=_spikes(0.7), direction="along")),
    Population(n=10, mean=_FADING, covariance=Spiked(spikes=_spikes(0.7), direction="along")),
)
_add(
    "Signal of order p",
    "Every feature adds as much signal, so three samples are enough.",
    Population(n=3, mean=Zero(), covariance=Identity()),
    Population(n=6, mean=Dense(size=0.3, exponent=0.0), covariance=Identity(scale=2.0)),
)
_add(
    "Different eigenvectors",
    "Weak against strong correlation: (A-vii) fails.",
    Population(n=4, mean=Zero(), covariance=PowerToeplitz(rho=0.2, q=1.0)),
    Population(n=8, mean=_FADING, covariance=PowerToeplitz(rho=0.7, q=1.0)),
)
_add(
    "Growing samples",
    "A signal too weak for fixed samples, with samples that grow like √p.",
    Population(n=GrowingSize(size=1.0, exponent=0.5), mean=Zero(), covariance=Identity()),
    Population(
        n=GrowingSize(size=2.0, exponent=0.5),
        mean=Sparse(size=0.5, support=0.5, at="last"),
        covariance=Identity(),
    ),
)
_add(
    "Equal correlation",
    "All features share one factor, so more of them add nothing.",
    Population(n=5, mean=Zero(), covariance=CompoundSymmetry(rho=0.3)),
    Population(n=5, mean=Dense(size=1.0, exponent=0.0), covariance=CompoundSymmetry(rho=0.3)),
)
_add(
    "Correlated blocks",
    "Features come in small correlated groups, like genes in pathways.",
    Population(n=5, mean=Zero(), covariance=Block(rho=0.5, size=8)),
    Population(n=10, mean=_FADING, covariance=Block(rho=0.5, size=8)),
)
_add(
    "Three populations",
    "With more than two, the paper gives the bound (3.2).",
    Population(n=4, mean=Zero(), covariance=PowerToeplitz(rho=0.3, q=1.0)),
    Population(n=6, mean=_FADING, covariance=PowerToeplitz(scale=1.2, rho=0.3, q=1.0)),
    Population(
        n=8,
        mean=Dense(size=-1.0, exponent=-1 / 6),
        covariance=PowerToeplitz(scale=0.8, rho=0.3, q=1.0),
    ),
)
_add(
    "Skewed noise",
    "Far from Gaussian, yet the normal approximation takes hold.",
    Population(n=4, mean=Zero(), covariance=Spiked(spikes=_spikes(0.3))),
    Population(n=8, mean=_ROOT_P, covariance=Spiked(scale=1.5, spikes=_spikes(0.3))),
    noise=ChiSquare(df=2.0),
)
_add(
    "Dependent heavy tails",
    "One random scale multiplies all features, which breaks (A-ii).",
    Population(n=4, mean=Zero(), covariance=Identity()),
    Population(n=8, mean=_ROOT_P, covariance=Identity()),
    noise=MultivariateT(df=6.0),
)
_add(
    "Unequal sample sizes",
    "Without its bias correction, the nearest mean abandons the small class.",
    Population(n=3, mean=Zero(), covariance=Identity()),
    Population(n=20, mean=_FADING, covariance=Identity()),
    rules=("corrected", "centroid", "saranadasa", "nearest_neighbour"),
)
_add(
    "Equal means, unequal spread",
    "The means say nothing; only a rule that looks at spread can win.",
    Population(n=8, mean=Zero(), covariance=Identity()),
    Population(n=8, mean=Zero(), covariance=Identity(scale=1.3)),
    rules=("corrected", "geometric", "diagonal_quadratic_corrected", "quadratic"),
)
_add(
    "Unequal feature variances",
    "The signal sits in quiet features, which a diagonal rule turns up.",
    Population(n=10, mean=Zero(), covariance=PowerLaw(decay=0.8)),
    Population(n=10, mean=Sparse(size=0.2, support=0.5, at="last"), covariance=PowerLaw(decay=0.8)),
    rules=("corrected", "diagonal_linear_corrected", "diagonal_quadratic_corrected", "ridge"),
)
_add(
    "One strong common factor",
    "A spike that runs through every feature; a rule must discount its direction.",
    Population(n=10, mean=Zero(), covariance=CompoundSymmetry(rho=0.5)),
    Population(
        n=10, mean=Sparse(size=0.6, support=0.6, at="last"), covariance=CompoundSymmetry(rho=0.5)
    ),
    rules=("corrected", "transformed", "ridge", "diagonal_linear_corrected", "linear_svm"),
)
_add(
    "Rising variances",
    "The paper's correlation between features whose variances rise from 0.5 to 1.5: B·R·B.",
    Population(n=5, mean=Zero(), covariance=PowerToeplitz(rho=0.3, q=1 / 3, spread=0.5)),
    Population(
        n=10, mean=_FADING, covariance=PowerToeplitz(scale=1.2, rho=0.3, q=1 / 3, spread=0.5)
    ),
)
_add(
    "Negative correlation",
    "Neighbours move in opposite ways, so little noise lies along a dense signal.",
    Population(n=5, mean=Zero(), covariance=PowerToeplitz(rho=-0.5)),
    Population(n=10, mean=_FADING, covariance=PowerToeplitz(rho=-0.5)),
)
_add(
    "Samples that grow like log p",
    "With Δ = √p fixed samples are not enough, and the slowest growth is.",
    Population(n=GrowingSize(size=1.0, exponent=0, logs=1), mean=Zero(), covariance=Identity()),
    Population(n=GrowingSize(size=2.0, exponent=0, logs=1), mean=_ROOT_P, covariance=Identity()),
)
_add(
    "Ten informative features",
    "Every further feature adds noise and no signal, so the error climbs towards one half.",
    Population(n=10, mean=Zero(), covariance=Identity()),
    Population(n=10, mean=FixedCount(size=1.0, count=10), covariance=Identity()),
)
_add(
    "Sparse and shrinking signal",
    "p^0.8 features shift by p^−0.1 each. That is just enough: Δ = p^0.6.",
    Population(n=5, mean=Zero(), covariance=Identity()),
    Population(n=10, mean=Sparse(size=1.0, support=0.8, exponent=-0.1), covariance=Identity()),
)
_add(
    "A noise for each population",
    "One is skewed and one has heavy tails. κ and the limits are those of Gaussian noise.",
    Population(n=5, mean=Zero(), covariance=Identity(), noise=ChiSquare(df=2.0)),
    Population(n=10, mean=_FADING, covariance=Identity(), noise=StudentT(df=5.0)),
)
_add(
    "Unequal classes and the margin",
    "The SVM and DWD end up giving every point to the larger class, unless the bias is removed. "
    "After Qiao and co-authors (2010), and Nakayama, Yata and Aoshima (2017).",
    Population(n=8, mean=Zero(), covariance=Identity()),
    Population(n=32, mean=Dense(size=0.7, exponent=-1 / 6), covariance=Identity()),
    rules=("linear_svm_corrected", "linear_svm", "dwd"),
)
_add(
    "Fisher's peak at p = n",
    "With as many features as samples S is nearly singular, and fewer samples do better. After "
    "Raudys and Duin (1998).",
    Population(n=32, mean=Zero(), covariance=Identity()),
    Population(n=32, mean=Dense(size=4.0, exponent=-0.5), covariance=Identity()),
    rules=("regularised", "fisher"),
    over="p/n",
    ends=(0.25, 4.0),
    p=128,
)
_add(
    "The best penalty",
    "Too small a λ trusts a noisy S, and too large a λ ignores that some features are quiet. "
    "After Friedman (1989), and Dobriban and Wager (2018).",
    Population(n=40, mean=Zero(), covariance=PowerLaw(decay=1.0)),
    Population(n=40, mean=Dense(size=0.45, exponent=-0.5), covariance=PowerLaw(decay=1.0)),
    rules=("regularised", "corrected"),
    over="rule.penalty",
    p=80,
)
_add(
    "Noise accumulation",
    "Too few features miss the signal, and too many drown it in noise. After Fan and Fan (2008).",
    Population(n=30, mean=Zero(), covariance=Identity()),
    Population(n=30, mean=FixedCount(size=0.8, count=20), covariance=Identity()),
    rules=("diagonal_linear",),
    over="rule.select",
    p=1024,
)
