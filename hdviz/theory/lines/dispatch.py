"""From what a rule declares to the mechanism that gives its line."""

from collections.abc import Sequence

import numpy as np

from hdviz.model.setting import Setting
from hdviz.rules.catalog import Form
from hdviz.theory.exact import exact_errors, exact_seconds, why_no_exact
from hdviz.theory.lines.bayes import bayes_points
from hdviz.theory.lines.diagonal import diagonal_points
from hdviz.theory.lines.inverse import inverse_points
from hdviz.theory.lines.limit_law import law_point
from hdviz.theory.lines.margins import margin_points
from hdviz.theory.lines.methods import DELTA_METHOD, EXACT
from hdviz.theory.lines.neighbour import neighbour_point
from hdviz.theory.lines.points import (
    LOST_TO_ROUNDING,
    SINGULAR,
    NoLineError,
    Point,
    attempt,
    points_of,
)
from hdviz.theory.lines.selection import selection_point
from hdviz.theory.lines.spectra import require_shared_spikes
from hdviz.theory.moments import moments_of
from hdviz.theory.scores import FAMILIES
from hdviz.theory.spectrum import DENSE_REACH

# The relative variance of tr S up to which the geometric rule is nearly linear in it.
STEADY_TRACE = 0.08
# The most excess kurtosis, squared, for each direction: tr S's error multiplies that of ‖x‖².
STEADY_TAILS = 0.4


def points_after_steps(
    settings: Sequence[Setting],
    form: Form,
    penalties: Sequence[float | None],
    selected: Sequence[int | None],
    scale: bool,
    exact: bool,
) -> list[Point]:
    """For a rule that may first keep the best features, or scale them."""
    scale = scale and form.family not in ("diagonal", "bayes")  # which feel no feature's unit
    found, plain = {}, []
    for index, (setting, kept) in enumerate(zip(settings, selected, strict=True)):
        kept = min(kept or setting.p, setting.p)
        if scale or kept < setting.p:
            found[index] = attempt(selection_point, setting, form, kept, scale)
        else:
            plain.append(index)
    lined = points([settings[i] for i in plain], form, [penalties[i] for i in plain], exact)
    found |= zip(plain, lined, strict=True)
    return [found[index] for index in range(len(settings))]


def points(
    settings: Sequence[Setting], form: Form, penalties: Sequence[float | None], exact: bool = True
) -> list[Point]:
    """Without `exact`, a rule that has an exact error gets its approximation instead."""
    match form.family:
        case "bayes":
            return bayes_points(settings)
        case "inverse":
            return inverse_points(settings, penalties)
        case "hinge" | "inverse margin":
            return margin_points(settings, form)
        case "diagonal":
            return diagonal_points(settings, form.corrected)
        case "neighbour":
            return [attempt(neighbour_point, each) for each in settings]
    geometric = form.family == "geometric"

    def solve(_: list[int], ready: list[Setting]) -> list[Point]:
        errors = exact_errors(ready, form) if exact else np.full((len(ready), 1), np.nan)
        method = DELTA_METHOD if geometric else EXACT
        return [
            attempt(law_point, setting, form) if np.isnan(each[0]) else Point(each, method.name)
            for setting, each in zip(ready, errors, strict=True)
        ]

    return points_of(settings, _with_steady_traces if geometric else lambda each: each, solve)


def _with_steady_traces(setting: Setting) -> Setting:
    moments, traces = moments_of(setting), [operator.trace() for operator in setting.operators]
    if min(traces) < SINGULAR * max(traces):
        raise NoLineError(LOST_TO_ROUNDING)
    squares = moments.cross_traces.diagonal()
    for n, noise, trace, square in zip(setting.sizes, setting.noises, traces, squares, strict=True):
        # Heavy tails count twice, as they also skew tr S.
        kurtosis, share = noise.cumulants()[1], square / trace**2
        wobble = (2 / (n - 1) + 2 * kurtosis / n) * share
        tails = kurtosis * (kurtosis + 4) * share  # (2 + kurtosis)², less a normal noise's
        if noise.dependence() or wobble > STEADY_TRACE or tails > STEADY_TAILS:
            raise NoLineError("tr S varies too much from one training set to the next")
    require_shared_spikes(squares / traces, moments.cross_traces)  # the largest is at least that
    return setting


def seconds(setting: Setting, form: Form) -> float:
    """Roughly what a point costs, leaving aside what later ones with the same Σ can use again."""
    k = len(setting.sizes)
    exact = k == 2 and why_no_exact(setting) is None
    if form.family in FAMILIES:
        return exact_seconds(setting)[1] if exact else 2e-3 * k
    if k > 2 or not setting.gaussian:
        return 0
    # Eigenproblems of size p, where the exact error needs one of size 2p.
    listing = exact_seconds(setting)[1] / 4 if setting.p <= DENSE_REACH else 0
    return 1e-3 + listing
