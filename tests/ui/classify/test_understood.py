"""Correcting a reading on the Data tab."""

from hdviz.data.layout import Layout
from hdviz.errors import Argument, Note
from hdviz.ui.classify.wording import CONTROLS, in_page_terms
from tests.ui.classify.visiting import menu, press, study, text, upload


def test_every_part_of_a_layout_has_a_control_that_messages_name():
    assert vars(Layout()).keys() <= CONTROLS.keys()
    note = Note("“label” is odd: set ", Argument("label"), " or ", Argument("groups"), ".")
    assert in_page_terms(note) == "“label” is odd: set “Class label” or “Subject”."


def test_a_cell_of_the_grid_corrects_its_column(app):
    def choose(row, column):
        (grid,) = (frame for frame in app.dataframe if "-grid-" in frame.proto.id)
        key = grid.proto.id.split("-", 2)[2]
        app.session_state[key] = {
            "selection": {"rows": [], "columns": [], "cells": [[row, column]]}
        }

    assert "16 samples × 30 features" in upload(app, study())
    for button, size in [("Leave out", "× 29 features"), ("Take back", "× 30 features")]:
        choose(1, "2")
        assert "Column 2, “g0”" in text(app.run())
        choose(1, "2")
        assert size in press(app, button)
    assert menu(app, "Fields to leave out").value == []


def test_a_question_is_answered_with_a_button(app):
    assert "the same class, or different" in upload(app, study("aA" * 8))
    assert "2 classes" in press(app, "Different classes")
