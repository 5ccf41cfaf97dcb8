"""A methods paragraph, in plain text, for what was actually run."""

from hdviz.analysis import auto
from hdviz.analysis.preprocessing import NORMALISATIONS, Preprocessing
from hdviz.analysis.procedure import AUTO
from hdviz.analysis.samples import Samples
from hdviz.analysis.validation import PermutationTest, Validation
from hdviz.rules.catalog import RULES


def methods_paragraph(
    samples: Samples, validation: Validation, test: PermutationTest | None = None
) -> str:
    n, p = samples.values.shape
    table, (low, high) = validation.classes, validation.balanced_interval
    subjects = f" from {samples.subjects.max() + 1:,} subjects" if samples.repeated else ""
    counts = "; ".join(f"{row['class']}, {row['samples']:,}" for _, row in table.iterrows())
    errors = "; ".join(
        f"{row['class']}, {row['error']:.1%} ({row['low']:.1%} to {row['high']:.1%})"
        for _, row in table.iterrows()
    )
    sentences = [
        f"We analysed {n:,} samples{subjects} with {p:,} features in {len(table)} classes "
        f"({counts}), using hdviz.",
        *_preprocessing(validation.procedure.preprocessing, p, samples.missing),
        _rule(validation.procedure.rule),
        f"Errors were estimated by {validation.scheme}; every step that learns from data was "
        "repeated on the training part of each fold.",
        f"The balanced error was {validation.balanced_error:.1%} (95% interval {low:.1%} to "
        f"{high:.1%}, combined from those of the classes). Class errors, with 95% Wilson "
        f"intervals{' that count each subject once' if samples.repeated else ''}, were: {errors}.",
    ]
    if test is not None and test.finished:
        sentences.append(
            f"Repeating the whole validation on {test.permutations:,} permutations of the labels "
            f"gave p = {test.p_value:.3g} (Besag and Clifford's sequential test)."
        )
    return " ".join(sentences)


def _preprocessing(steps: Preprocessing, p: int, missing: int) -> list[str]:
    sentences = [
        (steps.log, "Each value x was replaced by sign(x)·log2(1 + |x|)."),
        (steps.normalise, f"Each sample was {NORMALISATIONS[steps.normalise]}."),
        (missing, f"Missing values ({missing:,}) were replaced by the feature's training mean."),
        (steps.scale, "Each feature was scaled to unit variance."),
        (
            steps.width(p) < p,
            f"Features were ranked by the F statistic and the top {steps.width(p):,} kept.",
        ),
    ]
    return [sentence for applies, sentence in sentences if applies]


def _rule(key: str) -> str:
    if key == "corrected":
        return "Samples were classified by Yata and Aoshima's bias-corrected distance rule."
    if key != AUTO:
        return f"Samples were classified by the rule “{RULES[key].title}”. {RULES[key].summary}"
    return (
        "Samples were classified by an average of distance rules, drawn from Yata and Aoshima's "
        "bias-corrected rule, the geometric rule, and the bias-corrected rule in ridge-regularised "
        "Mahalanobis metrics on unscaled, scaled and within-sample ranked features. A rule was "
        "included if its balanced error in an inner cross-validation was within "
        f"{auto.STANDARD_ERRORS:g} paired standard errors of the best."
    )
