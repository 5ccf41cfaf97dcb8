"""A rule's error as p → ∞.

No p is large enough to show it: beside p, a spike of p^0.49 still has a third of tr Σ² at 10¹⁵. But
each term of the statistic is a power of p by itself. So the terms are worked out at three large p,
those that grow fastest are kept, and the error is that of their sum. Where the fastest are not
clearly so, there is no answer.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from hdviz.arrays import Flags, Floats
from hdviz.caching import cached_property
from hdviz.model.scenario import Scenario
from hdviz.rules.catalog import Form
from hdviz.theory.exact import exact_errors
from hdviz.theory.lines.dispatch import points
from hdviz.theory.lines.limit_law import DRAWS, Terms, error_of, terms_of
from hdviz.theory.lines.points import NoLineError
from hdviz.theory.lines.spikes import Spikes, same_spikes, spikes_of
from hdviz.theory.moments import moments_of
from hdviz.theory.scores import FAMILIES

FAR, STEP = (10**11, 10**13, 10**15), 100  # as far as whole numbers are exact in floating point
# Exponents of p. Fading terms and rounded counts move one by less than the first; a logarithm moves
# it by less than the second.
SAME, APART = 1e-3, 0.02
ROUNDING = 1e-5  # of the largest term; a difference of two traces can leave this much
UNSEEN = 1e-3  # of a standard deviation: it moves an error by less than 0.05 points
UNSETTLED = "its terms grow at rates too close to tell which wins"


class Asymptote(NamedTuple):
    error: float
    cause: str  # what decides it: "signal", "bias", "noise", or "balance" between them
    order: float = 0  # the exponent of p in the bias, where that is the cause


class Horizon:
    """One scenario at the `FAR` values of p, with what all rules share."""

    def __init__(self, scenario: Scenario) -> None:
        self.settings = [scenario.at(p) for p in FAR]
        self._moments = [moments_of(each) for each in self.settings]

    @cached_property
    def _spikes(self) -> list[Spikes]:
        if len({len(each.runs.lengths) for each in self.settings}) > 1:
            raise NoLineError(UNSETTLED)
        furthest = spikes_of(self.settings[-1], least_share=UNSEEN / 10)
        return [*(same_spikes(each, furthest) for each in self.settings[:-1]), furthest]

    def _outnumbers(self, power: int) -> bool:
        """Whether the noise's directions, (tr Σ)²/tr Σ², outgrow the samples to that power."""
        ratios = [
            np.array([o.trace() for o in s.operators]) ** 2
            / m.cross_traces.diagonal()
            / float(sum(s.sizes)) ** power
            for s, m in zip(self.settings, self._moments, strict=True)
        ]
        independent = not any(noise.dependence() for noise in self.settings[0].noises)
        return independent and bool((_exponents(np.array(ratios)) > APART).all())

    def asymptote(self, form: Form, penalty: float | None, i: int) -> Asymptote:
        """For population i. It raises `NoLineError` where that is not known."""
        sizes = self.settings[-1].sizes
        balanced_dwd = form.family == "inverse margin" and sizes[0] == sizes[-1]
        weighs_alike = form.family == "hinge" or penalty or balanced_dwd
        if len(sizes) == 2 and weighs_alike and self._outnumbers(2):
            form = Form("distance", form.corrected)  # every sample then gets the same weight
        if form.family == "geometric" and not self._outnumbers(0):
            raise NoLineError("tr S keeps varying from one training set to the next")
        if form.family in FAMILIES:
            return self._by_terms(form, i)
        return self._by_line(form, penalty, i)

    def _by_terms(self, form: Form, i: int) -> Asymptote:
        far, k = self.settings[-1], len(self.settings[0].sizes)
        terms = [terms_of(*each, form, i) for each in zip(self.settings, self._spikes, strict=True)]
        sizes = np.array([np.hstack(_by_class(each)) for each in terms])  # (p, class, term)
        rivals = [c for c in range(k) if c != i]
        factors, leads, dropped = np.zeros(sizes.shape[1:]), {}, 0.0
        for c in rivals:
            both = sizes[:, [c, i]]
            kept, leads[c] = _fastest(both)
            factors[c], factors[i] = kept[0], np.maximum(factors[i], kept[1])
            dropped = max(dropped, np.abs(both[-1] * ~kept).max() / np.abs(both[-1]).max())
        deciding = min(leads.values())
        ahead = [c for c in rivals if leads[c] > deciding + SAME]
        factors[ahead] /= ROUNDING  # in the limit their terms dwarf those that all rivals share
        means, random = (sizes[-1] * factors)[:, :2], factors[:, 2:].sum(axis=1)
        sure = [c for c in rivals if not random[c] and (c in ahead or not random[i])]
        if any(abs(means[c].sum()) <= ROUNDING * np.abs(means[c]).max() for c in sure):
            raise NoLineError(UNSETTLED)
        if lost := [leads[c] for c in sure if means[c].sum() < 0]:
            return Asymptote(1.0, "bias", max(lost))
        if sure == rivals:
            return Asymptote(0.0, "signal" if means[rivals, 0].all() else "bias", deciding)
        error = exact_errors([far], form)[0, i] if dropped < UNSEEN else np.nan
        if np.isnan(error):
            kept_terms, lengths = _scaled(terms[-1], factors), self._spikes[-1].lengths
            error = error_of(kept_terms, far, lengths, i, 4 * DRAWS)
        open_rivals = [c for c in rivals if c not in sure]
        return Asymptote(float(error), "balance" if means[open_rivals].any() else "noise")

    def _by_line(self, form: Form, penalty: float | None, i: int) -> Asymptote:
        """From the line's margin in standard deviations, as its signal and its bias."""
        line = points(self.settings, form, [penalty] * len(FAR))
        if reason := next((each.reason for each in line if each.reason), None):
            raise NoLineError(reason)
        errors = np.array([each.errors[i] for each in line if each.errors is not None])
        margins = np.array([each.margins[:, i] for each in line if each.margins is not None])
        margins *= np.abs(margins[-1]) > UNSEEN
        earlier, later = np.abs(_exponents(margins))
        settling = later < np.minimum(earlier / 2, APART / 4)
        margins = np.where(settling, margins[-1], margins)
        kept, lead = _fastest(np.column_stack([margins, np.ones(len(FAR))]))
        margin = margins[-1] @ kept[:2]
        if not kept[2]:
            if abs(margin) <= UNSEEN * np.abs(margins[-1] * kept[:2]).max():
                raise NoLineError(UNSETTLED)
            pairs = zip(self._moments, self.settings, strict=True)
            spreads = np.sqrt([moments.kappa(each.sizes)[i, 1 - i] for moments, each in pairs])
            cause = "signal" if margin > 0 and kept[0] else "bias"
            return Asymptote(float(margin < 0), cause, lead + float(_exponents(spreads)[-1]))
        if form.family == "neighbour" and self.settings[0].sizes != self.settings[-1].sizes:
            raise NoLineError("the nearest of ever more samples drifts too slowly to follow")
        cause = "balance" if margin else "noise"
        if abs(errors[-1] - errors[-2]) < UNSEEN and abs(margins[-1].sum() - margin) < 3 * UNSEEN:
            return Asymptote(float(errors[-1]), cause)
        if abs(errors[-1] - ndtr(-margins[-1].sum())) < UNSEEN:
            return Asymptote(float(ndtr(-margin)), cause)
        raise NoLineError("its line has not settled by p = 10¹⁵")


def _exponents(sizes: Floats) -> Floats:
    """Of p, between each two of the `FAR` values, which run along the first axis."""
    return np.diff(np.log(np.maximum(np.abs(sizes), 1e-300)), axis=0) / np.log(STEP)


def _fastest(sizes: Floats) -> tuple[Flags, float]:
    """Which terms grow fastest, and their exponent."""
    earlier, later = _exponents(sizes)
    later = np.where(np.abs(sizes[-1]) > ROUNDING * np.abs(sizes[-1]).max(), later, -np.inf)
    kept, near = later > later.max() - SAME, later > later.max() - APART
    powers = (np.abs(later - earlier)[near] < SAME).all()
    if not (powers or ((kept == near).all() and np.ptp(earlier[kept]) < SAME)):
        raise NoLineError(UNSETTLED)
    return kept, float(later.max())


def _by_class(terms: Terms) -> Sequence[Floats]:
    """Each field as (class, term). Of those that the classes share, only the diagonal."""
    shared = ("rest_new_square", "rest_new_along")
    fields = zip(terms._fields, terms, strict=True)
    return [(x.diagonal() if name in shared else x).reshape(len(x), -1) for name, x in fields]


def _scaled(terms: Terms, factors: Floats) -> Terms:
    edges = np.cumsum([each.shape[1] for each in _by_class(terms)])
    return Terms(
        *(
            x * (own.reshape(x.shape) if own.size == x.size else np.sqrt(own * own.T))
            for x, own in zip(terms, np.split(factors, edges[:-1], axis=1), strict=True)
        )
    )
