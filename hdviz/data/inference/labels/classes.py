"""Which of the fields that describe the samples holds their classes, and what those are."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hdviz.data import headings
from hdviz.data.formats.numbers import MISSING_MARKS
from hdviz.data.headings import looks_like_classes
from hdviz.data.inference import tools
from hdviz.data.layout import Layout, Question
from hdviz.errors import Argument, Note
from hdviz.phrases import counted, named

# These stand for a missing number, but are ordinary names for a class.
NO_CLASS = {"", *MISSING_MARKS} - {"none", "nd", "filtered"}
CONTROL_RUN = "a quality-control or blank run"
_SEXES = {"m", "f", "male", "female", *NO_CLASS}
_KIND_OF_RUN = "(sample|file|run|injection)?~(type|role)"
_NO_LABEL = (headings.DESIGN, headings.COVARIATE, headings.BOOKKEEPING)


def propose_label(
    candidates: Mapping[str, list[str]], preferred: Sequence[str] = ()
) -> tuple[str, tuple[Question, ...]]:
    """The field with the classes, "" if none, and a question if there are rivals.

    `preferred` are the fields that the format puts forward, the likeliest first.
    """
    plausible = [name for name, cells in candidates.items() if looks_like_classes(cells)]
    plausible = [n for n in plausible if looks_like_classes(_real(candidates[n]))] or plausible
    called_class = [name for name in candidates if headings.is_a(name, headings.CLASS)]
    grouping = [name for name in plausible if headings.is_a(name, headings.GROUPING)]
    called = [name for name in called_class if name in plausible] or grouping
    unnamed = [name for name in plausible if not headings.is_a(name, headings.IDENTIFIER)]
    likely = [
        name
        for name in unnamed
        if not headings.is_a(name, *_NO_LABEL)
        and not {cell.lower() for cell in candidates[name]} <= _SEXES
    ]
    likely = [name for name in likely if not headings.is_a(name, headings.BATCH)] or likely
    likely = [name for name in likely if not headings.is_a(name, ".*batch.*")] or likely
    for names in (called, likely):
        if offered := [name for name in preferred if name in names]:
            return offered[0], ()
    # A file of new samples may have a class column that is empty, or the same throughout.
    uniform = [name for name in called_class if len(set(candidates[name])) == 1]
    doubtful = [name for name in unnamed if not headings.is_a(name, headings.BOOKKEEPING)]
    rivals = called or uniform or likely or called_class or doubtful
    if not rivals:
        return "", ()
    first = _partition(candidates[rivals[0]])
    twins = [name for name in likely if _partition(candidates[name]) == first]
    worded = [name for name in twins if not _is_coded(candidates[name])]
    best = worded[0] if worded and _is_coded(candidates[rivals[0]]) else rivals[0]
    agreed = all(_partition(candidates[name]) == first for name in rivals)
    if agreed and (called or called_class or likely):
        return best, ()
    choices = dict.fromkeys([*rivals, *unnamed, ""])
    return best, (Question("label", "Which field holds the classes, if any?", tuple(choices)),)


def _real(cells: list[str]) -> list[str]:
    controls = _matching(cells, tools.CONTROL_RUN)
    return [cell for cell in cells if cell not in controls]


def _matching(cells: Sequence[str | None], pattern: str) -> set[str]:
    return {cell for cell in set(cells) if cell and headings.is_a(cell, pattern)}


def _partition(cells: list[str]) -> tuple[int, ...]:
    order: dict[str, int] = {}
    return tuple(order.setdefault(cell, len(order)) for cell in cells)


def _is_coded(cells: list[str]) -> bool:
    return all(cell.lstrip("+-").isdigit() for cell in cells if cell)


@dataclass(frozen=True)
class Classes:
    """Each sample's class, or None, with what must be said or asked about them."""

    names: list[str | None]
    notes: tuple[Note, ...] = ()
    questions: tuple[Question, ...] = ()


def as_classes(cells: list[str], layout: Layout) -> Classes:
    cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in cells]
    present = set(cells) - {""} - set(layout.missing).difference(["0"])
    marks = {cell for cell in present if cell.lower() in NO_CLASS} - set(layout.keep)
    notes = []
    # Beside a single class, NA or "-" can only be the other one.
    if len(present - marks) == 1 and len(marks) == 1 and marks != {"?"}:
        text = (
            f"{named(marks)} is read as a class, since there is only one other. If it marks "
            "unlabelled samples, add it to "
        )
        notes.append(Note(text, Argument("missing"), ".", code="mark_as_class"))
        marks = set()
    elif marks:
        text = (
            f"{counted(sum(cell in marks for cell in cells), 'sample')} marked "
            f"{named(sorted(marks))} will count as unlabelled. If that is a class, add it to "
        )
        notes.append(Note(text, Argument("keep"), ".", code="mark_as_unlabelled"))
    classes = present - marks
    return _with_one_spelling([cell if cell in classes else None for cell in cells], layout, notes)


def _with_one_spelling(names: list[str | None], layout: Layout, notes: list[Note]) -> Classes:
    """Names that differ only in letter case or width take their commonest spelling."""
    counts = Counter(name for name in names if name)
    spellings = defaultdict(list)
    for name, _ in counts.most_common():
        spellings[unicodedata.normalize("NFKC", name).casefold()].append(name)
    groups = [group for group in spellings.values() if group[1:]]
    if not groups or layout.class_case == "different":
        return Classes(names, tuple(notes))

    def may_be_meant(usual: str, other: str) -> bool:
        # Genotypes such as AA, Aa and aa come in any numbers.
        balanced = 3 * counts[other] >= 2 * counts[usual] or len(usual) <= 2
        recased = unicodedata.normalize("NFKC", usual) != unicodedata.normalize("NFKC", other)
        return recased and (len(spellings) == 1 or (counts[other] > 1 and balanced))

    meant = [group for group in groups if may_be_meant(*group[:2])]
    if meant and layout.class_case is None:
        text = f"Are {named(meant[0])} the same class, or different ones?"
        return Classes(names, tuple(notes), (Question("class_case", text, ("same", "different")),))
    usual = {name: group[0] for group in groups for name in group[1:]}
    merged = "; ".join(f"{named(group[1:])} as “{group[0]}”" for group in groups[:5])
    text = f"Class names that differ only in how they are typed are read as one: {merged}. To "
    note = Note(f"{text}keep them apart, change ", Argument("class_case"), ".", code="class_case")
    return Classes([usual.get(name or "", name) for name in names], (*notes, note))


def control_runs(
    classes: list[str | None], ids: list[str], described: Mapping[str, list[str]], layout: Layout
) -> list[bool]:
    """The samples that only check the instrument, by their class, their type or their id."""
    controls = _matching(classes, tools.CONTROL_RUN)
    # With only one other class, "blank" or "pool" is what that class is compared with.
    if len(set(classes) - controls - {None}) == 1:
        controls = _matching(classes, tools.QUALITY_CONTROL)
    flags = [name in controls for name in classes]
    for title, cells in described.items():
        if title != layout.label and headings.is_a(title, _KIND_OF_RUN):
            kinds = _matching(cells, tools.CONTROL_RUN)
            flags = [flag or cell in kinds for flag, cell in zip(flags, cells, strict=True)]
    called = headings.matches(ids, rf"({tools.CONTROL_RUN})~\d*(\.\w+)?")
    kept = set(layout.keep)
    flags = [
        (flag or (name is None and bool(by_id))) and not kept & {name, sample, CONTROL_RUN}
        for flag, name, sample, by_id in zip(flags, classes, ids, called, strict=True)
    ]
    return [False] * len(flags) if all(flags) else flags
