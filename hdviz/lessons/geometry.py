"""Lesson 1: the geometric representation of Hall, Marron and Neeman (2005)."""

from collections.abc import Iterator

from hdviz.experiments.teaching.clouds import flattened, own_space, radii, sides, training_samples
from hdviz.lessons.charts.clouds import shell_chart, triangle_chart
from hdviz.lessons.lesson import Frame, Lesson, Step
from hdviz.model.covariances import Identity
from hdviz.model.means import Dense, Zero
from hdviz.model.scenario import Population, Scenario

DIMS = (2, 3, 4, 6, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)
SPHERICAL = Scenario(
    name="Three samples",
    populations=(
        Population(n=3, mean=Zero(), covariance=Identity()),
        Population(n=3, mean=Dense(size=1.0, exponent=-1 / 6), covariance=Identity()),
    ),
)


def _shell() -> Iterator[Frame]:
    samples = training_samples(SPHERICAL, DIMS[-1], sets=100)[0].reshape(-1, DIMS[-1])
    for p in DIMS:
        distances = radii(samples[:, :p])
        facts = {"p": p, "nearest": distances.min(), "farthest": distances.max()}
        yield Frame(f"{p:,}", shell_chart(flattened(samples[:, :p])), facts, SPHERICAL)


def _triangle() -> Iterator[Frame]:
    samples = training_samples(SPHERICAL, DIMS[-1], sets=60)[0]
    # The drawn triangle is the one that starts out thinnest.
    lengths = sides(samples[..., :3])
    samples = samples[(lengths.min(axis=1) / lengths.max(axis=1)).argsort()]
    for p in DIMS[1:]:
        triples = own_space(samples[..., :p])
        yield Frame(
            f"{p:,}", triangle_chart(triples), {"p": p, "sides": sides(triples[0])}, SPHERICAL
        )


SHELL = Step(
    key="shell",
    setup="Each dot is a sample of *p* independent features, each with variance 1. It is drawn "
    "at its true distance from the mean, in units of √*p*.",
    question="With thousands of features, where are the samples?",
    options=("Mostly near the mean", "Spread out evenly", "All at one distance"),
    right="All at one distance",
    slider="Features p",
    draw=_shell,
    caption="The nearest sample is {nearest:.2f} √p from the mean, and the farthest "
    "{farthest:.2f} √p.",
    answer="A squared distance adds up *p* squares, and their ups and downs cancel. No sample is "
    "near its own mean.",
    mathematics=r"""
A sample $x$ has mean $\mu$ and covariance $\Sigma$. The trace $\operatorname{tr}(\Sigma)$ is the
sum of the $p$ variances. For Gaussian $x$,
$$
\mathrm E\lVert x-\mu\rVert^2=\operatorname{tr}(\Sigma),\qquad
\operatorname{Var}\lVert x-\mu\rVert^2=2\operatorname{tr}(\Sigma^2).
$$
Here $\Sigma=I$, so the squared distance is $p\pm\sqrt{2p}$: its relative scatter is $\sqrt{2/p}$.
A dot's direction on the screen is that of its first two features.
""",
)
TRIANGLE = Step(
    key="triangle",
    setup="Three samples and their population's mean always fit in three dimensions, so this "
    "picture is exact. Drag it to turn it.",
    question="With thousands of features, what shape is their triangle?",
    options=("Any shape at all", "Equilateral", "Long and thin"),
    right="Equilateral",
    slider="Features p",
    draw=_triangle,
    caption="The sides are {sides[0]:.2f}, {sides[1]:.2f} and {sides[2]:.2f}, in units of √p.",
    answer="Seen from the mean, the samples are at right angles, so every side tends to √2 √*p*. "
    "Every draw gives the same shape; only its rotation is random.",
    mathematics=r"""
Take two independent samples $x$ and $y$ of $p$ features, with mean $0$ and covariance $I$.
Their inner product $x'y$ has mean $0$ and variance $p$, so as $p\to\infty$
$$
\frac{x'y}{p}\to0,\qquad\frac{\lVert x\rVert^2}{p}\to1,\qquad
\frac{\lVert x-y\rVert^2}{p}\to2.
$$
So $n$ samples form a regular simplex: the *geometric representation*. Each draw of three is
rotated here to lie as close as it can to the three axes.
""",
)
LESSON = Lesson(
    1, "geometry", "Geometry", "What does a sample look like in high dimensions?", (SHELL, TRIANGLE)
)
