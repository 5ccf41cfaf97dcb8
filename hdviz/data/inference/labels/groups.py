"""Which of the fields that describe the samples gives their subjects, and which their batches."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdviz.arrays import Flags
from hdviz.data import headings
from hdviz.data.headings import looks_like_classes
from hdviz.data.ids import EXTENSIONS
from hdviz.data.inference.descriptions import NO_SPECIMEN, Described
from hdviz.data.inference.evidence import HINT, NAME, USER, VALUES, Evidence, Verdict, resolve
from hdviz.data.inference.fields import Fields
from hdviz.data.inference.labels.classes import repeats_label
from hdviz.data.layout import Layout
from hdviz.errors import Argument, Note
from hdviz.phrases import named

STEM = "id without replicate number"
_NAMED_END = re.compile(r"(?i)(?:[ _.-]*(?:tech[a-z]*[ _.-]?)?rep(?:licate)?[ _.-]?|[_.-]r)\d+$")
_BARE_END = re.compile(r"(?i)[ _.#-]\d{1,2}$|(?<=\d)[ _.-]?[a-h]$")
_ANY_END = re.compile(r"(?i)[ _.#-]\(?[a-z]{0,8}\d{1,3}\)?$")
_FEWEST_STEMS = 4  # Fewer in a class may well be conditions, such as doses or days.
_ALIKE = 1.3  # A mean F statistic that unrelated samples seldom reach, given some dozen features.
_FEW = 10  # Under this many groups, of more samples than this each, are more like runs than people.
_NO_SUBJECT = (*NO_SPECIMEN, headings.ABOUT_SAMPLES, headings.CLASS, headings.GROUPING)


@dataclass(frozen=True, eq=False)
class Study:
    """What is settled before the groups are."""

    fields: Fields
    is_feature: Flags
    classes: list[str | None]
    ids: list[str]
    sample_id: str

    def by_class(self, cells: list[str]) -> list[set[str]]:
        codes: dict[str | None, set[str]] = defaultdict(set)
        labelled = any(self.classes)
        for cell, group in zip(cells, self.classes, strict=True):
            if cell and (group is not None or not labelled):
                codes[group].add(cell)
        return list(codes.values()) or [set()]

    def nested(self, cells: list[str]) -> bool:
        """Whether no code is in two classes."""
        codes = self.by_class(cells)
        return len(codes) > 1 and sum(map(len, codes)) == len(set().union(*codes))

    def like_runs(self, cells: list[str]) -> bool:
        count = len(set(cells) - {""})
        return count < _FEW and len(cells) > _FEW * count

    def alike(self, cells: list[str]) -> bool:
        """Whether samples that share a code are nearer each other than their class makes them."""
        some = np.flatnonzero(self.is_feature)
        ranks = pd.DataFrame(self.fields.table.values(some[:: len(some) // 200 + 1])).rank()
        classes = np.array(self.classes, str)
        both = np.char.add(classes, cells)
        centred = ranks - ranks.groupby(classes).transform("mean")
        # A code that is once in each class, as in a paired design, is compared across them.
        paired = len(set(both)) == len(cells) and any(self.classes) and not self.nested(cells)
        codes = np.array(cells) if paired else both
        within = np.nansum((centred - centred.groupby(codes).transform("mean")) ** 2)
        free = len(cells) - len(set(classes))
        used = len(set(codes)) - (0 if paired else len(set(classes)))
        return bool((np.nansum(centred**2) - within) * (free - used) > _ALIKE * within * used)


def propose_groups(
    study: Study, free: Described, joined: Set[str], layout: Layout
) -> tuple[Verdict, str, list[Note]]:
    """The subject and the batch among some `free` fields, of which a label file gave `joined`."""
    batch = resolve(list(_batch_evidence(study, free))).choice
    batch = batch if layout.batch is None else layout.batch
    repeating = {
        name: cells
        for name, cells in free.items()
        if name not in (batch, study.sample_id)
        and 1 < len(set(cells) - {""}) < len(cells) - cells.count("")
    }
    evidence = [Evidence(layout.subject, "given", USER)]
    if layout.subject is None:
        evidence = list(_subject_evidence(study, repeating, joined))
    subject = resolve(evidence)
    return subject, batch, _stem_notes(study, free.get(STEM), subject, layout)


def _subject_evidence(study: Study, repeating: Described, joined: Set[str]) -> Iterator[Evidence]:
    found: dict[str, Evidence] = {}
    for name, cells in repeating.items():
        codes = study.by_class(cells)
        several = len(set().union(*codes)) >= 4 and min(map(len, codes)) > 1
        replicate = headings.is_a(name, headings.BIOLOGICAL_REPLICATE)
        if headings.is_a(name, headings.SUBJECT):
            found[name] = Evidence(name, "named_as_subject", NAME)
        elif name == STEM or not several or (headings.is_a(name, *_NO_SUBJECT) and not replicate):
            continue
        elif headings.is_a(name, headings.LIKE_BATCH) and not study.nested(cells):
            continue  # A second kind of batch, such as the chips of a plate.
        elif _is_code(study, name, cells, joined) or (
            headings.is_a(name, headings.IDENTIFIER, headings.ORGANISM) and not replicate
        ):
            strength = HINT if study.like_runs(cells) else VALUES
            found[name] = Evidence(name, "specimen_code", strength)
    # Of fields that lie within each other, such as biopsies and patients, the wider is the subject.
    for name, evidence in found.items():
        rivals = [other for other in found if found[other].strength == evidence.strength]
        wider = [other for other in rivals if _within(repeating[name], repeating[other])]
        if name == min(wider, key=lambda other: len(set(repeating[other]) - {""})):
            yield evidence
    if (stems := repeating.get(STEM)) and not any(each.strength > HINT for each in found.values()):
        enough = min(map(len, study.by_class(stems))) >= _FEWEST_STEMS
        if enough and (study.nested(stems) or not study.like_runs(stems)):
            yield Evidence(STEM, "replicate_ids", VALUES, _are_replicates(study, stems))


def _within(cells: list[str], others: list[str]) -> bool:
    pairs = {pair for pair in zip(cells, others, strict=True) if all(pair)}
    return len(pairs) == len(dict(pairs))


def _is_code(study: Study, name: str, cells: list[str], joined: Set[str]) -> bool:
    """Numbered codes, none in two classes, whatever the field is called.

    Among counts, a field with few values may as well be a rare gene. And beside the samples' ids,
    a few repeats may be the ties of a measurement.
    """
    fields = study.fields
    coded = fields.table.worded | (fields.edges & fields.codes & fields.in_decimals)
    if name in joined:
        possible = not headings.matches(cells, r"-?\d*[.,]\d*[1-9]\d*").any()
    else:
        possible = bool((coded & ~fields.apart)[fields.table.positions({name})].any())
    if study.sample_id or name in joined:
        possible &= looks_like_classes(cells)
    return possible and _numbered_apart(study, cells)


def _numbered_apart(study: Study, cells: list[str]) -> bool:
    return study.nested(cells) and all(re.search(r"\d", cell) for cell in set(cells) - {""})


def id_stems(ids: list[str], described: Described) -> Described:
    """As a field, the "P7" of ids such as "P7_rep2", "P7_2.raw" or "P7b"."""
    ids = _without_extensions(ids)
    ways = [[_NAMED_END.sub("", name) for name in ids]]
    for title, cells in described.items():
        if headings.is_a(title, headings.REPLICATE):
            ends = (rf"[ _.-]{re.escape(cell)}$" for cell in cells)
            ways.append([re.sub(end, "", name) for end, name in zip(ends, ids, strict=True)])
    ways += _bare_stems(ids)
    return next(({STEM: stems} for stems in ways if 1 < len(set(stems)) < len(set(ids))), {})


def _without_extensions(ids: list[str]) -> list[str]:
    return [EXTENSIONS.sub("", name[:200]) for name in ids]


def _bare_stems(ids: list[str]) -> list[list[str]]:
    """Without a short number or letter; and without an ending such as "_t3", if endings recur."""
    short, long = ([end.sub("", name) for name in ids] for end in (_BARE_END, _ANY_END))
    endings = Counter(name[len(stem) :] for name, stem in zip(ids, long, strict=True))
    return [short, long] if 10 * [*endings.values()].count(1) < len(ids) else [short]


def _are_replicates(study: Study, stems: list[str]) -> bool:
    """A bare ending may number anything, so the heading or the values must say what."""
    bare = stems in _bare_stems(_without_extensions(study.ids))
    numbered = headings.matches(study.fields.table.names[:40], headings.REPLICATE).any()
    called = headings.is_a(study.sample_id, headings.SUBJECT, headings.ORGANISM)
    return bool(not bare or numbered or called or study.alike(stems))


def _stem_notes(
    study: Study, stems: list[str] | None, subject: Verdict, layout: Layout
) -> list[Note]:
    """Ids alone cannot tell repeated measurements from the separate animals of one condition."""
    if not stems or subject.choice not in ("", STEM):
        return []
    several = max(map(len, study.by_class(stems))) > 1 and any(study.classes)
    if not subject.choice and not (several and _are_replicates(study, stems)):
        return []
    stem = max(set(stems), key=lambda stem: (stems.count(stem), -stems.index(stem)))
    alike = named([name for name, its in zip(study.ids, stems, strict=True) if its == stem], 3)
    if subject.choice:
        text = f"Replicates such as {alike} count as one subject. If each is a separate individual"
        return [Note(f"{text}, change ", Argument("subject"), ".", code="replicate_ids")]
    text = (
        f"Replicates such as {alike} count as separate subjects. If they measure one individual, "
        "the classes will seem to separate better than they do: set "
    )
    return [Note(text, Argument("subject"), f" to “{STEM}”.", code="replicate_ids")]


def _batch_evidence(study: Study, free: Described) -> Iterator[Evidence]:
    """Any of several batch fields is a fair test, so a tie is not asked about."""
    for name, cells in free.items():
        if name == STEM or not looks_like_classes(cells) or repeats_label(cells, study.classes):
            continue
        few = 2 * len(set(cells) - {""}) <= len(cells)
        alike = few and headings.is_a(name, headings.LIKE_BATCH)
        # The tiles of a tissue slide are one subject.
        tiles = "slide" in name.lower() and _numbered_apart(study, cells) and len(set(cells)) > 3
        alike &= not tiles and not headings.is_a(name, headings.WITHIN_BATCH)
        yield Evidence(name, "named_as_batch", NAME, headings.is_a(name, headings.BATCH))
        yield Evidence(name, "like_a_batch", VALUES, alike)
        yield Evidence(name, "says_batch", HINT, alike and "batch" in name.lower())
