"""Every field at its bounds, at a p where single precision would overflow."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hdviz
from hdviz.simulation.stand_in import stand_in
from hdviz.simulation.trials import UNSOLVED
from tests import twin
from tests.experiments.test_extremes import GAUSSIAN, extreme
from tests.strength import effort

pytestmark = pytest.mark.filterwarnings("ignore:Solver terminated early")


@settings(max_examples=effort(15, 250))
@given(extreme(st.sampled_from([2, 5]), GAUSSIAN), st.sampled_from([1500, 10**9, 10**12]))
def test_both_simulations_agree_with_each_other_and_with_any_exact_error(model, p):
    assume(stand_in(model.at(p), sum(model.at(p).sizes)))
    distances = hdviz.simulate_errors(model, [p], 2000).error.to_numpy()
    table = hdviz.compare_rules(model, [p], ["corrected"], 3000)[1:]
    twin.assert_within_monte_carlo_error(table.error, distances, 300, 2000, sigmas=5)
    if (table.method == "exact").all():
        twin.assert_within_monte_carlo_error(distances, table.theory, 2000, sigmas=5)
    rules = ["geometric", "fisher", "transformed", "dwd", "linear_svm_corrected"]
    table = hdviz.compare_rules(model, [p], rules, 20)
    assert (np.isfinite(table.error) != (table.stopped == UNSOLVED)).all()
    assert np.isfinite(table.error[table.rule != rules[-1]]).all()


def test_a_solver_that_cannot_finish_stops_only_its_own_rule():
    model = twin.scenario(*[(10, mean, twin.spiked(2)) for mean in (twin.ZERO, twin.dense(0.01))])
    table = hdviz.compare_rules(model, [10**9], ["corrected", "linear_svm"], 100)
    assert table.error.isna().tolist() == (table.stopped == UNSOLVED).tolist()
    assert table.error.isna().tolist() == [False] * 3 + [True] * 3
