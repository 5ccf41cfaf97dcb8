"""Heavy simulations: short steps, free workers, and memory that is known beforehand."""

import tracemalloc

import numpy as np
import pytest

import hdviz
from hdviz import caching
from hdviz.simulation import cost, draws, runner
from hdviz.simulation.experiments import Confusion, Statistic
from tests.twin import IDENTITY, ZERO, block, dense, power_law, scenario, spread, toeplitz

SQUARE = {"size": 1, "exponent": 2}


def test_a_replicate_of_a_billion_draws_stops_at_once_and_takes_no_worker(monkeypatch):
    model = scenario((SQUARE, ZERO, IDENTITY), (SQUARE, dense(), IDENTITY), noise="student_t", df=6)
    setting, drawn, draw = model.at(1024), [], hdviz.StudentT.coordinates
    assert Confusion().cost(setting).longest_step < 0.2

    def counted(noise, rng, shape):
        drawn.append(np.prod(shape))
        return draw(noise, rng, shape)

    monkeypatch.setattr(hdviz.StudentT, "coordinates", counted)
    monkeypatch.setattr(runner, "_THREADS", None)
    steps = runner.run_in_steps(Confusion(), [setting], 10, 0)
    first, second = next(steps), next(steps)
    steps.close()
    assert 0 < first < second < 0.1
    assert max(drawn) <= draws.CELLS_AT_ONCE
    assert sum(drawn) < 1e8


@pytest.mark.parametrize("second", [IDENTITY, block()])
def test_running_in_steps_changes_no_number(monkeypatch, second):
    model = scenario((50, ZERO, IDENTITY), (9, dense(), second), noise="uniform")

    def run():
        caching.clear_caches()
        return runner.gather(runner.run_experiment(Statistic(), [model.at(30)], 1500, 0))[30]

    whole = run()
    monkeypatch.setattr(cost, "LONG_SECONDS", 0)
    monkeypatch.setattr(draws, "CELLS_IN_A_STEP", 0)
    np.testing.assert_array_equal(run(), whole)


@pytest.mark.parametrize(
    "shapes",
    [[power_law(0.1 * i) for i in range(1, 9)], [block(), power_law(1)], [spread(toeplitz())] * 3],
)
def test_the_memory_estimate_is_true(shapes):
    setting = scenario(
        *[(3, dense(i), shape) for i, shape in enumerate(shapes)], noise="uniform"
    ).at(2**17)
    estimate = Confusion().cost(setting)
    caching.clear_caches()
    tracemalloc.start()
    try:
        list(runner.run_experiment(Confusion(), [setting], estimate.chunk_size * cost.CORES, 0))
        cached, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert estimate.peak_bytes / 4 < peak
    assert peak - cached < estimate.peak_bytes


def test_the_largest_models_are_bounded_or_refused():
    def eight(shape):
        return scenario(*[(3, dense(i), shape(i)) for i in range(8)], noise="uniform")

    assert Confusion().cost(eight(lambda i: power_law(1)).at(2**22)).peak_bytes < 8e8
    with pytest.raises(hdviz.InputError, match="GB of memory"):
        hdviz.simulate_errors(eight(lambda i: spread(toeplitz(0.1 + i / 10))), [2**22], 10)


def test_a_run_that_was_dropped_goes_on_to_the_same_numbers():
    arguments = Statistic(), [hdviz.PRESETS["Figure 2.1"].at(p) for p in (8, 30, 9)], 2500, 1
    whole = runner.simulate(*arguments)
    for count in (2, 3, 4, len(whole)):
        rest = list(runner.run_in_steps(*arguments, known=whole[:count]))
        for found, expected in zip(rest, whole[count:], strict=True):
            np.testing.assert_equal(found, expected)
