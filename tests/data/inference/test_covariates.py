"""What describes the samples is kept as covariates, from either file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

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
