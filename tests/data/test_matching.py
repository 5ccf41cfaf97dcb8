"""The one matcher of features, and the one test for a class that is too small."""

import numpy as np
import pandas as pd
import pytest

from hdviz.data.dataset import small_classes
from hdviz.data.layout import Layout
from hdviz.data.matching import match_columns
from hdviz.errors import InputError

NEW = pd.DataFrame([[1, 2, 3, -999]], columns=["g", 7, "g", "h"])


def test_names_are_text_and_repeats_go_by_occurrence_in_the_same_order():
    for wanted in (["g", "7", "g"], ["g", 7, "g (2)"]):
        matched = match_columns(NEW, wanted)
        assert matched.features.to_numpy().tolist() == [[1, 2, 3]]
        assert (list(matched.features), matched.ignored) == (wanted, ("h",))
    with pytest.raises(InputError, match="share a name"):
        match_columns(NEW, ["7", "g", "g"])
    assert match_columns(NEW, ["h", "7"]).features.to_numpy().tolist() == [[-999, 2]]


def test_absent_features_are_an_error_or_missing():
    for allow_absent, argument in [(False, "allow_absent"), (None, "")]:
        with pytest.raises(InputError, match="“z”") as raised:
            match_columns(NEW, ["h", "z"], allow_absent=allow_absent)
        assert (raised.value.code, raised.value.argument) == ("absent_features", argument)
    matched = match_columns(
        NEW, ["g", "h", "z"], allow_absent=True, training=Layout(missing=["-999"])
    )
    np.testing.assert_array_equal(matched.features, [[1, np.nan, np.nan]])
    assert matched.absent == ("z",)


def test_a_class_needs_two_subjects():
    labels = pd.Series(["a", "a", "b", "b", "c", None])
    assert small_classes(labels) == ["c"]
    assert small_classes(labels, [1, 2, 3, 3, 4, 5]) == ["b", "c"]
