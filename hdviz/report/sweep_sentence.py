"""One sentence on curves that run along a number of the scenario, from the table that is drawn."""

import pandas as pd

from hdviz.experiments.design import Design


def sweep_sentence(design: Design, drawn: pd.DataFrame) -> str:
    """The mean error at the two ends, from the best source that covers both."""
    many = design.scenario.k > 2
    sources = {
        "exact": "exact error",
        "error": "simulated error",
        "joint" if many else "normal": "joint normal estimate" if many else "normal approximation",
    }
    low, high = min(design.values), max(design.values)
    ends = drawn.reindex(columns=["value", *sources]).groupby("value").mean().loc[[low, high]]
    column = next(name for name in sources if ends[name].notna().all())
    first, last = (f"{error:.1%}" for error in ends[column])
    what = f"the {sources[column]}, averaged over the populations,"
    if low == high:
        return f"At {design.place(low)} {what} is **{first}**."
    return (
        f"At p = {design.p:,} {what} is **{first}** at {design.name(low)} and **{last}** at "
        f"{design.name(high)}."
    )
