"""Lesson 3: the bias of the nearest mean, and its correction in (1.2)."""

from collections.abc import Iterator
from dataclasses import replace

from hdviz.experiments.teaching.clouds import TrainingSets
from hdviz.experiments.teaching.decisions import simulated_decisions
from hdviz.lessons.charts.clouds import training_chart
from hdviz.lessons.frames import ERRORS, POINTS, statistic_frame
from hdviz.lessons.lesson import Frame, Lesson, Step
from hdviz.model.covariances import Identity
from hdviz.model.means import Dense, Zero
from hdviz.model.presets import PRESETS
from hdviz.model.scenario import Population, Scenario

UNEQUAL = PRESETS["Unequal sample sizes"].scenario
APART = Scenario(
    name="Three samples against twenty",
    populations=(
        Population(n=3, mean=Zero(), covariance=Identity()),
        Population(n=20, mean=Dense(size=1.6, exponent=0.0), covariance=Identity()),
    ),
)
SETS = 25
DIMS = tuple(2**power for power in range(1, 11))
SHARES = tuple(tenths / 10 for tenths in range(21))
TALLY = (
    "So far, the squared distance from the true mean averages {:.2f} for population 1 and {:.2f} "
    "for population 2."
)


def _means() -> Iterator[Frame]:
    sets = TrainingSets(APART, SETS)
    for index in range(SETS):
        misses = sets.misses(index + 1)
        tally = TALLY.format(*misses) if index else "This is the first draw of the samples."
        facts = {"misses": misses, "expected": sets.expected_misses, "tally": tally}
        yield Frame(str(index + 1), training_chart(sets, index), facts, APART)


def _drift() -> Iterator[Frame]:
    for p in DIMS:
        (decisions,) = simulated_decisions(UNEQUAL, p, POINTS, corrections=[0])
        yield statistic_frame(f"{p:,}", UNEQUAL, p, decisions, reach=3)


def _mend() -> Iterator[Frame]:
    corrected = simulated_decisions(UNEQUAL, DIMS[-1], POINTS, SHARES)
    for share, decisions in zip(SHARES, corrected, strict=True):
        frame = statistic_frame(f"{share:.1f}", UNEQUAL, DIMS[-1], decisions, reach=3)
        whole = int(share >= 0.5)  # the explorer's correction is either on or off
        nearest = "" if share == whole else f"c = {whole}"
        yield replace(frame, link={"corrected": str(whole)}, nearest=nearest)


MEANS = Step(
    key="means",
    setup="A simpler rule: choose the nearest sample mean ★, which estimates the true mean ✚. "
    "Population 1 has 3 samples and population 2 has 20. Their spreads are equal.",
    question="Draw the samples again and again. Which mean strays more?",
    options=("The mean of 3", "The mean of 20", "Both alike"),
    right="The mean of 3",
    slider="Draw",
    draw=_means,
    caption="{tally}",
    answer="In the long run it is the total variance over *n*: {expected[0]:.2f} against "
    "{expected[1]:.2f}. A stray mean looks too far away. With two features, correcting for "
    "that barely moves the boundary.",
    mathematics=r"""
The mean $m$ of $n$ samples misses the true mean $\mu$ by
$$
\mathrm E\lVert m-\mu\rVert^2=\frac{\operatorname{tr}(\Sigma)}n,
$$
where $\operatorname{tr}(\Sigma)$ is the total variance: the sum of the variances of all $p$
features. On average, that much is added to the squared distance from any new point.
""",
)
DRIFT = Step(
    key="drift",
    setup="Each dot is a new point. *w* < 0 when it is nearer to mean 1 than to mean 2. The unit "
    "is the *signal* Δ: the squared distance between the true means, which grows with *p*.",
    question="Add features. What happens to the points of population 1, with its 3 samples?",
    options=("Almost none go wrong", "Half go wrong", "Nearly all go wrong"),
    right="Nearly all go wrong",
    slider="Features p",
    draw=_drift,
    caption=ERRORS,
    answer="Every feature adds to the stray of the small sample's mean, until it looks far from "
    "everything, even its own points.",
    mathematics=r"""
Population $i$ has true mean $\mu_i$, covariance $\Sigma_i$, and $n_i$ samples with mean $m_i$.
For a new point $x$ from population 1, with $\Delta=\lVert\mu_1-\mu_2\rVert^2$,
$$
w=\frac{\lVert x-m_1\rVert^2-\lVert x-m_2\rVert^2}2,
$$
$$
\mathrm E(w)=-\frac\Delta2
+\frac{\operatorname{tr}(\Sigma_1)}{2n_1}-\frac{\operatorname{tr}(\Sigma_2)}{2n_2}.
$$
Here $\Delta=p^{2/3}$, while the bias grows like $p$ and overtakes it. Every dot has a training
set of its own.
""",
    page="normality",
    link={"corrected": "0", "scale": "separation"},
)
MEND = Step(
    key="mend",
    setup="tr(*S*), the sum of the estimated variances, measures the noise. Take *c* × tr(*S*)/*n* "
    f"off the squared distance to each mean. Here *p* = {DIMS[-1]:,}.",
    question="At *c* = 1, what happens to the points of population 1?",
    options=("Almost none go wrong", "Half go wrong", "Most still go wrong"),
    right="Almost none go wrong",
    slider="Correction c",
    draw=_mend,
    decided_at="1.0",
    caption=ERRORS,
    answer="tr(*S*)/*n* estimates the stray without bias, so at *c* = 1 the clouds settle at −½ "
    "and +½. **The paper's rule is *c* = 1.** Drag past it, and population 2 pays.",
    mathematics=r"""
Population $i$ has $n_i$ samples, with mean $m_i$ and covariance $S_i$. A new point $x$ goes to the
population with the smallest
$$
Y_i=\lVert x-m_i\rVert^2-\frac{\operatorname{tr}(S_i)}{n_i}.
$$
Rule (1.2) chooses population 1 when $w=(Y_1-Y_2)/2<0$. The mean of $w$ is $-\Delta/2$ in
population 1 and $+\Delta/2$ in population 2, whatever the sample sizes and covariances. $\Delta$
is the squared distance between the true means.
""",
    page="normality",
    link={"scale": "separation"},
)
LESSON = Lesson(
    3,
    "bias",
    "Bias",
    "Why does the nearest mean go wrong, and how does tr(S)/n mend it?",
    (MEANS, DRIFT, MEND),
)
