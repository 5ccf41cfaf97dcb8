"""What describes the samples is kept as covariates, from either file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hdviz
from tests.data.inference.test_fields import CLASSES, COUNTS, DECIMALS, IDS, saved

ABOUT = pd.DataFrame(
    {
        "age": [31.0, 58, np.nan, 44] * 6,
        "sex": [*"FMM"] * 8,
        "injection_order": np.arange(1.0, 25),
        "RIN": np.linspace(6.25, 12, 24),
    },
    IDS,
)
OTHERS = {
    "sample": IDS,
    "class": CLASSES,
    "patient": np.arange(24) // 2,
    "batch": [1, 2] * 12,
    "file": [f"{name}.raw" for name in IDS],
    "sick": [0] * 12 + [1] * 12,
    "tissue": "liver",
}


@pytest.mark.parametrize("values", [DECIMALS, COUNTS], ids=["decimals", "counts"])
@pytest.mark.parametrize("marks", [{}, {"sep": ";", "decimal": ","}], ids=["point", "comma"])
def test_covariates_come_from_either_file(read, values, marks):
    design = pd.DataFrame(OTHERS).join(ABOUT.reset_index(drop=True))
    apart = saved({"sample": IDS}, values=values), design[::-1].to_csv(index=False, **marks)
    for data in (read(design.join(values).to_csv(index=False, **marks)), read(*apart)):
        pd.testing.assert_frame_equal(data.covariates, ABOUT, check_names=False)
        assert list(data.features) == list(values)


def test_covariates_follow_the_samples(read):
    content = saved({"sample": IDS, "class": CLASSES, "age": ABOUT["age"].to_numpy()})
    data = read(content, drop_samples="s0")
    assert list(data.covariates.index) == IDS[1:]
    assert list(replace(data, features=data.features[2:4]).covariates["age"]) == [44, 31]
    assert read(content, keep="age").covariates.shape == (24, 0)
    assert read(content, leave_out="age").covariates.shape == (24, 0)


AGES = 30 + 7 * np.arange(24) % 61


def label_file(read, name, cells, order=slice(None), sep=",", **corrections):
    design = pd.DataFrame({"sample": IDS, "class": CLASSES, name: cells})[order]
    return read(saved({"sample": IDS}), design.to_csv(index=False, sep=sep), **corrections)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([f"{x}+" if x > 85 else x for x in AGES], AGES),
        ([f">{x}" if x > 85 else x for x in AGES], AGES),
        ([f"{x} years" for x in AGES], AGES),
        ([f"{x},5 kg" for x in AGES], AGES + 0.5),
        ([f"{20 * x:,}" for x in AGES], 20 * AGES),
        ([f"{10**5 * x:,}" for x in AGES], 10**5 * AGES),
        (["not asked", *AGES[1:]], [np.nan, *AGES[1:]]),
        ([-999, *AGES[1:]], [np.nan, *AGES[1:]]),
        ([-9, *(AGES[1:] - 50)], [-9, *(AGES[1:] - 50)]),
    ],
)
def test_a_number_is_a_covariate_however_it_is_written(read, cells, expected):
    np.testing.assert_array_equal(label_file(read, "stored", cells).covariates["stored"], expected)


def test_a_mark_of_a_missing_value_applies_to_covariates(read):
    data = label_file(read, "age", [777, *AGES[1:]], missing=["777"])
    np.testing.assert_array_equal(data.covariates["age"], [np.nan, *AGES[1:]])


@pytest.mark.parametrize("cells", [["T1", "T2", "T3"] * 8, ["3 days", "3 weeks", "1 day"] * 8])
def test_levels_and_mixed_units_stay_text(read, cells):
    assert list(label_file(read, "visit", cells).covariates["visit"]) == cells


def test_dates_and_named_runs_are_covariates_though_each_sample_has_its_own(read):
    dates = list(pd.date_range("2021-03-01", periods=24, freq="3D").strftime("%d/%m/%Y"))
    assert list(label_file(read, "collected", dates).covariates["collected"]) == dates
    runs = label_file(read, "injection", [f"inj{i}" for i in range(1, 25)])
    assert list(runs.covariates["injection"]) == list(range(1, 25))


def test_a_label_files_running_number_is_a_run_order_only_by_its_name(read):
    backwards, numbers = slice(None, None, -1), range(24, 0, -1)
    assert list(label_file(read, "acq_no", numbers, backwards).covariates) == ["acq_no"]
    data = label_file(read, "line", numbers, backwards)
    assert data.covariates.empty and [item.name for item in data.left_out] == ["line"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Biobank no", 1000 + AGES),
        ("Lab No", 1000 + AGES),
        ("sample_barcode", 1000 + AGES),
        ("candidate_id", 1000 + AGES),
        ("donation", 1000 + np.cumsum(AGES)),
        ("tube", [f"{x}A" for x in AGES]),
        ("last_update_date", ["2020-01-01"] * 12 + ["2020-01-02"] * 12),
        ("comments", ["volunteer"] * 12 + ["biopsy", "surgery"] * 6),
        ("cohort", CLASSES),
    ],
)
def test_ids_remarks_and_the_label_again_explain_nothing(read, name, cells):
    data = label_file(read, name, cells)
    assert data.covariates.empty and data.batches is None
    assert [item.name for item in data.left_out] == [name]


def test_a_count_is_no_id(read):
    assert list(label_file(read, "lesion number", AGES % 5).covariates) == ["lesion number"]


@pytest.mark.parametrize("correction", [{"keep": "age"}, {"first_feature": 3}])
def test_new_samples_keep_what_the_training_file_kept(read, correction):
    content = saved({"sample": IDS, "class": CLASSES, "age": AGES})
    data = read(content, **correction)
    model = hdviz.DistanceClassifier().fit(data.features, data.labels)
    assert list(read(content, **model.reading_).features) == list(data.features)


@pytest.mark.parametrize("ending", ["_rep{}.raw", "_{}.CEL", "_{}.mzML"])
def test_replicates_are_found_under_a_file_extension(read, ending):
    ids = [f"M{i // 3}{ending.format(i % 3 + 1)}" for i in range(24)]
    assert read(saved({"mouse": ids, "class": CLASSES})).subjects.nunique() == 8
