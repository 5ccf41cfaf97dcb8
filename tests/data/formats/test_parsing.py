"""The fast parser against the csv module and float(), one cell at a time."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hdviz.data.formats import cells
from hdviz.data.formats.delimited import split_blocks
from hdviz.data.formats.grid import NUMBER

WORDS = st.text('ab1 ,;\t"é\n', max_size=5)
NUMBERS = st.floats(allow_nan=False).map(repr) | st.integers(-999, 999).map(str)
CELLS = NUMBERS | st.sampled_from(["", "NA", "nan", "x1", "1-2", "1e", "1.2.3", ".", "+4", "é.5"])


@settings(max_examples=120)
@given(
    st.lists(st.lists(WORDS, min_size=2, max_size=4), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_splitting_recovers_what_the_csv_module_wrote(rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    blocks = split_blocks(text.getvalue().encode(), separator, width=0)
    grid = cells.grid_from_blocks(blocks, len(rows), ".")
    found = [grid.row(at)[: np.count_nonzero(grid.kinds[at])] for at in range(grid.shape[0])]
    assert found == [[cell.replace("\n", " ").strip() for cell in row] for row in rows]


def slowly(cell):
    try:
        return float(cell)
    except ValueError:
        return np.nan


@settings(max_examples=100)
@given(st.lists(st.lists(CELLS, min_size=1, max_size=9), min_size=1, max_size=9), st.booleans())
def test_numbers_and_words_agree_with_float(rows, commas):
    written = [[cell.replace(".", ",") if commas else cell for cell in row] for row in rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "BLOCK_BYTES", 40)
        grid = cells.grid_from_records(
            map(cells.record, written), len(rows), "," if commas else "."
        )
    for down, row in enumerate(rows):
        expected = np.array([slowly(cell) for cell in row] + [np.nan] * (grid.shape[1] - len(row)))
        np.testing.assert_array_equal(grid.numbers[down], expected)
        np.testing.assert_array_equal(grid.kinds[down] & NUMBER > 0, ~np.isnan(expected))
        words = np.flatnonzero(np.isnan(expected[: len(row)]))
        assert grid.transposed().texts(words, down) == [written[down][at] for at in words]
