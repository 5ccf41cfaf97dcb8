"""A plot of a result is the plot of its arguments, and computes nothing again."""

import pytest

import hdviz


@pytest.fixture(scope="module")
def study():
    data = hdviz.load_example("coffee")
    return data.features.iloc[::2, ::6].mask(lambda values: values > 2), data.labels[::2]


@pytest.mark.parametrize(
    ("plot", "compute", "first"),
    [
        (hdviz.plot_features, hdviz.rank_features, ["corrected"]),
        (hdviz.plot_panel_errors, hdviz.panel_errors, ["corrected"]),
        (hdviz.plot_calibration, hdviz.cross_validate, ["corrected"]),
        (hdviz.plot_spectrum, hdviz.estimate_theory, []),
        (hdviz.plot_growth, hdviz.error_growth, []),
        (hdviz.plot_scenario_fit, hdviz.scenario_fit, []),
        (hdviz.plot_missing, hdviz.check_data, []),
    ],
)
def test_a_result_gives_the_same_figure(plot, compute, first, study):
    assert plot(compute(*first, *study)).to_json() == plot(*first, *study).to_json()


def test_another_table_is_refused(study):
    with pytest.raises(hdviz.InputError, match="not what rank_features returned"):
        hdviz.plot_features(study[0])
