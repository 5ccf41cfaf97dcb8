"""Lesson 5: Theorem 2.2 in the paper's own example, and the terms of κ."""

from collections.abc import Iterator
from dataclasses import replace

from hdviz.charts import style
from hdviz.charts.normality import KAPPA_TERMS
from hdviz.experiments.teaching.terms import kappa_sum
from hdviz.lessons.charts.terms import sum_chart
from hdviz.lessons.frames import TAIL, law_frame
from hdviz.lessons.lesson import Frame, Lesson, Step
from hdviz.model.presets import FIGURE_2_1
from hdviz.model.scenario import Scenario

DIMS = tuple(2**power for power in range(9))
KAPPA_P = 64
SIZES = (2, 3, 5, 10, 20, 50, 100, 1000)
# The full names say how each term depends on n, which is the question.
TERMS = {term: (name.partition(":")[0], shade) for term, (name, shade) in KAPPA_TERMS.items()}


def with_samples(n: int) -> Scenario:
    populations = tuple(replace(each, n=n) for each in FIGURE_2_1.populations)
    return Scenario(name=f"Figure 2.1 with {n:,} samples each", populations=populations)


def _bell() -> Iterator[Frame]:
    return (law_frame(str(p), FIGURE_2_1, p) for p in DIMS)


def _kappa() -> Iterator[Frame]:
    sums = [kappa_sum(with_samples(n), KAPPA_P, replicates=8000) for n in SIZES]
    y = style.axis("κ, the variance of w", range=[0, 1.05 * sums[0].high], hoverformat=".0f")
    for count, (n, kappa) in enumerate(zip(SIZES, sums, strict=True), start=1):
        facts = {"p": KAPPA_P, "kappa": kappa.total, "simulated": kappa.simulated}
        facts["share"] = kappa.terms["new point"] / kappa.total
        figure = sum_chart(sums[:count], SIZES, TERMS, "Samples n from each population", y)
        yield Frame(f"{n:,}", figure, facts, with_samples(n))


BELL = Step(
    key="bell",
    setup="The paper's own example. The bars show the rule's statistic *w*, less its mean ∓Δ/2 and "
    "divided by its standard deviation √κ. Solid bars are errors.",
    question="They are too sharp for the bell. Keep just 5 and 10 samples, and add features. What "
    "do the bars do?",
    options=("They get sharper still", "They keep their shape", "They fit the bell"),
    right="They fit the bell",
    slider="Features p",
    draw=_bell,
    caption=TAIL,
    answer="*w* is a sum over the features, so a central limit theorem works through *p* instead "
    "of *n*. The error is the bell's tail beyond the threshold.",
    link={"p": f"{DIMS[0]},{DIMS[-1]}"},
    mathematics=r"""
For a new point from population $i$, $w$ has mean $\mp\Delta/2$ and variance $\kappa_i$, where
$\Delta$ is the squared distance between the true means. As $p\to\infty$,
$$
\frac{w\pm\Delta/2}{\sqrt{\kappa_i}}\Rightarrow N(0,1),\qquad
\text{error}\approx\Phi\!\left(\frac{-\Delta}{2\sqrt{\kappa_i}}\right).\quad(2.3)
$$
$\Phi$ is the standard normal distribution function. **Theorem 2.2** proves this when a sample size
grows too. **Corollary 2.1** covers fixed sample sizes when, as here, the populations share their
eigenvectors.
""",
    page="normality",
)
KAPPA = Step(
    key="kappa",
    setup="The bell's width sets the error. Its variance κ has four parts, stacked here for "
    f"population 1 at *p* = {KAPPA_P}. The signal lies along the line between the true means.",
    question="With more and more training samples, what does κ do?",
    options=("It falls to zero", "It falls to a floor", "It stays the same"),
    right="It falls to a floor",
    slider="Samples n",
    draw=_kappa,
    caption="κ = {kappa:,.0f}, and simulation gives {simulated:,.0f}. The new point's own scatter "
    "makes up {share:.0%} of κ.",
    answer="Three parts come from estimating, and samples remove them. The fourth is the new "
    "point's own scatter, which no training can remove.",
    mathematics=r"""
Population $i$ has covariance $\Sigma_i$ and $n_i$ samples, and $\delta$ is the difference of the
true means. $\kappa_1$ is the sum of:

| What varies | Term |
|---|---|
| The new point, along $\delta$ | $\delta'\Sigma_1\delta$ |
| The sample means | $\operatorname{tr}(\Sigma_1^2)/n_1+\operatorname{tr}(\Sigma_1\Sigma_2)/n_2$ |
| The rival's mean, along $\delta$ | $\delta'\Sigma_2\delta/n_2$ |
| The correction | $\sum_i\operatorname{tr}(\Sigma_i^2)/\{2n_i(n_i-1)\}$ |
""",
    page="normality",
)
LESSON = Lesson(5, "normal", "Normal tail", "Why is the error a normal tail?", (BELL, KAPPA))
