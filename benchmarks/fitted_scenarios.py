"""How well `scenario_from_data` predicts the paper's rule on the public studies."""

import pandas as pd

import hdviz
from benchmarks.classifying import STUDIES, read_study, study_index
from hdviz.experiments.fitting import misfit

SIZES = (3, 15)  # training samples a class


def main() -> None:
    if not study_index():
        raise SystemExit(f"The public studies are not in {STUDIES}.")
    rows = {}
    for name in study_index():
        X, y = read_study(name)
        tables = hdviz.scenario_fit(X, y), hdviz.error_growth(X, y, "samples")
        rows[name] = [gap for t in tables for gap in misfit(t[t.samples.between(*SIZES)])]
    columns = pd.MultiIndex.from_product([["scenario", "formula"], ["balanced", "one class"]])
    table = 100 * pd.DataFrame(rows, index=columns).T
    table.loc["mean"] = table.mean()
    print("Mean distance from the observed error, in points:", table.round(1), sep="\n")


if __name__ == "__main__":
    main()
