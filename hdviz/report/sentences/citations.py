"""The publications that a methods paragraph may cite."""

from typing import NamedTuple


class Citation(NamedTuple):
    names: str  # as they stand in the text
    year: int
    authors: str
    work: str

    @property
    def in_prose(self) -> str:
        return f"{self.names} ({self.year})"

    @property
    def in_brackets(self) -> str:
        return f"({self.names}, {self.year})"

    @property
    def full(self) -> str:
        return f"{self.authors} ({self.year}). {self.work}."


DISTANCE_RULE = Citation(
    "Aoshima and Yata",
    2014,
    "Aoshima, M. and Yata, K.",
    "A distance-based, misclassification rate adjusted classifier for multiclass, high-dimensional "
    "data. Annals of the Institute of Statistical Mathematics 66, 983–1010",
)
WILSON = Citation(
    "Wilson",
    1927,
    "Wilson, E. B.",
    "Probable inference, the law of succession, and statistical inference. Journal of the American "
    "Statistical Association 22, 209–212",
)
AUC_SHAPE = Citation(
    "Hanley and McNeil",
    1982,
    "Hanley, J. A. and McNeil, B. J.",
    "The meaning and use of the area under a receiver operating characteristic (ROC) curve. "
    "Radiology 143, 29–36",
)
AUC_VARIANCE = Citation(
    "DeLong et al.",
    1988,
    "DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L.",
    "Comparing the areas under two or more correlated receiver operating characteristic curves: a "
    "nonparametric approach. Biometrics 44, 837–845",
)
SEQUENTIAL_TEST = Citation(
    "Besag and Clifford",
    1991,
    "Besag, J. and Clifford, P.",
    "Sequential Monte Carlo p-values. Biometrika 78, 301–304",
)
FDR_SOURCE = Citation(
    "Benjamini and Hochberg",
    1995,
    "Benjamini, Y. and Hochberg, Y.",
    "Controlling the false discovery rate: a practical and powerful approach to multiple testing. "
    "Journal of the Royal Statistical Society, Series B 57, 289–300",
)
_GEOMETRIC = Citation(
    "Aoshima and Yata",
    2011,
    "Aoshima, M. and Yata, K.",
    "Two-stage procedures for high-dimensional data. Sequential Analysis 30, 356–399",
)
_DIAGONAL = Citation(
    "Dudoit et al.",
    2002,
    "Dudoit, S., Fridlyand, J. and Speed, T. P.",
    "Comparison of discrimination methods for the classification of tumors using gene expression "
    "data. Journal of the American Statistical Association 97, 77–87",
)

_SARANADASA = Citation(
    "Saranadasa",
    1993,
    "Saranadasa, H.",
    "Asymptotic expansion of the misclassification probabilities of D- and A-criteria for "
    "discrimination from two high dimensional populations using the theory of large "
    "dimensional random matrices. Journal of Multivariate Analysis 46, 154–174",
)
_NOISE_REDUCTION = Citation(
    "Yata and Aoshima",
    2012,
    "Yata, K. and Aoshima, M.",
    "Effective PCA for high-dimension, low-sample-size data with noise reduction via "
    "geometric representations. Journal of Multivariate Analysis 105, 193–215",
)
_TRANSFORMED = Citation(
    "Aoshima and Yata",
    2019,
    "Aoshima, M. and Yata, K.",
    "Distance-based classifier by data transformation for high-dimension, strongly spiked "
    "eigenvalue models. Annals of the Institute of Statistical Mathematics 71, 473–503",
)
_DWD = Citation(
    "Marron et al.",
    2007,
    "Marron, J. S., Todd, M. J. and Ahn, J.",
    "Distance-weighted discrimination. Journal of the American Statistical Association "
    "102, 1267–1271",
)
_SHRUNKEN = Citation(
    "Tibshirani et al.",
    2002,
    "Tibshirani, R., Hastie, T., Narasimhan, B. and Chu, G.",
    "Diagnosis of multiple cancer types by shrunken centroids of gene expression. "
    "Proceedings of the National Academy of Sciences 99, 6567–6572",
)
_SVM = Citation(
    "Cortes and Vapnik",
    1995,
    "Cortes, C. and Vapnik, V.",
    "Support-vector networks. Machine Learning 20, 273–297",
)
_CORRECTED_SVM = Citation(
    "Nakayama et al.",
    2017,
    "Nakayama, Y., Yata, K. and Aoshima, M.",
    "Support vector machine and its bias correction in high-dimension, low-sample-size settings. "
    "Journal of Statistical Planning and Inference 191, 88–100",
)
_REGULARISED = Citation(
    "Friedman",
    1989,
    "Friedman, J. H.",
    "Regularized discriminant analysis. Journal of the American Statistical Association 84, "
    "165–175",
)
_WORKS = [work for work in list(globals().values()) if isinstance(work, Citation)]

_DIAGONAL_RULE, _CORRECTION = (
    {"the diagonal rule": _DIAGONAL},
    {"its bias correction": DISTANCE_RULE},
)
# Each part of a rule with its source, by the rule's key. A rule that is not here is a textbook one.
RULE_SOURCES = {
    "auto": {"the bias-corrected distance rule": DISTANCE_RULE, "the geometric rule": _GEOMETRIC},
    "corrected": {"the rule": DISTANCE_RULE},
    "geometric": {"the rule": _GEOMETRIC},
    "diagonal_linear": _DIAGONAL_RULE,
    "diagonal_linear_corrected": _DIAGONAL_RULE | _CORRECTION,
    "diagonal_quadratic": _DIAGONAL_RULE,
    "diagonal_quadratic_corrected": _DIAGONAL_RULE | _CORRECTION,
    "saranadasa": {"the rule": _SARANADASA},
    "ridge": {"the ridge metric": _NOISE_REDUCTION} | _CORRECTION,
    "regularised": {"the regularised covariance": _REGULARISED},
    "transformed": {"the rule": _TRANSFORMED},
    "dwd": {"the rule": _DWD},
    "shrunken_centroids": {"the rule": _SHRUNKEN},
    "linear_svm": {"the support vector machine": _SVM},
    "linear_svm_corrected": {
        "the support vector machine": _SVM,
        "its bias correction": _CORRECTED_SVM,
    },
}


def references(text: str) -> list[str]:
    """Every work that `text` cites, in alphabetical order."""
    return sorted(w.full for w in _WORKS if w.in_prose in text or w.in_brackets in text)
