"""Lesson 6: assumption (A-i), and what a spike does to the error."""

from collections.abc import Iterator

from hdviz.charts.style import dimension_label
from hdviz.experiments.teaching.terms import spike_shares
from hdviz.lessons.charts.unfolding import curves_until
from hdviz.lessons.frames import curves_of, errors_at, formula_of, law_frame
from hdviz.lessons.lesson import Frame, Lesson, Step
from hdviz.model.covariances import Spike, Spiked
from hdviz.model.means import Sparse, Zero
from hdviz.model.scenario import Population, Scenario

MILLION = 10**6
STRENGTHS = tuple(twentieths / 20 for twentieths in range(2, 16))
DIMS = tuple(10**power for power in range(1, 10))


def spiked(strength: float, growth: float) -> Scenario:
    """The first feature has variance p^strength and no signal, and Δ = p^growth."""
    spread = Spiked(spikes=(Spike(size=1.0, exponent=strength),))
    shifted = Population(n=5, mean=Sparse(size=1.0, support=growth, at="last"), covariance=spread)
    return Scenario(
        name="One spike", populations=(Population(n=5, mean=Zero(), covariance=spread), shifted)
    )


def _shape() -> Iterator[Frame]:
    for strength in STRENGTHS:
        scenario = spiked(strength, 0.55)
        yield law_frame(f"{strength:.2f}", scenario, MILLION, **spike_shares(scenario, MILLION))


def _error() -> Iterator[Frame]:
    scenario = spiked(0.8, 2 / 3)
    curves = curves_of(scenario, DIMS)
    unspiked = {"Without the spike": formula_of(spiked(0, 2 / 3), DIMS)}
    for p in DIMS:
        figure = curves_until(p, curves, unspiked)
        yield Frame(dimension_label(p), figure, errors_at(curves, p), scenario)


SHAPE = Step(
    key="shape",
    setup="Of a million features, one is a *spike*: its variance is $p^\\alpha$ instead of 1. The "
    "bars show the rule's statistic *w*, standardised as in lesson 5.",
    question="Around which α do the bars leave the bell?",
    options=("α = ¼", "α = ½", "α = ¾"),
    right="α = ½",
    slider="Exponent α",
    draw=_shape,
    decided_at="0.60",
    caption="The spike holds {variance:.2%} of the total variance, and {squares:.0%} of the sum of "
    "squared variances, tr(Σ²). Population 1's error is {simulated:.0%}, and the bell's tail "
    "gives {normal:.0%}.",
    answer="The noise in *w* adds up *squared* variances. At α = ½ the spike's square is *p*, as "
    "much as all the others together. By α = 0.6 it is nearly all, and cannot average out.",
    mathematics=r"""
A central limit theorem needs every term to be small. With one covariance $\Sigma$ for both
populations, assumption (A-i) asks for that:
$$
\frac{\operatorname{tr}(\Sigma^4)}{\operatorname{tr}(\Sigma^2)^2}
=\frac{p^{4\alpha}+p-1}{(p^{2\alpha}+p-1)^2}\to0.
$$
The limit is $0$ for $\alpha<\frac12$, $\frac14$ at $\alpha=\frac12$, and $1$ beyond
(Remark 1.1). Here each population has five samples, and $\Delta=p^{0.55}$.
""",
    page="normality",
    link={"p": f"10,{MILLION}"},
)
ERROR = Step(
    key="error",
    setup="In lesson 4, five samples and the signal $\\Delta = p^{2/3}$ took the error to zero. "
    "Now give one useless feature the variance $p^{0.8}.$",
    question="As features are added, where does the error go?",
    options=("Still down to zero", "It stays level", "Up towards 50%"),
    right="Up towards 50%",
    slider="Features p",
    draw=_error,
    caption="Population 1's simulated error is {simulated:.0%}. The normal approximation says "
    "{normal:.0%}.",
    answer="One feature in a billion drowns the signal, and on the way the normal approximation "
    "misses too. A rule has to discount the spike's direction.",
    mathematics=r"""
With a spike of variance $p^\alpha$ and $\alpha>\frac12$, the covariance $\Sigma$ has
$\operatorname{tr}(\Sigma^2)\approx p^{2\alpha}$. The noise in the rule now grows like $p^\alpha$
instead of $\sqrt p$. With $n$ samples, consistency needs (A-iv):
$$
\frac{\operatorname{tr}(\Sigma^2)}{n\Delta^2}\approx\frac{p^{2\alpha}}{n\Delta^2}\to0,
$$
which fails for $\alpha=0.8$ and $\Delta=p^{2/3}$. The ridge metric, on the Compare page, divides
such directions by their variance.
""",
    page="curves",
    link={"p": f"{DIMS[0]},{DIMS[-1]}"},
)
LESSON = Lesson(6, "spike", "Spike", "What does one strong spike do?", (SHAPE, ERROR))
