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
from hdviz.report.analyses import NewSamples
from hdviz.report.case import Case
from hdviz.report.data_sentences import describe_data, describe_separation
from hdviz.report.methods import methods_paragraph
from hdviz.report.panels.features import feature_panels
from hdviz.report.panels.panel import Panel
from hdviz.report.panels.predictions import prediction_panels
from hdviz.report.panels.results import result_panels
from hdviz.report.panels.theory import theory_panels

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
    python: str

    def __post_init__(self) -> None:
        self.trials = trials = self.case.trials
        self.sections: dict[str, Mapping[str, Panel]] = {
            "Result": result_panels(trials),
            "Features": feature_panels(self.case),
            "New samples": prediction_panels(self.new, trials[0]) if self.new else {},
            "The theory, on these data": theory_panels(self.case),
        }

    @property
    def jobs(self) -> list[Job[Any]]:
        """All that it shows, but for the permutation tests: those appear if they have been run."""
        shown = (item for section in self.sections.values() for item in section.values())
        return list(dict.fromkeys(job for item in shown for job in item.jobs))

    def methods(self) -> str:
        chosen = self.trials[0]
        return methods_paragraph(
            chosen.samples, chosen.validation.result(), chosen.permutation.value
        )

    def html(self) -> str:
        for job in self.jobs:
            while not job.finished:
                job.advance()
        chosen, data = self.trials[0], self.case.data
        title = escape(self.case.title)
        lead = describe_separation(chosen.validation.result(), chosen.permutation.value)
        left_out = tables.html_table(tables.left_out_table(data))
        parts = [
            f'<h1>{title}</h1><p class="lead">{lead}</p><p>{describe_data(data)}</p>',
            *(_section(title, section) for title, section in self.sections.items() if section),
            f"<h2>Methods</h2><p>{escape(self.methods())}</p>",
            *(f"<p>{escape(note)}</p>" for note in self.notes),
            f"<h3>Left out of the file</h3>{left_out}" if data.left_out else "",
            f"<h2>Python that reproduces this</h2><pre>{escape(self.python)}</pre>",
        ]
        return _document(self.case.title, "\n".join(parts))


def _section(title: str, shown: Mapping[str, Panel]) -> str:
    return f"<h2>{title}</h2><section>{''.join(map(_panel, shown.values()))}</section>"


def _panel(panel: Panel) -> str:
    content = panel.problem or panel.content()
    if isinstance(content, pd.DataFrame):
        body = tables.html_table(content, MAX_SAMPLES)
    elif isinstance(content, dict):
        figure = escape(style.to_json(content))
        body = f'<div data-figure="{figure}" style="height:{panel.height}px"></div>'
    else:
        body = f"<p>{escape(content or '')}</p>"
    title = f"<h3>{escape(panel.title)}</h3>" if panel.title else ""
    caption = f"<figcaption>{escape(panel.caption)}</figcaption>" if panel.caption else ""
    return f'<figure class="{"half" if panel.title else "wide"}">{title}{body}{caption}</figure>'


def _document(title: str, body: str) -> str:
    looks = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)} · hdviz</title><style>{tables.TABLE_STYLE}{looks}</style></head>
<body>{body}
<script>{plotly_script_path().read_text(encoding="utf-8")}</script><script>{_DRAW}</script></body></html>"""
