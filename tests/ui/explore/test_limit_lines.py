"""The limit law and the asymptotes on Error curves."""

import numpy as np

import hdviz
from tests.twin import ZERO, scenario, sparse, spiked
from tests.ui.pages import link, text_of


def test_a_strong_spike_gets_its_limit_law_its_asymptotes_and_their_numbers(open_page, figures):
    model = scenario(
        *((4, sparse(size, 0.8) if size else ZERO, spiked(0.8)) for size in (0, 1, -1))
    )
    app = open_page(**link(model), p="512,1024", replicates="100")
    traces, limits = figures(app)["curves"]["data"], hdviz.error_limits(model).limit
    assert {"Limit law", "Bound (3.2)", "Asymptote, p → ∞"} <= {t.get("name") for t in traces}
    assert f"levels off at {limits[0]:.1%}" in text_of(app)

    def drawn(dash):
        lines = [t for t in traces if t.get("line", {}).get("dash") == dash and not t["showlegend"]]
        return np.array([t["y"] for t in lines])

    np.testing.assert_allclose(drawn("dot")[:, 0], limits)
    np.testing.assert_allclose(
        drawn("solid").T.ravel(), hdviz.predict_errors(model, [512, 1024]).theory
    )
