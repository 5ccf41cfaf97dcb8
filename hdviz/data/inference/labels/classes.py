"""Which of the fields that describe the samples holds their classes, and what those are."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdviz.data import headings
from hdviz.data.formats.numbers import MISSING_MARKS
from hdviz.data.headings import looks_like_classes
from hdviz.data.inference.descriptions import Described, is_anonymous, may_be_classes
from hdviz.data.inference.evidence import (
    FORMAT,
    HINT,
    NAME,
    USER,
    VALUES,
    Evidence,
    Verdict,
    resolve,
)
from hdviz.data.inference.fields import Fields
from hdviz.data.inference.labels.controls import matching, study_groups
from hdviz.data.inference.tools import Tool
from hdviz.data.layout import Layout, Question
from hdviz.errors import Argument, Note
from hdviz.phrases import counted, named

# These stand for a missing number, but are ordinary names for a class.
NO_CLASS = {"", *MISSING_MARKS} - {"none", "nd", "filtered"}
# What people and programs write where the class is not known.
_UNKNOWN = r"-9+|999+|-666|unknown|unlabell?ed|\[?not~(available|reported|applicable|known)\]?"
_SEXES = {"m", "f", "male", "female", *NO_CLASS}
_NO_LABEL = (headings.DESIGN, headings.COVARIATE, headings.BATCH, ".*batch.*")


def repeats_label(cells: Sequence[str], classes: Sequence[str | None]) -> bool:
    """Word for word. Codes such as 1 and 2, or A and B, may as well name two batches."""
    pairs = {
        (cell.lower(), name.lower()) for cell, name in zip(cells, classes, strict=True) if name
    }
    return bool(pairs) and all(cell == name and len(cell) > 1 for cell, name in pairs)


def own_label(fields: Fields, own: Described, layout: Layout) -> Verdict:
    """The label among the table's own fields. Its reason is "by_place" if no more speaks for it."""
    table, geo = fields.table, fields.table.declared.name == "GEO"
    declared = [*table.declared.traits]
    declared += [table.names[at] for at in table.at(table.declared.labels)]
    if layout.label is not None:
        return resolve([Evidence(layout.label, "given", USER)])
    if len(declared) == 1 and not geo:
        return resolve([Evidence(declared[0], "declared", FORMAT)])
    taken = (layout.sample_id, layout.subject, layout.batch, *layout.keep, *layout.leave_out)
    # GEO's other rows are its bookkeeping, and those that its characteristics were gathered from.
    free = {
        name: own[name] for name in (declared if geo else own) if name in own and name not in taken
    }
    # PAM's header rows have no names, and the last of them holds the classes.
    unnamed = np.flatnonzero(fields.unnamed & table.grid.flipped)[::-1]
    preferred = declared or [table.names[at] for at in unnamed]
    found = resolve(_evidence(free, preferred))
    by_place = found.choice and (
        len(preferred) > 1 or is_anonymous(found.choice, own[found.choice])
    )
    return found._replace(reason="by_place") if by_place else found


def joined_label(fields: Described, own: Verdict, sample_id: str) -> Verdict:
    """The label file's, unless it has no classes and the table has its `own`.

    Among several fields with plain names, it may as well hold only covariates.
    """
    found = resolve(_evidence(fields))
    if found.strength <= HINT < own.strength and own.choice != sample_id:
        return own
    if found.strength == VALUES and own.strength == NAME and len(fields) > 1:
        return found._replace(doubtful=True, choices=(*found.choices, own.choice))
    if len(fields) == 1:
        return Verdict(next(iter(fields)), "only_field", max(found.strength, VALUES))
    return found if found.choice else resolve([Evidence(name, "a_field", HINT) for name in fields])


def _evidence(fields: Described, preferred: Sequence[str] = ()) -> list[Evidence]:
    """`preferred` are the fields that the format puts forward, the likeliest first."""
    fields = {name: cells for name, cells in fields.items() if may_be_classes(name, cells)}
    groups = {name: study_groups(cells) for name, cells in fields.items()}
    fitting = [name for name in fields if looks_like_classes(groups[name])]
    called_class = [
        n for n in fields if headings.is_a(n, headings.CLASS) and (groups[n] or not any(fields[n]))
    ]
    called = [name for name in fitting if headings.is_a(name, headings.CLASS, headings.GROUPING)]
    possible = [
        n for n in fitting if not headings.is_a(n, headings.IDENTIFIER, headings.BOOKKEEPING)
    ]
    likely = [
        name
        for name in possible
        if not headings.is_a(name, *_NO_LABEL) and not {x.lower() for x in fields[name]} <= _SEXES
    ]
    # A file of new samples may have a class column that is empty, or the same throughout.
    classed = [n for n in called_class if n in fitting or (len(set(fields[n])) == 1 and not called)]
    put_forward = [name for names in (called, likely) for name in preferred if name in names]
    signs = [
        ("put_forward", FORMAT, put_forward[:1]),
        ("named_as_class", NAME, classed),
        ("named_as_grouping", NAME, called),
        ("few_values", VALUES, likely),
        ("only_a_name", VALUES, [] if likely else called_class),
        ("repeats", HINT, possible),
    ]
    # Fields that part the samples alike are one choice, and words are clearer than codes.
    twins: dict[tuple[int, ...], str] = {}
    signed = dict.fromkeys(name for *_, names in signs for name in names)
    for name in sorted(signed, key=lambda n: _is_coded(fields[n]) or n not in (*likely, *classed)):
        twins.setdefault(_partition(fields[name]), name)
    evidence = (
        Evidence(name if strength == FORMAT else twins[_partition(fields[name])], code, strength)
        for code, strength, names in signs
        for name in names
    )
    return list(dict.fromkeys(evidence))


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


def as_classes(cells: list[str], layout: Layout, tool: Tool) -> Classes:
    cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in cells]
    present = set(cells) - {""} - set(layout.missing).difference(["0"])
    marks = {cell for cell in present if cell.lower() in NO_CLASS} | matching(present, _UNKNOWN)
    sure = {"?", "-9", *(tool.unlabelled if {"1", "2"} <= present else ())}
    marks = (marks | (present & sure)) - set(layout.keep)
    notes = []
    # Beside a single class, NA or "-" can only be the other one.
    if len(present - marks) == 1 and len(marks) == 1 and not marks & sure:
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
