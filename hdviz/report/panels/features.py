"""The features that matter."""

from functools import partial

from hdviz.charts import results
from hdviz.report.case import Case
from hdviz.report.panels.panel import Panel


def feature_panels(case: Case) -> dict[str, Panel]:
    paper = case.trials[-1]
    labels = paper.samples.labels
    return {
        "map": Panel(
            "The samples in two dimensions",
            "The first two principal components. They ignore the labels, so a gap here is real, "
            "but classes that overlap here may still separate in other directions.",
            partial(results.map_chart, labels=labels),
            [case.analyses.projection(case.procedure.preprocessing)],
            420,
        ),
        "drivers": Panel(
            "Features that drive the distance",
            "Each feature's part of the squared distance between class means in the paper's rule, "
            "coloured by the class in which it is highest. SD is the gap between the highest and "
            "lowest class, in standard deviations.",
            partial(results.driver_chart, labels=labels),
            [paper.drivers],
            420,
        ),
    }
