"""Every rule by its key, with the words and the formula that describe it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, Literal, NamedTuple

from hdviz.arrays import Floats
from hdviz.errors import Argument, InputError, quoted
from hdviz.rules import covariance, dwd, reference, shrunken, spherical, transformed

# Below it the rule's score is lost to rounding; at the top it is the centroid rule at every p.
PENALTY_RANGE = (1e-6, 1e15)


class Form(NamedTuple):
    """What a rule does, in the terms that the theory knows. Its line follows from this."""

    family: Literal[
        "distance",
        "shrunken distance",
        "geometric",
        "diagonal",
        "inverse",
        "hinge",
        "inverse margin",
        "neighbour",
        "bayes",
    ]
    corrected: bool = False  # whether it subtracts the bias of the sample means


def _always(p: int, sizes: Any) -> bool:
    return True


def _no_system(p: int, n: int) -> int:
    return 0


@dataclass(frozen=True)
class Rule:
    """A score for each class; the smallest wins, through `decide`.

    `scores(split)` has shape (..., m, k). It takes a `Split`, which holds the coordinates. A rule
    that reads only inner products may say `from_gram`, and is then given any `Geometry`.
    A rule `from_means` reads only distances to means and traces, so `left_out_scores` applies.
    `defined(p, sizes)` says whether the rule exists at that size, and `system_size(p, n)` is the
    order of the matrix problem that it solves, which sets its cost. `effort` multiplies that
    cost, and `overhead` adds seconds for each training set. `form` gives it a line of theory.
    A rule with a `penalty` takes it as a keyword of `scores`; `rule_at` gives it another.
    """

    key: str
    title: str
    summary: str
    formula: str
    scores: Callable[[Any], Floats]
    from_gram: bool = False
    from_means: bool = False
    defined: Callable[[int, Any], bool] = _always
    system_size: Callable[[int, int], int] = _no_system
    effort: float = 1
    overhead: float = 0
    form: Form | None = None
    penalty: float | None = None


_DISTANCE = r"\lVert x - m_i \rVert^2"
_TRACE = r"\operatorname{tr}(S_i)"
_LINEAR = r"\sum_l \frac{(x_l - m_{il})^2}{s_l}"
_QUADRATIC = r"\sum_l \left[ \frac{(x_l - m_{il})^2}{s_{il}} + \log s_{il} \right]"

_RULES = (
    Rule(
        "corrected",
        "Bias-corrected distance",
        "The paper's rule: the distance to each class mean, less the part due to sampling noise.",
        rf"{_DISTANCE} - \frac{{{_TRACE}}}{{n_i}}",
        spherical.corrected,
        from_gram=True,
        from_means=True,
        form=Form("distance", corrected=True),
    ),
    Rule(
        "centroid",
        "Nearest centroid",
        "The distance to each class mean, which in high dimensions favours the larger class.",
        _DISTANCE,
        spherical.centroid,
        from_gram=True,
        from_means=True,
        form=Form("distance"),
    ),
    Rule(
        "saranadasa",
        "Saranadasa",
        "Shrinks each distance by a factor that removes the bias when covariances are equal.",
        rf"\frac{{n_i}}{{n_i + 1}} {_DISTANCE}",
        spherical.saranadasa,
        from_gram=True,
        from_means=True,
        form=Form("shrunken distance"),
    ),
    Rule(
        "diagonal_linear",
        "Diagonal linear",
        "Measures each feature in units of its pooled variance.",
        _LINEAR,
        covariance.diagonal_linear,
        form=Form("diagonal"),
    ),
    Rule(
        "diagonal_linear_corrected",
        "Diagonal linear, corrected",
        "Measures each feature in units of its pooled variance, and removes the sampling bias.",
        _LINEAR + r" - \sum_l \frac{s_{il}}{n_i s_l}",
        partial(covariance.diagonal_linear, corrected=True),
        form=Form("diagonal", corrected=True),
    ),
    Rule(
        "diagonal_quadratic",
        "Diagonal quadratic",
        "Gives each class its own variance for each feature.",
        _QUADRATIC,
        covariance.diagonal_quadratic,
    ),
    Rule(
        "diagonal_quadratic_corrected",
        "Diagonal quadratic, corrected",
        "Gives each class its own variance for each feature, and removes the bias of its mean.",
        _QUADRATIC + r" - \frac{p}{n_i}",
        partial(covariance.diagonal_quadratic, corrected=True),
    ),
    Rule(
        "geometric",
        "Geometric",
        "Uses each class's overall spread as well, so it can separate classes with equal means.",
        rf"\frac{{p {_DISTANCE}}}{{{_TRACE}}} + p \log {_TRACE} - \frac{{p}}{{n_i}}",
        spherical.geometric,
        from_gram=True,
        from_means=True,
        form=Form("geometric", corrected=True),
    ),
    Rule(
        "ridge",
        "Ridge metric",
        "Discounts the directions of largest variance, by their noise-reduced eigenvalues.",
        r"\frac{" + _DISTANCE + r"}{\omega} - \sum_j \left( \frac{1}{\omega} - "
        r"\frac{1}{\max(\tilde\lambda_j, \omega)} \right) \{h_j^\top (x - m_i)\}^2",
        covariance.ridge,
        from_gram=True,
        system_size=min,
    ),
    Rule(
        "transformed",
        "Strong spikes removed",
        "The paper's rule, after projecting out the few directions whose variance swamps the rest.",
        r"\lVert A(x - m_i) \rVert^2 - \frac{\operatorname{tr}(A S_i)}{n_i}",
        transformed.transformed,
        from_gram=True,
        system_size=min,
    ),
    Rule(
        "fisher",
        "Fisher, pseudo-inverse",
        "Fisher's linear rule, blind to the directions in which no training class varies.",
        r"(x - m_i)^\top S^{+} (x - m_i)",
        covariance.fisher,
        from_gram=True,
        system_size=min,
        form=Form("inverse"),
    ),
    Rule(
        "regularised",
        "Regularised Fisher",
        "Fisher's linear rule, with a penalty added to every variance so that it can be inverted.",
        r"(x - m_i)^\top \left( S + \lambda \tfrac{\operatorname{tr}(S)}{p} I \right)^{-1} "
        r"(x - m_i)",
        covariance.regularised,
        from_gram=True,
        system_size=min,
        form=Form("inverse"),
        penalty=covariance.USUAL_PENALTY,
    ),
    Rule(
        "quadratic",
        "Classical quadratic",
        "Inverts each class's covariance, so it needs more samples in every class than features.",
        r"(x - m_i)^\top S_i^{-1} (x - m_i) + \log \det S_i",
        covariance.quadratic,
        defined=covariance.invertible,
        system_size=min,
    ),
    Rule(
        "nearest_neighbour",
        "Nearest neighbour",
        "Takes the class of the closest training sample.",
        r"\min_j \lVert x - x_{ij} \rVert^2",
        reference.nearest_neighbour,
        from_gram=True,
        form=Form("neighbour"),
    ),
    Rule(
        "linear_svm",
        "Linear SVM",
        "Separates each pair of classes by the hyperplane with the widest margin.",
        r"-(w_i^\top x + b_i)",
        reference.linear_svm,
        from_gram=True,
        system_size=lambda p, n: n,
        overhead=1.2e-3,
        form=Form("hinge"),
    ),
    Rule(
        "linear_svm_corrected",
        "Linear SVM, corrected",
        "The widest margin, with its hyperplane moved back by the bias that sampling noise causes.",
        r"\max_{j \ne i} \left[ w_{ij}^\top x + b_{ij} - \frac{\operatorname{tr}(S_i)/n_i - "
        r"\operatorname{tr}(S_j)/n_j}{\lVert m_i - m_j \rVert^2} \right]",
        reference.linear_svm_corrected,
        from_gram=True,
        system_size=lambda p, n: n,
        overhead=1.2e-3,
        form=Form("hinge", corrected=True),
    ),
    Rule(
        "dwd",
        "Distance-weighted (DWD)",
        "Separates each pair of classes by the hyperplane with the least sum of inverse distances.",
        r"\max_{j \ne i} \, (w_{ij}^\top x + b_{ij})",
        dwd.dwd,
        from_gram=True,
        system_size=lambda p, n: n,
        effort=3,
        form=Form("inverse margin"),
    ),
    Rule(
        "shrunken_centroids",
        "Shrunken centroids",
        "Pulls each class mean towards the overall mean, until only the clearest features differ.",
        r"\sum_l \frac{(x_l - \tilde m_{il})^2}{(\sqrt{s_l} + s_0)^2}",
        shrunken.shrunken_centroids,
        effort=45,
    ),
)

RULES: dict[str, Rule] = {rule.key: rule for rule in _RULES}


def rule_at(key: str, penalty: float | None = None) -> Rule:
    """One of `RULES`, at another penalty if one is given."""
    rule, (low, high) = RULES[key], PENALTY_RANGE
    if penalty is None:
        return rule
    if rule.penalty is None:
        raise InputError(
            f"“{rule.title}” takes no ",
            Argument("penalty"),
            ". Leave it out, or choose the rule 'regularised'.",
            code="out_of_range",
        )
    if isinstance(penalty, bool) or not isinstance(penalty, Real) or not low <= penalty <= high:
        raise InputError(
            Argument("penalty"),
            f" is {quoted(penalty)}. Use a number from {low:g} to {high:g}.",
            code="out_of_range",
        )
    scores: Callable[..., Floats] = rule.scores
    return replace(rule, scores=partial(scores, penalty=float(penalty)), penalty=float(penalty))


# What a letter means, by a piece of LaTeX that shows it to be in a formula.
_SYMBOLS = {
    "m_": "$m_i$ is the mean of class $i$'s $n_i$ training samples.",
    "S_i": "$S_i$ is their covariance.",
    "x_{ij}": "$x_{ij}$ are class $i$'s training samples.",
    "s_{il}": "$s_{il}$ is their variance of feature $l$.",
    "s_l": "$s_l$ is the pooled variance of feature $l$.",
    "S^{+}": "$S^{+}$ is the Moore–Penrose inverse of the pooled covariance.",
    r"\lambda \tfrac": r"$S$ is the pooled covariance, and $\lambda$ the penalty.",
    "A(": "$A$ projects out the strong spikes, as estimated by noise reduction.",
    "s_0": r"$\tilde m_i$ is the shrunken mean, and $s_0$ the median of the $\sqrt{s_l}$.",
    "w_": "$w$ and $b$ give a separating hyperplane.",
    r"\omega": r"$\tilde\lambda_j$ and $h_j$ are the pooled noise-reduced eigenvalues and their "
    r"directions, and $\omega$ is the noise level.",
}


def explain_symbols(keys: Iterable[str]) -> str:
    """The letters in these rules' formulas, as Markdown."""
    formulas = "".join(RULES[key].formula for key in keys)
    return " ".join(meaning for piece, meaning in _SYMBOLS.items() if piece in formulas)
