"""Every public name is documented, with an example that runs, and importing is cheap."""

import doctest
import inspect
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import hdviz

DEFINED = [name for name in hdviz.__all__ if callable(getattr(hdviz, name))]


@pytest.mark.parametrize("name", DEFINED)
def test_a_public_name_is_documented_and_its_example_runs(name, tmp_path, monkeypatch):
    thing = getattr(hdviz, name)
    text = inspect.getdoc(thing)
    sections = set(re.findall(r"^(\w+)\n-+$", text, re.MULTILINE))
    if inspect.isfunction(thing):
        assert {"Parameters", "Returns"} <= sections
        listed = text.partition("Parameters")[2].partition("Returns\n")[0]
        arguments = inspect.signature(thing).parameters
        assert [each for each in arguments if not re.search(rf"\b{each}\b", listed)] == []
    monkeypatch.chdir(tmp_path)
    scope = {"hdviz": hdviz, "np": np, "pd": pd}
    example = doctest.DocTestParser().get_doctest(text, scope, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(example)
    assert attempted and not failed


def test_the_import_loads_no_library_and_tells_its_version():
    check = (
        "import sys, hdviz; assert hdviz.__version__[0].isdigit();"
        "assert not {'numpy', 'pandas', 'streamlit', 'sklearn', 'plotly'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
