"""Tables with one value in each row."""

import numpy as np
import pandas as pd
import pytest

from hdviz.data.formats import cells, source
from hdviz.errors import InputError
from tests.data.writing import CLASSES, DESIGN, GENES, IDS, VALUES, assert_study, codes, other

LONG = pd.DataFrame(
    {
        "sample": np.tile(IDS, 30),
        "group": np.tile(CLASSES, 30),
        "gene": np.repeat(GENES, 8),
        "value": VALUES.ravel(),
    }
)
NOISE, EACH_FEATURE = other(1).ravel(), np.repeat(other(2)[:, 0], 8)


def called(*names):
    return LONG.set_axis(names, axis=1)


SAVED = {
    "tidy": LONG,
    "by sample": LONG.iloc[np.argsort(np.tile(range(8), 30), kind="stable")],
    "melted": called("id", "class", "variable", "value"),
    "other words for the value": called("Patient", "Diagnosis", "Analyte", "pg/mL"),
    "numbered samples": LONG.assign(sample=np.tile(np.arange(101, 109), 30)),
    "wavelengths": called("sample", "class", "wavelength", "absorbance").assign(
        wavelength=np.repeat(np.arange(400.5, 430), 8)
    ),
    "Olink": called("SampleID", "Treatment", "Assay", "NPX").assign(
        Index=np.tile(range(8), 30),
        OlinkID="OID" + LONG["gene"],
        LOD=EACH_FEATURE,
        Count=NOISE.astype(int),
        PCNormalizedNPX=NOISE,
        QC_Warning=np.tile(["Pass"] * 6 + ["Warning"] * 2, 30),
    ),
    "Spectronaut": called("R.FileName", "R.Condition", "PG.ProteinGroups", "PG.Quantity").assign(
        **{"PG.Qvalue": NOISE}
    ),
    "DIA-NN": pd.concat(
        called("Run", "Condition", "Protein.Group", "PG.MaxLFQ").assign(
            **{"Precursor.Id": LONG["gene"] + charge, "Precursor.Quantity": NOISE + len(charge)}
        )
        for charge in ("2", "33")
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_long_table_is_pivoted(read, way):
    content = SAVED[way].to_csv(index=False)
    data = read(content)
    assert_study(data)
    assert data.layout.shape == "long"
    assert read(content, **data.layout.arguments()).features.equals(data.features)


def test_absent_rows_are_missing_and_labels_may_be_apart(read):
    content = LONG.drop(columns="group", index=9).to_csv() + "Total,,,5\n"
    values = VALUES.copy()
    values[1, 1] = np.nan
    assert_study(read(content, DESIGN.to_csv(index=False)), values)


def test_visits_are_samples_of_one_subject(read):
    visits = pd.concat([LONG.assign(day="d0"), LONG.assign(day="d7", value=NOISE)])
    data = read(visits.to_csv(index=False))
    np.testing.assert_array_equal(data.features, np.vstack([VALUES.T, other(1).T]))
    assert (list(data.subjects), list(data.labels)) == (IDS * 2, CLASSES * 2)
    with pytest.raises(InputError) as raised:
        read(visits.drop(columns="day").to_csv(index=False))
    assert raised.value.code == "repeated_values"


def test_what_the_headings_leave_open_is_asked(read):
    content = called("Probe Nr", "Gruppe", "Stoff", "Wert").drop(columns="Gruppe")
    content = content.rename(columns={"Probe Nr": "Tier"}).to_csv(index=False)
    with pytest.raises(InputError, match="Set feature_id to"):
        read(content)
    assert_study(read(content, feature_id="Stoff"), VALUES, None)
    two = LONG.rename(columns={"value": "a"}).assign(b=NOISE).to_csv(index=False)
    with pytest.raises(
        InputError, match=r"Set shape to 'long' or 'wide'.*Set measure to 'a' or 'b'"
    ):
        read(two)
    assert_study(read(two, shape="long", measure="a"))
    assert read(two, shape="wide", samples_in="rows", label="group").features.shape == (240, 2)
    with pytest.raises(InputError, match="“<LOD”"):
        read(LONG.to_csv(index=False).replace(str(VALUES[2, 2]), "<LOD"))


def test_a_crossed_design_in_a_wide_table_is_not_long(read):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 6))).add_prefix("f")
    design = {
        "patient": np.repeat([*"abcdefghij"], 4),
        "visit": [*"wxyz"] * 10,
        "class": [*"AB"] * 20,
    }
    data = read(frame.assign(**design).to_csv(index=False))
    assert (data.features.shape, data.subjects.nunique()) == ((40, 6), 10)


def sparse(names, values):
    rng = np.random.default_rng(2)
    pairs = [
        (f"s{n}", "AB"[n % 2], f"g{at}") for n in range(20) for at in rng.choice(3000, 40, False)
    ]
    return pd.DataFrame(pairs, columns=names[:3]).assign(**{names[3]: values(rng)})


@pytest.mark.parametrize(
    ("names", "whole", "answers", "gap"),
    [
        (["sample", "class", "gene", "count"], True, {}, 0),
        (["Run", "Condition", "Protein", "Intensity"], False, {}, np.nan),
        (["sample_id", "group", "taxon", "abundance"], False, {"gaps": "zeros"}, 0),
        (["sample", "class", "KO", "reads"], True, {"shape": "long"}, 0),
    ],
)
def test_a_sparse_table_is_read(read, names, whole, answers, gap):
    frame = sparse(names, lambda rng: rng.integers(1, 500, 800) / (1 if whole else 7))
    right = frame.pivot(index=names[0], columns=names[2], values=names[3]).fillna(gap)
    for argument in answers:
        with pytest.raises(InputError, match=f"Set {argument} to"):
            read(frame.to_csv(index=False))
    data = read(frame.to_csv(index=False), **answers)
    np.testing.assert_allclose(data.features.loc[right.index, right.columns], right)
    assert data.features.shape == right.shape
    assert read(frame.to_csv(index=False), **data.layout.arguments()).features.equals(data.features)


def test_a_single_sample_may_be_long(read):
    data = read(LONG[LONG["sample"] == IDS[0]].to_csv(index=False))
    np.testing.assert_array_equal(data.features, VALUES.T[:1])


@pytest.mark.parametrize("way", ["tidy", "by sample"])
def test_a_table_that_is_cut_short_says_so(read, way):
    assert "cut_short" in codes(read(SAVED[way][:-11].to_csv(index=False)))
    assert "cut_short" not in codes(read(SAVED[way].to_csv(index=False)))
    with pytest.raises(InputError, match="cut short"):
        read(SAVED[way].to_csv(index=False).rpartition(",")[0][:-1])


@pytest.mark.parametrize("wider", ["Protein.Group", "Eiweiss"])
def test_features_do_not_copy_each_other(read, wider):
    parts = [
        LONG.assign(peptide=LONG["gene"] + end).rename(columns={"gene": wider}) for end in "KR"
    ]
    assert_study(read(pd.concat(parts)[["sample", "peptide", wider, "group", "value"]].to_csv()))


@pytest.mark.parametrize("control", ["CONTROL_SAMPLE_AS 1", "bridge"])
def test_a_control_on_every_plate_splits_no_sample(read, control):
    panel = np.where(LONG["gene"].isin(GENES[:15]), "Heart", "Immune")
    study = LONG.assign(Panel=panel, PlateID=panel + np.tile(["1", "2"], 120))
    twice = study[study["sample"].isin(IDS[:2])].assign(sample=control, group="")
    data = read(pd.concat([study, twice]).to_csv(index=False))
    np.testing.assert_array_equal(data.features[:8], VALUES.T)
    assert len(data.features) == (10 if control == "bridge" else 8)
    assert list(data.batches[:2]) == ["Heart1 + Immune1", "Heart2 + Immune2"]


@pytest.mark.parametrize("way", SAVED)
def test_a_table_that_is_read_in_pieces_is_the_same(read, monkeypatch, way):
    content = "A title\n\n" + SAVED[way].to_csv(index=False) + "\nTotal\n"
    whole = read(content)
    monkeypatch.setattr(source, "_MANY_ROWS", 10)
    monkeypatch.setattr(cells, "BLOCK_BYTES", 6000)
    monkeypatch.setattr(source.Source, "grid", None)
    pieces = read(content)
    assert (pieces.layout, pieces.notes) == (whole.layout, whole.notes)
    assert pieces.features.equals(whole.features)
    assert pieces.covariates.equals(whole.covariates)


def test_a_peptide_and_its_charge_name_a_feature(read):
    frame = called("Run", "Condition", "PeptideSequence", "Intensity").assign(PrecursorCharge=2)
    both = pd.concat([frame, frame.assign(PrecursorCharge=3, Intensity=NOISE)])
    data = read(both.assign(ProteinName=both["PeptideSequence"].str[:3]).to_csv(index=False))
    np.testing.assert_array_equal(data.features, np.hstack([VALUES.T, other(1).T]))


def test_a_class_that_is_mistyped_or_left_blank_in_some_rows_is_not_lost(read):
    for groups, noted in [(["wt"], True), ([""] * 100, False)]:
        frame = LONG.assign(group=[*groups, *LONG["group"][len(groups) :]])
        assert_study(data := read(frame.to_csv(index=False)))
        assert ("differing_rows" in codes(data)) == noted
    assert_study(read(LONG.assign(group=LONG["gene"].str[:3]).to_csv(index=False)), VALUES, None)


def test_hundreds_of_samples_of_one_feature_are_asked_about(read):
    content = sparse(["Tier", "Gruppe", "Stoff", "Wert"], lambda rng: rng.normal(size=800)).to_csv(
        index=False
    )
    with pytest.raises(InputError, match="Set shape to"):
        read(content)
    assert len(read(content, feature_id="Stoff").features) == 20
