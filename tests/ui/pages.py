"""Reading a page that ran without a browser."""

from hdviz.ui.links import encode_scenario

SMALL = {"p": "2,32", "replicates": "200", "features": "64"}


def link(model):
    return {"scenario": encode_scenario(model)}


def text_of(app):
    return " ".join(each.value for each in [*app.markdown, *app.caption, *app.warning, *app.error])


def simulated_errors(figure):
    return [trace["y"] for trace in figure["data"] if "error_y" in trace]


def current(app):
    names = {}
    exec(app.code[0].value.split("\ndims")[0], names)
    return names["scenario"]
