"""Lesson 7: the bound (3.2), then a real study of four classes."""

from collections.abc import Iterator

from hdviz.charts import style
from hdviz.data.examples import EXAMPLES
from hdviz.experiments.teaching.decisions import held_out_decisions, tumours
from hdviz.experiments.teaching.terms import bound_sum
from hdviz.lessons.charts.decisions import decision_chart
from hdviz.lessons.charts.terms import sum_chart
from hdviz.lessons.lesson import Frame, Lesson, Step
from hdviz.model.covariances import Identity
from hdviz.model.means import Dense, Sparse, Zero
from hdviz.model.scenario import Population, Scenario

P = 256
GENES = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
TYPES = {
    "BL": "Burkitt lymphoma",
    "EWS": "Ewing sarcoma",
    "NB": "Neuroblastoma",
    "RMS": "Rhabdomyosarcoma",
}
# Every rival is equally far from population 1, each in a direction of its own.
RIVALS = [
    mean
    for size in (1.1, -1.1)
    for mean in (
        Sparse(size=size, support=0.5, at="first"),
        Sparse(size=size, support=0.5, at="last"),
        Dense(size=size, exponent=-0.25),
    )
]
COUNTS = range(2, len(RIVALS) + 2)


def crowd(k: int) -> Scenario:
    means = [Zero(), *RIVALS[: k - 1]]
    return Scenario(
        name="Equally distant rivals",
        populations=tuple(Population(n=5, mean=m, covariance=Identity()) for m in means),
    )


def _bound() -> Iterator[Frame]:
    sums = [bound_sum(crowd(k), P) for k in COUNTS]
    terms = {str(k): (f"Against {k}", style.colour(k - 1, 0.55)) for k in COUNTS}
    y = style.axis("Error of population 1", range=[0, 1.05 * sums[-1].total], tickformat=".0%")
    for k, bound in zip(COUNTS, sums, strict=True):
        facts = {"p": P, "bound": bound.total, "simulated": bound.simulated}
        figure = sum_chart(sums[: k - 1], COUNTS, terms, "Number of populations k", y)
        yield Frame(str(k), figure, facts, crowd(k))


def _genes() -> Iterator[Frame]:
    study = tumours()
    samples, every_gene = study.values.shape
    names = [TYPES[label] for label in study.labels]
    x = style.axis("Lead of the true type over its best rival (scaled)", range=[-3, 3])
    for genes in (*GENES, every_gene):
        classes, bound = held_out_decisions(study, genes)
        wrong = sum(each.wrong.sum() for each in classes)
        facts = {"wrong": wrong, "samples": samples, "error": wrong / samples, "bound": bound}
        figure = decision_chart(classes, names, x, ("wrong", "right"))
        nearest = "" if genes == every_gene else f"all {every_gene:,} genes"
        yield Frame(f"{genes:,}", figure, facts, nearest=nearest)


BOUND = Step(
    key="bound",
    setup="With *k* populations, the rule picks the smallest corrected distance. Each block is "
    "the chance that a point from population 1 loses to one rival.",
    question="With six rivals, how does the real error compare with the stack?",
    options=("It is lower", "It is the same", "It is higher"),
    right="It is lower",
    slider="Populations k",
    draw=_bound,
    caption="The blocks add up to {bound:.0%}. The simulated error is {simulated:.0%}.",
    answer="An unlucky point often loses to several rivals at once, and the stack counts it each "
    "time. So the sum, (3.2) in the paper, is a bound and not an estimate.",
    mathematics=r"""
A point from population $i$ is misclassified if any rival $j$ scores lower. The chance of a union
is at most the sum of the chances, so in the limit (Corollaries 3.1 and 3.2)
$$
e(i)\le\sum_{j\ne i}\Phi\!\left(\frac{-\Delta_{ij}}{2\sqrt{\kappa_{ij}}}\right).\quad(3.2)
$$
$e(i)$ is the error and $\Phi$ the standard normal distribution function. $\Delta_{ij}$ and
$\kappa_{ij}$ are the signal and the variance of lesson 5, for that pair. The sum can exceed 1.
""",
    page="curves",
)
TUMOURS = Step(
    key="tumours",
    setup="Real data: childhood tumours of four types (Khan et al., 2001). Each is classified by "
    "a rule trained on all the others. Genes join in random order.",
    question="With far more genes than tumours, how many are misclassified?",
    options=("Under one in ten", "About a third", "Most of them"),
    right="Under one in ten",
    slider="Genes p",
    draw=_genes,
    caption="{wrong} of the {samples} tumours are misclassified: {error:.0%}. The bound (3.2), "
    "a sum over rivals that can pass 100%, is estimated at {bound:.0%}.",
    answer="Many weak genes add up, as in lesson 4. But genes also move together, which makes "
    "spikes as in lesson 6, so no theorem vouches for the bound here.",
    mathematics=r"""
Type $i$ has $n_i$ samples, with mean $m_i$ and covariance $S_i$. Rule (3.1) gives a left-out
tumour $x$ the scores
$$
Y_i=\lVert x-m_i\rVert^2-\operatorname{tr}(S_i)/n_i,
$$
and the smallest wins. Its lead is half the best rival's score less its own type's, in units of the
root mean square of all leads. The bound uses estimates of each $\Delta_{ij}$ and $\kappa_{ij}$, and
is averaged over the tumours.

"""
    + f"Data: {EXAMPLES['khan'].credit}",
    page="classify",
    link={"example": "khan", "rule": "corrected"},
)
LESSON = Lesson(
    7,
    "classes",
    "Many classes",
    "What changes with many classes, and with real data?",
    (BOUND, TUMOURS),
)
