"""Classes for new samples."""

from hdviz.charts import results
from hdviz.report import tables
from hdviz.report.analyses import NewSamples, Trial
from hdviz.report.data_sentences import describe_predictions
from hdviz.report.panels.panel import Panel


def prediction_panels(new: NewSamples, chosen: Trial) -> dict[str, Panel]:
    job, labels = new.predictions(chosen.procedure), chosen.samples.labels
    return {
        "outcome": Panel("", "", describe_predictions, [job]),
        "predictions": Panel(
            f"Predictions: {chosen.title}",
            "The margin is half the winner's lead in score, so near 0 is a close call; scores are "
            "distances, not probabilities. Missing values are filled in with the training mean.",
            tables.prediction_table,
            [job],
        ),
        "new-map": Panel(
            "Among the training samples",
            "New samples are hollow, in the colour of their predicted class. If they lie apart "
            "from all the others, they may come from another batch or scale: trust them less.",
            lambda table, plane: results.map_chart(plane, labels, table["predicted"]),
            [job, new.projection(chosen.procedure.preprocessing)],
            380,
        ),
    }
