"""Reading a page that ran without a browser."""

from hdviz.model.presets import FIGURE_2_1
from hdviz.ui.links import encode_scenario

SMALL = {"p": "2,32", "replicates": "200", "features": "64"}


def link(model):
    return {"scenario": encode_scenario(model)}


def text_of(app):
    return " ".join(each.value for each in [*app.markdown, *app.caption, *app.warning, *app.error])


def simulated_errors(figure):
    return [trace["y"] for trace in figure["data"] if "error_y" in trace]


def current(app):
    """The scenario that the visitor's link holds."""
    held = app.session_state["link"]
    return held.read["scenario"][1] if "scenario" in held.texts else FIGURE_2_1
