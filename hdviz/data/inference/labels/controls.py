"""The classes are study groups: runs that only check the instrument are no samples."""

from collections.abc import Iterable, Mapping

import numpy as np

from hdviz.data import headings
from hdviz.data.inference.evidence import HINT, NAME, USER, Evidence, excluded
from hdviz.data.layout import FIXED_CHOICES, Layout, Question
from hdviz.data.reasons import CONTROL_RUN
from hdviz.phrases import named

_QUALITY = r"(pool(ed)?~)?[a-z]?qcs?(~(pool|samples?|level|low|mid|high))?~\d*|quality~control"
_CONTROL = (
    rf"{_QUALITY}|pool(ed)?(~samples?)?|([a-z]+~)?blanks?"
    r"|(plate|sample)_control|(?-i:NEGATIVE_CONTROL|CONTROL_SAMPLE.*|IPC|NTC|LTR)|neg~ctrl"
    r"|(extraction|kit|reagent|pcr|no~template)~controls?|mock~community"
    r"|calibra(tor|nt|tion)s?(~(standards?|curve|samples?))?~\d*|zero~sample|system~suitability"
    r"|(standard~l|std|cal)~\d+|(internal|external|reference)~(standard|material)s?|nist(~srm)?~\d*"
)
# A calibration standard, or the standard treatment?
_STANDARD = (
    r"(standards?|stds?|cal|buffer|solvent|bridge|(posi|nega)tive~control)~(\d[\d.]*~[a-zµ/]{0,5})?"
)
_KIND_OF_RUN = "(sample|file|run|injection)?~(type|role)"
_STUDY_SAMPLE = r"((study|biological|experimental)~)?(samples?|subjects?)|unknown|analyte"


def matching(cells: Iterable[str | None], *patterns: str) -> set[str]:
    return {cell for cell in set(cells) if cell and headings.is_a(cell, *patterns)}


def study_groups(cells: list[str]) -> list[str]:
    """A field's cells without the controls, unless one of these is all that there is to compare."""
    controls = matching(cells, _CONTROL)
    if len(set(cells) - controls - {""}) == 1:
        controls = matching(cells, _QUALITY)
    return [] if _sorts_runs(cells) else [cell for cell in cells if cell not in controls]


def _sorts_runs(cells: Iterable[str | None]) -> bool:
    """Whether a field only tells the samples from the controls."""
    others = set(cells) - matching(cells, _CONTROL, _STANDARD) - {"", None}
    return len(others) < len(set(cells) - {"", None}) and others == matching(others, _STUDY_SAMPLE)


def control_runs(
    classes: list[str | None], ids: list[str], described: Mapping[str, list[str]], layout: Layout
) -> tuple[list[bool], list[Question]]:
    """Which samples are controls, by their class, their type or their id."""
    cells = np.array([name or "" for name in classes], object)
    groups = set(study_groups(cells.tolist()))
    standards = matching(groups, _STANDARD) if len(groups - {""}) > 2 else set()
    signs = [~np.isin(cells, [*groups, "", *matching(cells, _STUDY_SAMPLE)])]
    for title, kinds in described.items():
        if title != layout.label and (headings.is_a(title, _KIND_OF_RUN) or _sorts_runs(kinds)):
            signs.append(np.isin(kinds, list(matching(kinds, _CONTROL, _STANDARD))))
    signs.append((cells == "") & headings.matches(ids, rf"({_CONTROL})~\d*(\.\w+)?"))
    standard, kept = np.isin(cells, list(standards)), set(layout.keep)
    keeps = [
        bool(kept & {*pair, CONTROL_RUN, CONTROL_RUN.code}) for pair in zip(cells, ids, strict=True)
    ]
    evidence = [
        *(Evidence(False, CONTROL_RUN, NAME, flags) for flags in signs),
        Evidence(
            layout.standards == "classes", CONTROL_RUN, USER if layout.standards else HINT, standard
        ),
        Evidence(True, "given", USER, np.array(keeps)),
    ]
    found, doubtful = excluded(evidence, len(ids))
    text = f"Is {named(sorted(standards))} a run that checks the instrument, or a class?"
    questions = [Question("standards", text, FIXED_CHOICES["standards"])] if doubtful.any() else []
    return [at in found and len(found) < len(ids) for at in range(len(ids))], questions
