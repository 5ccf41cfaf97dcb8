"""Files that R itself wrote, with r/make.R."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdviz
from hdviz.errors import InputError
from tests.data.formats.test_bad_input import check_sound_or_refused

FOLDER = Path(__file__).with_name("r")
X = (np.arange(1, 73) / 4 + np.arange(1, 73) % 5).reshape(6, 12).T
WORKSPACE = gzip.decompress((FOLDER / "workspace.RData").read_bytes())


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.[rR][dD]*")), ids=lambda file: file.name)
def test_each_file_holds_the_same_study(file):
    data = hdviz.read_dataset(file)
    np.testing.assert_array_equal(data.features, X)
    assert data.labels.to_dict() == {f"s{n + 1}": ["größer", "腫瘍"][n % 2] for n in range(12)}


def test_what_else_a_file_holds_is_listed():
    names = {item.name for item in hdviz.read_dataset(FOLDER / "workspace.RData").left_out}
    assert names == {"f", "fit", "place", *(f"odd.{n}" for n in range(1, 6))}
    assert hdviz.read_dataset(FOLDER / "columns.rds").covariates["day"].iloc[0][:10] == "2024-01-02"


def test_a_file_that_is_cut_short_is_damaged(read):
    for length in range(30, len(WORKSPACE), 97):
        with pytest.raises(InputError, match="damaged"):
            read(WORKSPACE[:length])


@settings(max_examples=60)
@given(st.integers(5, len(WORKSPACE) - 1), st.binary(min_size=1, max_size=1))
def test_a_changed_byte_is_read_or_refused(at, byte):
    check_sound_or_refused(WORKSPACE[:at] + byte + WORKSPACE[at + 1 :])
