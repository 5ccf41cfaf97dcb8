import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.serving import settle

NAMES = ["=1+1", "<b>x</b>", "![a](b)", "%{x}", ":smile:", "www.example.com"]


def awkward_study():
    """Every class, sample and feature has a name that some renderer would act on."""
    classes = NAMES * 4
    values = np.random.default_rng(0).normal(size=(24, 6)) + 3 * np.tile(np.eye(6), (4, 1))
    table = pd.DataFrame(values, [f"{name} {i}" for i, name in enumerate(classes)], NAMES)
    table = pd.concat([table.assign(**{"class": classes}), table.head(6).add_suffix("+", axis=0)])
    return table.to_csv(index_label="id").encode()


def drop(page, name, content):
    box = page.locator(".st-key-classify-top input[type=file]")
    box.set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def upload(page, name, content):
    settle(page)
    drop(page, name, content)


def download(page, label):
    with page.expect_download() as event:
        page.get_by_role("button", name=label).click()
    return event.value


def assert_names_are_text(area):
    for name in NAMES:
        expect(area).to_contain_text(name, timeout=30_000)
    assert not area.locator("img, a[href*=example], b, tspan[style*=bold]").count()
    assert "😄" not in area.inner_text()


def test_the_result_and_the_upload_are_on_the_first_screen(visit):
    page = visit("classify", 390, 844)
    for width, height in [(390, 844), (1366, 768)]:
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator(".st-key-lead")).to_contain_text("The classes separate very well")
        expect(page.locator(".st-key-chart-margins")).to_be_in_viewport(ratio=1)
        expect(page.get_by_test_id("stFileUploaderDropzone")).to_be_in_viewport(ratio=1)


def test_names_stay_text_on_the_page_in_the_csv_and_in_the_report(visit, browser, tmp_path):
    page = visit("classify?rule=corrected&tab=data")
    upload(page, "![a](b) www.example.com.csv", awkward_study())
    expect(page.locator(".st-key-chart-sizes .ytick")).to_have_text(sorted(NAMES), timeout=30_000)
    for title, chart in [
        ("Result", "margins"),
        ("Features", "heat-map"),
        ("Theory", "predicted"),
        ("Predict", "new-map"),
    ]:
        page.get_by_role("tab", name=title).click()
        assert_names_are_text(page.locator(f".st-key-chart-{chart}"))
        settle(page)
        assert_names_are_text(page.get_by_test_id("stMain"))
    predictions = pd.read_csv(download(page, "Predictions as CSV").path())
    assert predictions["sample"][0] == "'=1+1 0+" and predictions["margin"].dtype == float

    page.get_by_role("tab", name="Report").click()
    download(page, "Download the report").save_as(file := tmp_path / "report.html")
    report, requests = browser.new_page(), []
    report.on("request", lambda request: requests.append(request.url))
    report.goto(file.as_uri())
    charts = report.locator("[data-figure]").count()
    assert charts >= 15
    expect(report.locator(".js-plotly-plot")).to_have_count(charts)
    assert_names_are_text(report.locator("section").first)
    assert requests == [file.as_uri()]
    report.close()


def test_a_corrected_upload_survives_a_page_switch_and_its_model_a_reload(visit):
    page = visit("classify?rule=corrected&tab=data")
    size = page.locator(".st-key-classify-top")
    for name in ("first.csv", "mine.csv"):
        upload(page, name, awkward_study())
        expect(size).to_contain_text(name, timeout=30_000)
    settle(page)
    menu = page.get_by_role("combobox", name="Classes to leave out")
    menu.scroll_into_view_if_needed()
    settle(page)  # scrolling closes an open menu
    menu.click()
    page.get_by_role("option", name="<b>x</b>").click()
    expect(size).to_contain_text("5 classes", timeout=30_000)
    upload(page, "bad.gz", b"\x1f\x8b broken")
    expect(page.get_by_test_id("stAlert").first).to_contain_text("could not be read")
    page.get_by_role("link", name="Assumptions").click()
    expect(size).to_have_count(0, timeout=30_000)
    page.get_by_role("link", name="Classify").click()
    expect(size).to_contain_text("26 samples × 6 features", timeout=30_000)
    assert "mine" not in page.url

    page.get_by_role("tab", name="Features").click()
    settle(page)
    shown = page.locator(".st-key-chart-feature .xtitle")
    first = shown.text_content()
    page.get_by_test_id("stDataFrame").click(position={"x": 120, "y": 105})
    expect(shown).not_to_have_text(first, timeout=30_000)

    page.get_by_role("tab", name="Predict").click()
    model = download(page, "Download the model").path().read_bytes()
    page.reload()
    expect(page.get_by_test_id("stAlert").first).to_contain_text("not your data", timeout=30_000)
    upload(page, "model.hdviz", model)
    expect(size).to_contain_text("This saved model", timeout=30_000)
    drop(page, "new.csv", awkward_study())
    expect(page.get_by_test_id("stMain")).to_contain_text("samples classified", timeout=30_000)
