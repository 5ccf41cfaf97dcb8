"""Reading a page that ran without a browser."""

from hdviz.model.presets import FIGURE_2_1
from hdviz.ui.links import decode_scenario, encode_scenario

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
    text = held.texts.get("scenario")
    return decode_scenario(held.address.in_full(text)) if text else FIGURE_2_1
