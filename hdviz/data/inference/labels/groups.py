"""Which of the fields that describe the samples gives their subjects, and which their batches."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from hdviz.data import headings
from hdviz.data.headings import looks_like_classes
from hdviz.data.inference.descriptions import NO_SPECIMEN, Described
from hdviz.data.inference.fields import Fields
from hdviz.errors import Argument, Note
from hdviz.phrases import named

STEM = "id without replicate number"
_REPLICATE_END = re.compile(
    r"(?i)(?:[ _.-]*(?:tech[a-z]*[ _.-]?)?rep(?:licate)?[ _.-]?|[_.-]r)\d+$"
)
_FEWEST_STEMS = 4  # Fewer in a class may well be conditions, such as doses or days.

Classes = Sequence[str | None]


def possible_codes(fields: Fields, own: Described, joined: Described, has_ids: bool) -> list[str]:
    """The fields of the table and the label file that may name specimens, whatever their names.

    Among counts, a field with few values may as well be a rare gene. And beside the samples' ids,
    a few repeats may be the ties of a measurement.
    """
    flags = fields.table.worded | (fields.edges & fields.codes & fields.in_decimals)
    names = (fields.table.names[at] for at in np.flatnonzero(flags & ~fields.apart))
    codes = [n for n in names if n in own and (not has_ids or looks_like_classes(own[n]))]
    return codes + [
        name
        for name, cells in joined.items()
        if looks_like_classes(cells) and not headings.matches(cells, r"-?\d*[.,]\d*[1-9]\d*").any()
    ]


def propose_subject(
    candidates: Mapping[str, list[str]], codes: Sequence[str], classes: Classes
) -> str:
    """A field such as "patient" in which some value is repeated, or a repeated specimen code.

    `codes` are the candidates that may be such a code, whatever they are called.
    """
    repeating = {
        name: cells
        for name, cells in candidates.items()
        if 1 < len(set(cells) - {""}) < len(cells) - cells.count("") and name != STEM
    }
    for name in repeating:
        if headings.is_a(name, headings.SUBJECT):
            return name
    others = (*NO_SPECIMEN, headings.ABOUT_SAMPLES, headings.CLASS, headings.GROUPING)
    for name, cells in repeating.items():
        if headings.is_a(name, headings.BIOLOGICAL_REPLICATE) or not headings.is_a(name, *others):
            called = headings.is_a(name, headings.IDENTIFIER, headings.ORGANISM)
            called &= not headings.is_a(name, headings.BIOLOGICAL_REPLICATE)
            if (called or name in codes) and _is_specimen_code(cells, classes, called):
                return name
    if STEM in candidates and _fewest_in_a_class(candidates[STEM], classes) >= _FEWEST_STEMS:
        return STEM
    return ""


def _by_class(cells: list[str], classes: Classes) -> list[set[str]]:
    codes: dict[str | None, set[str]] = defaultdict(set)
    for cell, group in zip(cells, classes, strict=True):
        if cell and (group is not None or not any(classes)):
            codes[group].add(cell)
    return list(codes.values())


def _fewest_in_a_class(cells: list[str], classes: Classes) -> int:
    return min(map(len, _by_class(cells, classes)), default=0)


def _is_specimen_code(cells: list[str], classes: Classes, called_id: bool) -> bool:
    """Each class has several codes and, unless the name says "id", no code is in two classes."""
    codes = _by_class(cells, classes)
    everything = set().union(*codes)
    nested = len(codes) > 1 and sum(map(len, codes)) == len(everything)
    numbered = all(any(letter.isdigit() for letter in cell) for cell in everything)
    several = len(everything) >= 4 and min(map(len, codes)) > 1
    return several and (called_id or (nested and numbered))


def id_stems(ids: list[str], described: Described) -> Described:
    """As a field, the "P7" of ids such as "P7_rep2", or "P7_b" beside a replicate field of "b"."""
    ways = [[_REPLICATE_END.sub("", name) if len(name) < 200 else name for name in ids]]
    for title, cells in described.items():
        if ids and headings.is_a(title, headings.REPLICATE):
            ends = (rf"[ _.-]{re.escape(cell)}$" for cell in cells)
            ways.append([re.sub(end, "", name) for end, name in zip(ends, ids, strict=True)])
    return next(({STEM: stems} for stems in ways if 1 < len(set(stems)) < len(set(ids))), {})


def stem_notes(ids: list[str], stems: Described, classes: Classes, subject: str) -> list[Note]:
    """Ids alone cannot tell repeated measurements from the separate animals of one condition."""
    if not stems or subject not in ("", STEM):
        return []
    if not subject and max(map(len, _by_class(stems[STEM], classes)), default=0) < 2:
        return []
    stem = max(stems[STEM], key=stems[STEM].count)
    alike = named([name for name, its in zip(ids, stems[STEM], strict=True) if its == stem], 3)
    if subject:
        text = f"Replicates such as {alike} count as one subject. If each is a separate individual"
        return [Note(f"{text}, change ", Argument("subject"), ".", code="replicate_ids")]
    text = (
        f"Replicates such as {alike} count as separate subjects. If they measure one individual, "
        "the classes will seem to separate better than they do: set "
    )
    return [Note(text, Argument("subject"), f" to “{STEM}”.", code="replicate_ids")]


def propose_batch(candidates: Mapping[str, list[str]], classes: Classes) -> str:
    """A field such as "site" or "RNA batch" that puts the samples into a few groups."""
    names = [name for name in candidates if headings.is_a(name, headings.BATCH)]
    alike = [
        name
        for name, cells in candidates.items()
        if headings.is_a(name, headings.LIKE_BATCH)
        and not headings.is_a(name, headings.WITHIN_BATCH)
        and 2 * len(set(cells) - {""}) <= len(cells)
        # The tiles of a tissue slide are one subject.
        and not ("slide" in name.lower() and _is_specimen_code(cells, classes, called_id=False))
    ]
    names += sorted(alike, key=lambda name: "batch" not in name.lower())
    return next((name for name in names if looks_like_classes(candidates[name])), "")
