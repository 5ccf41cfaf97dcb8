"""One study, saved in many ways, is read as the same numbers and classes."""

import bz2
import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csc_matrix


def plain(frame, **options):
    return frame.to_csv(index=False, **options)


def sideways(frame, **options):
    return frame.T.to_csv(header=False, **options)


def values(frame):
    return frame.iloc[:, 2:]


def coded(frame):
    return frame.assign(**{"class": (frame["class"] == "tumour").astype(int)})


def class_last(frame):
    return frame[[*frame.columns.drop("class"), "class"]]


def wavelengths(frame):
    return frame.set_axis([*frame.columns[:2], *np.arange(400.5, 409)], axis=1)


def binary(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def tabbed(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def genes(frame, *between):
    return [[name, *between, *frame[name]] for name in values(frame)]


def geo(frame):
    return tabbed(
        ["!Series_title", '"A study, of sorts"'],
        [],
        ["!Sample_title", *(f'"biopsy {name}"' for name in frame["sample"])],
        ["!Sample_characteristics_ch1", *(f'"age: {40 + row}"' for row in frame.index)],
        ["!Sample_characteristics_ch1", *(f'"gender: {sex}"' for sex in "MMMFFF" * 2)],
        ["!Sample_characteristics_ch1", *(f'"tissue: {name}"' for name in frame["class"])],
        ["!Sample_channel_count", *['"1"'] * len(frame)],
        ["!series_matrix_table_begin"],
        ['"ID_REF"', *frame["sample"]],
        *genes(frame),
        ["!series_matrix_table_end"],
    )


def arff(frame, sparse=False):
    head = "% comment\n@RELATION study\n@attribute 'sample id' string\n"
    head += "@attribute kind {normal, 'tumour'}\n"
    head += "".join(f"@ATTRIBUTE {name} NUMERIC\n" for name in values(frame)) + "\n@data\n"
    if not sparse:
        return head + plain(frame, header=False, quotechar="'", quoting=csv.QUOTE_NONNUMERIC)
    rows = ([f"{at} {x}" for at, x in enumerate(row) if x != "normal"] for row in frame.to_numpy())
    return head + "".join("{" + ", ".join(row) + "}\n" for row in rows)


def matlab(**variables):
    return binary(lambda file: savemat(file, variables, do_compression=True))


def retitled(frame, **names):
    return frame.rename(columns=names)


SAVED = {
    "plain": plain,
    "tabs": lambda f: plain(f, sep="\t"),
    "bars": lambda f: plain(f, sep="|"),
    "blanks": lambda f: plain(f, sep=" "),
    "aligned": lambda f: f.to_string(index=False),
    "blank after comma": lambda f: plain(f).replace(",", ", "),
    "a quote that stays open": lambda f: plain(f.assign(note="§5 cm"), sep="\t").replace("§", '"'),
    "lists in cells": lambda f: plain(
        f.assign(ids=[f"{n};" * 40 + "1" for n in f.index]), sep="\t"
    ),
    "ARFF with comments": lambda f: arff(f).replace("\n'K3", " % 5%, odd\n'K3"),
    "semicolons and commas": lambda f: plain(f, sep=";", decimal=","),
    "tabs and commas": lambda f: plain(f, sep="\t", decimal=","),
    "blanks and commas": lambda f: plain(f, sep=" ", decimal=","),
    "quoted decimal commas": lambda f: plain(f, decimal=","),
    "all quoted": lambda f: plain(f, quoting=csv.QUOTE_ALL),
    "scientific": lambda f: plain(f, float_format="%.6E"),
    "CRLF": lambda f: plain(f, lineterminator="\r\n"),
    "CR": lambda f: plain(f, lineterminator="\r"),
    "BOM": lambda f: plain(f).encode("utf-8-sig"),
    "UTF-16": lambda f: plain(f, sep="\t").encode("utf-16"),
    "gzip": lambda f: gzip.compress(plain(f).encode()),
    "bzip2": lambda f: bz2.compress(plain(f).encode()),
    "separator line": lambda f: "sep=;\n" + plain(f, sep=";"),
    "separator after each row": lambda f: plain(f).replace("\n", ",\n"),
    "separator after data rows": lambda f: plain(f).replace("\n", ",\n").replace(",\n", "\n", 1),
    "titles": lambda f: "Study 7, final\nExported:,2024\n\n" + plain(f),
    "comments": lambda f: "# made by a script\n# units: log2\n" + plain(f),
    "footer": lambda f: plain(f) + "\nn =,12\nSource: the lab\n",
    "footer without a gap": lambda f: plain(f) + "Values are on a log scale\n",
    "mean row": lambda f: plain(f) + "Mean,," + ",".join(map(str, values(f).mean())),
    "empty rows and columns": lambda f: "," + plain(f).replace("\n", "\n,,\n,"),
    "units row": lambda f: plain(f).replace(
        "\n", "\n,," + ",".join(["mg", "mM", "g"] * 3) + "\n", 1
    ),
    "header repeated": lambda f: plain(f[:6]) + plain(f[6:]),
    "pandas index": lambda f: f.to_csv(),
    "shuffled pandas index": lambda f: f.set_axis(np.arange(12)[::-1] * 3).to_csv(),
    "pandas index twice": lambda f: pd.read_csv(io.StringIO(f.to_csv())).to_csv(),
    "R write.table": lambda f: f.set_index("sample").to_csv(sep=" ", index_label=False, quoting=2),
    "label last": lambda f: plain(class_last(f)),
    "label under another name": lambda f: plain(retitled(f, **{"class": "Gewebe"})),
    "no ids": lambda f: plain(f.drop(columns="sample")),
    "numeric ids": lambda f: plain(f.assign(sample=np.arange(12) * 7 + 1001)),
    "no header": lambda f: plain(f, header=False),
    "no header, label last": lambda f: plain(class_last(f).drop(columns="sample"), header=False),
    "wavelengths": lambda f: plain(wavelengths(f)),
    "wavelengths, other headings": lambda f: plain(wavelengths(f)).replace("sample,class", "a,b"),
    "metadata": lambda f: plain(f.assign(sex=[*"MF"] * 6, batch=[1, 2, 3] * 4, when="2024-01-05")),
    "running number": lambda f: plain(f.assign(seq=range(101, 113))),
    "recoded label": lambda f: plain(f.assign(sick=coded(f)["class"])),
    "sideways": sideways,
    "sideways, titled": lambda f: "Table S1\n\n" + sideways(f) + "\nSee the methods\n",
    "sideways, gene corner": lambda f: sideways(retitled(f, sample="Gene")),
    "sideways, blank corner": lambda f: sideways(retitled(f, sample="")),
    "sideways, label last": lambda f: sideways(class_last(f)),
    "sideways, classes as header": lambda f: tabbed(["gene", *f["class"]], *genes(f)),
    "sideways, names last": lambda f: f.T.assign(names=f.columns).to_csv(header=False, index=False),
    "blanks around a class": lambda f: plain(f).replace("tumour", "\u00a0tumour ", 1),
    "sideways, wavelengths": lambda f: sideways(wavelengths(f), sep=";"),
    "sideways, gene annotations": lambda f: tabbed(
        ["Geneid", "Chr", "Length", *f["sample"]],
        ["Group", "", "", *f["class"]],
        *genes(f, "chr1", 1500),
    ),
    "PAM": lambda f: tabbed(
        ["", "", *f["sample"]], ["", "", *[1, 2, 3] * 4], ["", "", *f["class"]], *genes(f, "a gene")
    ),
    "PAM, classes only": lambda f: tabbed(["", "", *f["class"]], *genes(f, "a gene")),
    "Orange": lambda f: tabbed(
        ["who", "kind", *values(f), "dose"],
        ["string", "normal tumour", *"c" * 10],
        ["meta", "class", *[""] * 9, "ignore"],
        *f.assign(dose=np.linspace(0, 1, 12)).to_numpy(),
    ),
    "Orange prefixes": lambda f: plain(
        retitled(f.assign(**{"i#dose": 0.5}), sample="mS#who", **{"class": "cD#kind"})
    ),
    "GCT 1.3": lambda f: tabbed(
        ["#1.3"],
        [9, 12, 1, 2],
        ["id", "entrez", *f["sample"]],
        ["dose", "na", *np.linspace(0, 1, 12)],
        ["tissue", "na", *f["class"]],
        *genes(f, 7157),
    ),
    "GEO": geo,
    "ARFF": arff,
    "sparse ARFF": lambda f: arff(f, sparse=True),
    "Excel": lambda f: binary(lambda file: f.to_excel(file, startrow=2, startcol=1)),
    "Excel, sideways": lambda f: binary(lambda file: f.T.to_excel(file, header=False)),
    "Parquet": lambda f: f.to_parquet(),
    "Parquet with an index": lambda f: (
        f.astype({"class": "category"}).set_index("sample").to_parquet()
    ),
    "MATLAB": lambda f: matlab(X=values(f).to_numpy(), Y=f["class"].to_numpy(dtype=object)),
    "MATLAB struct, sideways and sparse": lambda f: matlab(
        study={"fea": csc_matrix(values(f).T), "gnd": f["class"].to_numpy(dtype=str)}
    ),
}
CODED = {
    "named": plain,
    "as floats": lambda f: plain(f.astype({"class": float})),
    "unnamed and last": lambda f: plain(retitled(class_last(f), **{"class": "sick"})),
    "no header, first": lambda f: plain(f.drop(columns="sample"), header=False),
    "no header, last": lambda f: plain(class_last(f).drop(columns="sample"), header=False),
    "sideways": sideways,
    "PAM": SAVED["PAM"],
    "Parquet": SAVED["Parquet"],
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_study(read, study, way):
    content = SAVED[way](study)
    data = read(content)
    np.testing.assert_array_equal(data.features, values(study))
    assert list(data.labels) == list(study["class"])
    assert data.subjects is None
    again = read(content, **data.layout.arguments())
    pd.testing.assert_frame_equal(again.features, data.features)
    pd.testing.assert_series_equal(again.labels, data.labels)


@pytest.mark.parametrize("way", CODED)
def test_numeric_classes_are_labels_and_not_features(read, study, way):
    data = read(CODED[way](coded(study)))
    np.testing.assert_array_equal(data.features, values(study))
    assert list(data.labels) == list("1001" * 3)


@pytest.mark.parametrize("way", ["R write.table", "sideways", "PAM", "GCT 1.3", "GEO", "Excel"])
def test_names_and_ids_are_kept(read, study, way):
    data = read(SAVED[way](study))
    assert list(data.features.index) == list(study["sample"])
    assert list(data.features.columns) == list(values(study))


def test_gct_and_res_take_their_classes_from_cls(read, study):
    cls = "12 2 1\n# tumour normal\n" + "0 1 1 0 " * 3
    gct = tabbed(["#1.2"], [9, 12], ["Name", "Description", *study["sample"]], *genes(study, 12))
    res = tabbed(
        ["Description", "Accession", "\t\t".join(study["sample"])],
        ["", *["scale factor=1", ""] * 12],
        [9],
        *(["a gene", name, *(f"{x}\tP" for x in study[name])] for name in values(study)),
    )
    for content in (gct, res):
        data = read(content, cls)
        assert data.features.equals(values(study.set_index("sample", drop=False)))
        assert list(data.labels) == list(study["class"])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Contrôle", "Modèle µ"]),
        ("cp1252", ["größer", "señal"]),
        ("cp932", ["正常", "腫瘍"]),
        ("utf-8", ["α 正常", "β–腫瘍"]),
        ("utf-8", ["Tuë Mâdé-Soçvôbö", "Sälä"]),
        ("utf-16", ["Contrôle", "腫瘍"]),
    ],
)
def test_encodings(read, study, encoding, names):
    content = plain(study.assign(**{"class": names * 6})).encode(encoding)
    assert list(read(content).labels) == names * 6
