"""The Plan page on a projector."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("link", ["", "&source=pilot&example=khan&rule=corrected&targets=0.02"])
def test_the_chart_and_the_whole_table_fit(visit, link):
    page = visit(f"plan?present=1{link}", 1280, 720)
    expect(page.locator(".st-key-plan-table table")).to_be_in_viewport(ratio=1)
    assert page.locator(".plot").bounding_box()["height"] >= 280
