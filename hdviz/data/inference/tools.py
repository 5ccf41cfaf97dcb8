"""What each tool's own conventions mean. To teach the reader another tool, add an entry."""

import re
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from hdviz.data.formats.grid import TEXT, Grid
from hdviz.data.reasons import SUMMARY
from hdviz.errors import Note

DECOY, CONTAMINANT = Note("a decoy", code="decoy"), Note("a contaminant", code="contaminant")
CONTROL = Note("a control probe", code="control_probe")
_BY_SITE = Note("identified only by a modified peptide", code="only_by_site")
_summary, _bookkeeping = partial(Note, code="tool_summary"), partial(Note, code="bookkeeping")
NAME = ""  # as a rule's heading: the feature's own name


class Exclusion(NamedTuple):
    """Leave out whatever has such a `cell` under such a `heading`. Both are `headings` patterns."""

    heading: str
    cell: str
    reason: Note


@dataclass(frozen=True)
class Tool:
    """One program's way of writing a table.

    Attributes:
        signs: Sets of headings beside the features, any one of which shows that it wrote a file.
        feature_names: The heading of the names by which its users know the features.
        features, samples: What it marks as no real feature, or no real sample.
        zeros_missing: Whether it writes 0 for an intensity that was not measured.
        missing: Its marks of a missing label or value.
        unlabelled: Its marks of a missing label, beside the classes 1 and 2.
        samples_in: Where the samples are when its signs stand in a row.
    """

    name: str = ""
    signs: tuple[tuple[str, ...], ...] = ()
    feature_names: str = ""
    features: tuple[Exclusion, ...] = ()
    samples: tuple[Exclusion, ...] = ()
    zeros_missing: bool = False
    missing: tuple[str, ...] = ()
    unlabelled: tuple[str, ...] = ()
    samples_in: str = "columns"


TOOLS = (
    Tool(
        "MaxQuant",
        signs=(("Protein IDs",), ("Majority protein IDs",), ("Reverse", "Potential contaminant")),
        feature_names="protein~ids",
        features=(
            Exclusion("reverse|decoy", r"\+", DECOY),
            Exclusion("(potential~)?contaminant", r"\+", CONTAMINANT),
            Exclusion("only~identified~by~site", r"\+", _BY_SITE),
        ),
        zeros_missing=True,
    ),
    Tool(
        "FragPipe",
        signs=(("Indistinguishable Proteins",), ("Protein ID", "Protein Probability")),
        features=(
            Exclusion("protein", "rev_.*", DECOY),
            Exclusion("protein", "contam_.*", CONTAMINANT),
        ),
        zeros_missing=True,
    ),
    Tool("DIA-NN", signs=(("Protein.Group", "Protein.Names"),)),
    Tool("featureCounts", signs=(("Geneid", "Chr", "Start", "End"),), feature_names="geneid"),
    Tool("MZmine", signs=(("row ID", "row m/z"), ("mz_range:min",)), feature_names="(row~)?id"),
    Tool(
        "MS-DIAL",
        signs=(("Alignment ID", "Average Rt(min)"),),
        feature_names="alignment~id",
        samples=(Exclusion("batch~id", "average|stdev", SUMMARY),),
    ),
    Tool(
        "NanoString",
        signs=(("Code Class", "Name"), ("Probe Name", "Class Name")),
        feature_names="(probe~)?name",
        features=(
            Exclusion(
                "code~class|class~name",
                r"(positive|negative|spike~in|ligation|binding|purification)\d*",
                CONTROL,
            ),
        ),
    ),
    Tool("Olink", signs=(("Assay", "OlinkID"),), feature_names="assay"),
    Tool("SomaScan", signs=(("^HEADER", "!AdatId"),), feature_names="seqid"),
    Tool(
        "PLINK",
        signs=(("IID", "PAT", "MAT", "PHENOTYPE"),),
        samples_in="rows",
        unlabelled=("-9", "0"),
    ),
    # These two declare themselves in their first lines.
    Tool("GCT", missing=("-666",)),
    Tool("Orange", missing=("~",)),
)
# Names that mean the same in a table that has passed through other hands.
EVERYWHERE = (
    Exclusion(
        NAME, "N_(unmapped|multimapping|noFeature|ambiguous)", _summary("a summary row of STAR")
    ),
    Exclusion(
        NAME,
        "(X?__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)",
        _summary("a summary row of HTSeq"),
    ),
    Exclusion(
        NAME,
        r"(?-i:(READS_)?UNMAPPED|UNINTEGRATED|UNGROUPED)(\|.*)?",
        _summary("a summary row of HUMAnN"),
    ),
    Exclusion(NAME, "(diagnostics|general_info)_.*", _bookkeeping("PyRadiomics' diagnostics")),
    Exclusion(NAME, "REV__.*", DECOY),
    Exclusion(NAME, "CON__[^;]*", CONTAMINANT),
    Exclusion(NAME, r"(?-i:POS_[A-F]|NEG_[A-H])(\(.*\))?", CONTROL),
    Exclusion(
        NAME,
        r"(inc|det|ext|amp)~ctrl(~\d)?|(incubation|detection|extension|amplification)~control.*"
        r"|qc~deviation~from~median.*",
        CONTROL,
    ),
)
# Fields that a tool writes side by side before the features, and those of them to leave out.
PREAMBLES = (
    (
        ("label", "Group", "numOtus"),
        Exclusion(NAME, "label|numOtus", _bookkeeping("mothur's bookkeeping")),
    ),
    (("PAT", "MAT", "SEX"), Exclusion(NAME, "PAT|MAT|SEX", _bookkeeping("PLINK's pedigree"))),
)

_ROWS, _SIDES = 40, 150


def recognise(grid: Grid) -> tuple[Tool, str | None]:
    """The tool that wrote a grid, and where that puts the samples."""
    for tool in TOOLS:
        if tool.name == grid.declared.name:
            return tool, None
    if grid.declared.samples_in:
        return Tool(), None
    width = grid.shape[1]
    across = np.unique(np.r_[: min(_SIDES, width), max(width - _SIDES, 0) : width])
    worded = grid.kinds[:_ROWS, across] == TEXT
    lines = [
        ("columns", grid.texts(row, across[worded[row]]))
        for row in np.flatnonzero(worded.sum(axis=1) > 2)
    ]
    lines.append(("rows", grid.texts(np.arange(len(worded)), 0)))
    for way, cells in lines:
        present = set(_squashed("\n".join(cells)).split("\n"))
        for tool in TOOLS:
            if any(present.issuperset(map(_squashed, sign)) for sign in tool.signs):
                return tool, "columns" if way == tool.samples_in else "rows"
    return Tool(), None


def _squashed(text: str) -> str:
    """R and pandas rewrite the punctuation of headings."""
    return re.sub(r"[^a-z0-9\n]+", "", text.lower())
