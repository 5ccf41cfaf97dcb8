"""One HTML file with everything about a data set. It opens without a network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from hdviz.charts import style
from hdviz.charts.plotly_js import plotly_script_path
from hdviz.data.limits import MAX_SAMPLES
from hdviz.jobs import Job
from hdviz.report import tables
from hdviz.report.case import Case
from hdviz.report.document.script import python_script
from hdviz.report.new_samples import NewSamples
from hdviz.report.panels.checks import batch_panels, check_panels
from hdviz.report.panels.features import FDR_SOURCE, METHOD, feature_panels
from hdviz.report.panels.panel import Panel, is_empty
from hdviz.report.panels.predictions import (
    external_panels,
    forecast_for,
    new_batch_panels,
    new_map_panels,
    prediction_panels,
)
from hdviz.report.panels.results import result_panels
from hdviz.report.panels.theory import theory_panels
from hdviz.report.sentences.data import describe_data
from hdviz.report.sentences.methods import methods_paragraph, references

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_DRAW = """for (const plot of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(plot.dataset.figure);
  Plotly.newPlot(plot, data, layout, { displayModeBar: false, responsive: true });
}"""


@dataclass
class Report:
    """`notes` are plain sentences on where the data come from and how they were read."""

    case: Case
    new: NewSamples | None
    notes: Sequence[str]

    def __post_init__(self) -> None:
        case, new = self.case, self.new
        self.python = python_script(case, new)
        self._forecast = job = forecast_for(case, new) if new else None
        predicted = {}
        if new and job:
            predicted = new_batch_panels(case) | prediction_panels(job) | new_map_panels(case, new)
        self.sections: dict[str, Mapping[str, Panel]] = {
            "Result": result_panels(case),
            "Check of the data": check_panels(case),
            "Batches": batch_panels(case),
            "Features": feature_panels(case),
            "New samples": predicted,
            "External validation": external_panels(job, case.samples.labels, case.positive)
            if job
            else {},
            "The theory, on these data": theory_panels(case),
        }

    @property
    def jobs(self) -> list[Job[Any]]:
        shown = (item for section in self.sections.values() for item in section.values())
        return list(dict.fromkeys(job for item in shown for job in item.jobs))

    @property
    def methods_jobs(self) -> list[Job[Any]]:
        return [self.case.trials[0].verdict, *([self._forecast] if self._forecast else [])]

    def methods(self) -> str:
        """Two paragraphs and their references, with blank lines between."""
        chosen = self.case.trials[0]
        result = chosen.result or chosen.validation.result()
        forecast = self._forecast.value if self._forecast else None
        text = methods_paragraph(chosen.samples, result, forecast.external if forecast else None)
        if threshold := self.case.threshold:
            text += f" For new samples the threshold was moved by hand, from 0 to {threshold:.4g}."
        return "\n\n".join([text, METHOD, *sorted([*references(result), FDR_SOURCE.full])])

    def html(self) -> str:
        """With whatever has been worked out."""
        chosen, data, title = self.case.trials[0], self.case.data, escape(self.case.title)
        lead = escape((chosen.result or chosen.validation.result()).headline)
        left_out = tables.html_table(tables.left_out_table(data))
        parts = [
            f'<h1>{title}</h1><p class="lead">{lead}</p><p>{describe_data(data)}</p>',
            *(_section(title, section) for title, section in self.sections.items()),
            "<h2>Methods</h2>",
            *(f"<p>{escape(text)}</p>" for text in self.methods().split("\n\n")),
            "<h3>About the file</h3>" if self.notes else "",
            *(f"<p>{escape(note)}</p>" for note in self.notes),
            f"<h3>Left out of the file</h3>{left_out}" if data.left_out else "",
            f"<h2>Python that reproduces this</h2><pre>{escape(self.python)}</pre>",
        ]
        return _document(self.case.title, "\n".join(parts))


def _section(title: str, shown: Mapping[str, Panel]) -> str:
    figures = "".join(map(_panel, shown.values()))
    return f"<h2>{title}</h2><section>{figures}</section>" if figures else ""


def _panel(panel: Panel) -> str:
    if panel.optional and is_empty(panel.content()):
        return ""
    content = panel.problem or panel.content()
    if isinstance(content, pd.DataFrame):
        body = tables.html_table(content, MAX_SAMPLES)
    elif isinstance(content, dict):
        figure = escape(style.to_json(content))
        body = f'<div data-figure="{figure}" style="height:{panel.height}px"></div>'
    elif isinstance(content, tuple):
        body = "".join(f'<p class="warning">{escape(note)}</p>' for note in content)
    else:
        body = f"<p>{escape(content or 'Not worked out.')}</p>"
    title = f"<h3>{escape(panel.title)}</h3>" if panel.title else ""
    caption = f"<figcaption>{escape(panel.caption)}</figcaption>" if panel.caption else ""
    width = "wide" if panel.wide or not panel.title else "half"
    return f'<figure class="{width}">{title}{body}{caption}</figure>'


def _document(title: str, body: str) -> str:
    looks = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)} · hdviz</title><style>{tables.TABLE_STYLE}{looks}</style></head>
<body>{body}
<script>{plotly_script_path().read_text(encoding="utf-8")}</script><script>{_DRAW}</script></body></html>"""
