"""What a visitor does on the Classify page, without a browser."""

import numpy as np
import pandas as pd

from hdviz.ui.classify.session import TABS


def study(classes="AB" * 8, p=30):
    shift = np.array([name == "A" for name in classes])[:, None]
    values = np.random.default_rng(0).normal(size=(len(classes), p)) + 0.6 * shift
    table = pd.DataFrame(values).add_prefix("g").add_prefix("s", axis=0).rename_axis("id")
    return table.assign(**{"class": [name.strip() for name in classes]})


def text(app):
    """All that the page says, without Markdown's escapes."""
    words = [*app.markdown, *app.caption, *app.error, *app.warning, *app.info]
    parts = [part.value for part in words] + [part.proto.body for part in app.get("html")]
    assert not app.exception
    return " ".join(parts).replace("\\", "").replace("\u2060", "")


def upload(app, content, name="study.csv", box="data"):
    content = content if isinstance(content, bytes) else content.to_csv().encode()
    file = (name, content, "text/csv")
    uploader = next(u for u in app.file_uploader if u.key.rsplit("-", 1)[0] == f"upload-{box}")
    return text(uploader.set_value(file if box.endswith("labels") else [file]).run())


def press(app, label):
    return text(next(b for b in app.button if label in b.label.replace("\\", "")).click().run())


def menu(app, label):
    return next(found for found in [*app.selectbox, *app.multiselect] if found.label == label)


def open_tab(app, name):
    app.query_params["tab"] = name
    app.session_state["classify-tab"] = TABS[name]
    return text(app.run())
