"""The kinds of line: each one's name, formula and source."""

from typing import NamedTuple


class Method(NamedTuple):
    """`formula` is LaTeX, for a new point from population i against j. `symbols` is Markdown."""

    name: str
    title: str
    formula: str
    symbols: str
    source: str


EXACT = Method(
    "exact",
    "Exact",
    r"P(w > 0) = \frac{1}{\pi} \int_0^\infty \operatorname{Re} \frac{M(c + iy)}{c + iy} \, dy",
    "$w$ is half the difference of the two scores, a quadratic form in normal variables, and $M$ "
    "its moment generating function. $c$ is any positive number at which $M$ is finite.",
    "after Imhof (1961) and Rice (1980)",
)
NORMAL = Method(
    "normal",
    "Normal approximation",
    r"\Phi\left( \frac{\operatorname{E} w}{\sqrt{\operatorname{Var} w}} \right)",
    "$w$ is half the difference of the two scores, with its true mean and variance. With more "
    "than two populations all the scores are taken as jointly normal.",
    "formula (2.3) of Yata and Aoshima, carried over to each rule's own mean and variance",
)
DELTA_METHOD = Method(
    "delta method",
    "Delta method",
    r"P\left( \frac{Y_j - (t_j - T_j) \log(T_i/T_j)}{T_j} + \log T_j < \frac{Y_i}{T_i} + \log T_i "
    r"+ \dots \right)",
    r"$Y$ is the paper's score. To first order in $t = \operatorname{tr} S$, about $T = "
    r"\operatorname{tr} \Sigma$, the rule is a quadratic form in normal variables.",
    "after Aoshima and Yata (2011)",
)
LIMIT_LAW = Method(
    "limit law",
    "Limit law",
    r"\operatorname{E}\, \Phi\left( \frac{\operatorname{E}(w \mid z)}"
    r"{\sqrt{\operatorname{Var}(w \mid z)}} \right)",
    "$z$ holds the samples' coordinates along the strong spikes, and any shared scales, in the "
    "noise's own law. Only the rest of $w$ is taken as normal.",
    "after Aoshima and Yata (2018), on strongly spiked eigenvalues",
)
RANDOM_MATRIX = Method(
    "random matrix",
    "Random-matrix theory",
    r"\Phi\left( -\frac{\delta^\top A \delta + \operatorname{tr} A (\Sigma_j/n_j - \Sigma_i/n_i)}"
    r"{2 \sqrt{\operatorname{tr} A \Sigma_i A (\delta\delta^\top + \Sigma_1/n_1 + \Sigma_2/n_2)"
    r" + \dots}} \right)",
    r"$A = (S + \lambda I)^{-1}$ acts as $R = (\lambda + \sum_c g_c \Sigma_c)^{-1}$, where "
    r"$g_c = (n_c - 1)/(n - 2 + \operatorname{tr} \Sigma_c R)$. The dots are terms of order $1/n$.",
    "after Raudys and Duin (1998), and Dobriban and Wager (2018)",
)
FIXED_POINT = Method(
    "fixed point",
    "Margin fixed point",
    r"\Phi\left( -\frac{g/2 \pm b}{\sqrt{q_i + \dots}} \right), \quad g = m \, \delta^\top R "
    r"\delta, \quad q_i = \operatorname{tr} \Sigma_i R \Big( m^2 \delta\delta^\top + \sum_c Q_c "
    r"\Sigma_c \Big) R",
    r"$R = (\lambda + \sum_c U_c \Sigma_c)^{-1}$. Over class $c$, the samples' weights sum to "
    r"$m$, their squares to $Q_c$, and their slopes to $-U_c$. The dots are terms of order $1/n$.",
    "after Mai and Liao (2019), and Loureiro and co-authors (2021)",
)
MINIMA = Method(
    "minima",
    "Large-p law",
    r"P\left( \min_{l \le n_j} D_{jl} < \min_{l \le n_i} D_{il} \right)",
    "Given the new point, its squared distances $D$ to the training samples are independent, "
    "and nearly normal.",
    "after Hall, Marron and Neeman (2005)",
)
SELECTION = Method(
    "selection",
    "Selection by threshold",
    r"\operatorname{E}\, \Phi\left( -\frac{\sum_l M_l \, 1(|t_l| > \tau)}"
    r"{\sqrt{\sum_l Q_l \, 1(|t_l| > \tau)}} \right), \quad \sum_l P(|t_l| > \tau) = m",
    "Feature $l$ has the statistic $t_l$, and adds $M_l$ to the margin and $Q_l$ to its variance. "
    "$m$ features are kept.",
    "after Fan and Fan (2008)",
)
METHODS = {
    m.name: m
    for m in (EXACT, NORMAL, DELTA_METHOD, LIMIT_LAW, RANDOM_MATRIX, FIXED_POINT, MINIMA, SELECTION)
}
