"""One sentence on curves that run along a number of the scenario, from the table that is drawn."""

import pandas as pd

from hdviz.experiments.design import Design

NOTICEABLE = 0.01


def sweep_sentence(design: Design, drawn: pd.DataFrame) -> str:
    """The mean error at the two ends and at any turn between, from the best whole curve."""
    theory = {"joint": "joint normal estimate", "normal": "normal approximation"}
    sources = {"exact": "exact error", "error": "simulated error"} | theory
    means = drawn.reindex(columns=["value", *sources, "low", "high"]).groupby("value").mean()
    column = next(name for name in sources if means[name].notna().all())
    curve, values = means[column].to_numpy(), sorted(design.values)
    what = f"the {sources[column]}, averaged over the populations, is"

    def at(index: int) -> str:
        return f"**{curve[index]:.1%}** at {design.name(values[index])}"

    if len(values) == 1:
        return f"At {design.place(values[0])} {what} **{curve[0]:.1%}**."
    noise = (means["high"] - means["low"]).max() if column == "error" else 0
    margin, ends = max(NOTICEABLE, noise), curve[[0, -1]]
    sentence = f"At p = {design.p:,} {what} {at(0)} and {at(-1)}."
    if curve.max() > ends.max() + margin:
        sentence += f" Between them it rises to {at(curve.argmax())}."
    if curve.min() < ends.min() - margin:
        sentence += f" Between them it falls to {at(curve.argmin())}."
    return sentence
