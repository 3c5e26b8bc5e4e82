"""A curator's work from file to release, in a browser, on a site with real workers."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.processes import PASSWORD, eventually

pytestmark = pytest.mark.any_database

ROWS = pd.DataFrame(
    # 2-Propanol is meant, but the structure is its thiol.
    [["Flask 7", "CC(C)S", 0.21, 0.36, 0.33, 0.56, 0.59, 1.76, "Made-up values, 2030"]],
    columns=["Name", "SMILES", *"ESABVL", "Reference"],
)


def test_import_resolve_approve_revert_and_release(real_site, page, tmp_path):
    real_site.serve()
    ROWS.to_excel(tmp_path / "descriptors.xlsx", index=False)

    def go(path):
        page.goto(f"{real_site.url}/admin/{path}")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def served_once(value):
        def look():
            answer = real_site.get("/api/v1/predict/", smiles="CC(C)O").json()
            return answer["S"] == value and answer["S_basis"] == "measured" and answer["snapshot"]

        return eventually(look)

    go("")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Log out").wait_for()

    go("curation/importbatch/add/")
    page.locator("input[type=file]").set_input_files(tmp_path / "descriptors.xlsx")
    press("Upload and preview")
    press("Import")
    page.get_by_role("button", name="Approve all its drafts").wait_for()

    go("curation/solute/?q=Flask")
    page.locator("#result_list .field-label a").first.click()
    page.locator("#id_cas").fill("67-63-0")
    press("Save")
    page.get_by_text("was changed successfully").wait_for()

    go("curation/finding/")
    press("Run the checks")
    page.get_by_text("mismatch").wait_for()
    go("curation/finding/?q=67-63-0&kind__exact=structure+mismatch")
    page.get_by_role("link", name="Structure mismatch:").click()
    drawings = page.locator(".cards img")
    expect(drawings).to_have_count(2)
    assert all(re.search(r"atoms=\d", drawing.get_attribute("src")) for drawing in drawings.all())
    page.get_by_role("button", name="Take the structure").click()
    page.get_by_text("Decided: Structure mismatch").wait_for()

    go("curation/descriptorset/?status__exact=draft")
    page.locator("#action-toggle").check()
    page.get_by_label("Action").first.select_option("approve")
    press("Go")
    page.get_by_text("Approved 1 descriptor set").wait_for()
    served_once(0.36)

    go("curation/descriptorset/?q=67-63-0")
    page.locator("#result_list .field-solute a").first.click()
    page.locator("#id_S").fill("0.46")
    page.get_by_label("Reason").fill("Misread from the table")
    press("Save and continue editing")
    edited = served_once(0.46)
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("row", name="Misread from the table")).to_contain_text("0.46")
    page.get_by_role("button", name="Restore version").first.click()
    restored = served_once(0.36)
    assert restored > edited

    go(f"predictions/snapshotentry/{restored}/change/")
    page.get_by_label("Release name").fill("Spring")
    press("Name this release")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the release bundle").click()
    assert download.value.path().stat().st_size > 0
