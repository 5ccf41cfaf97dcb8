import pickle

from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import listed, named


def test_a_page_renames_arguments_and_never_the_user_s_words():
    inner = Note("Set ", Argument("label"), ".")
    error = InputError("The field “label” is empty. ", inner, code="no_label")
    assert (error.code, error.argument) == ("no_label", "label")
    assert str(error) == "The field “label” is empty. Set label."
    assert error.note.naming({"label": "Class"}) == "The field “label” is empty. Set “Class”."


def test_an_error_keeps_its_code_on_the_way_back_from_a_worker():
    error = pickle.loads(pickle.dumps(InputError("Set ", Argument("p"), code="too_large")))
    assert (str(error), error.code, error.argument) == ("Set p", "too_large", "p")
    assert error.note.naming({"p": "Features"}) == "Set “Features”"


def test_lists_as_phrases():
    assert [listed("abc"[:count]) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert named("abcd", 2, "or") == "“a”, “b” or 2 more"
