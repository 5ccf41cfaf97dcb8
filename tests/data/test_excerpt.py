"""The cells that the Data tab shows, and their roles."""

from hdviz.data.excerpt import excerpt
from hdviz.data.reading import load, propose
from tests.data.writing import CLASSES, GENES, IDS, VALUES, tabbed


def shown(content):
    return excerpt(propose(load(content.encode(), "file")))


def test_each_role_shows_under_the_files_own_numbers():
    rows = [[name, "chr1", *row] for name, row in zip(GENES, VALUES, strict=True)]
    head = [["Study 7"], ["gene", "Chr", *IDS], ["class", "", *CLASSES]]
    found = shown(tabbed(*head, *rows, ["__no_feature", "", *[5] * 8]))
    roles = {(1, 1): "left_out", (2, 3): "sample_id", (3, 10): "label", (4, 1): "header"}
    roles |= {(4, 2): "left_out", (33, 3): "values", (34, 3): "left_out"}
    assert {place: found.roles.loc[place] for place in roles} == roles
    assert (found.cells.loc[33, 1], found.rows[34].reason) == (GENES[-1], "a summary row of HTSeq")
    assert found.cells.shape < (12, 12)


def test_a_long_table_shows_as_it_was_saved():
    rows = [
        [s, g, c, VALUES[j, i]]
        for i, (s, c) in enumerate(zip(IDS, CLASSES, strict=True))
        for j, g in enumerate(GENES)
    ]
    found = shown(tabbed(["sample", "gene", "class", "value"], *rows))
    assert list(found.roles.loc[2]) == ["sample_id", "header", "label", "values"]


def test_a_question_shows_its_candidates_first():
    about = [["_age", "_site", "_scan", "_biopsy"]]
    about += [[50 + i, "ab"[i % 2], CLASSES[i], "xy"[i // 2 % 2]] for i in range(8)]
    found = shown(tabbed(*([*a, *b] for a, b in zip([GENES, *VALUES.T], about, strict=True))))
    assert list(found.cells.loc[1])[:2] == ["_scan", "_biopsy"]
