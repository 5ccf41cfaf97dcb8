"""What the paper's theory says of these data."""

from hdviz.report.case import Case
from hdviz.report.panels.theory import THEORY_ROWS, theory_panels
from hdviz.ui.classify.placeholders import Placeholders


def theory_tab(case: Case, places: Placeholders) -> None:
    places.grid(theory_panels(case), *THEORY_ROWS)
