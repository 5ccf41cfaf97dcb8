"""What describes the samples must not pass for features, or for independent samples."""

import numpy as np
import pandas as pd
import pytest

from hdviz.data.inference.labels.groups import STEM
from tests.data.inference.test_fields import CLASSES, COUNTS, DECIMALS, IDS, saved
from tests.data.writing import codes

ABOUT = {"sample": IDS, "group": CLASSES}
RECODED = [1] * 12 + [2] * 12
FRACTIONS = np.linspace(0.51, 1.49, 24)


def design(**more):
    return pd.DataFrame(ABOUT | more).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("USUBJID", [f"P{i % 8}" for i in range(24)]),
        ("rat", [i // 3 for i in range(24)]),
        ("cell_line", [*"ABCDEFGH"] * 3),
        ("Tier", [f"m{i // 3}" for i in range(24)]),
        ("BioReplicate", [f"m{i // 3}" for i in range(24)]),
    ],
)
def test_a_subject_is_found_in_either_file(read, name, cells):
    apart = read(saved({"sample": IDS}), design(**{name: cells}))
    for data in (apart, read(saved(ABOUT | {name: cells}, values=COUNTS))):
        assert data.subjects.nunique() == 8


def test_other_fields_of_a_label_file_make_no_subjects(read):
    others = {"age": np.arange(24) // 2, "pH": np.arange(24) // 2 + 0.5, "bio rep": [*"1234"] * 6}
    assert read(saved({"sample": IDS}), design(**others)).subjects is None


@pytest.mark.parametrize("form", ["P{}_rep{}", "P{}-{}"])
@pytest.mark.parametrize(
    ("each", "subjects", "noted"), [(3, 8, True), (6, 0, True), (12, 0, False)]
)
def test_replicates_are_one_subject_only_if_a_class_keeps_several(
    read, form, each, subjects, noted
):
    ids = [form.format(*divmod(i, each)) for i in range(24)]
    content = saved({"id": ids, "class": CLASSES, "replicate": np.arange(24) % each})
    data = read(content)
    assert (0 if data.subjects is None else data.subjects.nunique()) == subjects
    assert ("replicate_ids" in codes(data)) == noted
    assert read(content, subject=STEM).subjects.nunique() == 24 // each
    assert read(content, subject="").subjects is None


@pytest.mark.parametrize(
    "name", ["seq_batch", "RNA batch", "Batch_RNA", "run_id", "Plex", "flowcell", "Slide", "Study"]
)
def test_a_batch_is_known_by_a_word_of_its_heading(read, name):
    data = read(saved(ABOUT | {name: [1, 2, 3] * 8}, values=COUNTS))
    assert (list(data.batches), list(data.features)) == ([*"123"] * 8, list(COUNTS))


def test_what_only_sounds_like_a_batch_is_none(read):
    about = {name: [*"abc"] * 8 for name in ("platelets", "complex", "plate row", "study arm")}
    assert read(saved(ABOUT | about | {"Run": [f"SRR{i}" for i in range(24)]})).batches is None


def test_a_recoding_behind_other_fields_is_left_out_or_named(read):
    data = read(
        saved({"sample": IDS, "a": 0, "b": [0, 5] * 12, "c": RECODED}, values=COUNTS), design()
    )
    assert list(data.features) == ["a", "b", *COUNTS]
    data = read(saved(ABOUT, values=COUNTS.assign(w20=RECODED)))
    assert "w20" in data.features
    assert "recodings" in codes(data)


def test_measurements_of_the_samples_are_no_features(read):
    about = {"purity": FRACTIONS, "lib.size": np.arange(24) ** 2, "norm.factors": FRACTIONS}
    for values, more in [(COUNTS, about), (DECIMALS, {"OS_months": FRACTIONS})]:
        data = read(saved(ABOUT | more, values=values))
        assert list(data.features) == list(values)
        assert "descriptions" in codes(data)
    data = read(saved(ABOUT | {"CRP": FRACTIONS, "RIN": FRACTIONS}))
    assert "“CRP” and “RIN”" in str(data.notes[-1])


def test_the_bookkeeping_of_plink_mothur_and_humann_is_left_out(read):
    plink = {"FID": IDS, "IID": IDS, "PAT": 0, "MAT": 0, "SEX": [1, 2] * 12, "PHENOTYPE": RECODED}
    humann = {"id": IDS, "UNMAPPED": FRACTIONS, "UNINTEGRATED|g__Blautia": FRACTIONS}
    for content in [
        saved(plink, values=COUNTS),
        saved({"label": 0.03, "Group": IDS, "numOtus": 40}, values=COUNTS),
        pd.DataFrame(humann).join(DECIMALS).T.to_csv(header=False),
    ]:
        assert list(read(content, design()).features) == list(COUNTS)
