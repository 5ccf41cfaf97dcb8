"""The features that matter, for the model in the headline."""

from functools import partial

import pandas as pd

from hdviz.analysis.inspection.features import among_the_best
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.workbench import Evaluation
from hdviz.charts import features as charts
from hdviz.charts.features import BEST
from hdviz.charts.samples import map_chart
from hdviz.phrases import counted, listed
from hdviz.report.exhibits.exhibit import Exhibit

DISCOVERY_RATE = 0.05
COLUMNS = {
    "rank": "Rank",
    "feature": "Feature",
    "weight": "Weight",
    "effect": "Effect",
    "highest": "Highest in",
    "fdr": "FDR",
    "stability": "Stability",
}


def legend(analysis: Analysis) -> str:
    best = among_the_best(len(analysis.samples.feature_names))
    return (
        "Weight is a feature's share of the model's separation of the classes. Effect is the gap "
        "between the highest and lowest class, in standard deviations. FDR is the false discovery "
        f"rate. Stability is how often it is among the best {best} when a third of the samples is "
        "left out."
    )


def numbered(ranking: pd.DataFrame) -> pd.DataFrame:
    """The ranking with the rank and the name as its first columns."""
    table = ranking.reset_index(names="feature")
    table.insert(0, "rank", range(1, len(table) + 1))
    return table


def _best_table(ranking: pd.DataFrame) -> pd.DataFrame:
    best = numbered(ranking.head(BEST))[list(COLUMNS)]
    shapes = {"weight": "{:.2%}", "effect": "{:.2f}", "fdr": "{:.2g}", "stability": "{:.0%}"}
    texts = {name: best[name].map(shape.format) for name, shape in shapes.items()}
    return best.assign(**texts).rename(columns=COLUMNS)


def _summary(evaluation: Evaluation) -> str | None:
    if (ranking := evaluation.weights.value) is None:
        return evaluation.weights.problem or None
    found = int((ranking["fdr"] <= DISCOVERY_RATE).sum())
    differ = f"between the classes at a false discovery rate of {DISCOVERY_RATE:.0%}"
    sentences = [
        f"Of {counted(len(ranking), 'feature')}, {found or 'none':{',' if found else ''}} "
        f"{'differ' if found > 1 else 'differs'} {differ}."
    ]
    result = evaluation.verdict.value
    if result and result.verdict == "no_sign":
        sentences.append(
            "The model is not clearly better than chance, so its weights may be noise."
        )
    elif result and (names := result.allowed_for):
        sentences.append(
            f"Effect, “Highest in” and FDR allow for {listed(names, 4)}. The weights and the "
            "plotted values do not."
        )
    return " ".join(sentences)


def feature_exhibits(analysis: Analysis) -> dict[str, Exhibit]:
    chosen, samples = analysis.evaluations[0], analysis.samples
    shown = min(BEST, len(samples.feature_names))
    height = max(220, 110 + 17 * shown)
    return {
        "feature-summary": Exhibit(
            "", "", partial(_summary, chosen), [chosen.weights, chosen.verdict], early=True
        ),
        "best": Exhibit(
            f"The best features: {chosen.title}",
            legend(analysis),
            _best_table,
            [chosen.ranking],
            wide=True,
        ),
        "weights": Exhibit(
            "Their weights",
            "Each has the colour of the class in which it is highest, and its effect beside it.",
            partial(charts.weight_chart, labels=samples.labels),
            [chosen.weights],
            height,
        ),
        "heat-map": Exhibit(
            f"The best {shown}, in each sample",
            "Colour is a value's rank among the samples; a missing value is blank. These features "
            "were picked with these samples, so even pure noise shows blocks here.",
            partial(charts.heat_map, samples),
            [chosen.weights],
            height,
        ),
        "panels": Exhibit(
            "Error with fewer features",
            "Each fold keeps the features with the largest F statistic. Choosing the lowest point "
            "flatters it, since it is partly the luckiest: confirm a panel on new samples. The "
            "folds are not repeated here, so a point can differ from the headline.",
            partial(charts.panel_chart, classes=len(samples.labels)),
            [chosen.panels],
            360,
        ),
        "map": Exhibit(
            "The samples in two dimensions",
            "The first two principal components. They ignore the labels, so a gap here is real, "
            "but classes that overlap here may still separate in other directions.",
            partial(map_chart, labels=samples.labels),
            [analysis.workbench.projection(analysis.procedure.preprocessing)],
            360,
        ),
    }
