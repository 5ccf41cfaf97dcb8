"""Tables with one value in each row."""

import numpy as np
import pandas as pd
import pytest

from hdviz.errors import InputError
from tests.data.writing import CLASSES, DESIGN, GENES, IDS, VALUES, assert_study, other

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
