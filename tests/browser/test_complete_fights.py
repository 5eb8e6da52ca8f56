"""A GM and two players, each in a browser of their own, set up and finish a fight by buttons."""

import re

import pytest
from playwright.sync_api import expect

from statplay.registry import list_system_ids
from tests.helpers.browser import check_page
from tests.helpers.example_plugin import PLUGIN_ID, install_plugin
from tests.helpers.live_server import run_server_process
from tests.helpers.setup_page import SetupPage, fill_fields, pick_preset
from tests.helpers.table_page import TablePage

NAMES = ("Ann", "Thrüm")
# A fight lasts a few moves. The plug-in's dice are real, so this leaves room for any run of misses.
MAX_MOVE_COUNT = 300
# In one step, since the map may be redrawn between two.
NEAREST_CELL = """() => {
    const enemy = document.querySelector("#board .token:not(.awaited)")?.getBoundingClientRect();
    const distance = (cell) => {
        const { x, y } = cell.getBoundingClientRect();
        return Math.abs(x - enemy.x) + Math.abs(y - enemy.y);
    };
    const cells = [...document.querySelectorAll("#board button")];
    return cells.sort((one, other) => distance(one) - distance(other))[0]?.dataset.cell;
}"""


@pytest.mark.parametrize("system", list_system_ids())
def test_in_every_system(page_factory, system):
    play_fight(page_factory, page_factory.url, system)


def test_in_the_example_plugin(page_factory, tmp_path):
    with run_server_process(environment=install_plugin(tmp_path)) as live_server:
        play_fight(page_factory, live_server.url, PLUGIN_ID)
        page_factory.close()


def play_fight(page_factory, url, system):
    gm = start_fight(page_factory.open_page(f"{url}/new?system={system}"))
    gm.get_button("Invite players").click()
    gm.get_button("Make links for everyone").click()
    links = [gm.page.get_by_label(f"Link for {name}", exact=True).input_value() for name in NAMES]
    desktop = TablePage(page_factory.open_page(links[0]))
    phone = TablePage(page_factory.open_page(links[1], phone=True, dark=True))
    phone.wait_for_entry(0)
    check_page(phone.page, f"table-{system}")

    for entry in range(MAX_MOVE_COUNT):
        for player in (desktop, phone):
            player.wait_for_entry(entry)
        pending = [table for table in (desktop, phone) if "Your move" in table.heading.inner_text()]
        if not pending:
            break
        make_a_move(pending[0])

    gm.get_button("Close the fight").click()
    gm.get_button("Close it for good").click()
    for table in (gm, desktop, phone):
        expect(table.heading).to_have_text(re.compile("Winner: (Heroes|Foes)|draw"))
        expect(table.get_button("Verify the record")).to_be_visible()
    phone.get_button("Verify the record").tap()
    expect(phone.page.get_by_role("dialog")).to_contain_text("This record is intact.")


def start_fight(page):
    setup = SetupPage(page)
    for index, name in enumerate(NAMES):
        sheet = setup.open_fighter(index)
        pick_preset(sheet)
        fill_fields(sheet, name=name)
        hp = sheet.locator(".own > [data-field=hp] input")
        if not hp.is_visible():
            sheet.get_by_text("More options").click()
        hp.fill("2")
    setup.start_fight()
    return TablePage(page)


def make_a_move(player):
    """The move that the page suggests, completed with the first choice, or a step to the enemy."""
    while not player.line.input_value():
        if cell := player.page.evaluate(NEAREST_CELL):
            player.get_cell(cell).click()
        else:
            player.page.locator(".choices:not(:has([aria-pressed=true])) .choice").first.click()
        player.wait_until_idle()
    player.get_button("Play").click()
