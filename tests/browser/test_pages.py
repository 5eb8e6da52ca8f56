import pytest
from playwright.sync_api import expect

from statplay.registry import list_system_ids
from tests.helpers.browser import check_page
from tests.helpers.live_server import run_server_thread


@pytest.mark.parametrize("phone", [False, True])
def test_the_home_page_offers_bundled_fights(page_factory, phone):
    page = page_factory.open_page(phone=phone, dark=phone)
    expect(page.get_by_role("button", name="Start Skirmish in the Barrens")).to_be_visible()
    check_page(page, f"home-{'phone' if phone else 'desktop'}")


def test_the_hosts_link_works_once_and_opens_fights_of_the_command_line(live_server, page_factory):
    live_server.state.store.start("barrens", "begun elsewhere")
    link = f"/#key={live_server.issue_host_key()}"
    page = page_factory.open_page(link)
    page.get_by_role("listitem").filter(has_text="begun elsewhere").get_by_role("link").click()
    expect(page.locator("#you")).to_have_text("You are the GM")
    page_factory.expected_errors.append("403")
    second_page = page_factory.open_page(link)
    expect(second_page.locator("#toast")).to_contain_text("That link has been used")
    expect(second_page.locator("#yours")).to_be_hidden()


def test_the_rules_can_be_read_on_a_phone(page_factory):
    page = page_factory.open_page("/rules", phone=True)
    page.locator("a[href='/rules/spix']").click()
    page.get_by_role("link", name="Moves", exact=True).click()
    expect(page.get_by_role("heading", name="Moves", exact=True)).to_be_in_viewport()
    check_page(page, "rules")


@pytest.mark.parametrize("system", list_system_ids())
def test_every_system_has_a_rules_page(live_server, system):
    assert "Switches</h2>" in live_server.client.get(f"/rules/{system}").text


def test_the_chosen_theme_outlasts_the_page(page_factory):
    page = page_factory.open_page("/rules")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_pages_explain_the_missing_key_and_the_host_link_provides_it(page_factory):
    page_factory.expected_errors.append("403")
    with run_server_thread(open_to_all=False) as live_server:
        page = page_factory.open_page(live_server.url, phone=True)
        for path in ("/rosters", "/dungeons", "/tournaments", "/"):
            page.goto(live_server.url + path)
            expect(page.locator("#guarded")).to_contain_text(f"statplay link --url {live_server.url}")
            expect(page.locator("#guarded")).to_be_visible()
        check_page(page, "home-without-key")
        for path in ("/lab", "/new", "/dungeons/new", "/tournaments/new"):
            page.goto(live_server.url + path)
            expect(page.get_by_text("statplay link")).to_be_visible()
        page.goto(f"{live_server.url}/#key={live_server.issue_host_key()}")
        page.wait_for_function("() => localStorage.hostKey")
        expect(page.locator("#guarded")).to_be_hidden()
        page.get_by_role("button", name="Start Skirmish in the Barrens").tap()
        expect(page.locator("#you")).to_have_text("You are the GM")
        page.close()
