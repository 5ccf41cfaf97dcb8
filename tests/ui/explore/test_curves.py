"""The Error curves and Compare pages."""

import dataclasses

import numpy as np
import pytest

from hdviz.model.presets import FIGURE_2_1, PRESETS
from tests.twin import IDENTITY, ZERO, dense, scenario
from tests.ui.pages import SMALL, link, simulated_errors, text_of


def test_the_home_page_opens_on_figure_2_1_and_its_python_reproduces_it(open_page, figures):
    app, names = open_page(), {}
    assert "Theorem 2.1" in text_of(app)
    exec(app.code[0].value, names)
    assert names["scenario"] == FIGURE_2_1
    expected = names["table"].error.to_numpy().reshape(10, 2).T
    np.testing.assert_array_equal(simulated_errors(figures(app)["curves"]), expected)
    lines = [trace["y"] for trace in figures(app)["curves"]["data"][:4]]
    np.testing.assert_allclose(lines[0], names["table"].normal[::2])
    np.testing.assert_allclose(lines[3], names["table"].exact[1::2])


@pytest.mark.parametrize("page", ["compare", "plan"])
def test_the_python_on_a_page_runs(open_page, page, capsys):
    named = dataclasses.replace(FIGURE_2_1, name="'); raise SystemExit('\n" + "long name " * 15)
    exec(open_page(page, **link(named), **SMALL | {"features": "1024"}).code[0].value, {})
    assert {"compare": "difference", "plan": "Plan("}[page] in capsys.readouterr().out


def test_no_errors_are_drawn_as_an_upper_limit(open_page, figures):
    app = open_page(**link(scenario((5, ZERO, IDENTITY), (5, dense(5, 0), IDENTITY))), p="16,32")
    limits = [
        t
        for t in figures(app)["curves"]["data"]
        if "open" in t["marker"]["symbol"] and t["mode"] == "markers" and not t["showlegend"]
    ]
    np.testing.assert_allclose([trace["y"] for trace in limits], 3.8415 / 2003.8415, rtol=1e-4)
    assert "No error seen: upper limit" in [t.get("name") for t in figures(app)["curves"]["data"]]


def test_the_page_says_where_the_exact_line_ends_and_what_is_drawn(open_page):
    assert "exact line is missing: it needs all p" in text_of(
        open_page(p="5000,5000", replicates="4")
    )
    heavy = dataclasses.replace(FIGURE_2_1, noise=PRESETS["Skewed noise"].scenario.noise)
    assert "not that of (A-ii)" in text_of(open_page(**link(heavy), p="5000,5000", replicates="4"))


def test_a_pinned_curve_stays_behind_the_next(open_page, figures):
    app = open_page(**SMALL)
    before = simulated_errors(figures(app)["curves"])
    app.toggle(key="pin").set_value(True).run()
    app.slider(key="populations.1.n").set_value(30).run()
    after = simulated_errors(figures(app)["curves"])
    assert after[:2] == before
    assert after[2:] != before
