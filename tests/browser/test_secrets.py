from playwright.sync_api import expect

from tests.helpers.browser import check_page
from tests.helpers.live_server import FightClient


def test_the_table_warns_only_the_gm_of_a_bundled_secret(live_server, page_factory):
    started = live_server.client.post("/api/fights", json={"system": "pool", "bundled": "dark-guild"})
    gm = FightClient(live_server, started.json()["id"], started.json()["key"])
    gm_page, spectator_page = (page_factory.open_page(gm.link), page_factory.open_page(gm.create_seat().link))
    expect(gm_page.locator("#warning")).to_contain_text("secret numbers of Master Vex")
    check_page(gm_page, "bundled-secret")
    expect(spectator_page.locator("#table")).to_be_visible()
    expect(spectator_page.locator("#warning")).to_be_hidden()
