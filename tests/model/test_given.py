"""Scenarios from a user's own moments, as arrays and as files."""

import doctest
import gc
import io
import json
import weakref

import numpy as np
import pandas as pd
import pytest

import hdviz
from hdviz import Scenario
from hdviz.model.moment_files import read_scenario_file
from hdviz.model.parameters import parameters
from hdviz.theory.limits import Limits
from tests import twin
from tests.twin import ZERO, block, dense, power_law, scenario, sparse, spiked, toeplitz

MEANS, MATRIX, SIZES = [[0, 0], [2, 1]], [[1, 0.5], [0.5, 1]], [5, 10]
SMALL = Scenario.from_moments(MEANS, [MATRIX, [2, 1]], SIZES, name="mine")


def given_twin(model, p):
    return Scenario.from_moments(*twin.matrices(model, p), model.at(p).sizes)


@pytest.mark.parametrize(
    "shapes",
    [
        (toeplitz(0.6), toeplitz(0.6, scale=1.3)),
        (block(), spiked(0.7)),
        (power_law(1), spiked(0.5)),
    ],
)
def test_it_gives_what_the_same_model_from_the_menus_gives(shapes):
    model, p = scenario((4, ZERO, shapes[0]), (7, sparse(0.8, 0.8), shapes[1])), 40
    given = given_twin(model, p)
    theory = hdviz.predict_errors(given, [p])
    pd.testing.assert_frame_equal(theory, hdviz.predict_errors(model, [p]), atol=1e-8)
    found = hdviz.simulate_errors(given, [p], 8000).error
    twin.assert_within_monte_carlo_error(found, theory.exact, 8000)
    compared = hdviz.compare_rules(given, [p], ["corrected"], 400).query("population > 0").error
    np.testing.assert_allclose(compared, theory.exact, atol=0.04)
    assert hdviz.plan_samples(given, p, 0.2).sizes == hdviz.plan_samples(model, p, 0.2).sizes
    ratios = [
        hdviz.assumption_ratios(each, [p]).set_index("condition").ratio.drop("signal concentration")
        for each in (given, model)
    ]
    pd.testing.assert_series_equal(*ratios)


def test_long_vectors_of_eigenvalues():
    model, p = scenario((3, ZERO, power_law(0.4)), (5, dense(0.1, -0.1), power_law(0.2))), 6000
    frame = model.at(p).whole_space()
    variances = [operator.eigenvalues() for operator in frame.operators]
    given = Scenario.from_moments(frame.means, variances, [3, 5])
    expected = twin.diagonal_errors((3, 5), frame.means[1], variances, np.ones(p))
    np.testing.assert_allclose(hdviz.predict_errors(given, [p]).exact, expected, atol=1e-9)
    assert Scenario.from_json(given.to_json()) == given


def test_a_singular_matrix_that_rounding_has_spoilt():
    rng = np.random.default_rng(0)
    matrices = [np.cov(rng.normal(size=(30, 5))).round(6) for _ in range(2)]
    given = Scenario.from_moments(rng.normal(size=(2, 30)) / 3, matrices, 4)
    found = hdviz.simulate_errors(given, [30], 8000).error
    twin.assert_within_monte_carlo_error(found, hdviz.predict_errors(given, [30]).exact, 8000)
    assert Scenario.from_json(given.to_json()) == given


def test_limits_need_a_sequence_in_p():
    table = hdviz.check_assumptions(SMALL).set_index("assumption")
    assert (table.verdict["A-ii"], table.verdict["A-vii"]) == ("holds", "fails")
    assert set(table.verdict.drop(["A-ii", "A-vii"])) == {"needs a sequence in p"}
    assert table.ratio["A-iii"] == pytest.approx(9 / 25)
    for refused, code in [
        (lambda: Limits(SMALL), "needs_sequence"),
        (lambda: SMALL.at(3), "fixed_p"),
    ]:
        with pytest.raises(hdviz.InputError) as caught:
            refused()
        assert caught.value.code == code
    assert SMALL.reachable([8, 16]) == [2]


def test_it_is_a_frozen_copy_whose_numbers_can_be_swept():
    means = np.array(MEANS, dtype=float)
    given = Scenario.from_moments(
        pd.DataFrame(means), [MATRIX, np.diag([2, 1])], SIZES, name="mine"
    )
    means[1] = 9
    assert given == SMALL
    assert hash(given) == hash(SMALL)
    doubled = parameters(given)["2.mean.size"].set(given, 2)
    np.testing.assert_array_equal(doubled.at(2).whole_space().means[1], [4, 2])


def test_no_process_wide_cache_keeps_the_numbers():
    given = Scenario.from_moments(MEANS, [MATRIX, MATRIX], SIZES)
    held = weakref.ref(given.populations[0].covariance.values)
    for work in (hdviz.predict_errors, hdviz.simulate_errors, hdviz.assumption_ratios):
        work(given, [2])
    del given
    gc.collect()
    assert held() is None


@pytest.mark.parametrize(
    ("change", "code", "argument"),
    [
        ({"covariances": [MATRIX, [[1, 0.5], [0.4, 1]]]}, "not_symmetric", "covariances[1]"),
        (
            {"covariances": [[[1, 2], [2, 1]], MATRIX]},
            "not_positive_semidefinite",
            "covariances[0]",
        ),
        ({"covariances": [[1e9, -1], MATRIX]}, "not_positive_semidefinite", "covariances[0]"),
        (
            {"covariances": [[[0, 1], [1, 1]], MATRIX]},
            "not_positive_semidefinite",
            "covariances[0]",
        ),
        ({"covariances": [[0, 0], MATRIX]}, "out_of_range", "covariances[0]"),
        ({"covariances": [MATRIX, [1, 1, 1]]}, "wrong_shape", "covariances[1]"),
        ({"covariances": [MATRIX, np.ones((2, 3))]}, "wrong_shape", "covariances[1]"),
        ({"covariances": [MATRIX, [[1, 0], [1]]]}, "wrong_type", "covariances[1]"),
        ({"covariances": [MATRIX, np.broadcast_to(1, (9000,) * 2)]}, "too_large", "covariances[1]"),
        ({"covariances": np.eye(3)}, "wrong_length", "covariances"),
        ({"means": [[0, 0], [1, np.nan]]}, "out_of_range", "means[1]"),
        ({"means": [[0, 0], ["a", "b"]]}, "wrong_type", "means[1]"),
        ({"means": [0, 1]}, "wrong_type", "means[0]"),
        ({"means": [[0, 0]]}, "wrong_length", "means"),
        ({"sizes": [5, 1]}, "out_of_range", "sizes[1]"),
        ({"sizes": [5]}, "wrong_length", "sizes"),
    ],
)
def test_bad_moments_are_refused_by_name(change, code, argument):
    with pytest.raises(hdviz.InputError) as caught:
        Scenario.from_moments(**{"means": MEANS, "covariances": [MATRIX] * 2, "sizes": 5} | change)
    assert (caught.value.code, caught.value.argument) == (code, argument)
    assert str(caught.value).startswith(argument)


def test_numbers_and_formulas_do_not_mix():
    spec = SMALL.to_dict()
    spec["populations"][1]["mean"] = ZERO
    with pytest.raises(hdviz.InputError, match=r"populations\[1\].mean is a formula"):
        Scenario.from_dict(spec)


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


FIELDS = {"means": MEANS, "covariances": [MATRIX, [[2, 0], [0, 1]]], "sizes": SIZES}
CSV = '\ufeffn,5,\r\n"mean",0,0\r\ncovariance,1,.5\r\ncovariance,.5,1\r\n,,\r\nN,10\r\nmean,2,1\r\n'
FILES = {
    "mine.npz": npz(**FIELDS),
    "mine.json": json.dumps(FIELDS).encode(),
    "mine.CSV": (CSV + "covariance, 2, 1\r\n").encode(),
    "saved.json": SMALL.to_json().encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_each_sort_of_file(name):
    assert read_scenario_file(FILES[name], name) == SMALL


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_gives_a_scenario_or_a_message(name):
    rng, content, refused = np.random.default_rng(0), FILES[name], 0
    for place in rng.integers(0, len(content), 60):
        for damaged in (content[:place], content[:place] + rng.bytes(1) + content[place + 1 :]):
            try:
                assert read_scenario_file(damaged, name).fixed_p == 2
            except hdviz.InputError:
                refused += 1
    assert refused > 60


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.npz", npz(means=MEANS), "numpy.savez"),
        ("a.npz", npz(**FIELDS | {"sizes": np.array([5, None])}), "numpy.savez"),
        ("a.csv", CSV.encode(), "Population 2 is incomplete"),
        ("a.csv", b"gene,a,b\n", "Row 1 is 'gene,a,b'"),
        ("a.csv", CSV.replace(",", ";").encode(), "Row 1 has semicolons"),
        ("a.json", b'{"means": [[0], [1]]}', "lacks the field 'covariances'"),
    ],
    ids=range(6),
)
def test_a_file_without_the_moments_says_what_it_needs(name, content, message):
    with pytest.raises(hdviz.InputError, match=message):
        read_scenario_file(content, name)


def test_the_example_in_its_docstring():
    text = Scenario.from_moments.__doc__
    example = doctest.DocTestParser().get_doctest(text, {"hdviz": hdviz}, "from_moments", None, 0)
    assert tuple(doctest.DocTestRunner().run(example)) == (0, 3)


def test_one_matrix_is_not_taken_for_two_diagonals():
    means = [[0, 0], [1, 1]]
    with pytest.raises(hdviz.InputError, match="one matrix for all"):
        hdviz.Scenario.from_moments(means, np.eye(2), 5)
    assert hdviz.Scenario.from_moments(means, [np.eye(2)] * 2, 5).fixed_p == 2
