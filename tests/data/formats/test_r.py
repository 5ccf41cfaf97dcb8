"""Files that R itself wrote, with r/make.R."""

import gzip
import struct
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


def stored(*parts):
    """An .rds file of whole numbers, and of bytes as they stand."""
    parts = (2, 0x40000, 0x20300, *parts)
    return b"X\n" + b"".join(p if isinstance(p, bytes) else struct.pack(">i", p) for p in parts)


def text(word):
    return 0x40009, len(word), word


@pytest.mark.parametrize("kind", [10, 13, 14, 15, 16, 19, 24])
@pytest.mark.parametrize("length", [-1, -5, 2**31 - 1])
def test_an_absurd_length_is_damage(read, kind, length):
    for content in (
        stored(kind, length, bytes(64)),
        b"A\n2\n262144\n131840\n%d\n%d\n" % (kind, length),
    ):
        with pytest.raises(InputError, match="damaged"):
            read(content)


def test_compact_sequences_count_towards_the_limit(read, monkeypatch):
    monkeypatch.setattr(hdviz.data.limits, "MAX_BYTES", 10**6)
    state = 14, 3, struct.pack(">3d", 10**5, 1, 1)
    sequence = 238, 2, 1, *text(b"compact_intseq"), 254, *state, 254
    with pytest.raises(InputError, match="which is the limit"):
        read(stored(19, 2, *sequence, *sequence))


def test_the_large_whole_numbers_of_fread_keep_their_values(read):
    numbers = [3 * 10**10, -7, -(2**63), 5, 6, 8]
    shape = 0x402, 1, *text(b"dim"), 13, 2, 2, 3
    kind = 0x402, 1, *text(b"class"), 16, 1, *text(b"integer64")
    content = stored(0x30E, 6, struct.pack(">6q", *numbers), *shape, *kind, 254)
    features = read(content, samples_in="rows", header=0).features
    np.testing.assert_array_equal(features, [[3e10, np.nan, 6], [-7, 5, 8]])


def test_a_file_that_was_compressed_again_is_read(read):
    np.testing.assert_array_equal(read(gzip.compress(gzip.compress(WORKSPACE))).features, X)
