"""Whether the samples are in the rows or in the columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from hdviz.data import headings, reasons
from hdviz.data.formats.grid import Grid
from hdviz.data.headings import looks_like_classes
from hdviz.data.inference import tools
from hdviz.data.inference.descriptions import propose_id
from hdviz.data.inference.evidence import (
    FORMAT,
    LABEL_FILE,
    NAME,
    TOOL,
    USER,
    VALUES,
    Evidence,
    Strength,
    Verdict,
    resolve,
)
from hdviz.data.inference.fields import Fields
from hdviz.data.inference.lines import Clues, find_table
from hdviz.data.inference.table import Table
from hdviz.data.layout import FIXED_CHOICES, Layout, Question
from hdviz.errors import Argument, InputError

_GLANCE, _MOST_LINES = 200, 1500
_WAYS = FIXED_CHOICES["samples_in"]


def orient(grid: Grid, rows: range, layout: Layout, clues: Clues) -> tuple[Fields, list[Question]]:
    """The table in its likelier orientation, with a question unless the evidence is clear."""
    given = layout.samples_in or grid.declared.samples_in
    # The wrong way round, every feature is a line, and studying their names would be slow.
    hasty = clues if given else replace(clues, most_lines=_MOST_LINES)
    found = _tables(grid, rows, (given,) if given else _WAYS, layout, hasty)
    verdict = Verdict(next(iter(found)))
    signs: list[Evidence] = []
    # Weaker evidence costs more, and is gathered only while the stronger leaves a doubt.
    sides = [_evidence(each, layout, clues) for each in found.values() if len(found) > 1]
    for pair in zip(*sides, strict=True):
        both = set.intersection(*({sign.reason for sign in side if sign.holds} for side in pair))
        signs += [sign for side in pair for sign in side if sign.reason not in both]
        verdict = resolve(signs, _WAYS[0])
        if verdict.strength and not verdict.doubtful:
            break
    fields = found[verdict.choice]
    if not given and len(fields.table.samples) + len(fields.table.other_lines) >= _MOST_LINES:
        fields = _tables(grid, rows, (verdict.choice,), layout, clues)[verdict.choice]
    settled = verdict.strength and not verdict.doubtful and not _implausible(fields.table, verdict)
    if len(found) == 1 or settled:
        return fields, []
    counts = [len(each.table.samples) for each in found.values()]
    text = f"Are the samples the {counts[0]:,} rows or the {counts[1]:,} columns?"
    return fields, [Question("samples_in", text, _WAYS)]


def _tables(
    grid: Grid, rows: range, ways: tuple[str, ...], layout: Layout, clues: Clues
) -> dict[str, Fields]:
    found, refusals = {}, []
    for way in ways:
        try:
            table = find_table(grid, rows, way, layout, clues)
        except InputError as error:
            refusals.append(error)
            continue
        if len(table.samples) and not table.worded.all():
            found[way] = Fields(table, clues.tool, layout)
    # A header can be out of range one way round only; a wrong measure is wrong either way.
    for refusal in refusals:
        if not found or refusal.argument != "header":
            raise refusal
    if not found:
        raise InputError(
            "No table of numbers was found. The file needs samples with numeric features: check ",
            *(Argument("separator"), ", ", Argument("decimal"), " and ", Argument("header"), "."),
            code="no_table",
        )
    return found


def _evidence(whole: Fields, layout: Layout, clues: Clues) -> Iterator[list[Evidence]]:
    """For one orientation, from some of its samples: the wrong way round, they may be many."""
    table, fields, n = whole.table, whole, len(whole.table.samples)
    if n > _GLANCE:
        some = slice(None, None, n // _GLANCE + 1)
        table = replace(table, samples=table.samples[some], ids=table.ids and table.ids[some])
        fields = Fields(table, whole.tool, layout)
    labels, known = clues.labels, clues.known
    wanted = {layout.sample_id, layout.subject, None if labels else layout.label} - {None, ""}
    keyed = False
    if labels and (sample_id := propose_id(fields)):
        keyed = labels.names_most_of(whole.table.cells(table.names.index(sample_id)))
    trained = known and 2 * len(known & set(table.names)) > len(known)

    def signs(strength: Strength, **found: object) -> list[Evidence]:
        return [Evidence(table.samples_in, code, strength, bool(x)) for code, x in found.items()]

    yield [
        *signs(USER, has_given_fields=wanted and wanted <= set(table.names)),
        *signs(FORMAT, has_training_features=trained),
        *signs(TOOL, usual_for_tool=table.samples_in == clues.usual),
        *signs(LABEL_FILE, has_its_ids=keyed, fits=keyed or (labels and labels.fits_count(n))),
    ]
    yield signs(NAME, **_by_names(fields, n))
    yield signs(VALUES, **_by_values(fields, n))


def _class_fields(fields: Fields) -> list[int]:
    table = fields.table
    outer = fields.outer & (table.worded | table.whole)
    titled = np.flatnonzero(table.called(outer, headings.CLASS, headings.GROUPING))[:20].tolist()
    return [at for at in titled if 2 * len(set(table.cells(at))) <= len(table.samples) + 1]


def _by_names(fields: Fields, n: int) -> dict[str, object]:
    table, classed = fields.table, _class_fields(fields)
    flipped, corner = table.grid.flipped, headings.is_a(table.titles[0], headings.FEATURE)
    ids = table.ids or table.grid.texts(table.samples, table.fields[0])
    beside = list(table.other_lines.values())[:20] if flipped else []
    # A column of numbers called "protein" is a sample's content of it.
    worded = [name for name, reason in beside if reason == reasons.TEXT_LINE]
    ends = [*table.titles[:5], *table.titles[-5:]]
    return {
        "tools_summary": headings.matches(ends, *(x.cell for x in tools.EVERYWHERE)).any(),
        "feature_corner": flipped and corner,
        "feature_names_beside": headings.matches(worded, headings.FEATURE).any(),
        "annotations": headings.matches([x for x, _ in beside], headings.ABOUT_FEATURES).sum() > 2,
        "measures": flipped and table.measure and n < fields.count,
        "class_heading": classed,
        "class_heading_fits": classed and n <= 2 * fields.count and not corner,
        "sample_names": headings.matches(ids, headings.LIKE_SAMPLE).mean() > 0.5,
    }


def _by_values(fields: Fields, n: int) -> dict[str, object]:
    table, p = fields.table, fields.count
    corner, upright = table.titles[0], not table.grid.flipped
    text, titles = table.worded & fields.outer, table.titles[:_GLANCE]
    # The wrong way round, the only text may be the classes, which name no features.
    headed = table.header is not None and 10 * len(set(titles)) > len(titles)
    worded = np.flatnonzero(text & ~table.called(text, headings.IDENTIFIER))[:20]
    unnamed = np.flatnonzero(fields.unnamed & table.grid.flipped)[-1:]
    repeating = any(looks_like_classes(table.cells(at)) for at in [*worded, *unnamed])
    # "ID" may head the features as well. In a tall table it settles nothing, but can raise a doubt.
    says_sample = headings.is_a(corner, headings.SAMPLE, headings.SUBJECT)
    id_corner = says_sample or not all(map(str.isdigit, titles[1:]))
    id_corner &= n <= (5 if says_sample else 2) * p or n >= max(_GLANCE, 5 * p)
    few = 2 * fields.distinct <= len(table.samples)
    return {
        "feature_names": headings.matches(titles, headings.LIKE_FEATURE).mean() >= 0.5,
        "classes": repeating or _class_fields(fields),
        "more_features": headed and p >= max(_GLANCE, 5 * n),
        "far_more_features": headed and p >= max(10 * _GLANCE, 20 * n),
        "id_corner": upright and id_corner and headings.is_a(corner, headings.IDENTIFIER),
        "codes": upright and (fields.edges & fields.codes & few).any(),
        "no_row_names": upright and headed and corner and not table.worded[0] and n <= 2 * p,
    }


def _implausible(table: Table, verdict: Verdict) -> bool:
    """Far more samples than features, whose levels differ as features' do while the fields agree.

    A field called "class" then may well sort lipids or peptides.
    """
    numeric = np.flatnonzero(~table.worded)
    if verdict.strength > NAME or len(table.samples) < max(_GLANCE / 2, 5 * len(numeric)):
        return False
    values = table.values(numeric[len(numeric) // 4 :][:50])[:: len(table.samples) // 1000 + 1]
    ranks = pd.Series(values.ravel()).rank().to_numpy().reshape(values.shape)
    frame = pd.DataFrame(ranks)
    lines, fields, total = frame.mean(axis=1).var(), frame.median().var(), frame.stack().var()
    return bool(len(numeric) > 3 and lines > total / 2 > 5 * fields)
