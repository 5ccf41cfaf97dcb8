"""`python -m benchmarks [GROUP ...]` prints a Markdown table for each group."""

import sys
from importlib import import_module

for name in sys.argv[1:] or ["engine", "scaling", "reading", "classifying", "rules", "pages"]:
    print(f"\n### {name.capitalize()}\n")
    print("| Job | hdviz | Baseline | Its time | Times as fast |\n|---|--:|---|--:|--:|")
    for comparison in import_module(f"benchmarks.{name}").comparisons():
        print(comparison, flush=True)
