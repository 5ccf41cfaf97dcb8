"""Reading a CSV file, layout included, against pandas.read_csv; and its peak memory."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.timing import Comparison, median_seconds
from hdviz.data.reading import read_dataset

FORMS = ("plain", "transposed", "10% missing", "quoted", "decimal commas")
# In a process of its own, whose peak no earlier work has raised. Linux only.
_PEAK = """
import re, sys
from pathlib import Path
import hdviz
def held(key):
    return 1024 * int(re.search(key + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
hdviz.load_example("coffee")
before = held("VmRSS")
hdviz.read_dataset(sys.argv[1])
print(held("VmHWM") - before)
"""


def csv_text(samples: int, features: int, form: str, rng: np.random.Generator) -> str:
    values = rng.normal(size=(samples, features))
    values = values if form == "transposed, all digits" else values.round(4)
    if form == "10% missing":
        values[rng.random(values.shape) < 0.1] = np.nan
    if form == "long":
        ids = pd.Index([f"s{number}" for number in range(samples)], name="sample")
        frame = pd.DataFrame(values, ids).add_prefix("g").rename_axis(columns="gene")
        long = frame.stack().rename("value").reset_index()
        long.insert(1, "class", np.resize(["A", "B"], samples).repeat(features))
        return long.to_csv(index=False)
    rows = [["sample", "class", *(f"g{number}" for number in range(features))]]
    for number, row in enumerate(values):
        cells = pa.array(row, from_pandas=True).cast(pa.string()).fill_null("NA").to_pylist()
        rows.append([f"s{number}", "AB"[number % 2], *cells])
    lines = zip(*rows, strict=True) if "transposed" in form else rows
    if form == "quoted":
        return "".join('"' + '","'.join(line) + '"\n' for line in lines)
    text = "".join(",".join(line) + "\n" for line in lines)
    return text.replace(",", ";").replace(".", ",") if form == "decimal commas" else text


def compare(samples: int, features: int, form: str) -> Comparison:
    options = {"sep": ";", "decimal": ","} if form == "decimal commas" else {}
    # Told about both header rows, pandas gets numeric columns from the transposed file too.
    options |= {"header": [0, 1], "index_col": 0} if "transposed" in form else {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        path.write_text(csv_text(samples, features, form, np.random.default_rng()))

        def with_pandas() -> pd.DataFrame:
            frame = pd.read_csv(path, **options)
            return (
                frame.pivot(index="sample", columns="gene", values="value")
                if form == "long"
                else frame
            )

        assert read_dataset(path).features.shape == (samples, features)
        return Comparison(
            job=f"Read {samples:,} × {features:,} CSV, {form}",
            baseline="pandas.read_csv, then pivot" if form == "long" else "pandas.read_csv",
            seconds=median_seconds(lambda: read_dataset(path)),
            baseline_seconds=median_seconds(with_pandas),
        )


def comparisons() -> Iterator[Comparison]:
    yield compare(40, 2_000, "plain")
    for form in FORMS:
        yield compare(200, 20_000, form)
    yield compare(200, 20_000, "transposed, all digits")
    yield compare(24, 60_000, "transposed")
    yield compare(12, 20_000, "transposed")
    yield compare(100, 10_000, "long")


def peak_memory(samples: int, features: int, form: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        size = path.write_text(csv_text(samples, features, form, np.random.default_rng()))
        peak = int(subprocess.check_output([sys.executable, "-c", _PEAK, path]))
    budget = 2 * 8 * samples * features + size
    return (
        f"Peak memory for {samples:,} × {features:,}, {form}: {peak / 1e6:,.0f} MB. "
        f"Twice the table as float64, plus the file, is {budget / 1e6:,.0f} MB."
    )


def main() -> None:
    for comparison in comparisons():
        print(comparison, flush=True)
    tables = [(200, 50_000, "plain"), (200, 50_000, "transposed"), (200, 10_000, "long")]
    for table in tables if sys.platform == "linux" else ():
        print(peak_memory(*table), flush=True)


if __name__ == "__main__":
    main()
