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

# By the rule's key. A rule that is not here is a textbook one.
RULE_SOURCES = {
    "auto": (DISTANCE_RULE, _GEOMETRIC),
    "corrected": (DISTANCE_RULE,),
    "geometric": (_GEOMETRIC,),
    "diagonal_linear": (_DIAGONAL,),
    "diagonal_linear_corrected": (_DIAGONAL,),
    "diagonal_quadratic": (_DIAGONAL,),
    "diagonal_quadratic_corrected": (_DIAGONAL,),
    "saranadasa": (
        Citation(
            "Saranadasa",
            1993,
            "Saranadasa, H.",
            "Asymptotic expansion of the misclassification probabilities of D- and A-criteria for "
            "discrimination from two high dimensional populations using the theory of large "
            "dimensional random matrices. Journal of Multivariate Analysis 46, 154–174",
        ),
    ),
    "ridge": (
        Citation(
            "Yata and Aoshima",
            2012,
            "Yata, K. and Aoshima, M.",
            "Effective PCA for high-dimension, low-sample-size data with noise reduction via "
            "geometric representations. Journal of Multivariate Analysis 105, 193–215",
        ),
    ),
    "transformed": (
        Citation(
            "Aoshima and Yata",
            2019,
            "Aoshima, M. and Yata, K.",
            "Distance-based classifier by data transformation for high-dimension, strongly spiked "
            "eigenvalue models. Annals of the Institute of Statistical Mathematics 71, 473–503",
        ),
    ),
    "dwd": (
        Citation(
            "Marron et al.",
            2007,
            "Marron, J. S., Todd, M. J. and Ahn, J.",
            "Distance-weighted discrimination. Journal of the American Statistical Association "
            "102, 1267–1271",
        ),
    ),
    "shrunken_centroids": (
        Citation(
            "Tibshirani et al.",
            2002,
            "Tibshirani, R., Hastie, T., Narasimhan, B. and Chu, G.",
            "Diagnosis of multiple cancer types by shrunken centroids of gene expression. "
            "Proceedings of the National Academy of Sciences 99, 6567–6572",
        ),
    ),
    "linear_svm": (
        Citation(
            "Cortes and Vapnik",
            1995,
            "Cortes, C. and Vapnik, V.",
            "Support-vector networks. Machine Learning 20, 273–297",
        ),
    ),
}
