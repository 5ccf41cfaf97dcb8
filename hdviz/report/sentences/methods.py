"""A methods paragraph and its references, in plain text, for what was actually run."""

import numpy as np

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.auto.candidates import INNER_FOLDS
from hdviz.analysis.learners.auto.choice import STANDARD_ERRORS
from hdviz.analysis.learners.foreign import Foreign
from hdviz.analysis.learners.procedure import AUTO, TITLES, Procedure
from hdviz.analysis.learners.thresholds import describe_threshold
from hdviz.analysis.validation.external import ExternalValidation
from hdviz.analysis.validation.headline import p_text
from hdviz.analysis.validation.performance import Performance
from hdviz.analysis.validation.result import Validation
from hdviz.phrases import counted, listed, named, percent, span
from hdviz.report.sentences import citations
from hdviz.report.sentences.citations import Citation
from hdviz.rules.catalog import RULES
from hdviz.version import __version__


def methods_paragraph(
    samples: Samples, validation: Validation, external: ExternalValidation | None = None
) -> str:
    """Works are cited by author and year; `references` gives them in full."""
    sentences = [
        *_data(samples),
        *_classifier(validation.procedure, samples),
        f"Errors were estimated by {validation.scheme} (seed {validation.seed}); every step that "
        "learns from data was repeated on the training part of each fold.",
        *_figures(validation),
        f"Intervals for errors are score intervals {citations.WILSON.in_brackets}, and that for "
        f"the AUC follows {citations.AUC_SHAPE.in_prose} and {citations.AUC_VARIANCE.in_prose}; "
        "in cross-validation they were widened for the dependence between held-out results"
        f"{', and allow for repeated measurements' if samples.repeated else ''}.",
        *_test(validation),
        *_batches(validation),
    ]
    if any(note.code == "tight_groups" for note in validation.notes):
        sentences.append("Samples that fell into tight groups were treated as independent.")
    if validation.lone is not None:
        sentences.append(validation.lone.finding)
    if external is not None:
        count = counted(int(external.classes["samples"].sum()), "new sample")
        sentences += [
            f"The classifier trained on all these samples was then tested on {count}.",
            *_figures(external),
            *external.notes,
        ]
    return " ".join(filter(None, sentences))


def references(validation: Validation) -> list[str]:
    """Every work that the methods paragraph cites, in alphabetical order."""
    works = [citations.WILSON, citations.AUC_SHAPE, citations.AUC_VARIANCE]
    works += _sources(validation.procedure)
    if validation.test is not None and validation.test.possible and not validation.test.forward:
        works.append(citations.SEQUENTIAL_TEST)
    return sorted(work.full for work in works)


def _data(samples: Samples) -> list[str]:
    n, p = samples.values.shape
    subjects = f" from {samples.subjects.max() + 1:,} subjects" if samples.repeated else ""
    counts = "; ".join(map("{}, {:,}".format, samples.labels, samples.sizes))
    sentences = [
        f"We analysed {n:,} samples{subjects} with {counted(p, 'feature')} in "
        f"{len(samples.labels)} classes ({counts}), using hdviz {__version__}."
    ]
    if samples.copies is not None and len(samples.copies):
        sentences.append(
            f"Samples that were copies or near-copies of each other ({len(samples.copies):,}) "
            "were counted as repeated measurements of one subject."
        )
    return sentences


def _classifier(procedure: Procedure | Foreign, samples: Samples) -> list[str]:
    if isinstance(procedure, Foreign):
        return [f"Samples were classified by {procedure!r}."]
    sentences = [
        *procedure.preprocessing.sentences(samples),
        _describe_auto(procedure.preprocessing.select)
        if procedure.rule == AUTO
        else f"The classifier was the rule “{TITLES[procedure.rule]}”.",
        describe_threshold(procedure.threshold, procedure.targets),
    ]
    if procedure.rule in RULES and procedure.rule != "corrected":
        sentences.append(RULES[procedure.rule].summary)
    if sources := _sources(procedure):
        sentences.append(f"The method follows {listed(work.in_prose for work in sources)}.")
    return sentences


def _sources(procedure: Procedure | Foreign) -> list[Citation]:
    if isinstance(procedure, Foreign):
        return []
    adjusted = [citations.DISTANCE_RULE] if procedure.targets else []
    return list(dict.fromkeys([*citations.RULE_SOURCES.get(procedure.rule, ()), *adjusted]))


def _describe_auto(select: int | None) -> str:
    """The method, for a paper."""
    ranked = "" if select else ", and to ranks within each sample"
    return (
        "The classifier was a weighted average of candidate rules: the bias-corrected distance "
        "rule, the geometric rule, and the bias-corrected rule in two ridge-regularised "
        "Mahalanobis metrics, applied to the values as given, to scaled values compressed by an "
        f"inverse hyperbolic sine{ranked}, with the features weighted equally or chosen and "
        "weighted by a moderated F statistic. Each candidate was judged by its balanced error in "
        f"an inner {INNER_FOLDS}-fold cross-validation that repeated the choice of features. One "
        "that was t paired standard errors behind the best had the weight exp(−t²), or none past "
        f"t = {STANDARD_ERRORS:g}, tripled if it chose no features."
    )


def _figures(result: Performance) -> list[str]:
    errors = "; ".join(
        f"{name}, {percent(error, 1)} ({span(low, high)})"
        for name, error, low, high in result.classes[["class", "error", "low", "high"]].to_numpy()
    )
    if len(result.classes) < 2:
        return [f"The error, with its 95% interval, was: {errors}."]
    low, high = result.auc_interval
    area = "The AUC" if len(result.aucs) == 1 else "The mean AUC of each class against the rest"
    return [
        f"The balanced error was {percent(result.balanced_error, 1)} (95% interval "
        f"{span(*result.balanced_interval)}), and the classes' errors were: {errors}.",
        f"{area} was {result.auc:.2f} ({low:.2f} to {high:.2f}).",
    ]


def _test(validation: Validation) -> list[str]:
    test = validation.test
    if test is None:
        return []
    if not test.possible:
        return ["No test against chance was possible, because class and batch coincide."]
    where = {"": "", "within": " within batches", "between": " between whole batches"}[test.batches]
    count = counted(test.permutations, "permutation")
    if test.forward:
        inside = " and batch" if test.batches == "within" else where
        return [
            "To test against chance, the samples were dealt into blocks and each block was scored "
            "by the classifier trained on the earlier ones; comparing the ranks of those scores "
            f"with {count} of the labels inside each block{inside} gave {p_text(test.p_value)}."
        ]
    draw = "one repeat of the" if validation.repeats > 1 else "the whole"
    what = "a validation that leaves out batches" if test.batches == "between" else ""
    return [
        f"Repeating {what or f'{draw} validation'} on {count} of the labels{where} gave "
        f"{p_text(test.p_value)} {citations.SEQUENTIAL_TEST.in_brackets}."
    ]


def _batches(validation: Validation) -> list[str]:
    batches = validation.batches
    if batches is None:
        return []
    came = f"The samples came from {len(batches.counts):,} batches ({named(batches.counts.index)})"
    together = batches.folds < len(batches.counts) and not np.isnan(batches.balanced_error)
    return [
        f"{came}{f', which were left out in {batches.folds} groups' if together else ''}.",
        batches.summary,
    ]
