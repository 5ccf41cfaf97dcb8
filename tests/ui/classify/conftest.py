import pytest


@pytest.fixture
def app(open_page):
    return open_page("classify", example="coffee", rule="corrected", tab="data")
