"""Lesson 8: the bias of order p is not the nearest mean's alone."""

from collections.abc import Iterator
from functools import partial

from hdviz.charts import style
from hdviz.charts.comparison import rules_chart
from hdviz.experiments.comparison import compare_rules
from hdviz.experiments.contestants import title_of
from hdviz.experiments.design import Design
from hdviz.lessons.lesson import Frame, Lesson, Step
from hdviz.model.presets import FIGURE_2_1

DIMS = tuple(4**power for power in range(1, 11))
REPLICATES = 1000
RIVALS = ("corrected", "centroid", "linear_svm", "dwd")
MENDED = ("corrected", "linear_svm_corrected", "linear_svm")


def _frames(rules: tuple[str, ...]) -> Iterator[Frame]:
    """Population 1's errors, unfolding on axes that stay put."""
    table = compare_rules(FIGURE_2_1, DIMS, rules, REPLICATES)
    errors = table[table["population"] == 1].set_index(["p", "rule"])["error"]
    design, titles = Design.over_p(FIGURE_2_1, DIMS), {rule: title_of(rule) for rule in rules}
    for p in DIMS:
        figure = rules_chart(table[table["p"] <= p], design, titles, population=1)
        figure["layout"]["xaxis"] = style.p_axis(DIMS[::3])
        figure["layout"]["yaxis"] = style.error_axis("Error of population 1", 1)
        yield Frame(f"{p:,}", figure, errors[p].to_dict(), FIGURE_2_1)


def _link(rules: tuple[str, ...]) -> dict[str, str]:
    settings = {"rules": ",".join(rules), "population": "1", "replicates": str(REPLICATES)}
    return settings | {"p": f"{DIMS[0]},{DIMS[-1]}"}


OTHERS = Step(
    key="others",
    setup="The paper's own example, with 5 and 10 samples. The support vector machine (SVM) and "
    "distance-weighted discrimination (DWD) use no means: each looks for a wide margin.",
    question="With a million features, which rules get all of population 1 wrong?",
    options=("None of them", "Only the nearest centroid", "All but the paper's"),
    right="All but the paper's",
    slider="Features p",
    draw=partial(_frames, RIVALS),
    caption="Of population 1, the centroid misclassifies {centroid:.0%}, the SVM {linear_svm:.0%}, "
    "DWD {dwd:.0%} and the paper's rule {corrected:.0%}.",
    answer="With so many features all the samples of a class lie equally near the margin. So the "
    "SVM becomes the nearest centroid, bias and all, and DWD leans to the larger class too.",
    mathematics=r"""
Population $i$ has $n_i$ samples and covariance $\Sigma_i$, and $\Delta$ is the squared distance
between the true means. As $p$ grows, a new point's squared distances to the two sample means
differ by
$$
\pm\Delta+\frac{\operatorname{tr}\Sigma_1}{n_1}-\frac{\operatorname{tr}\Sigma_2}{n_2}.
$$
Here $\Delta=p^{2/3}$, but the bias is $p/5-1.2p/10$, of order $p$. The samples of a class lie at
the corners of a regular simplex, so the SVM weighs them alike and its hyperplane halves the line
between the means (after Hall, Marron and Neeman, 2005). DWD's lies nearer to the smaller class
(after Qiao and co-authors, 2010).
""",
    page="compare",
    link=_link(RIVALS),
)
REMEDY = Step(
    key="remedy",
    setup="The paper's correction needs only each class's total variance. So the SVM's hyperplane "
    "can be moved back by the same estimate of the bias.",
    question="As *p* grows, what does the corrected SVM's error do?",
    options=("It climbs to 100%", "It stops at one half", "It falls to zero"),
    right="It falls to zero",
    slider="Features p",
    draw=partial(_frames, MENDED),
    caption="Of population 1, the SVM misclassifies {linear_svm:.0%}, the corrected SVM "
    "{linear_svm_corrected:.0%} and the paper's rule {corrected:.0%}.",
    answer="The fault was in where the hyperplane lay, not in which way it faced. Once that is "
    "mended, the SVM and the paper's rule all but coincide.",
    mathematics=r"""
Class $i$ has $n_i$ samples, with mean $m_i$ and covariance $S_i$. The SVM's decision function
$f(x)$ is positive for class 2. The corrected SVM (after Nakayama, Yata and Aoshima, 2017) uses
$$
f(x)-\frac{\operatorname{tr}(S_1)/n_1-\operatorname{tr}(S_2)/n_2}{\lVert m_1-m_2\rVert^2}.
$$
The numerator is the paper's own estimate of the bias. The denominator puts it in the units of $f$,
which is $\mp1$ at the two means.
""",
    page="compare",
    link=_link(MENDED),
)
LESSON = Lesson(8, "escape", "Other rules", "Do other rules escape the bias?", (OTHERS, REMEDY))
