import copy
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hdviz
from hdviz.caching import clear_caches
from hdviz.model.covariances import Covariance
from hdviz.model.notation import numeral
from hdviz.model.operators.base import trace_product
from hdviz.model.operators.summation import summation_rule
from hdviz.model.parameters import parameters
from hdviz.model.presets import FIGURE_2_1, PRESETS
from tests import twin
from tests.twin import (
    IDENTITY,
    ZERO,
    block,
    dense,
    equal_correlation,
    scenario,
    sparse,
    spiked,
    spread,
    toeplitz,
)


def test_every_covariance_has_a_dense_twin():
    assert {*twin.COVARIANCES, "given"} == set(Covariance.kinds())


@given(twin.scenarios(), st.integers(1, 40))
def test_operators_agree_with_their_dense_twins(model, p):
    setting = model.at(p)
    means, covariances = twin.matrices(model, p)
    np.testing.assert_allclose(setting.whole_space().means, means, atol=1e-12)
    runs = setting.runs.expand(np.eye(len(setting.runs.lengths)))
    for operator, matrix in zip(setting.operators, covariances, strict=True):
        basis = operator.rotate(np.eye(p)).T
        np.testing.assert_allclose(basis.T @ basis, np.eye(p), atol=1e-10)
        np.testing.assert_allclose(basis * operator.eigenvalues() @ basis.T, matrix, atol=1e-9)
        np.testing.assert_allclose(operator.dense(), matrix, atol=1e-9)
        np.testing.assert_allclose(operator.project(means), means @ basis, atol=1e-10)
        np.testing.assert_allclose(operator.form(setting.runs), runs @ matrix @ runs.T, atol=1e-9)
        assert operator.trace() == pytest.approx(np.trace(matrix))
        for other, other_matrix in zip(setting.operators, covariances, strict=True):
            assert trace_product(operator, other) == pytest.approx(np.trace(matrix @ other_matrix))


LONG_SHAPES = [toeplitz(-0.99, 0.3), toeplitz(0.9, 0.2), block(0.5, 7), twin.power_law(0.4)]
LONG_SHAPES += [
    spread(each, 0.9) for each in (*LONG_SHAPES[:3], block(-0.1, 3), equal_correlation())
]


@pytest.mark.parametrize("p", [257, 1100])
def test_sums_that_are_not_taken_term_by_term_agree_with_dense_twins(p):
    means = [sparse(1, 0.5, "first"), sparse(1, 0), twin.fixed_count(1, 12), *[ZERO] * 5]
    for shapes in (LONG_SHAPES[:8], LONG_SHAPES[:0:-1]):
        model = scenario(*zip([2] * 8, means, shapes, strict=True))
        setting, flat = model.at(p), twin.matrices(model, p)[1].reshape(8, -1)
        runs = setting.runs.expand(np.eye(len(setting.runs.lengths)))
        traces = [[trace_product(a, b) for a in setting.operators] for b in setting.operators]
        np.testing.assert_allclose(traces, flat @ flat.T, rtol=1e-6)
        forms = [operator.form(setting.runs) for operator in setting.operators]
        np.testing.assert_allclose(forms, runs @ flat.reshape(8, p, p) @ runs.T, 1e-6, 1e-7)


def test_rising_variances_around_many_blocks():
    p, size = 300_001, 7
    setting = scenario(*[(2, ZERO, spread(block(0.5, size)))] * 2).at(p)
    variances = 0.5 + np.arange(1, p + 1) / (p + 1)
    (operator, _), starts = setting.operators, np.arange(0, p, size)
    sums, squares = (np.add.reduceat(variances**power, starts) for power in (0.5, 1))
    assert operator.form(setting.runs).item() == pytest.approx(0.5 + 0.5 * sums @ sums / p)
    expected = 0.75 * variances @ variances + 0.25 * squares @ squares
    assert trace_product(operator, operator) == pytest.approx(expected)


@pytest.mark.parametrize("mean", [dense(), sparse(), sparse(at="first")])
def test_a_spike_lies_along_the_mean_difference_or_away_from_it(mean):
    p = 100

    def covariance(**turn):
        return scenario((3, ZERO, spiked(1, 0.5, **turn)), (3, mean, IDENTITY)).at(p).operators[0]

    delta = twin.mean_vector(mean, p)
    np.testing.assert_allclose(covariance(direction="along").dense() @ delta, p * delta, atol=1e-9)
    np.testing.assert_allclose(covariance(direction="away").dense() @ delta, delta, atol=1e-9)
    turned = covariance(direction="along", angle=60).dense()
    assert delta @ turned @ delta / (delta @ delta) == pytest.approx(1 + (p - 1) / 4)
    np.testing.assert_allclose(np.linalg.eigvalsh(turned)[-3:], [1, 10, 100])


@pytest.mark.parametrize(
    "term", [lambda k: k**-0.4, lambda k: k**-2.0, lambda k: (3e6 - k) * 0.9 ** (k**0.2)]
)
@pytest.mark.parametrize(("start", "stop"), [(1, 3_000_000), (2_000_000, 2_500_000), (1, 1030)])
def test_long_sums(term, start, stop):
    points, weights = summation_rule(start, stop)
    terms = term(np.arange(start, stop, dtype=float))
    assert weights @ term(points) == pytest.approx(terms.sum(), rel=1e-7)
    points, weights = summation_rule(start, stop, alternating=True)
    signed = (-1) ** start * (terms[::2].sum() - terms[1::2].sum())
    assert weights @ term(points) == pytest.approx(signed, abs=1e-13 * terms.sum())


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.499999, "0.499999"),
        (0.1 + 0.2, "0.3"),
        (1 / 3, "1/3"),
        (0.333333, "0.33333"),
        (1.2, "1.2"),
    ],
)
def test_a_number_is_never_typeset_as_a_rounder_one(value, text):
    assert numeral(value) == text


@pytest.mark.parametrize(
    ("make", "argument"),
    [
        (lambda: hdviz.Block(rho=-0.25, size=5), "rho"),
        (lambda: hdviz.CompoundSymmetry(rho=-0.01), "rho"),
        (lambda: hdviz.Identity(spread=1), "spread"),
        (lambda: hdviz.check_assumptions(FIGURE_2_1.to_dict()), "scenario"),
        (lambda: hdviz.assumption_ratios(FIGURE_2_1.to_dict()), "scenario"),
        (lambda: hdviz.Scenario.from_json(FIGURE_2_1.to_dict()), "text"),
        (lambda: scenario(*[(2, ZERO, block(-0.5, 3))] * 2), "populations[0].covariance.rho"),
    ],
)
def test_a_wrong_argument_is_named(make, argument):
    with pytest.raises(hdviz.InputError) as caught:
        make()
    assert caught.value.argument == argument


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_a_scenario_prints_as_the_python_that_makes_it(preset):
    assert (
        eval(repr(preset), {n: getattr(hdviz, n) for n in re.findall(r"(\w+)\(", repr(preset))})
        == preset
    )


def test_clearing_the_caches_misses_none():
    hdviz.predict_errors(FIGURE_2_1, [8, 300])
    hdviz.simulate_errors(FIGURE_2_1, [8, 300], 10)
    hdviz.check_assumptions(FIGURE_2_1)
    clear_caches()
    engine = ("hdviz.model", "hdviz.theory", "hdviz.simulation")
    modules = [vars(module) for name, module in sys.modules.items() if name.startswith(engine)]
    # The handle on BLAS's threads is no result.
    values = [value for module in modules for name, value in module.items() if name != "_blas"]
    sizes = [value.cache_info().currsize for value in values if getattr(value, "cache_info", None)]
    sizes += [len(value.cache) for value in values if hasattr(value, "cache_lock")]
    assert len(sizes) > 10
    assert not any(sizes)


def test_growing_sizes_round_halves_up_and_start_at_two():
    growing = {"size": 0.5, "exponent": 0.5}
    model = scenario((growing, ZERO, IDENTITY), ({"size": 0.145, "exponent": 1}, ZERO, IDENTITY))
    assert [model.at(p).sizes for p in (1, 25, 100)] == [(2, 2), (3, 4), (5, 15)]


@given(twin.scenarios(most=8))
def test_scenarios_survive_json_and_are_hashable(model):
    again = hdviz.Scenario.from_json(model.to_json())
    assert again == model
    assert hash(again) == hash(model)


def changed(path, value):
    spec = node = copy.deepcopy(FIGURE_2_1.to_dict())
    for step in path[:-1]:
        node = node[step]
    if value is ...:
        del node[path[-1]]
    else:
        node[path[-1]] = value
    return spec


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("populations", 1, "covariance", "q"), 2.5, r"populations\[1\].covariance.q is 2.5.*2"),
        (("populations", 0, "covariance", "q"), 0, r"covariance.q is 0"),
        (("populations", 0, "covariance", "rho"), float("nan"), r"covariance.rho is nan"),
        (("populations", 0, "covariance", "rho"), ..., r"lacks the field 'rho'"),
        (("populations", 0, "covariance", "rh0"), 0.1, r"unknown field 'rh0'"),
        (("populations", 0, "covariance", "kind"), "ar", r"covariance.kind is 'ar'.*identity"),
        (("populations", 0, "n"), 1, r"populations\[0\].n is 1"),
        (("populations", 0, "n"), 2.5, r"whole number"),
        (("populations", 0, "n"), True, r"\.n is True"),
        (("populations", 0, "n"), 10**400, r"\.n is 1000"),
        (("noise",), {"kind": "student_t", "df": 4}, r"noise.df is 4.*fourth moment"),
        (("noise",), {"kind": "multivariate_t", "df": 3}, r"noise.df"),
        (("populations",), [], r"populations has 0 entries. Use 2 to 8"),
        (("format",), 2, r"format is 2.*upgrade"),
        (("name",), "\ud800", r"name is"),
    ],
)
def test_a_bad_field_is_named(path, value, message):
    with pytest.raises(hdviz.InputError, match=message):
        hdviz.Scenario.from_dict(changed(path, value))


@pytest.mark.parametrize("dims", [[0], [2.5], [], 64, "64", [float("inf")]])
def test_bad_dims_are_named(dims):
    with pytest.raises(hdviz.InputError, match="dims"):
        hdviz.predict_errors(FIGURE_2_1, dims)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scenario_file_as_an_editor_saves_it(encoding):
    text = FIGURE_2_1.to_json().replace("\n", "\r\n")
    assert hdviz.Scenario.from_json(text.encode(encoding)) == FIGURE_2_1


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_every_parameter_can_take_its_usual_values(preset):
    for parameter in parameters(preset.scenario).values():
        for value in parameter.number.usual:
            moved = parameter.set(preset.scenario, value)
            assert parameter.value(hdviz.Scenario.from_dict(moved.to_dict())) == value


def test_the_api_loads_neither_streamlit_nor_scikit_learn():
    program = (
        "import sys, hdviz; from hdviz.model.presets import FIGURE_2_1 as s;"
        "hdviz.predict_errors(s, [2]); hdviz.simulate_errors(s, [2]); hdviz.check_assumptions(s);"
        "hdviz.read_dataset; assert not {'streamlit', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
