"""The dashboard: `streamlit run app.py`."""

import streamlit as st

from hdviz.ui.runtime.server import ROUTES, keep_private, lifespan


def main() -> None:
    # Imported here, so that the server is listening while the mathematics loads.
    from hdviz.ui.shell import run_shell

    run_shell()


keep_private()
app = st.App(main, routes=ROUTES, lifespan=lifespan)

if __name__ == "__main__":
    main()
