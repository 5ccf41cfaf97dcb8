"""Which of the fields that describe the samples holds their classes."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from hdviz.data.formats.cells import MISSING_MARKS
from hdviz.data.inference import headings
from hdviz.data.layout import Layout, Question
from hdviz.phrases import named

# These stand for a missing number, but are ordinary names for a class.
_NO_CLASS = {"", *MISSING_MARKS} - {"none", "nd", "filtered"}


def looks_like_classes(cells: Sequence[str]) -> bool:
    """At least two values, with most samples sharing theirs."""
    counts = Counter(cell for cell in cells if cell)
    shared = sum(count for count in counts.values() if count > 1)
    return len(counts) > 1 and 2 * shared > counts.total()


def propose_label(
    candidates: Mapping[str, list[str]], preferred: Sequence[str] = ()
) -> tuple[str, tuple[Question, ...]]:
    """The field with the classes, "" if none, and a question if there are rivals.

    `preferred` are the fields that the format puts forward, the likeliest first.
    """
    plausible = [name for name, cells in candidates.items() if looks_like_classes(cells)]
    called_class = [name for name in candidates if headings.is_a(name, headings.CLASS)]
    grouping = [name for name in plausible if headings.is_a(name, headings.GROUPING)]
    named = [name for name in called_class if name in plausible] or grouping
    unnamed = [name for name in plausible if not headings.is_a(name, headings.IDENTIFIER)]
    likely = [n for n in unnamed if not headings.is_a(n, headings.DESIGN, headings.COVARIATE)]
    for names in (named, likely, unnamed):
        if offered := [name for name in preferred if name in names]:
            return offered[0], ()
    # A file of new samples may have a class column that is empty, or the same throughout.
    uniform = [name for name in called_class if len(set(candidates[name])) == 1]
    rivals = named or uniform or likely or called_class or unnamed
    if not rivals:
        return "", ()
    distinct = {_partition(candidates[name]) for name in rivals}
    twins = [
        n for n in candidates if _partition(candidates[n]) == _partition(candidates[rivals[0]])
    ]
    worded = [n for n in twins if n in likely and not _is_coded(candidates[n])]
    best = worded[0] if worded and _is_coded(candidates[rivals[0]]) else rivals[0]
    if len(distinct) == 1 and (named or called_class or likely):
        return best, ()
    choices = dict.fromkeys([*rivals, *unnamed, ""])
    return best, (Question("label", "Which field holds the classes, if any?", tuple(choices)),)


def _partition(cells: list[str]) -> tuple[int, ...]:
    order: dict[str, int] = {}
    return tuple(order.setdefault(cell, len(order)) for cell in cells)


def _is_coded(cells: list[str]) -> bool:
    return all(cell.lstrip("+-").isdigit() for cell in cells if cell)


def as_classes(cells: list[str], layout: Layout) -> tuple[list[str | None], list[str]]:
    """Each sample's class, None where it has none, and notes on the marks that were met."""
    cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in cells]
    present = set(cells) - {""} - set(layout.missing)
    marks = {cell for cell in present if cell.lower() in _NO_CLASS} - set(layout.keep)
    notes = []
    # Beside a single class, NA or "-" can only be the other one.
    if len(present - marks) == 1 and len(marks) == 1 and marks != {"?"}:
        notes.append(
            f"{named(marks)} is read as a class, since there is only one other. "
            "If it marks unlabelled samples, add it to missing."
        )
        marks = set()
    elif marks:
        notes.append(
            f"{sum(cell in marks for cell in cells)} samples marked {named(sorted(marks))} are "
            "read as unlabelled. If that is a class, add it to keep."
        )
    classes = present - marks
    return [cell if cell in classes else None for cell in cells], notes
