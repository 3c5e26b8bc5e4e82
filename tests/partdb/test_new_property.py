"""From a spreadsheet of a property that partdb has never heard of to a validated model and a prediction."""

import re

import pytest
from playwright.sync_api import expect

from tests import sample
from tests.processes import PASSWORD


@pytest.mark.any_database
def test_a_spreadsheet_becomes_a_model_and_a_prediction(real_site, page, tmp_path):
    solutes = sample.descriptors().set_index("smiles")
    flash_points = (22 * solutes.L + 40 * solutes.S + 90 * solutes.A - 80).round(1).rename("value")
    unseen = "CCCCCCCC#N"
    flash_points.drop(unseen).sample(70, random_state=0).to_excel(tmp_path / "flash points.xlsx")
    real_site.serve()

    page.goto(f"{real_site.url}/admin/curation/importbatch/add/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.set_input_files("[name=file]", tmp_path / "flash points.xlsx")
    page.get_by_text("Options: reference").click()
    page.fill("[name=property]", "flash_point")
    page.fill("[name=reference]", sample.CITATION)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Approve the rows at once").check()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_text("70 measurements").wait_for()

    page.goto(f"{real_site.url}/admin/predictions/study/add/")
    page.fill("[name=key]", "flash_equation")
    page.fill("[name=title]", "Flash point from the descriptors")
    page.select_option("[name=property]", label="flash_point")
    page.uncheck("[name=features][value=rdkit]")
    for descriptor in "SAL":
        page.check(f"[name=predicted][value={descriptor}]")
    page.select_option("[name=learner]", "linear")
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("Fitted.").wait_for(timeout=180_000)
    expect(page.get_by_role("cell", name="yes", exact=True)).to_have_count(5)
    expect(page.get_by_role("group", name="Williams plot")).to_be_visible()

    page.get_by_role("link", name="Predict", exact=True).click()
    page.fill("[name=smiles]", unseen)
    for key in ("flash_equation", "flash_point"):
        page.select_option("[name=property]", key)
        with page.expect_navigation(url=re.compile(key)):
            page.get_by_role("button", name="Predict", exact=True).click()
        assert float(page.inner_text(".headline .value.estimated")) == pytest.approx(flash_points[unseen], abs=8)

    page.get_by_role("link", name="Prediction report (QPRF)").click()
    page.get_by_role("link", name="flash_point", exact=True).click()
    expect(page.get_by_text("70 structures")).to_be_visible()
