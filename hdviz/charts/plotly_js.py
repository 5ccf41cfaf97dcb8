"""Plotly's own copy of plotly.js, which pages and reports use so as to work offline."""

from importlib.metadata import distribution
from pathlib import Path


def plotly_script_path() -> Path:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
