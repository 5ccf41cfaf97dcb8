"""Lesson 4: Theorem 2.1, and how much signal it needs."""

from collections.abc import Iterator

from hdviz.charts.style import dimension_label
from hdviz.experiments.teaching.decisions import simulated_decisions
from hdviz.lessons.charts.unfolding import curves_until
from hdviz.lessons.frames import ERRORS, POINTS, curves_of, errors_at, statistic_frame
from hdviz.lessons.lesson import Frame, Lesson, Step
from hdviz.model.covariances import Identity
from hdviz.model.means import Dense, Zero
from hdviz.model.scenario import Population, Scenario

DIMS = tuple(4**power for power in range(1, 13))
FAR_DIMS = tuple(10**power for power in range(1, 10))
GROWTHS = tuple(twentieths / 20 for twentieths in range(5, 16))


def five_samples(growth: float) -> Scenario:
    """Δ = p^growth."""
    shifted = Population(
        n=5, mean=Dense(size=1.0, exponent=(growth - 1) / 2), covariance=Identity()
    )
    return Scenario(
        name="Five samples each",
        populations=(Population(n=5, mean=Zero(), covariance=Identity()), shifted),
    )


def _enough() -> Iterator[Frame]:
    scenario = five_samples(2 / 3)
    for p in DIMS:
        (decisions,) = simulated_decisions(scenario, p, POINTS)
        yield statistic_frame(dimension_label(p), scenario, p, decisions, reach=2)


def _threshold() -> Iterator[Frame]:
    for growth in GROWTHS:
        scenario, last = five_samples(growth), FAR_DIMS[-1]
        curves = curves_of(scenario, FAR_DIMS)
        facts = errors_at(curves, last) | {"start": errors_at(curves, 1000)["simulated"]}
        yield Frame(f"{growth:.2f}", curves_until(last, curves), facts, scenario)


ENOUGH = Step(
    key="enough",
    setup="The signal Δ, the squared distance between the true means, grows like $p^{2/3}.$ The "
    "paper's rule gets five samples from each population, and never more. Each dot is a new point.",
    question="As features are added, where does the error go?",
    options=("Up to 50%", "To a floor above zero", "Down to zero"),
    right="Down to zero",
    slider="Features p",
    draw=_enough,
    caption=ERRORS,
    answer="Signal adds up over the features, while noise partly cancels. The clouds shrink to "
    "−½ and +½: the rule is *consistent*.",
    mathematics=r"""
The rule chooses population 1 when $w<0$. **Theorem 2.1:** as $p\to\infty$, $w/\Delta\to\mp\frac12$
and both errors tend to zero, provided that
$$
\text{(A-iii)}\ \frac{\delta'\Sigma_i\delta}{\Delta^2}\to0,\qquad
\text{(A-iv)}\ \frac{\max_j\operatorname{tr}(\Sigma_j^2)}{n_i\Delta^2}\to0.
$$
$\delta$ is the difference of the true means and $\Delta=\lVert\delta\rVert^2$. Population $i$ has
covariance $\Sigma_i$ and $n_i$ samples. Nothing requires $n_i$ to grow.
""",
    page="normality",
    link={"scale": "separation", "p": f"{DIMS[0]},{DIMS[-1]}"},
)
THRESHOLD = Step(
    key="threshold",
    setup="Still five samples each, but now the signal is $\\Delta = p^\\beta.$ With a weak "
    "signal, more features only push the error up towards 50%, a coin toss.",
    question="Past which β do more features start to help?",
    options=("β = ⅓", "β = ½", "β = ⅔"),
    right="β = ½",
    slider="Exponent β",
    draw=_threshold,
    decided_at="0.50",
    caption="Population 1's simulated error goes from {start:.0%} at a thousand features to "
    "{simulated:.0%} at a billion. Bars are 95% intervals, so about one in twenty misses its line.",
    answer="The noise in the rule grows like √*p*. At β = ½ the signal just keeps pace, and the "
    "error stays near {normal:.0%}. Drag further: any faster signal wins.",
    mathematics=r"""
With identity covariances and $n$ samples each, the rule's statistic $w$ has mean $\mp\Delta/2$ and
a variance that tends to $p\left(\frac2n+\frac1{n(n-1)}\right)$. So the error depends on
$$
\frac{\Delta}{\sqrt p}=p^{\beta-1/2}.
$$
Assumption (A-iv), $\operatorname{tr}(\Sigma^2)/(n\Delta^2)\to0$, says just this: it holds when
$\beta>\frac12$.
""",
    page="curves",
    link={"p": f"{FAR_DIMS[0]},{FAR_DIMS[-1]}"},
)
LESSON = Lesson(
    4, "consistency", "Five samples", "Can five samples be enough?", (ENOUGH, THRESHOLD)
)
