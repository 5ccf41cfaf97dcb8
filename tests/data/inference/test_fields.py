"""What is a feature, and what is a code, a subject, a batch or a class."""

import numpy as np
import pandas as pd
import pytest

import hdviz
from hdviz.errors import InputError
from tests.data.writing import codes

RNG = np.random.default_rng(1)
DECIMALS = pd.DataFrame(RNG.normal(5, 1, (24, 40)).round(3)).add_prefix("w")
COUNTS = pd.DataFrame(RNG.poisson(200, (24, 40))).add_prefix("w")
CLASSES = ["oak"] * 12 + ["ash"] * 12
CODES = np.sort(RNG.choice(9000, 24, replace=False)) + 1000
THRICE = np.repeat(CODES[::3], 3)
IDS = [f"s{number}" for number in range(24)]


def saved(before, after=(), values=DECIMALS):
    return pd.concat([pd.DataFrame(before), values, pd.DataFrame(after)], axis=1).to_csv(
        index=False
    )


@pytest.mark.parametrize("name", ["Baum", "tube", "TreeID", "x7"])
@pytest.mark.parametrize(("cells", "subjects"), [(CODES, 24), (THRICE, 8)])
def test_a_specimen_code_is_no_feature_wherever_it_stands(read, name, cells, subjects):
    code, label, ids = {name: cells}, {"class": CLASSES}, {"sample": IDS}
    frame = DECIMALS.assign(**label).set_axis(pd.Index(cells, name=name))
    sideways = pd.DataFrame(ids | label | code).join(DECIMALS).T.to_csv(header=False)
    for content in [
        saved(code | label),
        saved(label | code),
        saved(ids | label, code),
        saved(code, label),
        sideways,
        frame.to_parquet(),
        COUNTS.assign(**label).set_axis(frame.index).to_parquet(),
    ]:
        data = read(content)
        assert list(data.features) == list(DECIMALS)
        assert list(data.labels) == CLASSES
        assert (24 if data.subjects is None else data.subjects.nunique()) == subjects


def test_whole_numbers_that_name_no_specimen_make_no_subjects(read):
    about = {"age": THRICE % 50, "dose": [1, 2, 5, 10] * 6, "replicate": [1, 2, 3] * 8}
    about["tau [ng/L]"] = [CODES[1], *CODES[1:]]
    data = read(saved({"sample": IDS, "class": CLASSES} | about))
    assert (list(data.features), data.subjects) == (list(DECIMALS), None)
    assert "codes" in codes(data)
    assert "age" in read(saved({"class": CLASSES} | about), keep="age").features


@pytest.mark.parametrize("values", [COUNTS, DECIMALS], ids=["counts", "decimals"])
def test_a_field_in_the_midst_of_the_features_is_a_feature(read, values):
    odd = {
        "IDS": THRICE,
        "ID": CODES,
        "PATIENT": THRICE,
        "rare": [1] * 12 + [0] * 12,
        "n": range(24),
    }
    frame = pd.concat([values.iloc[:, :20], pd.DataFrame(odd), values.iloc[:, 20:]], axis=1)
    data = read(saved({"sample": IDS, "class": CLASSES}, values=frame))
    assert (list(data.features), data.subjects) == (list(frame), None)


def test_genes_at_the_ends_of_a_count_table_are_features(read):
    frame = pd.concat([pd.DataFrame({"IDS": THRICE}), COUNTS], axis=1)
    frame = frame.assign(rare=[1] * 12 + [0] * 12).set_axis(IDS)
    data = read(
        frame.T.rename_axis("gene").to_csv(), pd.Series(CLASSES, IDS, name="class").to_csv()
    )
    assert (list(data.features), data.subjects) == (list(frame), None)


def test_a_rare_gene_at_the_end_of_a_table_of_logarithms_is_a_feature(read):
    logs = np.log2(1 + pd.DataFrame(RNG.poisson(RNG.lognormal(0, 2.5, 300), (24, 300)))).round(3)
    logs = logs.add_prefix("w").assign(w0=0, w299=[0] * 21 + [1] * 3)
    assert read(saved({"sample": IDS, "class": CLASSES}, values=logs)).features.shape == (24, 300)


@pytest.mark.parametrize("name", ["batch", "Plate ID", "_collection site", "Centre", "cohort"])
def test_a_batch_is_proposed_from_either_file(read, name):
    about = {"sample": IDS, "group": CLASSES, name: [1, 2, 3] * 8}
    alone, labels = saved({"sample": IDS}), pd.DataFrame(about)[::-1].to_csv(index=False)
    for data in (read(saved(about)), read(alone, labels), read(saved(about, values=COUNTS))):
        assert (list(data.batches), list(data.features)) == ([*"123"] * 8, list(DECIMALS))
    assert read(saved(about), batch="").batches is None


def test_any_field_can_be_the_batch(read):
    content = saved({"class": CLASSES, "tumour site": ["lung", "skin", "NA"] * 8})
    assert read(content).batches is None
    assert list(read(content, batch="tumour site").batches.fillna("")[:3]) == ["lung", "skin", ""]


def test_spellings_of_a_class(read):
    def counts(classes, **corrections):
        return read(saved({"class": classes}), **corrections).class_counts

    typed = ["Oak", "ｏａｋ", " oak ", *CLASSES[3:]]
    assert counts(typed) == {"ash": 12, "oak": 12}
    assert "class_case" in codes(read(saved({"class": typed})))
    assert len(counts(typed, class_case="different")) == 4
    for meant in ([*"aA"] * 12, ["AA"] * 14 + ["Aa"] * 7 + ["aa"] * 3):
        with pytest.raises(InputError, match="Set class_case to 'same' or 'different'"):
            counts(meant)
        assert counts(meant, class_case="different").keys() == set(meant)


def test_control_runs_are_no_class(read):
    kinds = ["Sample"] * 20 + ["Pooled QC"] * 3 + ["blank"]
    for about in [
        {"class": CLASSES[:20] + kinds[20:]},
        {"Sample type": kinds, "Group": CLASSES[:20] + [""] * 4},
        {"id": [*IDS[:20], "QC1", "QC2", "QC_3", "Blank"], "class": CLASSES[:20] + [""] * 4},
    ]:
        data = read(saved(about))
        assert (len(data.labels), data.class_counts) == (20, {"ash": 8, "oak": 12})
        assert "control_runs" in codes(data)
    assert read(saved({"class": ["blank", "drug"] * 12})).class_counts == {"blank": 12, "drug": 12}


def test_a_heading_that_is_also_a_value_stays_a_heading(read):
    labels = pd.DataFrame({"Probe": IDS, "smoker": ["smoker", "never"] * 12})
    for file in (labels, labels.assign(kind=CLASSES)):
        data = read(saved({"sample": IDS}), file.to_csv(index=False), label="smoker")
        assert data.class_counts == {"never": 12, "smoker": 12}


def test_new_samples_take_the_marks_of_the_training_file(read):
    training = read(saved({"class": CLASSES}), missing=["-999", "<LOD"])
    new = DECIMALS.iloc[:2, ::-1].copy()
    new.loc[1, "w3"] = -999
    matched = hdviz.match_features(hdviz.read_dataset(new, samples_in="rows"), training)
    assert np.argwhere(matched.features.isna()).tolist() == [[1, 3]]
    by_name = hdviz.match_features(hdviz.read_dataset(new, samples_in="rows"), ["w3", "w1"])
    assert by_name.features.to_numpy().tolist() == new[["w3", "w1"]].to_numpy().tolist()


def test_zero_as_a_mark_spares_a_class_called_zero(read):
    data = read(saved({"class": [0, 1] * 12}, values=DECIMALS.assign(w5=0)), missing=0)
    assert (data.class_counts, data.features["w5"].count()) == ({"0": 12, "1": 12}, 0)
