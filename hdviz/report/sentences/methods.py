"""A methods paragraph and its references, in plain text, for what was actually run."""

import numpy as np

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.covariates.levels import DEPTH
from hdviz.analysis.inspection.features import RESAMPLES
from hdviz.analysis.learners.auto.candidates import INNER_FOLDS
from hdviz.analysis.learners.auto.choice import STANDARD_ERRORS
from hdviz.analysis.learners.foreign import Foreign
from hdviz.analysis.learners.procedure import AUTO, TITLES, Procedure
from hdviz.analysis.learners.thresholds import describe_threshold
from hdviz.analysis.validation.explanation import ADDS, in_prose
from hdviz.analysis.validation.external import ExternalValidation
from hdviz.analysis.validation.headline import p_text
from hdviz.analysis.validation.performance import Performance
from hdviz.analysis.validation.result import Validation
from hdviz.data.dataset import Dataset
from hdviz.phrases import counted, listed, named, percent, short_percent, span
from hdviz.report.sentences import citations
from hdviz.report.tables import with_interval
from hdviz.rules.catalog import RULES
from hdviz.version import __version__


def methods_paragraph(
    samples: Samples,
    validation: Validation,
    external: ExternalValidation | None = None,
    data: Dataset | None = None,
    moved: float = 0,
    prevalence: float | None = None,
) -> str:
    """Works are cited by author and year; `references` gives them in full.

    `moved` is a threshold that was chosen after the validation.
    """
    sentences = [
        *_data(samples),
        *(_left_out(data) if data else ()),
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
        *_explanation(validation),
    ]
    if any(note.code == "tight_groups" for note in validation.notes):
        sentences.append("Samples that fell into tight groups were treated as independent.")
    if validation.lone is not None:
        sentences.append(validation.lone.finding)
    if prevalence:
        sentences.append(f"Predictive values assume a prevalence of {short_percent(prevalence)}.")
    if moved:
        sentences.append(f"For new samples the threshold was moved by hand, from 0 to {moved:.4g}.")
    if external is not None:
        count = counted(int(external.classes["samples"].sum()), "new sample")
        sentences += [
            f"The classifier trained on all these samples was then tested on {count}.",
            *_figures(external),
            *external.notes,
            "That test is independent only if the threshold was chosen before it was seen."
            if moved
            else "",
        ]
    return " ".join(filter(None, sentences))


def features_paragraph(validation: Validation) -> str:
    names = validation.allowed_for
    return (
        "Features were ranked by their share of the trained classifier's separation of the "
        f"classes, and their stability was assessed by up to {RESAMPLES} refits on two thirds of "
        "the subjects. Each feature was also given an F test, whose p-value was raised where "
        "permuted labels showed it to be too small, and a false discovery rate "
        f"{citations.FDR_SOURCE.in_brackets}."
        + (
            f" It had to differ both before and after allowing for {listed(names)}."
            if names
            else ""
        )
    )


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
    if samples.mixtures:
        made = counted(len(samples.mixtures), "further sample was", "further samples were")
        sentences.append(f"{made} left out as an exact mixture of others.")
    return sentences


def _left_out(data: Dataset) -> list[str]:
    """What the analyst chose to leave out. The report lists the rest with the file."""
    layout = data.layout
    chosen = {
        "sample": layout.drop_samples,
        "class": layout.drop_classes,
        "field": layout.leave_out,
    }
    parts = [
        f"{counted(len(names), what, 'classes' if what == 'class' else '')} ({named(names, 20)})"
        for what, names in chosen.items()
        if names
    ]
    return [f"We left out {listed(parts)} by hand."] if parts else []


def _classifier(procedure: Procedure | Foreign, samples: Samples) -> list[str]:
    if isinstance(procedure, Foreign):
        return [f"Samples were classified by {procedure!r}."]
    sentences = [
        *procedure.preprocessing.sentences(samples),
        _describe_auto(procedure.preprocessing.select, bool(samples.missing))
        if procedure.rule == AUTO
        else f"The classifier was the rule “{TITLES[procedure.rule]}”.",
        describe_threshold(procedure.threshold, procedure.targets),
    ]
    if procedure.rule in RULES and procedure.rule != "corrected":
        sentences.append(RULES[procedure.rule].summary)
    if procedure.penalty is not None:
        sentences.append(f"Its penalty was {procedure.penalty:g}.")
    sources = citations.RULE_SOURCES.get(procedure.rule, {})
    if credits := listed(f"{part} is after {work.in_prose}" for part, work in sources.items()):
        own = (
            "; the other candidates and the averaging are hdviz's own"
            if procedure.rule == AUTO
            else ""
        )
        sentences.append(f"{credits[0].upper()}{credits[1:]}{own}.")
    if procedure.targets:
        sentences.append(f"The adjusted threshold is after {citations.DISTANCE_RULE.in_prose}.")
    return sentences


def _describe_auto(select: int | None, gaps: bool) -> str:
    """The method, for a paper."""
    forms = ["the values as given", "scaled values compressed by an inverse hyperbolic sine"]
    forms += [] if select else ["ranks within each sample"]
    forms += ["scaled values in which a gap lay below the feature's least value"] if gaps else []
    return (
        "The classifier was a weighted average of candidate rules: the bias-corrected distance "
        "rule, the geometric rule, and the bias-corrected rule in two ridge-regularised "
        f"Mahalanobis metrics, applied to {listed(forms)}, with the features weighted equally or "
        "chosen and "
        "weighted by a moderated F statistic. Each candidate was judged by its balanced error in "
        f"an inner {INNER_FOLDS}-fold cross-validation that repeated the choice of features. One "
        "that was t paired standard errors behind the best had the weight exp(−t²), or none past "
        f"t = {STANDARD_ERRORS:g}."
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


def _explanation(validation: Validation) -> list[str]:
    found = validation.explanation
    if found is None or not (covariates := found.screening.covariates):
        return []
    tested = listed(in_prose(each) for each in covariates if not each.consequence)
    sentences = [f"The class was tested for association with {tested}."] if tested else []
    if excused := listed(in_prose(each) for each in covariates if each.consequence):
        sentences.append(f"We took {excused} to follow from the class.")
    if any(each.level and each.name == DEPTH for each in covariates):
        sentences.append("Depth was a sample's overall level, relative to the usual one.")
    if found.baseline is not None:
        given = listed(map(in_prose, found.screening.given))
        sentences.append(
            f"Without the features, {given} gave a balanced error of "
            f"{with_interval(found.baseline.balanced_error, *found.baseline.balanced_interval)}."
        )
    if found.p_value is not None:
        allowed = listed(map(in_prose, found.screening.suspects))
        outcome = "no longer clearly" if found.explains else "still"
        sentences.append(
            f"Allowing for {allowed}, held-out scores {outcome} went with the class (one-sided "
            f"{p_text(found.p_value)}, against a cut-off of {ADDS:g})."
        )
    elif tested and not found.screening.suspects:
        sentences.append("No association reached p < 0.05.")
    return sentences
