"""New samples are read as the training data were, by a model that was saved too."""

import io

import numpy as np
import pandas as pd
import pytest

import hdviz
from tests.data.formats.test_containers import h5ad
from tests.data.inference.test_exports import maxquant
from tests.data.inference.test_fields import CLASSES, DECIMALS, IDS, saved
from tests.data.inference.test_long import sparse
from tests.data.writing import DESIGN, other


def read(content, *labels, **corrections):
    content = content.encode() if isinstance(content, str) else content
    return hdviz.read_dataset(io.BytesIO(content), *labels, **corrections)


def kept(data, **settings):
    model = hdviz.DistanceClassifier(**settings).fit(data.features, data.labels)
    hdviz.save_model(model, file := io.BytesIO())
    return hdviz.load_model(io.BytesIO(file.getvalue()))


def scores(model, new):
    return hdviz.predict(model, new).scores


@pytest.mark.parametrize(
    ("content", "labels", "choice"),
    [
        (maxquant(other(9)), [DESIGN], {"measure": "Intensity"}),
        (h5ad(), [], {"sheet": "layers/doubled"}),
    ],
    ids=["measure", "layer"],
)
def test_a_model_remembers_what_was_measured(content, labels, choice):
    data = read(content, *labels, **choice)
    model, other_kind = kept(data), read(content)
    for use in (
        lambda: hdviz.predict(model, other_kind),
        lambda: model.predict(other_kind.features),
        lambda: hdviz.match_features(other_kind, data),
    ):
        with pytest.raises(hdviz.InputError) as raised:
            use()
        assert (raised.value.code, raised.value.argument) == ("other_measure", *choice)
    np.testing.assert_array_equal(
        scores(model, read(content, **model.reading_)), scores(model, data)
    )


def test_repeated_names_in_another_order_are_refused():
    values = DECIMALS.rename(columns={"w5": "w4"})
    data = read(saved({"sample": IDS, "class": CLASSES}, values=values))
    model, turned = kept(data), read(saved({"sample": IDS}, values=values.iloc[:, ::-1]))
    for new in (turned, turned.features, values.iloc[:, ::-1]):
        with pytest.raises(hdviz.InputError, match=r"share a name \(“w4”"):
            hdviz.predict(model, new)
    with pytest.raises(hdviz.InputError, match="share a name"):
        hdviz.match_features(turned, data)
    same_order = read(saved({"sample": IDS, "w99": 0.5}, values=values))
    for new in (same_order, values, data.features.iloc[:, ::-1]):
        np.testing.assert_array_equal(scores(model, new), scores(model, data))


@pytest.mark.parametrize("cells", [np.arange(24) * 7 + 1000, [0, 1] * 12, [3] * 24])
@pytest.mark.parametrize("name", ["dose", "index"])
@pytest.mark.parametrize("first", [True, False])
def test_a_feature_of_the_model_is_no_id_or_class(cells, name, first):
    field = {name: cells}
    data = read(saved({"sample": IDS, "class": CLASSES} | field), keep=name)
    new = read(saved(field) if first else saved({}, field))
    model, matched = kept(data), hdviz.match_features(new, data)
    np.testing.assert_array_equal(scores(model, new), scores(model, data))
    np.testing.assert_array_equal(matched.features, data.features)
    assert (matched.labels.count(), matched.subjects) == (0, None)


def test_what_a_sparse_table_leaves_out_is_zero_in_new_samples_too():
    frame = sparse(["sample", "class", "gene", "count"], lambda rng: rng.integers(1, 500, 800))
    data = read(frame.to_csv(index=False))
    model = kept(data)
    for count in (1, 3):
        new = read(frame[: 40 * count].to_csv(index=False))
        np.testing.assert_allclose(scores(model, new), scores(model, data.features[:count]))
    with pytest.raises(hdviz.InputError, match="lack"):
        hdviz.predict(
            model, pd.DataFrame(data.features.to_numpy()[:, :5], columns=data.features.columns[:5])
        )
