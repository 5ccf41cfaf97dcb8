"""Tables as analysis tools write them, with and without the label file that names their samples."""

import numpy as np
import pytest

from hdviz.errors import InputError
from tests.data.writing import (
    CLASSES,
    COUNTS,
    DESIGN,
    GENES,
    IDS,
    VALUES,
    assert_study,
    block,
    codes,
    other,
    tabbed,
    table,
)

N = np.arange(len(GENES))
LISTS = [";".join([str(1000 + 7 * n)] * (1 + n % 3)) for n in N]
SCORE, SMALL = other(1)[:, 0], other(2, whole=True)[:, 0]


def maxquant(values=VALUES, **flags):
    return table(
        {"Protein IDs": GENES, "Peptide counts (all)": LISTS, "Peptides": SMALL},
        block("Razor + unique peptides {}", other(3, whole=True)),
        {"Sequence coverage [%]": SCORE, "Q-value": 0, "Score": SCORE},
        block("Identification type {}", np.full(VALUES.shape, "By MS/MS")),
        block("Sequence coverage {} [%]", other(4)),
        {"Intensity": VALUES.sum(axis=1)},
        block("Intensity {}", 2 * VALUES),
        {"iBAQ peptides": SMALL},
        block("iBAQ {}", other(5)),
        block("LFQ intensity {}", values),
        block("MS/MS count {}", other(6, whole=True)),
        {"Reverse": "", "Potential contaminant": "", "id": N, "Peptide IDs": LISTS} | flags,
    )


def r_names(text):
    header, rest = text.split("\n", 1)
    return "".join(c if c.isalnum() or c in "_\t" else "." for c in header) + "\n" + rest


def features(*between, values=VALUES):
    return [[name, *between, *row] for name, row in zip(GENES, values, strict=True)]


def counts(pattern):
    about = {"Geneid": GENES, "Chr": "1;1", "Start": LISTS, "End": LISTS, "Strand": "+;+"}
    return "# Program:featureCounts v2.0.1\n" + table(
        about, {"Length": SMALL}, block(pattern, COUNTS)
    )


def interleaved(first, second):
    return [
        dict([pair]) for both in zip(first.items(), second.items(), strict=True) for pair in both
    ]


OLINK_HEAD = [
    ["Project", "NPX Signature"],
    ["NPX data"],
    ["Panel", *["Inflammation"] * 33],
    ["Assay", *GENES, "Plate ID", "QC Warning", "QC Deviation from median"],
    ["Uniprot ID", *(f"P{n}" for n in N), "", "", "Inc Ctrl"],
    ["OlinkID", *(f"OID{n}" for n in N), "", "", ""],
    [],
]
EXPORTS = {
    "MaxQuant": maxquant(),
    "MaxQuant through R": r_names(maxquant()),
    "FragPipe": table(
        {
            "Protein": GENES,
            "Protein ID": GENES,
            "Protein Length": SMALL,
            "Organism": "Homo sapiens",
        },
        {"Protein Probability": 1.0, "Combined Spectral Count": SMALL},
        {"Combined Unique Spectral Count": SMALL, "Combined Total Spectral Count": SMALL},
        block("{} Spectral Count", other(1, whole=True)),
        block("{} Unique Spectral Count", other(2, whole=True)),
        block("{} Intensity", other(3)),
        block("{} MaxLFQ Intensity"),
        {"Indistinguishable Proteins": ""},
    ),
    "TMT-Integrator": table(
        {"Index": GENES, "NumberPSM": SMALL, "ProteinID": GENES, "MaxPepProb": 0.99},
        {"ReferenceIntensity": VALUES.mean(axis=1).round(2)},
        block("{}"),
    ),
    "DIA-NN": table(
        {"Protein.Group": GENES, "Protein.Names": GENES, "N.Sequences": SMALL},
        block(r"D:\data\2024\20240105_QE_{}.raw"),
    ),
    "Spectronaut": table(
        {"PG.ProteinGroups": GENES, "PG.Qvalue": SCORE / 1000},
        {f"[{n}] {name}.raw.PG.Quantity": VALUES[:, n] for n, name in enumerate(IDS)},
        {f"[{n}] {name}.raw.PG.IBAQ": other(1)[:, n] for n, name in enumerate(IDS)},
    ),
    "Proteome Discoverer": table(
        {"Checked": "False", "Accession": GENES, "Coverage [%]": SMALL, "# PSMs": SMALL},
        {f"Abundances (Normalized): F{n}: Sample, {s}": VALUES[:, n] for n, s in enumerate(IDS)},
        {f"Abundance: F{n}: Sample, {s}": other(1)[:, n] for n, s in enumerate(IDS)},
    ),
    "MZmine": table(
        {"row ID": N + 3, "row m/z": 100.5 + N, "row retention time": SCORE},
        {"correlation group ID": SMALL, "best ion": ""},
        block("{}.mzML Peak height", other(1)),
        block("{}.mzML Peak area"),
        {"": ""},
        sep=",",
    ),
    "MZmine 3": table(
        {"id": N + 1, "mz": 100.5 + N, "rt": SCORE, "area": SCORE, "mz_range:min": 100.4 + N},
        *interleaved(block("datafile:{}.mzML:rt", other(1)), block("datafile:{}.mzML:area")),
        sep=",",
    ),
    "XCMS": table(
        {"name": GENES, "mzmed": 100.5 + N, "mzmin": 100.4 + N, "rtmed": SCORE, "npeaks": SMALL},
        {"WT": SMALL % 5, "KO": SMALL % 4},
        block("{}"),
    ),
    "Progenesis": tabbed(
        ["", "", "", "Normalised abundance", *[""] * 7, "Raw abundance", *[""] * 7],
        ["Compound", "m/z", "Charge", *IDS, *IDS],
        *([*row, *more] for row, more in zip(features(150.25, 1), other(1), strict=True)),
    ),
    "GenomeStudio": table(
        {"PROBE_ID": GENES},
        *interleaved(block("{}.AVG_Signal"), block("{}.Detection Pval", other(1) / 1000)),
    ),
    "Illumina in GEO": tabbed(
        ["ID_REF", *(cell for name in IDS for cell in (name, "Detection Pval"))],
        *([row[0], *(cell for x in row[1:] for cell in (x, 0.01))] for row in features()),
    ),
    "limma": table(
        {"": GENES, "logFC": SCORE - 5, "AveExpr": SCORE, "t": SCORE - 9, "adj.P.Val": SCORE / 99},
        block("{}"),
        {"Description": [f"a gene, number {n}" for n in N]},
    ).replace("\t", "Gene\t", 1),
    "nSolver, normalised": tabbed(
        ["Probe Name", "Class Name", "Avg Count", "%CV", *(f"{name}.RCC" for name in IDS)],
        ["", "", "", "", *IDS],
        *features("Endogenous", 9000.5, 30.1),
    ),
    "Olink": tabbed(
        *OLINK_HEAD,
        *([name, *VALUES[:, n], "plate 1", "Pass", 0.02] for n, name in enumerate(IDS)),
        [],
        ["LOD", *SCORE, "", "", ""],
        ["Missing Data freq.", *["4%"] * 30, "", "", ""],
        ["Normalization", *["IPC"] * 30, "", "", ""],
    ),
}
COUNTED = {
    "featureCounts": counts("{}"),
    "featureCounts, paths": counts("/scratch/run 7/{0}/{0}_S1.sorted.bam"),
    "featureCounts, folders": counts("../star/{}/Aligned.sortedByCoord.out.bam"),
    "featureCounts, STAR's prefix": counts("star/{}Aligned.sortedByCoord.out.bam"),
    "featureCounts through R": "".join(map(r_names, counts("/data/{}.bam").split("\n", 1)[1:])),
    "HTSeq": tabbed(
        ["gene", *IDS],
        *features(values=COUNTS),
        ["__no_feature", *SMALL[:8]],
        ["__not_aligned", *[0] * 8],
    ),
    "STAR": tabbed(["gene", *IDS], ["N_unmapped", *SMALL[:8]], *features(values=COUNTS)),
    "salmon": table({"gene_id": GENES, "gene_name": GENES}, block("{}", COUNTS)),
    "QIIME": "# Constructed from biom file\n"
    + table({"#OTU ID": GENES}, block("{}", COUNTS), {"taxonomy": "k__Bacteria; p__Firmicutes"}),
    "nSolver": tabbed(
        ["File Attributes"],
        ["File name", "", "", *(f"20240101_cart_{name}_0{n}.RCC" for n, name in enumerate(IDS))],
        ["Sample ID", "", "", *IDS],
        ["Lane ID", "", "", *range(1, 9)],
        ["Binding Density", "", "", *SCORE[:8]],
        ["Messages"],
        ["Code Class", "Name", "Accession"],
        ["Positive", "POS_A(128)", "ERCC_1", *SMALL[:8]],
        ["Ligation", "LIG_POS_A", "ERCC_2", *SMALL[:8]],
        *(["Endogenous1", row[0], *row] for row in features(values=COUNTS)),
    ),
}


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("tool", [*EXPORTS, *COUNTED])
def test_each_tools_table_is_the_same_study(read, tool, labelled):
    content, labels = (EXPORTS | COUNTED)[tool], DESIGN.to_csv(index=False) if labelled else None
    data = read(content, labels)
    assert_study(data, VALUES if tool in EXPORTS else COUNTS, labelled and CLASSES)
    assert "MZmine" in tool or list(data.features) == GENES
    again = read(content, labels, **data.layout.arguments())
    assert again.features.equals(data.features)


def test_another_measure_can_be_chosen(read):
    data = read(maxquant())
    assert (data.layout.measure, list(data.features.index)) == ("LFQ intensity", IDS)
    assert "measure" in codes(data)
    assert_study(read(maxquant(), measure="Intensity"), 2 * VALUES, None)
    assert_study(read(maxquant(), measure="MS/MS count"), other(6, whole=True), None)
    with pytest.raises(InputError, match=r"measure cannot be 'LFQ'.*'iBAQ'"):
        read(maxquant(), measure="LFQ")


def test_blocks_of_unknown_measures_are_asked_about(read):
    content = table({"gene": GENES}, block("{}_alpha", other(1)), block("{}_omega"))
    labels = DESIGN.to_csv(index=False)
    with pytest.raises(InputError, match="Set measure to 'alpha', 'omega' or 'all'"):
        read(content, labels)
    assert_study(read(content, labels, measure="omega"))
    both = read(content, labels, measure="all")
    assert (list(both.labels), both.subjects.nunique()) == (CLASSES * 2, 8)


def test_a_tools_conventions_can_be_taken_back(read):
    values = VALUES.copy()
    values[3, 1] = 0
    content = maxquant(values, Reverse=["+"] * 2 + [""] * 28)
    data = read(content)
    assert_study(data, np.where(values == 0, np.nan, values)[2:], None)
    assert [item.name for item in data.left_out if item.reason == "a decoy"] == GENES[:2]
    assert {"zeros", "conventions"} <= codes(data)
    assert_study(read(content, keep="a decoy", zeros="values"), values, None)
    assert list(read(content, keep=GENES[1]).features) == GENES[1:]


def test_samples_that_the_label_file_lacks_stay_unlabelled(read):
    labels = DESIGN[~DESIGN["sample"].isin(["WT_1", "KO_11"])].to_csv(index=False)
    for tool in ("MaxQuant", "FragPipe", "TMT-Integrator", "DIA-NN", "Olink"):
        assert_study(read(EXPORTS[tool], labels), VALUES, ["", *CLASSES[1:-1], ""])


@pytest.mark.parametrize("pattern", ["LFQ intensity {}", "/raw/{}.raw", "{}.d", "study2_{}"])
def test_the_label_file_may_have_the_longer_names(read, pattern):
    labels = DESIGN.assign(sample=DESIGN["sample"].map(pattern.format)).to_csv(index=False)
    assert_study(read(maxquant(), labels))


def test_numbered_samples_are_found_behind_a_measure_only(read):
    numbers = [str(number) for number in range(1, 9)]
    labels = tabbed(["sample", "class"], *zip(numbers, CLASSES, strict=True))
    assert_study(read(table({"Protein IDs": GENES}, block("Intensity {}", ids=numbers)), labels))
    with pytest.raises(InputError) as raised:
        read(table({"gene": GENES}, block("{}")), labels)
    assert raised.value.code == "ids_differ"
    assert "order" not in str(raised.value)


def test_ms_dial_without_its_averages_and_control_runs(read):
    top = ["", "", ""]
    content = tabbed(
        [*top, "Class", *CLASSES, "QC", "QC", "Blank", "NA", "NA"],
        [*top, "File type", *["Sample"] * 8, "QC", "QC", "Blank", "NA", "NA"],
        [*top, "Injection order", *range(1, 12), "NA", "NA"],
        [*top, "Batch ID", *[1, 2] * 4, 1, 2, 1, "Average", "Stdev"],
        [
            "Alignment ID",
            "Average Rt(min)",
            "Metabolite name",
            "MS/MS spectrum",
            *IDS,
            "q1",
            "q2",
            "b1",
            "WT",
            "WT",
        ],
        *([n, SCORE[n], "Unknown", f"{n}.1:20", *VALUES[n], *other(1)[n, :5]] for n in N),
    )
    data = read(content)
    assert_study(data)
    assert (list(data.features.index), list(data.batches)) == (IDS, ["1", "2"] * 4)
    assert_study(read(content, DESIGN.to_csv(index=False)))
    assert read(content, keep=["QC"]).class_counts == {"KO": 4, "QC": 2, "WT": 4}


def test_unfamiliar_header_rows_are_a_question(read):
    head = [["gene", *IDS], ["RIN", *SCORE[:8]], ["kit", *"xxxxxxxx"], ["class", *CLASSES]]
    content = tabbed(*head, *features())
    with pytest.raises(InputError, match=r"“RIN”.*Set first_feature to 5 or 2"):
        read(content)
    assert_study(read(content, first_feature=5))
    assert list(read(content, first_feature=2).features) == ["RIN", *GENES]
    head = [["id", *GENES], ["unit", *["mM"] * 30], ["code", *(f"C{n}" for n in N)]]
    content = tabbed(*head, *([name, *VALUES[:, n]] for n, name in enumerate(IDS)))
    with pytest.raises(InputError, match="Set header to 1, 2 or 3"):
        read(content)
    assert list(read(content, header=3).features)[:2] == ["C0", "C1"]


def test_a_block_of_headings_with_numbers_in_it(read):
    content = tabbed(
        ["", "", "", "SeqId", *GENES],
        ["", "", "", "Dilution", *[20] * 30],
        ["", "", "", "Target", *["a protein"] * 30],
        ["", "", "", "CalReference", *VALUES[:, 0]],
        ["PlateId", "SampleId", "NormScale", *[""] * 31],
        *(["P1", name, SCORE[n], "", *VALUES[:, n]] for n, name in enumerate(IDS)),
    )
    assert_study(read(content, DESIGN.to_csv(index=False)))
    assert_study(read(content, samples_in="rows", header=1), VALUES, None)


def test_a_class_of_the_features_is_no_label(read):
    content = table({"Lipid": GENES, "Class": ["PC", "PE", "TG"] * 10}, block("{}"))
    assert_study(read(content, DESIGN.to_csv(index=False)))
    assert_study(read(content, samples_in="columns"), VALUES, None)
    with pytest.raises(InputError, match="Set samples_in"):
        read(content.replace("WT_", "w").replace("KO_", "k"))


def test_marks_of_a_missing_label(read):
    classes = [*CLASSES[:7], "-666"]
    gct = tabbed(["#1.3"], [30, 8, 0, 1], ["id", *IDS], ["type", *classes], *features())
    orange = tabbed(
        [*GENES, "type"],
        [*"c" * 30, "d"],
        [*[""] * 30, "class"],
        *([*row, name] for row, name in zip(VALUES.T, [*CLASSES[:7], "~"], strict=True)),
    )
    for content in (gct, orange):
        assert_study(read(content), VALUES, [*CLASSES[:7], ""])


def test_geo_characteristics_are_read_by_key(read):
    pairs = [
        [
            f"used_in_analysis: {n % 3 > 0}",
            *["smoker: no"] * (n % 2),
            f"line: {name}",
            f"batch: {n % 2}",
        ]
        for n, name in enumerate(CLASSES)
    ]
    content = tabbed(
        ["!Series_title", "A study"],
        *(["!Sample_characteristics_ch1", *([*p, ""][row] for p in pairs)] for row in range(4)),
        ["!series_matrix_table_begin"],
        ["ID_REF", *IDS],
        *features(),
        ["!series_matrix_table_end"],
    )
    data = read(content)
    assert_study(data)
    assert (data.layout.label, list(data.batches)) == ("line", ["0", "1"] * 4)
    assert read(content, label="smoker").class_counts == {"no": 4}
