"""What the paper's theory says of a data set, in one call."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import EstimationSet, estimate
from hdviz.analysis.estimates.spikes import SpikeVerdict, judge_spikes
from hdviz.analysis.estimates.subsets import growth_steps
from hdviz.analysis.learners.procedure import own_procedure
from hdviz.model.parts import Choice
from hdviz.progress import finish

OVER = Choice("What grows", {"features": "Features", "samples": "Samples"})


def estimation_set(X: Any, y: Any, groups: Any = None, classifier: Any = None) -> EstimationSet:
    preprocessing = None if classifier is None else own_procedure(classifier).preprocessing
    return EstimationSet.of(Samples.of(X, y, groups), preprocessing)


@dataclass(frozen=True, eq=False, repr=False)
class TheoryEstimates:
    """The quantities in the paper's theorems, estimated from a data set.

    Attributes
    ----------
    classes : DataFrame
        `class`, `samples`, `trace` for tr(Σ), `trace_squared` for tr(Σ²), and the `predicted`
        error of the paper's rule: (2.3) for two classes, the joint estimate for more.
    pairs : DataFrame
        For each `class` and `other`: `delta` for Δ, `signal_variance` for δ′Σδ, and `kappa`.
    spectrum : DataFrame
        For each `component`, the eigenvalue within the classes: the `sample` one, the
        `noise_reduced` and `cross_data` estimates, and the noise-reduced `share` of the variance.
    spikes : SpikeVerdict
        Its `verdict` on whether one direction dominates, that direction's `share` of tr(Σ²), and
        a `sentence`.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> hdviz.estimate_theory(data.features, data.labels).classes.samples.tolist()
    [29, 27]
    """

    classes: pd.DataFrame
    pairs: pd.DataFrame
    spectrum: pd.DataFrame
    spikes: SpikeVerdict

    def __repr__(self) -> str:
        tables = (self.classes, self.pairs, self.spectrum.head())
        shown = (table.to_string(index=False, float_format="{:.4g}".format) for table in tables)
        return "\n\n".join([self.spikes.sentence, *shown])


def estimate_theory(X: Any, y: Any, groups: Any = None, classifier: Any = None) -> TheoryEstimates:
    """Estimate Δ, the traces, κ, the paper's rule's errors and the spectrum, and look for spikes.

    Parameters
    ----------
    X : DataFrame or array, samples × features
    y : sequence
        Each sample's class.
    groups : sequence, optional
        Each sample's subject. One sample of each is used.
    classifier : DistanceClassifier or AutoClassifier, optional
        Its preprocessing is applied first, except for feature selection, which would inflate Δ.

    Returns
    -------
    TheoryEstimates

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> hdviz.estimate_theory(data.features, data.labels).spikes.verdict
    'strongly spiked'
    """
    study = estimation_set(X, y, groups, classifier)
    found = estimate(study)
    return TheoryEstimates(found.classes, found.pairs, found.spectrum, judge_spikes(study))


def error_growth(
    X: Any, y: Any, over: str = "features", groups: Any = None, classifier: Any = None
) -> pd.DataFrame:
    """The paper's rule on random parts of the data: its observed error beside the predicted one.

    Parameters
    ----------
    X, y, groups, classifier
        As for `estimate_theory`.
    over : {"features", "samples"}
        What is added: features, or training samples in each class.

    Returns
    -------
    DataFrame
        `class`, the number of `features` or `samples`, `observed` with its 95% interval from `low`
        to `high`, and `predicted`. Over features, also the ratios `a_i` and `a_v`, which
        assumptions (A-i) and (A-v) need to fall to 0.

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> int(hdviz.error_growth(data.features, data.labels, "samples").samples.max())
    26
    """
    over = OVER.read(over, "over")
    return finish(
        growth_steps(estimation_set(X, y, groups, classifier), over), "Adding to the data"
    )
