"""One HTML file with everything about a data set. It opens without a network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.new_samples import NewSamples
from hdviz.charts import style
from hdviz.charts.plotly_js import plotly_script_path
from hdviz.data.limits import MAX_SAMPLES
from hdviz.jobs import Job
from hdviz.report import tables
from hdviz.report.document.script import python_script
from hdviz.report.exhibits.checks import batch_exhibits, check_exhibits
from hdviz.report.exhibits.covariates import covariate_exhibits
from hdviz.report.exhibits.exhibit import Exhibit, is_empty
from hdviz.report.exhibits.features import feature_exhibits
from hdviz.report.exhibits.predictions import (
    external_exhibits,
    forecast_for,
    new_batch_exhibits,
    new_map_exhibits,
    prediction_exhibits,
)
from hdviz.report.exhibits.results import result_exhibits
from hdviz.report.exhibits.theory import theory_exhibits
from hdviz.report.sentences.citations import references
from hdviz.report.sentences.data import describe_data
from hdviz.report.sentences.methods import features_paragraph, methods_paragraph

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_DRAW = """for (const plot of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(plot.dataset.figure);
  Plotly.newPlot(plot, data, layout, { displayModeBar: false, responsive: true });
}"""

_THEORY = "Appendix C. The paper's theory, on these data"
_PREFACE = (
    "This is about Yata and Aoshima's formula for the error of their own rule on all features. "
    "Where one of its assumptions fails, only that formula is in doubt: the cross-validated "
    "results above do not rest on them."
)
Sections = dict[str, Mapping[str, Exhibit]]


@dataclass
class Report:
    """`notes` are plain sentences on where the data come from and how they were read."""

    analysis: Analysis
    new: NewSamples | None
    notes: Sequence[str]

    def __post_init__(self) -> None:
        analysis, new = self.analysis, self.new
        self.python = python_script(analysis, new)
        self._forecast = job = forecast_for(analysis, new) if new else None
        predicted = {}
        if new and job:
            predicted = (
                new_batch_exhibits(analysis)
                | prediction_exhibits(job)
                | new_map_exhibits(analysis, new)
            )
        result, labels = result_exhibits(analysis), analysis.samples.labels
        self.appendix: Sections = {
            "Appendix A. How the classifier was made": {"why": result.pop("why")},
            "Appendix B. Single samples": {
                name: result.pop(name) for name in ("margins", "misclassified")
            },
            _THEORY: theory_exhibits(analysis),
        }
        self.sections: Sections = {
            "Result": result,
            "Participants": covariate_exhibits(analysis),
            "Check of the data": check_exhibits(analysis),
            "Batches": batch_exhibits(analysis),
            "Features": feature_exhibits(analysis),
            "New samples": predicted,
            "External validation": external_exhibits(job, labels, analysis.positive) if job else {},
        }

    @property
    def jobs(self) -> list[Job[Any]]:
        shown = (
            item
            for section in (self.sections | self.appendix).values()
            for item in section.values()
        )
        return list(dict.fromkeys(job for item in shown for job in item.jobs))

    @property
    def methods_jobs(self) -> list[Job[Any]]:
        return [self.analysis.evaluations[0].verdict, *([self._forecast] if self._forecast else [])]

    def methods(self) -> str:
        """Two paragraphs and their references, with blank lines between."""
        analysis, forecast = self.analysis, self._forecast.value if self._forecast else None
        chosen, external = analysis.evaluations[0], forecast.external if forecast else None
        result, choices = (
            chosen.result or chosen.validation.result(),
            (analysis.threshold, analysis.prevalence),
        )
        paragraphs = [
            methods_paragraph(chosen.samples, result, external, analysis.data, *choices),
            features_paragraph(result),
        ]
        return "\n\n".join([*paragraphs, *references(" ".join(paragraphs))])

    def html(self) -> str:
        """With whatever has been worked out."""
        chosen, data, title = (
            self.analysis.evaluations[0],
            self.analysis.data,
            escape(self.analysis.title),
        )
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
            *(_section(title, section) for title, section in self.appendix.items()),
            f"<h2>Python that reproduces this</h2><pre>{escape(self.python)}</pre>",
        ]
        return _document(self.analysis.title, "\n".join(parts))


def _section(title: str, shown: Mapping[str, Exhibit]) -> str:
    figures = "".join(map(_exhibit, shown.values()))
    preface = f"<p>{_PREFACE}</p>" if title == _THEORY else ""
    return f"<h2>{title}</h2>{preface}<section>{figures}</section>" if figures else ""


def _exhibit(exhibit: Exhibit) -> str:
    if exhibit.optional and is_empty(exhibit.content()):
        return ""
    content = exhibit.problem or exhibit.content()
    if isinstance(content, pd.DataFrame):
        body = tables.html_table(content, MAX_SAMPLES)
    elif isinstance(content, dict):
        figure = escape(style.to_json(content))
        body = f'<div data-figure="{figure}" style="height:{exhibit.height}px"></div>'
    elif isinstance(content, tuple):
        body = "".join(f'<p class="warning">{escape(note)}</p>' for note in content)
    else:
        body = f"<p>{escape(content or 'Not worked out.')}</p>"
    title = f"<h3>{escape(exhibit.title)}</h3>" if exhibit.title else ""
    caption = f"<figcaption>{escape(exhibit.caption)}</figcaption>" if exhibit.caption else ""
    width = "wide" if exhibit.wide or not exhibit.title else "half"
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
