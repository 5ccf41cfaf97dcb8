from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import hdviz
from hdviz.analysis.checks.samples import Samples
from hdviz.data.copies import connected

SHARED = Path(__file__).parents[4] / "shared" / "data"


@pytest.mark.parametrize(
    ("noise", "gain", "kind"), [(0, 1, "copy"), (0.3, 1, "near-copy"), (0, 3, "near-copy")]
)
def test_copies_and_replicates_become_one_subject(noise, gain, kind, draw):
    X, y = draw((16, 16), 400)
    rows = np.array([0, 0, 1, 2, 3, 4, 5])
    again = gain * X[rows] + noise * np.random.default_rng(1).normal(size=(7, 400))
    X, y = np.vstack([X, again]), np.append(y, y[rows])
    samples = Samples.of(X, y)
    assert samples.subjects.tolist() == [*range(32), *rows]
    assert kind in set(samples.copies["kind"]) and len(samples.copies) == 13
    assert [note.code for note in samples.notes] == ["copies"]
    assert samples.settled() is samples
    known = Samples.of(X, y, samples.subjects)
    assert bool(known.notes) == (noise == 0)  # a row that is there twice is always news


def test_copies_with_different_classes_are_pointed_out(draw):
    X, y = draw((6, 6), 30)
    X[y.argmax()] = X[y.argmin()]
    assert "classes differ" in hdviz.check_data(X, y).notes[0]


def test_a_class_that_is_one_sample_copied_is_too_small(draw):
    X, y = draw((3, 10), 30)
    X[y == 0] = X[y == 0][0]
    with pytest.raises(hdviz.InputError, match="once copied rows count as one"):
        hdviz.cross_validate("corrected", X, y)


ORDINARY = {
    "two rounded features": lambda rng: rng.normal(size=(80, 2)).round(1),
    "sparse counts": lambda rng: rng.poisson(0.3, (80, 5)),
    "binary": lambda rng: rng.random((80, 20)) < 0.1,
    "smooth spectra": lambda rng: rng.normal(size=(80, 300)).cumsum(axis=1).cumsum(axis=1),
    "tight clusters": lambda rng: (
        rng.normal(size=(80, 300)) / 100 + np.eye(8, 300)[[*range(8)] * 10]
    ),
    "tight small classes": lambda rng: rng.normal(size=(8, 300)) + 50 * (np.arange(8) % 2)[:, None],
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_data_are_not_merged(kind):
    for seed in range(5):
        X = ORDINARY[kind](np.random.default_rng(seed))
        assert not Samples.of(X, np.arange(len(X)) % 2).repeated


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
@pytest.mark.parametrize(
    "name",
    [
        "studies/khan_train.csv.gz",
        "studies/coffee_ftir.csv.gz",
        "studies/alon.csv.gz",
        "uploads/ftir_three_headers/FTIR_Spectra_olive_oils.csv",
    ],
)
def test_real_studies_get_no_warning(name):
    data = hdviz.read_dataset(SHARED / name)
    assert not hdviz.check_data(data.features, data.labels).notes


def test_the_coffee_spectra_get_no_warning():
    assert not hdviz.check_data(hdviz.load_example("coffee").features).notes


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=15))
def test_groupings_join_as_the_components_of_a_graph(pairs):
    first, second = np.array(pairs).T
    linked = (first[:, None] == first) | (second[:, None] == second)
    found, expected = connected(first, second), connected_components(linked)[1]
    assert (pd.factorize(found)[0] == pd.factorize(expected)[0]).all()


@pytest.mark.parametrize(("specimens", "each"), [(8, 7), (6, 20)])
def test_many_replicates_reach_the_headline_until_their_subjects_are_given(specimens, each):
    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(specimens), each)
    X = rng.normal(size=(specimens, 300))[subjects] + 0.3 * rng.normal(size=(len(subjects), 300))
    result = hdviz.cross_validate("corrected", X, subjects % 2)
    assert "tight_groups" in [note.code for note in result.notes]
    assert "only if the samples are independent" in result.headline
    assert not hdviz.check_data(X, subjects % 2, subjects).notes
    assert not hdviz.check_data(X, subjects).notes
