"""The laws of w."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hdviz
from hdviz.experiments import normality
from hdviz.experiments.statistic import check_normality, statistic_density
from hdviz.model.presets import PRESETS
from hdviz.plots.normality import plot_normality
from tests.twin import IDENTITY, ZERO, dense, scenario, toeplitz


@pytest.mark.parametrize("corrected", [True, False])
@pytest.mark.parametrize(
    ("name", "pair"), [("Strong spikes", (0, 1)), ("Three populations", (1, 2))]
)
def test_simulated_and_exact_laws_of_w_agree(name, pair, corrected):
    model, p = PRESETS[name].scenario, 64
    draws = normality.draw_statistic(model, p, 20_000, 0, pair, corrected)
    for law in normality.with_draws(normality.theoretical_laws(model, p, pair, corrected), draws):
        below = np.searchsorted(law.draws, law.exact.z) / len(draws)
        assert np.abs(below - law.exact.below).max() < 0.015
        assert law.draws.mean() == pytest.approx(law.shift, abs=0.04)
        shaded = law.histogram.density[law.histogram.error].sum() * normality.BIN_WIDTH
        assert shaded == pytest.approx(law.exact_error, abs=0.015)
        distance = normality.distances_from_normal([law]).iloc[0]
        shape = law.standardised(law.draws)
        assert (shape.mean(), shape.std()) == pytest.approx((0, 1), abs=0.04)
        assert distance.simulated == pytest.approx(stats.kstest(shape, "norm").statistic)
        assert distance.low <= distance.exact <= distance.high


def test_only_the_new_points_share_of_kappa_survives_large_samples():
    shares = normality.kappa_shares(
        scenario(*[(10**8, m, toeplitz()) for m in (ZERO, dense())]), [64], (0, 1)
    )
    assert shares.share.sum() == pytest.approx(1)
    assert shares.set_index("term").share["new point"] > 0.9999


@pytest.mark.parametrize("noise", ["gaussian", "uniform"])
def test_without_the_correction_the_distance_ignores_the_slide(noise):
    model = scenario((2, ZERO, IDENTITY), (20, dense(), IDENTITY), noise=noise)
    table = check_normality(model, [400], 4000, corrected=False)
    assert table.slide.tolist() == pytest.approx([90, 90])
    assert table.distance.max() < 0.05


def test_the_table_is_that_of_the_error_curves():
    model = PRESETS["Strong spikes"]
    table, theory = check_normality(model, [8, 64]), hdviz.predict_errors(model, [8, 64])
    np.testing.assert_allclose(table[["error_exact", "error_normal"]], theory[["exact", "normal"]])
    np.testing.assert_allclose(table.error_simulated, table.error_exact, atol=0.04)
    np.testing.assert_allclose(table.filter(like="kappa_").sum(axis=1), table.kappa)


def test_the_density_is_the_same_law_for_either_order_of_the_pair():
    model = PRESETS["Three populations"]
    for order in ((2, 3), (3, 2)):
        own = statistic_density(model, 16, 20_000, populations=order).query("population == 3")
        assert (own.simulated - own.exact).abs().max() < 0.04
        exact = check_normality(model, [16], 10, populations=(2, 3)).error_exact[1]
        assert own.simulated[own.errs].sum() / 4 == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("show", ["law", "separation", "quantiles", "distance", "kappa"])
@pytest.mark.parametrize("dims", [16, [4, 16]])
def test_every_plot_has_a_legend_and_states_its_p(show, dims):
    figure = plot_normality(PRESETS["Strong spikes"], dims, 100, show=show)
    assert sum(bool(trace.showlegend) for trace in figure.data) >= 4
    assert figure.layout.xaxis.title.text.endswith(("at p = 16", "features p"))


@pytest.mark.parametrize(
    "wrong",
    [{"scenario": 1}, {"populations": (1, 3)}, {"populations": (2, 2)}, {"corrected": "no"}],
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(hdviz.InputError) as caught:
        plot_normality(**{"scenario": PRESETS["Strong spikes"]} | wrong)
    assert [caught.value.argument] == list(wrong)


def through_a_file(table):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)))


@pytest.mark.parametrize("show", ["law", "separation", "distance", "kappa"])
@pytest.mark.parametrize("preset", ["Three populations", "Skewed noise"])
def test_a_saved_table_draws_what_its_scenario_does(show, preset):
    model, options = PRESETS[preset], {"replicates": 200, "populations": (2, 1), "corrected": False}
    at_one_p = show in ("law", "separation")
    dims = 16 if at_one_p else [4, 16]
    table = (statistic_density if at_one_p else check_normality)(model, dims, **options)
    drawn = plot_normality(through_a_file(table), show=show)
    direct = plot_normality(model, dims, **options, show=show)
    assert drawn.layout.xaxis.title == direct.layout.xaxis.title
    for mine, theirs in zip(drawn.data, direct.data, strict=True):
        assert mine.name == theirs.name
        x, y, all_x, all_y = (np.array(v, float) for v in (mine.x, mine.y, theirs.x, theirs.y))
        # A table has the exact density at its bins only.
        expected = all_y if len(x) == len(all_x) else np.interp(x, all_x, all_y)
        np.testing.assert_allclose(y, expected, rtol=1e-5)


def test_a_table_that_cannot_give_the_chart_says_which_can():
    table = check_normality(PRESETS["Figure 2.1"], [4], 20)
    for wrong, show in ((table, "law"), (table[:0], None), (table[["p"]], "kappa")):
        with pytest.raises(hdviz.InputError, match="statistic_density"):
            plot_normality(wrong, show=show)


def test_the_assumptions_are_drawn_from_their_table():
    model = PRESETS["Spike at one half"]
    table = through_a_file(hdviz.assumption_ratios(model))
    drawn, direct = (hdviz.plot_assumptions(each, assumption="A-iv") for each in (table, model))
    np.testing.assert_allclose(drawn.data[0].y, direct.data[0].y)
    with pytest.raises(hdviz.InputError, match="assumption_ratios"):
        hdviz.plot_assumptions(hdviz.check_assumptions(model))
