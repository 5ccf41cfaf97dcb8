"""The `hdviz` command: `streamlit run` on the installed app, with any flags passed on."""

import sys
from pathlib import Path

from streamlit.web import cli

import hdviz


def main() -> None:
    package = Path(hdviz.__file__).parent
    # A checkout has the app beside the package, and a wheel has it inside.
    home = package / "_app" if (package / "_app").is_dir() else package.parent
    cli.main(["run", str(home / "app.py"), *sys.argv[1:]], prog_name="hdviz")
