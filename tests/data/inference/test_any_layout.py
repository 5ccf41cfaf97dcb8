"""One table, written in many layouts at random, is read back as it was."""

import gzip

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from hdviz.data.reading import apply, load, propose

IDS = ["S{}", "ctl_{}", "{}h-b", "P-0{}", "GSM90{}", "mouse {} left"]
AROUND = [
    "{}",
    "LFQ intensity {}",
    "/runs/2024/{}.bam",
    "{}.mzML Peak area",
    "x_{}_db1",
    r"D:\{}.raw",
]
ANNOTATIONS = {
    "Score": lambda rng, p: rng.uniform(0, 300, p).round(1),
    "NumberPSM": lambda rng, p: rng.integers(1, 40, p),
    "Exons": lambda rng, p: [";".join(map(str, rng.integers(1, 999, 1 + n % 9))) for n in range(p)],
    "Note": lambda rng, p: [f'a "gene", kind {n % 3}' for n in range(p)],
    "Zahl": lambda rng, p: rng.uniform(0, 1, p).round(3),
}


def some(options):
    return st.sampled_from(list(options))


@settings(max_examples=40, deadline=None)
@given(st.data(), st.integers(4, 12), st.integers(8, 25), some(["columns"] * 3 + ["rows", "long"]))
def test_a_table_with_a_label_file_is_read_back(data, n, p, way):
    rng = np.random.default_rng(data.draw(st.integers(0, 99)))
    values = rng.lognormal(8, 1, (n, p)).round(data.draw(some([0, 2, 5])))
    values[rng.random((n, p)) < data.draw(some([0, 0.05]))] = np.nan
    pattern, around = data.draw(some(IDS)), data.draw(some(AROUND))
    ids, classes = [pattern.format(number + 1) for number in range(n)], np.resize(["a", "b"], n)
    genes = [f"Gx{number}" for number in range(p)]
    frame = pd.DataFrame(values, pd.Index(map(around.format, ids), name="sample"), genes)
    if way == "columns":
        frame = frame.T.rename_axis(data.draw(some(["gene", "", "Name"])))
        if " " in around and data.draw(st.booleans()):
            frame[[f"Peptides {name}" for name in ids]] = rng.integers(0, 9, (p, n))
        for name in data.draw(st.lists(some(ANNOTATIONS), unique=True)):
            frame.insert(data.draw(some([0, frame.shape[1]])), name, ANNOTATIONS[name](rng, p))
    elif way == "long":
        frame = frame.melt(ignore_index=False, var_name="gene")
    separator, decimal = data.draw(some([",.", "\t.", ";,", ";.", "\t,"]))
    ending = data.draw(some(["\n", "\r\n"]))
    text = data.draw(some(["", "# made by a tool\n", "Study 1\n\n"])).replace("\n", ending)
    text += frame.to_csv(sep=separator, decimal=decimal, lineterminator=ending)
    content = data.draw(some([bytes, gzip.compress]))(text.encode())
    labels = pd.DataFrame({"id": ids, "group": classes}).iloc[rng.permutation(n)]

    read = apply(
        propose(load(content, "data"), load(labels.to_csv(index=False).encode(), "labels"))
    )

    np.testing.assert_array_equal(read.features, values)
    assert (list(read.features), list(read.labels)) == (genes, list(classes))
