from playwright.sync_api import expect

from tests.helpers.browser import check_page, click_button
from tests.helpers.setup_page import fill_fields, pick_preset
from tests.helpers.web_fights import AMBUSH


def test_a_spectator_joins_with_a_sheet_that_the_gm_approves(live_server, page_factory):
    gm = live_server.start_fight(AMBUSH)
    page = page_factory.open_page(gm.create_seat().link, phone=True)
    page.get_by_role("link", name="Join").click()
    sheet = page.locator(".sheet")
    pick_preset(sheet, "fire mage")
    expect(sheet.get_by_label("Side")).to_have_value("Ann")
    expect(sheet.get_by_label("NPC")).to_have_count(0)
    fill_fields(sheet, name="Ann")
    expect(sheet.locator(".problems")).to_contain_text("already names Ann")
    fill_fields(sheet, name="Cy")
    page.reload()
    expect(sheet.get_by_label("Spec")).to_have_value("fire")
    expect(sheet.get_by_role("status")).to_have_text("All 3 points spent")
    check_page(page, "join")
    page.get_by_label("Your own name").fill("Sam")
    click_button(page, "Ask to join")
    page.wait_for_url("**/table/*")

    (seat,) = [row for row in gm.get_json("/seats") if row["application"]]
    assert (seat["name"], seat["application"]["spec"]) == ("Sam", "fire")
    gm.send_request("POST", f"/seats/{seat['id']}/approval").raise_for_status()
    expect(page.locator("#you")).to_contain_text("Sam")
    expect(page.locator("#arena")).to_contain_text("Cy")


def test_the_form_reports_a_missing_key(live_server, page_factory):
    page = page_factory.open_page(f"/join/{live_server.start_fight(AMBUSH).fight_id}")
    expect(page.get_by_role("alert").first).to_contain_text("needs a key")
    expect(page.locator("#joining")).to_be_hidden()
