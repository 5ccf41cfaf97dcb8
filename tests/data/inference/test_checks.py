"""What every reading must pass, on several files of each kind that once was misread."""

import io

import numpy as np
import pandas as pd
import pytest

import hdviz
from hdviz.data.formats.binary.arrays import array_tables
from hdviz.data.reading import load, propose
from hdviz.errors import InputError
from tests.data.inference.test_fields import CLASSES, COUNTS, DECIMALS, IDS, saved
from tests.data.writing import GENES, VALUES, binary, block, codes, other, tabbed, table

RNG = np.random.default_rng(7)
ABOUT = {"sample": IDS, "class": CLASSES}
TIMES, AMOUNTS = RNG.gamma(2, 20, 24).round(2), RNG.choice(np.arange(20, 900), 24, replace=False)


def sideways(content):
    return pd.read_csv(io.StringIO(content), dtype=str).T.to_csv(header=False)


def asked(content):
    return [(q.argument, q.choices) for q in propose(load(content.encode(), "file")).questions]


@pytest.mark.parametrize("values", [DECIMALS, COUNTS], ids=["decimals", "counts"])
@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Relapse.binary", "Relapse"),
        ("event", "time"),
        ("DFS_status", "DFS_months"),
        ("died", "Survival.time"),
        ("progression", "time to progression"),
        ("status", "futime"),
        ("class", "BMI"),
    ],
)
def test_a_time_to_an_event_is_a_covariate(read, values, label, name):
    ids, outcome = {"sample": IDS}, {label: [0, 1] * 12, name: TIMES}
    for content in (saved(ids | outcome, values=values), saved(ids, outcome, values)):
        data = read(content, label=label)
        assert (list(data.features), list(data.covariates)) == (list(values), [name])


@pytest.mark.parametrize("names", [["IL10"], ["CRP"], ["w40"], ["IL6", "CXCL8"]])
def test_an_analyte_in_whole_numbers_is_a_feature(read, names):
    more = {name: RNG.permutation(AMOUNTS) for name in names}
    for content in (saved(ABOUT, more), saved(ABOUT | more), saved({}, more | ABOUT)):
        for way in (content, sideways(content)) if content.startswith("sample") else (content,):
            assert set(read(way).features) == {*DECIMALS, *names}


@pytest.mark.parametrize("more", [{"Glucose": AMOUNTS}, {"moisture": TIMES}])
def test_a_doubtful_field_at_the_edge_is_asked_about(read, more):
    for content, argument, places in [
        (saved(ABOUT, more), "last_feature", (42, 43)),
        (saved(ABOUT | more), "first_feature", (4, 3)),
    ]:
        assert asked(content) == [(argument, places)]
        assert list(read(content, **{argument: places[0]}).covariates) == list(more)
        assert set(read(content, **{argument: places[1]}).features) == {*DECIMALS, *more}


def test_features_that_only_sound_like_descriptions_stay(read):
    for names in ([f"time_{n}" for n in range(40)], [f"{n} days" for n in range(40)]):
        assert read(saved(ABOUT, values=DECIMALS.set_axis(names, axis=1))).features.shape == (
            24,
            40,
        )
    few = DECIMALS.iloc[:, :4].set_axis(["height", "weight", "age", "glucose"], axis=1)
    assert list(read(saved(ABOUT, values=few)).features) == list(few)


def test_a_reason_is_kept_by_its_text_or_its_code(read):
    content = saved(ABOUT | {"dose": [1, 2, 5] * 8})
    (item,) = read(content).left_out
    assert item.reason.code == "whole_numbers"
    for keep in ("whole_numbers", "whole numbers beside a table of decimals"):
        assert "dose" in read(content, keep=keep).features


@pytest.mark.parametrize("form", ["{}_{}", "M{}-{}", "{}.{}", "rat {} {}", "{}{letter}"])
@pytest.mark.parametrize("paired", [False, True])
def test_numbered_replicates_are_one_subject_if_their_values_are_alike(read, form, paired):
    animal, copy = np.divmod(np.arange(24), 2 if paired else 3)
    ids = [
        form.format(301 + 7 * a, c + 1, letter="abc"[c]) for a, c in zip(animal, copy, strict=True)
    ]
    about = {"id": ids, "class": ["before", "after"] * 12 if paired else CLASSES}
    alike = (DECIMALS + RNG.normal(size=(12, 40))[animal]).round(3)
    for content in (saved(about, values=alike), sideways(saved(about, values=alike))):
        assert read(content).subjects.nunique() == animal.max() + 1
    assert read(saved(about)).subjects is None


def test_a_run_is_not_taken_for_the_subject(read):
    values = pd.DataFrame(RNG.normal(size=(120, 40)).round(3)).add_prefix("w")
    about = {"sample": [f"s{n}" for n in range(120)], "class": [*"AB"] * 60}
    about["machine_id"] = [f"M{n // 24}" for n in range(120)]
    assert asked(saved(about, values=values)) == [("subject", ("machine_id", ""))]
    for name in ("host_subject_id", "person", "pid_id"):
        people = {name: [f"p{n // 4}{'AB'[n % 2]}" for n in range(120)]}
        assert read(saved(about | people, values=values)).subjects.nunique() == 60


def test_the_wider_of_two_codes_is_the_subject(read):
    about = {
        "biopsy_id": [f"b{n // 2}" for n in range(24)],
        "pt_id": [f"p{n // 4}" for n in range(24)],
    }
    assert read(saved(ABOUT | about)).layout.subject == "pt_id"


@pytest.mark.parametrize("mark", ["-9", "-999", "Unknown", "[Not Available]"])
def test_a_mark_for_unknown_is_no_class(read, mark):
    content = saved({"sample": IDS, "class": ["1", "2", mark] * 8})
    assert read(content).class_counts == {"1": 8, "2": 8}
    assert len(read(content, keep=mark).class_counts) == 3


def test_plink_has_two_marks_of_a_missing_phenotype(read):
    about = {"FID": IDS, "IID": IDS, "PAT": 0, "MAT": 0, "SEX": [1, 2, 2] * 8}
    data = read(
        saved(about | {"PHENOTYPE": [1, 2, 0, -9] * 6}, values=COUNTS % 3).replace(",", " ")
    )
    assert (data.class_counts, list(data.covariates)) == ({"1": 6, "2": 6}, ["SEX"])


@pytest.mark.parametrize(
    ("title", "kinds"),
    [
        ("SampleType", ["SAMPLE", "PLATE_CONTROL", "NEGATIVE_CONTROL", "SAMPLE_CONTROL"]),
        ("SampleType", ["Sample", "Calibrator", "Buffer", "QC"]),
        ("Sample Type", ["Unknown", "Standard", "Double blank", "Quality Control"]),
        ("kind", ["Sample", "Standard L1", "Zero Sample", "QC Level 1"]),
        ("class", ["Sample", "Blank", "Blank", "Blank"]),
    ],
)
def test_types_of_run_are_no_classes(read, title, kinds):
    about = {"sample": IDS, title: [kinds[0]] * 18 + kinds[1:] * 2}
    data = read(saved(about))
    assert (len(data.labels), data.class_counts) == (18, {})
    data = read(saved(about | {"group": [*"AB"] * 9 + [""] * 6}))
    assert (len(data.labels), data.class_counts) == (18, {"A": 9, "B": 9})


def test_a_standard_may_be_a_calibration_or_a_treatment(read):
    assert read(saved({"class": [*"ABAB", "Std1", "Cal 2"] * 4})).class_counts == {"A": 8, "B": 8}
    assert len(read(saved({"class": ["standard", "intensive"] * 12})).class_counts) == 2
    content = saved({"class": ["standard", "low", "high"] * 8})
    assert asked(content) == [("standards", ("controls", "classes"))]
    assert [len(read(content, standards=x).labels) for x in ("controls", "classes")] == [16, 24]


def test_a_batch_is_not_taken_for_the_classes_unasked():
    assert asked(saved({"sample": IDS, "site": CLASSES})) == [("label", ("site", ""))]


def test_one_sample_on_two_lines_is_joined_and_other_blocks_are_asked_about(read):
    halves = [
        DECIMALS.iloc[:, part].assign(**ABOUT, plate=f"p{n}")
        for n, part in enumerate([slice(20), slice(20, 40)])
    ]
    stacked = pd.concat(halves)[[*ABOUT, "plate", *DECIMALS]]
    data = read(stacked.to_csv(index=False))
    np.testing.assert_array_equal(data.features, DECIMALS)
    assert (list(data.labels), data.subjects, data.batches) == (CLASSES, None, None)
    renamed = stacked.assign(sample=[f"s{n}" for n in range(48)]).to_csv(index=False)
    assert asked(renamed) == [("gaps", ("missing", "zeros"))]
    assert read(renamed, gaps="missing").features.shape == (48, 40)


def peptides(rows=300):
    names = ["Ax", "Bo", "Cu", "Di", "Em", "Fa", "Go", "Hu"]
    values = (RNG.lognormal(8, 2, (rows, 1)) * RNG.lognormal(0, 0.3, (rows, 8))).round(1)
    frame = pd.DataFrame(values, columns=names).assign(Class=RNG.choice([*"HC"], rows))
    return frame.set_axis([f"PEP{n}K" for n in range(rows)]).rename_axis("Stoff"), names


def test_a_class_of_many_features_is_asked_about_unless_a_sheet_names_the_samples(read):
    frame, names = peptides()
    assert asked(frame.to_csv()) == [("samples_in", ("rows", "columns"))]

    def book(key):
        def write(file):
            with pd.ExcelWriter(file) as sheets:
                frame.to_excel(sheets, sheet_name="values")
                about = pd.DataFrame({key: names, "arm": [*"ab"] * 4})
                about.to_excel(sheets, sheet_name="about", index=False)

        return binary(write)

    assert read(book("Sample")).features.shape == (8, 300)
    with pytest.raises(InputError, match="Set label_sheet to"):
        read(book("who"))
    assert read(book("who"), label_sheet="about").features.shape == (8, 300)


def test_many_samples_of_unlike_features_are_not_asked_about(read):
    values = pd.DataFrame(
        RNG.lognormal(np.arange(8), 0.3, (300, 8)).round(2), columns=[*"abcdefgh"]
    )
    assert read(values.assign(diagnosis=[*"MB"] * 150).to_csv()).features.shape == (300, 8)


def test_a_sheet_that_describes_the_features_gives_no_classes(read):
    def write(file):
        with pd.ExcelWriter(file) as sheets:
            DECIMALS.assign(**ABOUT).to_excel(sheets, sheet_name="values", index=False)
            about = pd.DataFrame({"metabolite": list(DECIMALS), "class": [*"ab"] * 20})
            about.to_excel(sheets, sheet_name="about", index=False)

    data = read(binary(write))
    assert (list(data.labels), [item.name for item in data.left_out]) == (CLASSES, ["about"])


@pytest.mark.parametrize("ending", ["_Coverage", "_Abundance-RPKs", ""])
@pytest.mark.parametrize("corner", ["# Pathway", "# Gene Family"])
def test_pathways_are_no_samples(read, corner, ending):
    data = read(table({corner: ["UNMAPPED", *GENES[1:]]}, block("{}" + ending)))
    np.testing.assert_array_equal(data.features, VALUES[1:].T)


@pytest.mark.parametrize(
    "ids", [[f"70{n}.51{n}" for n in range(6)] + ["73A.5", "73B.5"], [*"123456", "7b", "8b"]]
)
def test_samples_that_the_label_file_lacks_stay_whatever_their_ids(read, ids):
    labels = pd.DataFrame({"#SampleID": ids[:4][::-1], "Var": [*"abab"]}).to_csv(index=False)
    data = read(table({"#OTU ID": GENES}, block("{}", VALUES.astype(int), ids)), labels)
    assert list(data.features.index) == ids


@pytest.mark.parametrize("channels", [["1", "2", "3", "4"], ["L", "H"]])
def test_the_totals_of_maxquants_channels_are_no_samples(read, channels):
    measure = "Intensity {}" if "L" in channels else "Reporter intensity corrected {}"
    ids = [f"{channel} mix{n}" for n in range(8 // len(channels)) for channel in channels]
    totals = block(measure, other(1)[:, : len(channels)], channels)
    content = table({"Protein IDs": GENES}, totals, block(measure, ids=ids))
    design = pd.DataFrame({"sample": ids, "class": [*"AB"] * 4}).to_csv(index=False)
    for data in (read(content), read(content, design)):
        np.testing.assert_array_equal(data.features, VALUES.T)


def test_a_label_file_without_classes_adds_its_covariates(read):
    ages = pd.DataFrame({"sample": IDS, "age": AMOUNTS}).to_csv(index=False)
    data = read(saved(ABOUT), ages)
    assert (list(data.labels), list(data.covariates)) == (CLASSES, ["age"])
    assert read(saved(ABOUT), ages, **data.layout.arguments()).labels.equals(data.labels)
    assert read(saved(ABOUT), ages, leave_out="age").covariates.shape == (24, 0)


def test_pandas_objects_are_joined_by_their_row_numbers():
    labels = pd.Series(CLASSES)
    for features, given in [
        (DECIMALS, labels.sample(frac=1, random_state=0)),
        (DECIMALS[::-1], labels),
    ]:
        data = hdviz.read_dataset(features, given)
        assert list(data.labels) == list(labels[features.index])


def test_every_field_is_used_or_listed(read):
    more = {"note": "none", "seq": range(24), "age": AMOUNTS % 40, "patient": np.arange(24) // 2}
    design = {
        "id": IDS,
        "group": CLASSES,
        "file": [f"{n}.raw" for n in AMOUNTS],
        "sex": [*"FM"] * 12,
    }
    data = read(saved({"sample": IDS} | more), pd.DataFrame(design).to_csv(index=False))
    roles = {data.layout.sample_id, data.layout.label_id, data.layout.label, data.layout.subject}
    accounted = {*data.features, *data.covariates, *roles, *(item.name for item in data.left_out)}
    assert accounted == {"sample", *more, *DECIMALS, *design}
    assert "codes" in codes(data)


def test_a_header_of_numbers_is_no_sample_though_the_label_file_has_its_corner(read):
    spectra = saved({"sample": IDS}, values=COUNTS.set_axis(range(400, 480, 2), axis=1))
    assert read(spectra, pd.DataFrame(ABOUT).to_csv(index=False)).features.shape == (24, 40)


def test_a_rare_last_gene_is_no_label(read):
    data = read(COUNTS.assign(w39=[0, 1, 2] * 8).set_axis(IDS).T.rename_axis("gene").to_csv())
    assert (data.features.shape, data.class_counts) == ((24, 40), {})


def test_a_label_file_of_plain_names_does_not_displace_the_class_unasked(read):
    about = pd.DataFrame({"sample": IDS, "age": AMOUNTS, "smoker": [*"ny"] * 12})
    with pytest.raises(InputError, match="Set label to 'smoker', 'class'"):
        read(saved(ABOUT), about.to_csv(index=False))
    data = read(saved(ABOUT), about.to_csv(index=False), label="class")
    assert (list(data.labels), list(data.covariates)) == (CLASSES, ["age", "smoker"])


@pytest.mark.parametrize(("label", "name"), [("e.tdm", "t.tdm"), ("fstat", "lenfol")])
def test_a_word_beside_an_event_is_asked_about_among_gene_symbols(read, label, name):
    genes = DECIMALS.set_axis([f"{a}{b}K1" for a in "ABCDEFGH" for b in "LMNPR"], axis=1)
    content = saved({"sample": IDS, label: [0, 1] * 12, name: TIMES}, values=genes)
    for way in (content, sideways(content)):
        with pytest.raises(InputError, match="Set first_feature to 4 or 3"):
            read(way, label=label)
        assert list(read(way, label=label, first_feature=4).covariates) == [name]
    assert "Xist" in read(content.replace(name, "Xist"), label=label).features


def test_the_dead_end_of_a_spectrum_is_no_label(read):
    spectra = DECIMALS.set_axis(range(400, 480, 2), axis=1)
    data = read(
        saved({}, dict.fromkeys(range(480, 492, 2), [1] + [0] * 23), spectra), samples_in="rows"
    )
    assert (data.features.shape, data.class_counts) == ((24, 46), {})


def test_empty_samples_are_no_copies_of_each_other(read):
    counts = COUNTS.copy()
    counts.iloc[:5], counts.iloc[7] = 0, counts.iloc[6]
    assert read(saved(ABOUT, values=counts)).subjects.nunique() == 23


@pytest.mark.parametrize("form", ["A{}_t{}", "{}_{:03}", "pt{} ({})", "S{}_visit{}"])
def test_any_recurring_ending_may_number_replicates(read, form):
    animal, copy = np.divmod(np.arange(24), 3)
    ids = [form.format(301 + 7 * a, c + 1) for a, c in zip(animal, copy, strict=True)]
    alike = (DECIMALS + RNG.normal(size=(8, 40))[animal]).round(3)
    assert read(saved({"id": ids, "class": CLASSES}, values=alike)).subjects.nunique() == 8
    assert read(saved({"id": ids, "class": CLASSES})).subjects is None


def test_the_patients_of_a_site_are_no_replicates(read):
    ids = [f"site{n // 3}_P{n + 101}" for n in range(24)]
    alike = (DECIMALS + RNG.normal(size=(8, 40))[np.arange(24) // 3]).round(3)
    assert read(saved({"id": ids, "class": CLASSES}, values=alike)).subjects is None


def test_further_kinds_of_control_are_left_out_or_asked_about(read):
    for name in ("Water blank", "Extraction.Control", "Mock community"):
        assert read(saved({"class": ["A", "B", name] * 8})).class_counts == {"A": 8, "B": 8}
    for name in ("STD_10nM", "Positive control"):
        assert [q for q, _ in asked(saved({"class": ["A", "B", name] * 8}))] == ["standards"]
    assert len(read(saved({"class": ["negative control", "siRNA"] * 12})).class_counts) == 2


def test_two_panels_may_share_a_feature(read):
    halves = [DECIMALS.iloc[:, :20], DECIMALS.iloc[:, 19:].assign(w19=DECIMALS["w19"] + 1)]
    stacked = pd.concat(half.assign(**ABOUT) for half in halves)[[*ABOUT, *DECIMALS]]
    expected = DECIMALS.assign(w19=DECIMALS["w19"] + 0.5)
    np.testing.assert_allclose(read(stacked.to_csv(index=False)).features, expected)
    renamed = stacked.assign(sample=[f"s{n}" for n in range(48)]).to_csv(index=False)
    assert asked(renamed) == [("gaps", ("missing", "zeros"))]


def test_a_sparse_long_table_of_unknown_names_is_not_one_feature(read):
    rows = [(f"c{n}", "AB"[n % 2], f"g{m}", 1.5 + n * m) for n in range(40) for m in range(200)]
    frame = pd.DataFrame(rows, columns=["cell", "type", "gene", "x"]).sample(700, random_state=0)
    content = frame.to_csv(index=False)
    assert asked(content)[0] == ("shape", ("long", "wide"))
    data = read(content, shape="long", gaps="missing")
    assert (len(data.features), data.features.count().sum()) == (40, 700)


def test_a_long_table_with_gaps_is_still_seen_to_be_cut_short(read):
    frame = DECIMALS.set_axis(IDS).T.stack().rename_axis(["gene", "sample"]).rename("value")
    gappy = frame[np.arange(len(frame)) % 37 > 0]
    assert "cut_short" not in codes(read(gappy.to_csv()))
    assert "cut_short" in codes(read(gappy[:-15].to_csv()))


def test_a_table_of_factors_holds_values():
    genotypes = (COUNTS % 3).astype(str).astype("category").assign(Class=CLASSES)
    np.testing.assert_array_equal(hdviz.read_dataset(genotypes).features, COUNTS % 3)


def test_a_table_of_annotation_names_the_features_of_a_bare_matrix(read):
    about = np.array([[f"the gene called {name}", name] for name in GENES])
    data = read(binary(lambda file: np.savez(file, x=VALUES, y=[0, 1] * 4, about=about)))
    assert (list(data.features), data.class_counts) == (GENES, {"0": 4, "1": 4})


def test_a_second_matrix_of_measurements_is_not_asked_about(read):
    content = binary(lambda file: np.savez(file, x=np.tile(DECIMALS, 6), y=DECIMALS.iloc[:, :3]))
    assert read(content, samples_in="rows").features.shape == (24, 240)


def test_the_header_that_numpy_writes_is_read(read):
    content = binary(lambda file: np.savetxt(file, DECIMALS, header=" ".join(DECIMALS)))
    np.testing.assert_array_equal(read(content).features, DECIMALS)


@pytest.mark.parametrize("ids", [{}, {"nr": [f"wheat {n}" for n in range(24)]}])
def test_the_protein_content_of_a_sample_does_not_turn_the_table(read, ids):
    spectra = pd.concat([DECIMALS] * 6, axis=1).set_axis([f"x_{n}" for n in range(240)], axis=1)
    data = read(saved(ids, {"fat": TIMES, "protein": TIMES + 30}, spectra), last_feature=240)
    assert data.layout.samples_in == "rows"


@pytest.mark.parametrize("start", [0, 1])
def test_rows_counted_from_0_meet_rows_counted_from_1(read, start):
    labels = pd.DataFrame({"sample": np.arange(24) + 1 - start, "class": CLASSES})[::-1]
    data = read(saved({"sample": np.arange(24) + start}), labels.to_csv(index=False))
    assert list(data.labels) == CLASSES
    assert "ids_alike" in codes(data)


def test_the_unnamed_columns_of_a_matrix_have_no_ids():
    tables = array_tables({"x": pd.DataFrame(VALUES, GENES)})
    assert tables["x"]().row(0)[:2] == [GENES[0], str(VALUES[0, 0])]


def test_the_genes_of_transcripts_are_no_classes(read):
    genes = [f"gene {n // 2}" for n in range(240)]
    data = read(binary(lambda file: np.savez(file, x=np.tile(VALUES, (8, 1)), genes=genes)))
    assert (data.features.shape, data.class_counts) == ((8, 240), {})


def test_the_measures_of_a_single_sample_are_not_three_samples(read):
    columns = {"Intensity s3": other(1)[:, 0], "LFQ intensity s3": VALUES[:, 0]}
    content = table({"Protein IDs": GENES}, columns, {"iBAQ s3": other(2)[:, 0]})
    np.testing.assert_array_equal(read(content).features.loc[["s3"]], VALUES.T[:1])
    np.testing.assert_array_equal(read(content, measure="iBAQ").features, other(2).T[:1])


@pytest.mark.parametrize("first", [False, True])
def test_the_classes_of_a_tall_table_are_not_its_feature_names(read, first):
    values = pd.DataFrame(RNG.poisson(2, (2400, 8)), columns=[f"M{x}" for x in "abcdefgh"])
    bought = {"Purchase": ["No", "No", "Yes"] * 800}
    content = saved(bought, values=values) if first else saved({}, bought, values)
    assert read(content, label="Purchase").features.shape == (2400, 8)
    assert propose(load(content.encode(), "file")).layout.samples_in == "rows"


def test_a_somascan_file_is_named_by_its_sequence_ids(read):
    heads = [("Target", GENES), ("SeqId", [f"100{n}-2" for n in range(30)]), ("Type", ["P"] * 30)]
    rows = [["", "", "", "", title, *cells] for title, cells in heads]
    rows.append(["PlateId", "SlideId", "SampleId", "Group", *[""] * 31])
    rows += [["set", 7, f"s{n}", "AB"[n % 2], "", *row] for n, row in enumerate(VALUES.T)]
    data = read(tabbed(["^HEADER"], ["!AdatId", "a1"], ["^TABLE_BEGIN"], *rows))
    np.testing.assert_array_equal(data.features, VALUES.T)
    assert (data.features.columns[0], data.class_counts) == ("1000-2", {"A": 4, "B": 4})


@pytest.mark.parametrize("name", ["SlideId", "Sentrix_ID", "run_id"])
def test_a_second_kind_of_batch_is_no_subject(read, name):
    runs = {"plate": ["p1"] * 12 + ["p2"] * 12, name: [f"c{n // 4}" for n in range(24)]}
    data = read(saved({"sample": IDS, "class": [*"AB"] * 12} | runs))
    assert (data.subjects, data.layout.batch, list(data.covariates)) == (None, "plate", [name])


def test_whole_numbers_of_many_values_are_asked_about_however_many_the_samples():
    values = pd.DataFrame(RNG.normal(size=(600, 12)).round(3), columns=[*"abcdefghijkl"])
    content = saved({"class": [*"AB"] * 300}, {"longest": RNG.integers(1, 150, 600)}, values)
    assert asked(content) == [("last_feature", (13, 14))]
