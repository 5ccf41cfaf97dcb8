"""The exercises that end the course. The tests work out the bold parts of every answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.model.scenario import Scenario


@dataclass(frozen=True)
class Exercise:
    question: str
    answer: str
    page: str = ""  # where the answer can be read off, if it is not one for pencil and paper
    scenario: Scenario | None = None
    link: Mapping[str, str] = field(default_factory=dict)


EXERCISES = (
    Exercise(
        "A sample has 200 independent Gaussian features of variance 1. By what percentage does its "
        "squared distance from the mean typically differ from 200?",
        "The variance is 2*p*, so the relative standard deviation is √(2/*p*) = **10%**.",
    ),
    Exercise(
        "Two populations have identity covariance, *p* = 1,200, *n*₁ = 4 and *n*₂ = 16. Without "
        "the correction, how far is the mean of the rule's statistic *w* shifted? Below which Δ "
        "does the average point from population 1 fall on the wrong side?",
        "The shift is *p*/(2*n*₁) − *p*/(2*n*₂) = **112.5**. It outweighs Δ/2 when Δ is below "
        "**225**.",
    ),
    Exercise(
        "With identity covariances, Δ = √*p* and five samples each, what is the limit of the error "
        "as *p* grows? How many samples each bring that limit under 5%?",
        "κ/*p* tends to 2/*n* + 1/(*n*(*n* − 1)), which is 0.45 for *n* = 5. The limit is "
        "Φ(−1/(2√0.45)) = **22.8%**. It first falls under 5% at *n* = **23**.",
    ),
    Exercise(
        "On Error curves, with the preset “Figure 2.1”, point at population 1's marker at "
        "*p* = 1,024. How close is the normal approximation to the exact error?",
        "The approximation gives **8.6%** and the exact error is **8.4%**.",
        "curves",
        FIGURE_2_1,
    ),
    Exercise(
        "On Assumptions, compare the presets “Spike just below one half” and “Spike at one half”. "
        "Point at the right end of the lower (A-i) line. What is the ratio at *p* = 10⁶, and what "
        "is the verdict? Could the ratio at one *p* have told you?",
        "With α = 0.49 the ratio is **0.19** and (A-i) **holds**. With α = 0.5 it is **0.25** and "
        "(A-i) **fails**. No: the assumption is about the limit, and the first ratio falls only "
        "like $p^{-0.04}$.",
        "assumptions",
        PRESETS["Spike just below one half"].scenario,
    ),
    Exercise(
        "In the preset “Three populations” at *p* = 64, which population has the largest bound "
        "(3.2)? Why?",
        "**Population 1**, at **33%**. Its mean lies between the other two, so it has two near "
        "rivals, and it has the fewest samples.",
        "curves",
        PRESETS["Three populations"].scenario,
    ),
    Exercise(
        "On Classify, open the example “Arabica or Robusta” with the rule “Ridge metric”. What "
        "balanced error does it have, and what has the paper's rule? What does the Theory tab say "
        "of spikes, and which lesson explains the difference?",
        "The ridge metric has **0.0%** and the paper's rule **5.2%**. Neighbouring points of a "
        "spectrum move together, so the data are **strongly spiked** (lesson 6). The ridge metric "
        "discounts the spikes.",
        "classify",
        link={"example": "coffee", "rule": "ridge"},
    ),
)
