"""Who the samples are, class by class, and whether that could explain the result."""

import pandas as pd

from hdviz.analysis.covariates.screening import Covariate
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.validation.result import Validation
from hdviz.phrases import named, percent, significant
from hdviz.report.exhibits.exhibit import Exhibit
from hdviz.report.tables import with_interval

_MOST_LEVELS = 4
_UNTESTED = "not tested: too many different values"
_LEVEL_TITLES = {"depth": "Depth (1 is usual)", "share missing": "Share of values missing"}


def _described(values: pd.Series, whole: pd.Series) -> str:
    """The median and quartiles of a number, or the counts of the commonest levels."""
    gaps = f"; {absent:,} not given" if (absent := values.isna().sum()) else ""
    if not values.count():
        return "not given"
    if pd.api.types.is_numeric_dtype(whole) and whole.nunique() > 2:
        low, middle, high = (significant(x, 3) for x in values.quantile([0.25, 0.5, 0.75]))
        return f"{middle} ({low} to {high}){gaps}"
    counts, levels = values.value_counts(), whole.value_counts().index
    shown = [
        f"{level:g}" if isinstance(level, float) else str(level) for level in levels[:_MOST_LEVELS]
    ]
    parts = [
        f"{name}: {counts.get(level, 0):,} ({percent(counts.get(level, 0) / len(values))})"
        for name, level in zip(shown, levels, strict=False)
    ]
    return f"{'; '.join(parts)}{'; …' if len(levels) > _MOST_LEVELS else ''}{gaps}"


def participants_table(result: Validation) -> pd.DataFrame:
    assert result.explanation is not None
    outcomes, screening = result.outcomes, result.explanation.screening
    members = [outcomes.classes == index for index in range(len(outcomes.labels))]

    def role(covariate: Covariate) -> str:
        if covariate.consequence:
            return "taken as a consequence"
        return "allowed for" if covariate in screening.suspects else ""

    rows = [["Samples", *(f"{own.sum():,}" for own in members), "", ""]]
    if outcomes.subjects.max() + 1 < len(outcomes.subjects):
        rows.append(
            ["Subjects", *(f"{len(set(outcomes.subjects[own])):,}" for own in members), "", ""]
        )
    for covariate in screening.covariates:
        title = _LEVEL_TITLES[covariate.name] if covariate.level else covariate.values.name
        texts = (_described(covariate.values[own], covariate.values) for own in members)
        p_value = "< 0.001" if covariate.p_value < 0.001 else f"{covariate.p_value:.2g}"
        rows.append([title, *texts, p_value, role(covariate)])
    rows += [[name, *[""] * len(members), "", _UNTESTED] for name in screening.untested]
    return pd.DataFrame(rows, columns=["", *map(str, outcomes.labels), "p-value", "In the verdict"])


def baseline_table(result: Validation) -> pd.DataFrame | str:
    if result.explanation is None or (baseline := result.explanation.baseline) is None:
        return ""
    alone = named((each.name for each in result.explanation.screening.given), 4)
    rows = [
        [title, with_interval(each.balanced_error, *each.balanced_interval)]
        for title, each in ((f"Only {alone}", baseline), ("The features", result))
    ]
    return pd.DataFrame(rows, columns=["Classified by", "Balanced error (95% interval)"])


def covariate_exhibits(analysis: Analysis) -> dict[str, Exhibit]:
    verdict = [analysis.evaluations[0].verdict]
    return {
        "participants": Exhibit(
            "The samples, class by class",
            "A number has its median and quartiles. The p-value tests whether the classes differ "
            "in it. Where they do, the features have to tell more than it does. Depth is a "
            "sample's overall level. It and the share missing leave out the tenth of the features "
            "that differ most, which may be real markers.",
            participants_table,
            verdict,
            wide=True,
        ),
        "baseline": Exhibit(
            "Without the features",
            "Linear discriminant analysis of the file's covariates, but for consequences of the "
            "class, cross-validated. A classifier is worth its features only if it does better.",
            baseline_table,
            verdict,
            optional=True,
        ),
    }
