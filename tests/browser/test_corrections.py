"""The organiser corrects a wrong winner on the tournament's page."""

from playwright.sync_api import expect

from tests.helpers.browser import check_page, click_button, get_top_dialog
from tests.helpers.web_campaigns import create_tournament


def test_the_organiser_previews_and_applies_a_correction(live_server, page_factory):
    organiser = create_tournament(live_server)
    (match,) = organiser.list_open_matches()
    assert organiser.take_seat(match["fight_id"]).send_request("POST", "/moves", {"move": "gm end Mage 3"}).is_success
    player, path = (organiser.issue_missing_links()["Mage 2"], f"/fights/{match['fight_id']}/correction")
    assert player.send_request("POST", f"{path}/preview", {"winner": "Mage 2"}).status_code == 403
    assert player.send_request("POST", path, {"winner": "Mage 2", "digest": ""}).status_code == 403

    page = page_factory.open_page(organiser.link)
    page.locator("button.match.won").click()
    click_button(get_top_dialog(page), "Correct the result")
    click_button(get_top_dialog(page), "Mage 2 won")
    expect(get_top_dialog(page)).to_contain_text("Void: Final, Mage 1 v Mage 3, still open.")
    check_page(page, "tournament-correction")
    assert organiser.list_open_matches()[0]["second"] == "Mage 3"

    click_button(get_top_dialog(page), "Apply the correction")
    expect(page.locator("#corrections")).to_contain_text("a win for Mage 2, instead of")
    check_page(page, "tournament-corrected")
    assert organiser.list_open_matches()[0]["second"] == "Mage 2"
