"""The dashboard: `streamlit run app.py`."""

import streamlit as st

from hdviz.ui.runtime.patches import apply_patches
from hdviz.ui.runtime.server import MIDDLEWARE, ROUTES, lifespan, load_pages


def main() -> None:
    # Imported here, so that the server is listening while the mathematics loads.
    load_pages()
    from hdviz.ui.shell import run_shell

    run_shell()


apply_patches()
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)

if __name__ == "__main__":
    main()
