"""Small files with one fault or ambiguity each."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hdviz.data.reading import Layout, apply, load, match_features, propose
from hdviz.errors import InputError

TINY = "sample,class,g1,g2\ns1,A,1,2\ns2,A,2,1\ns3,B,8,9\ns4,B,9,8\n"
ROWS = [["sample", "class", "g1", "g2"], *pd.read_csv(io.StringIO(TINY)).to_numpy().tolist()]
UNLABELLED = "gene,P.1,P.2,P.3,P.4\ng1,1,2,8,9\ng2,2,1,9,8\n"


def workbook(merge=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for span in merge:
            sheet.merge_cells(span)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def notes(data):
    return " ".join(data.notes)


def test_a_clean_file_needs_no_remark(read):
    data = read(TINY)
    assert data.features.to_numpy().tolist() == [[1, 2], [2, 1], [8, 9], [9, 8]]
    assert (data.notes, data.left_out, data.class_counts) == ((), (), {"A": 2, "B": 2})


def test_na_is_a_class_only_beside_a_single_other(read):
    assert read(TINY.replace("A", "NA")).class_counts == {"NA": 2, "B": 2}
    three = TINY + "s5,NA,3,3\ns6,NA,4,4\ns7,,5,5\n"
    assert read(three).labels.isna().sum() == 3
    assert "“NA”" in notes(read(three))
    assert read(three, keep="NA").class_counts == {"A": 2, "B": 2, "NA": 2}


def test_constant_features_are_pointed_out(read):
    assert "No feature varies" in notes(read("id,class,a,b\nu,A,0,0\nv,A,0,0\nw,B,0,0\nx,B,0,0"))


def test_a_singleton_is_named_and_can_be_dropped(read):
    data = read(TINY + "s5,C,5,5\n")
    assert data.small_classes == ("C",)
    assert "“C”" in notes(data)
    assert read(TINY + "s5,C,5,5\n", drop_classes=["C"]).features.equals(read(TINY).features)


def test_a_gene_that_became_a_date_is_pointed_out(read):
    data = read(workbook(data=[[*ROWS[0][:3], datetime.date(2021, 3, 1)], *ROWS[1:]]))
    assert list(data.features) == ["g1", "2021-03-01"]
    assert "2021-03-01" in notes(data)
    assert "“2-Sep”" in notes(read(TINY.replace("g2", "2-Sep")))


def test_sheets(read):
    content = workbook(README=[["Study notes"]], empty=[], data=ROWS)
    proposal = propose(load(content, "book"))
    assert (proposal.layout.sheet, proposal.options["sheet"]) == (
        "data",
        ("README", "empty", "data"),
    )
    twins = workbook(first=ROWS, second=ROWS[:4])
    with pytest.raises(InputError, match="Set sheet to 'first' or 'second'"):
        read(twins)
    assert len(read(twins, sheet="second").features) == 3


def test_labels_on_another_sheet_or_in_merged_cells(read):
    both = workbook(data=[[r[0], *r[2:]] for r in ROWS], design=[r[:2] for r in ROWS])
    assert list(read(both, both).labels) == list("AABB")
    assert list(read(workbook(merge=["B2:B3", "B4:B5"], data=ROWS)).labels) == list("AABB")


def test_numbers_stored_as_text_join_real_ones(read):
    content = workbook(data=[*ROWS[:3], ["s3", "B", "8,5", 9.25], ["s4", "B", "1.009,5", "n/a"]])
    np.testing.assert_array_equal(read(content).features[2:], [[8.5, 9.25], [1009.5, np.nan]])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1,234.5\t2,000", [1234.5, 2000]),
        ("1.234,5\t2.000", [1234.5, 2000]),
        ("1 234,5\t−3", [1234.5, -3]),
        ("1'234.5\t50%", [1234.5, 0.5]),
        ("#N/A\t-Inf", [np.nan, np.nan]),
    ],
)
def test_spellings_of_numbers(read, cells, numbers):
    data = read(TINY.replace(",", "\t") + f"s5\tB\t{cells}\n")
    np.testing.assert_array_equal(data.features.loc["s5"], numbers)


@pytest.mark.parametrize(
    ("content", "argument", "choice", "total"),
    [
        (TINY.replace(",", "\t").replace("8", "8,125"), "decimal", ",", 40.25),
        (TINY.replace(",", ";").replace("8", "8.125"), "decimal", ",", 16274),
        (TINY.replace(",", "\t").replace("8", "8.125").replace("9", "900"), "decimal", ",", 18056),
        (",a,b\nu,1,2\nv,3,5\nw,4,4\n", "samples_in", "columns", 19),
        (TINY.replace("1,2\n", "<LOD,2\n"), "missing", ("<LOD",), 39),
        ("id,arm,organ,a,b\nu,X,L,1,2\nv,X,R,2,1\nw,Y,L,8,9\nx,Y,R,9,8\n", "label", "organ", 40),
    ],
)
def test_an_ambiguity_is_a_question(read, content, argument, choice, total):
    (question,) = propose(load(content.encode(), "file")).questions
    assert question.argument == argument
    assert choice in question.choices
    with pytest.raises(InputError, match=f"Set {argument} to"):
        read(content)
    assert read(content, **{argument: choice}).features.sum().sum() == total


def test_names_stay_as_written_and_unique(read):
    data = read('id,class,=1+1,"a,""b""",g,g\n007,A,1,2,3,4\n1.10,A,2,1,4,3\n1.1,B,5,5,6,6\n')
    assert list(data.features.index) == ["007", "1.10", "1.1"]
    assert list(data.features) == ["=1+1", 'a,"b"', "g", "g (2)"]


def test_repeated_measurements_share_a_subject(read):
    assert list(read(TINY.replace("s2", "s1")).subjects) == ["s1", "s1", "s3", "s4"]
    visits = "sample,patient,class,a,b\nu,7,A,1,2\nv,7,A,2,1\nw,9,B,8,9\nx,4,B,9,8\n"
    assert (list(read(visits).subjects), list(read(visits).features)) == ([*"7794"], ["a", "b"])
    assert read(visits, subject="").subjects is None


def test_counts_that_match_the_classes_by_chance_stay_features(read):
    counts = pd.DataFrame(np.random.default_rng(1).poisson(0.7, (6, 3000))).add_prefix("g")
    counts["g5"], counts["g6"] = [0, 0, 0, 1, 1, 1], range(6)
    assert read(counts.assign(label=[*"AAABBB"]).to_csv()).features.shape == (6, 3000)


def test_every_part_can_be_corrected(read, study):
    content = study.assign(seq=range(12), MYC=-999).to_csv(index=False)
    assert [(item.name, item.reason) for item in read(content).left_out] == [
        ("seq", "a running number")
    ]
    data = read(content, keep="seq", leave_out="CD4", missing=-999, drop_samples="K31b")
    assert list(data.features)[-2:] == ["AKT1", "seq"]
    assert data.features["MYC"].isna().all()
    assert data.features.index[0] == "K32b"
    assert read(content, label="").labels.isna().all()
    assert read("a,b,c,d\n" + TINY, skip_rows=1).layout.header == 2
    with pytest.raises(InputError, match=r"label cannot be 'klass'.*'class'"):
        read(content, label="klass")


def test_a_decimal_mark_is_found_wherever_it_first_appears(read):
    zeros = pd.DataFrame(np.zeros((300, 40), int)).add_prefix("g").assign(label=[*"AB"] * 150)
    zeros = zeros.astype({"g35": object})
    zeros.loc[101, "g35"] = "2,5"
    assert read(zeros.to_csv(sep=";")).features.sum().sum() == 2.5


def test_a_bare_matrix_takes_its_orientation_from_its_labels(read):
    matrix = "1.5,2,7\n2.5,1,3\n8.5,9,4\n9.5,8,1\n"
    assert read(matrix, "1\n1\n2\n2\n").features.shape == (4, 3)
    assert read(matrix, "0\n0\n1\n").features.shape == (3, 4)


def test_a_correction_reuses_the_parsed_grid():
    source = load(TINY.encode(), "file")
    first = propose(source)
    assert propose(source, corrections=first.layout).grid is first.grid
    assert [first.grid.row(at)[:3] for at in (0, 1)] == [ROWS[0][:3], ["s1", "A", "1"]]
    assert apply(propose(source, corrections=Layout(label="g1"))).labels["s3"] == "8"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TINY[:-3], "cut short"),
        (TINY.replace("2,1\n", "2,1,5\n"), "Row 3 has more cells"),
        (TINY.replace("g1", "1,6-glucose"), "header has more cells"),
        (TINY.replace("s3", '"s3'), "never closed"),
        ("#1.2\n3\t2\nName\tDescription\ta\tb\ng\tna\t1\t2\n", "announces 3 features"),
        ("", "empty"),
        ("Dear all,\nthe data follow soon.\n", "No table of numbers"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "labels",
    [
        "sample,class\nP-3,B\nP-1,A\nP-4,B\nP-2,A\n",
        "P.4\tB\nP.9\tC\nP.3\tB\nP.2\tA\nP.1\tA\n",
        "Design\n\nfile;sex;Group\np04.CEL;m;B\np03.CEL;f;B\np02.CEL;m;A\np01.CEL;f;A\n",
        ",id,kind\n0,P.2,A\n1,P.1,A\n2,P.4,B\n3,P.3,B\n",
        '"x"\n"P.3" "B"\n"P.1" "A"\n"P.2" "A"\n"P.4" "B"\n',
        "sample,P.4,P.3,P.2,P.1\nclass,B,B,A,A\n",
        "A\nA\nB\nB\n",
        "A,A,B,B",
        "kind\nA\nA\nB\nB\n",
        ",0\n0,A\n1,A\n2,B\n3,B\n",
        "4 2 1\n# B A\nA A B B\n",
        "4 2 1\n# B A\n1 1 0 0\n",
        "4 2 1\n# A B\n1 1 2 2\n",
    ],
)
def test_label_files(read, labels):
    data = read(UNLABELLED, labels)
    assert data.labels.to_dict() == {"P.1": "A", "P.2": "A", "P.3": "B", "P.4": "B"}
    assert read(UNLABELLED, labels, **data.layout.arguments()).labels.equals(data.labels)


def test_a_cls_name_may_hold_a_blank(read):
    data = read(UNLABELLED, "4\t2\t1\n# Breast cancer\tNormal\n0\t0\t1\t1\n")
    assert list(data.labels) == ["Breast cancer"] * 2 + ["Normal"] * 2


def test_a_blank_after_each_comma_is_no_separator(read):
    content = "id, class, a, b\n" + "".join(
        f"s{n}, {'AB'[n % 2]}, {n}.125, 1.375\n" for n in range(1, 9)
    )
    assert read(content).features.sum().tolist() == [37, 11]


def test_an_empty_class_column_is_no_feature(read):
    assert list(read("id,class,a,b\nu,,1,2\nv,NA,2,1\n", samples_in="rows").features) == ["a", "b"]


def test_a_join_says_what_it_did(read):
    data = read(UNLABELLED, "sample,class\nP-1,Stage 1\nP.2,Stage 1\nP.3,Stage 2\nQ,Stage 2\n")
    assert data.class_counts == {"Stage 1": 2, "Stage 2": 1}
    assert all(part in notes(data) for part in ("P.1 = P-1", "no class: “P.4”", "data: “Q”"))
    cls = "4 2 1\n# WT KO\n1 1 0 0\n"
    assert "KO to “P.1” and “P.2”" in notes(read(UNLABELLED, cls))
    assert read(UNLABELLED, cls, cls_order="appearance").labels["P.1"] == "WT"


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("sample,class\nu,A\nv,A\nw,B\nx,B\n", "No sample id.*“P.1”.*“u”"),
        ("sample,class\n1,A\n2,A\n3,B\n4,B\n", "No sample id"),
        ("class\nA\nA\nB\n", "3 labels for 4 samples"),
        ("A\nA\nB\nB\nB\n", "5 labels for 4 samples"),
        ("sample,class\nP.1,A\nP.1,B\nP.3,B\n", "“P.1” twice"),
        ("4 2 1\n# A B\n0 0 1\n", "announces 4"),
        ("4 2 1\n# Breast cancer Normal\n0 0 1 1\n", "announces 2 classes but names 3"),
    ],
)
def test_labels_that_do_not_fit_are_refused(read, labels, message):
    with pytest.raises(InputError, match=message):
        read(UNLABELLED, labels)


def test_new_samples_are_matched_by_name(read):
    training = read(TINY)
    matched = match_features(read("id,g2,g9,g1\nn1,20,90,10\n"), training)
    assert matched.features.to_dict("index") == {"n1": {"g1": 10, "g2": 20}}
    assert matched.labels.isna().all()
    assert "“g9”" in notes(matched)
    partial = read("id,g1,G2\nn1,10,20\n")
    with pytest.raises(InputError, match=r"lack 1 of 2 features: “g2”.*“G2”"):
        match_features(partial, training)
    assert match_features(partial, training, allow_absent=True).features["g2"].isna().all()


def test_unnamed_features_are_matched_by_position(read):
    training = read(TINY.partition("\n")[2])
    matched = match_features(read("1.5,2.5\n3.5,4.5\n", samples_in="rows"), training)
    assert matched.features.to_dict("list") == {"column 3": [1.5, 3.5], "column 4": [2.5, 4.5]}
    with pytest.raises(InputError, match="3 features, not 2"):
        match_features(read("1.5,2.5,3.5\n", samples_in="rows"), training)


def test_training_features_settle_how_new_samples_lie():
    source = load(b",u,v,w\nMYC,1,2,3\nAKT,4.5,5,7\n", "new")
    data = apply(propose(source, feature_names=["AKT", "MYC"]))
    assert data.features["MYC"].to_dict() == {"u": 1, "v": 2, "w": 3}
