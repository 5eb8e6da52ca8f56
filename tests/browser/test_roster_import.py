"""The roster page previews an import before it applies."""

from playwright.sync_api import expect

from tests.helpers.browser import check_page
from tests.helpers.web_campaigns import create_roster


def test_an_import_applies_only_after_its_preview_is_confirmed(page_factory, live_server):
    gm = create_roster(live_server)
    original = gm.get_json("/file", form="csv")
    page = page_factory.open_page(gm.link, phone=True)
    page.get_by_role("button", name="Import a file").click()
    rows = "name,class,spec,player\nIvy,mage,frost,<i>Pat</i>\nBo,mage,fire,"
    page.get_by_label("Or cells pasted").fill(rows)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    preview = page.get_by_role("dialog", name="Preview of the import")
    expect(preview.get_by_role("row", name="Ivy spec fire frost")).to_be_visible()
    expect(preview.get_by_role("row", name="Ivy player none <i>Pat</i>")).to_be_visible()
    check_page(page, "roster-import-preview")

    preview.get_by_role("button", name="Close").click()
    assert gm.get_json("/file", form="csv") == original

    page.get_by_role("button", name="Preview").click()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    preview.get_by_role("button", name="Import").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("row", name="Ivy")).to_contain_text("frost")
