"""Long work runs, asks or is refused."""

import numpy as np
import pytest

from hdviz.model.presets import PRESETS
from tests.ui.pages import link, simulated_errors, text_of


def test_long_work_is_estimated_and_waits(open_page, figures):
    app = open_page(**link(PRESETS["Skewed noise"].scenario), p="256,65536")
    assert "past p = 2,048 will take about" in text_of(app)
    assert np.shape(simulated_errors(figures(app)["curves"])) == (2, 4)


@pytest.mark.parametrize(
    ("page", "p", "replicates"),
    [
        ("curves", "65536,4194304", "2000"),
        ("curves", "2,2", "2000000"),
        ("compare", "4096,65536", "90000"),
    ],
)
def test_work_past_the_limit_is_refused_with_its_python(open_page, page, p, replicates):
    app = open_page(page, p=p, replicates=replicates)
    assert "Not simulated" in app.warning[0].value
    assert "import hdviz" in app.code[0].value
