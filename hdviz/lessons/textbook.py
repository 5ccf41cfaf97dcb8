"""Lesson 2: rule (1.1) needs the inverse of each sample covariance."""

from collections.abc import Iterator

from hdviz.experiments.comparison import compare_rules
from hdviz.experiments.design import Design
from hdviz.experiments.teaching.clouds import Ellipse, training_samples
from hdviz.lessons.charts.clouds import ellipse_chart
from hdviz.lessons.charts.unfolding import rules_until
from hdviz.lessons.lesson import Frame, Lesson, Step
from hdviz.model.covariances import CompoundSymmetry, Identity
from hdviz.model.means import Dense, Zero
from hdviz.model.scenario import Population, Scenario

SIZES = (60, 40, 30, 20, 15, 10, 8, 6, 5, 4, 3, 2)
DIMS = (1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 19, 20, 22, 24)
RULES = ("corrected", "quadratic")
TWENTY = Scenario(
    name="Twenty samples each",
    populations=(
        Population(n=20, mean=Zero(), covariance=Identity()),
        Population(n=20, mean=Dense(size=0.8, exponent=0.0), covariance=Identity()),
    ),
)


def _correlated(n: int) -> Scenario:
    spread = CompoundSymmetry(rho=0.5)
    populations = (
        Population(n=n, mean=Zero(), covariance=spread),
        Population(n=n, mean=Dense(size=1.0, exponent=0.0), covariance=spread),
    )
    return Scenario(name="Correlated features", populations=populations)


def _ellipse() -> Iterator[Frame]:
    largest = _correlated(SIZES[0])
    (points,), truth = training_samples(largest, 2)[0], Ellipse.of_population(largest)
    for n in SIZES:
        facts = {"n": n, "estimated": Ellipse.fitted(points[:n]).deviations[0]}
        facts["true"] = truth.deviations[0]
        yield Frame(str(n), ellipse_chart(points[:n], truth), facts, _correlated(n))


def _collapse() -> Iterator[Frame]:
    table = compare_rules(TWENTY, DIMS, RULES)
    errors = table[table["population"] == 0].set_index(["rule", "p"])["error"]
    classical = errors["quadratic"]
    extremes = {"best": classical.min(), "last": classical.iloc[-1]}
    for p in DIMS:
        fate = f"is wrong {classical[p]:.0%} of the time" if p in classical else "does not exist"
        facts = extremes | {"p": p, "fate": fate, "paper": errors["corrected", p]}
        yield Frame(
            str(p), rules_until(p, table, Design.over_p(TWENTY, DIMS), RULES), facts, TWENTY
        )


ELLIPSE = Step(
    key="ellipse",
    setup="The textbook rule divides every distance by the spread in that direction. It has to "
    "estimate the spread, *S*, from *n* samples. Here there are two features.",
    question="Take samples away until two are left. What does the estimate do?",
    options=("It stays about right", "It turns round", "It goes flat"),
    right="It goes flat",
    slider="Samples n",
    draw=_ellipse,
    caption="Across its narrowest direction, the standard deviation is estimated as "
    "{estimated:.2f}. The truth is {true:.2f}.",
    answer="Two points lie on a line, so the rule would divide by zero. In general *n* samples "
    "span only *n* − 1 directions.",
    mathematics=r"""
From $n$ samples $x_j$ with mean $m$, the sample covariance is
$$
S=\frac1{n-1}\sum_{j=1}^n(x_j-m)(x_j-m)'.
$$
The $n$ residuals add up to zero, so $S$ has rank at most $n-1$. With $p\ge n$ features it has no
inverse. The ellipses lie two standard deviations from their centres.
""",
)
COLLAPSE = Step(
    key="collapse",
    setup="Two populations, with 20 training samples from each. Every new feature helps to tell "
    "them apart. The textbook rule is the *classical quadratic* one.",
    question="As *p* nears 20, what does its error do?",
    options=("It keeps falling", "It levels off", "It falls, then climbs"),
    right="It falls, then climbs",
    slider="Features p",
    draw=_collapse,
    caption="The textbook rule {fate}. The paper's bias-corrected distance, which inverts "
    "nothing, is wrong {paper:.0%} of the time.",
    answer="From {best:.0%} it climbs to {last:.0%}, as it trusts ever flatter estimates. From "
    "*p* = *n* on, it cannot be computed at all.",
    mathematics=r"""
Population $i$ has $n_i$ samples, with mean $m_i$ and covariance $S_i$. Rule (1.1) puts a new point
$x$ in the population with the smallest
$$
(x-m_i)'S_i^{-1}(x-m_i)+\log\det S_i.
$$
For Gaussian data with covariance $\Sigma_i$,
$\mathrm E(S_i^{-1})=\frac{n_i-1}{n_i-p-2}\,\Sigma_i^{-1}$, which blows up as $p$ nears $n_i$.
The paper puts the identity matrix in place of $S_i$. The balanced error is the mean of the two
populations' simulated errors.
""",
    page="compare",
    link={"rules": ",".join(RULES), "p": f"{DIMS[0]},{DIMS[-1]}"},
)
LESSON = Lesson(
    2, "textbook", "Textbook rule", "Why can't we use the textbook rule?", (ELLIPSE, COLLAPSE)
)
