"""A page's chart as a figure of Plotly's own, for a notebook or a file."""

import orjson
from plotly import graph_objects

from hdviz.charts import style


def as_plotly(chart: style.Figure) -> graph_objects.Figure:
    """On white, and with Plotly's own slider in place of the page's."""
    figure = graph_objects.Figure(orjson.loads(style.to_json(chart)))
    figure.update_layout(paper_bgcolor="white", plot_bgcolor="white")
    if figure.frames:
        names, meta = [frame.name for frame in figure.frames], figure.layout.meta
        at_once = {"mode": "immediate", "frame": {"duration": 0}, "transition": {"duration": 0}}
        slider = {
            "active": names.index(meta["start"]),
            "currentvalue": {"prefix": f"{meta['slider']} = "},
            "pad": {"t": 50},
            "steps": [{"label": n, "method": "animate", "args": [[n], at_once]} for n in names],
        }
        figure.update_layout(sliders=[slider])
    return figure
