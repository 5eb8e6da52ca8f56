"""The table, for players and spectators."""

import re

from playwright.sync_api import expect

from tests.helpers.browser import check_page
from tests.helpers.table_page import TablePage
from tests.helpers.web_fights import AMBUSH, BOSS_HP, SHORT_DUEL


def navigate_by_tab(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.and_(page.locator(":focus")).count():
            return
    raise AssertionError(f"the Tab key does not reach {target}")


def test_a_player_moves_by_keyboard_only_and_the_key_is_removed_from_the_url(live_server, page_factory):
    gm = live_server.start_fight(SHORT_DUEL)
    player = gm.create_seat(0)
    ann = TablePage(page_factory.open_page(player.link))
    page, keys = ann.page, ann.page.keyboard
    expect(ann.get_choice("Bo")).to_contain_text(re.compile(r"\d+% to hit"))
    assert player.key not in page.url
    expect(page).to_have_title("Your move · A duel · statplay")
    expect(ann.dice).to_be_hidden()
    navigate_by_tab(page, ann.get_choice("pass"))
    keys.press("Space")
    expect(ann.line).to_have_value("Ann pass")
    expect(ann.get_choice("pass")).to_be_focused()
    navigate_by_tab(page, page.get_by_label("Emote"))
    keys.type("bides her time.\n")
    expect(ann.posts.first).to_contain_text("bides her time.")
    expect(ann.heading).to_have_text("Waiting for Bo")
    page.reload()
    expect(ann.get_fighter("Ann")).to_contain_text("you")


def test_names_and_emotes_stay_text_and_fit_a_phone(live_server, page_factory):
    name, words = "<i>" + "W" * 40, "<img src=x onerror=alert(1)>" + "W" * 200
    fighters = [{**SHORT_DUEL["fighters"][0], "name": name}, SHORT_DUEL["fighters"][1]]
    gm = live_server.start_fight({**SHORT_DUEL, "title": name, "fighters": fighters})
    table = TablePage(page_factory.open_page(gm.create_seat(0).link, phone=True))
    table.page.get_by_label("Emote").fill(words)
    table.wait_for_entry(0)
    table.get_button("Play").tap()
    expect(table.posts.first).to_contain_text(words)
    expect(table.page.locator("#latest")).to_contain_text(words)
    assert table.page.locator("main :is(img, i)").count() == 0
    check_page(table.page, "table-long-names")


def test_a_spectator_gets_no_move_and_only_a_word_for_a_secret_npc(live_server, page_factory):
    gm = live_server.start_fight(AMBUSH)
    watcher = TablePage(page_factory.open_page(gm.create_seat().link))
    gm.play_move("gm damage Boss 4000")
    expect(watcher.get_fighter("Boss")).to_contain_text("badly hurt")
    expect(watcher.page.locator("#chart-note")).to_contain_text("secret NPC")
    expect(watcher.line).to_be_hidden()
    expect(watcher.page.get_by_role("tab")).to_have_count(0)
    expect(watcher.page.locator("#sides")).not_to_contain_text(str(BOSS_HP))


def test_the_map_shows_reach_lines_and_blasts(live_server, page_factory):
    spells = [
        {"name": "bolt", "element": "fire", "type": "linear"},
        {"name": "nova", "element": "fire", "type": "radius"},
    ]
    witch = {"name": "Ann", "class": "witch", "occult": 3, "stamina": 3, "spells": spells}
    fighters = [{**witch, "at": "b3"}, {"name": "Bo", "preset": "knight", "at": "f3"}]
    rows = "\n".join(["........", "...X....", "........", "........", "........"])
    gm = live_server.start_fight({"system": "3s", "order": "listed", "map": {"rows": rows}, "fighters": fighters})
    ann = TablePage(page_factory.open_page(gm.create_seat(0).link, phone=True, dark=True))

    def pick_control(control):
        control.tap()
        expect(control).to_have_attribute("aria-pressed", "true")

    def get_cells(selector):
        ann.wait_until_idle()
        cells = ann.page.locator(f"#board {selector}")
        return set(cells.evaluate_all("cells => cells.map((cell) => cell.dataset.cell)"))

    pick_control(ann.get_choice("step"))
    assert get_cells("button") == {f"{x}{y}" for x in "abc" for y in "234"} - {"b3"}
    ann.get_cell("c3").focus()
    ann.page.keyboard.press("ArrowUp")
    ann.page.keyboard.press("Enter")
    expect(ann.line).to_have_value("Ann step c4")
    pick_control(ann.get_choice("cast"))
    pick_control(ann.get_choice("nova"))
    assert {"a2", "c4"} <= get_cells(".traced") and "f3" not in get_cells(".traced")
    check_page(ann.page, "table-blast")
    pick_control(ann.get_choice("bolt"))
    pick_control(ann.get_cell("f3"))
    assert get_cells(".traced") == {"c3", "d3", "e3", "f3"}
    ann.get_button("Play").tap()
    expect(ann.posts.first).to_contain_text("Ann casts bolt")


def test_a_finished_fight_is_charted_replayed_and_verified(live_server, page_factory, tmp_path):
    gm = live_server.start_fight(
        {**SHORT_DUEL, "fighters": [{**fighter, "hp": 12} for fighter in SHORT_DUEL["fighters"]]}
    )
    for move in ("Ann attack Bo [5 5 5]", "Bo attack Ann [1 1 1]", "gm damage Bo 12", "gm end"):
        gm.play_move(move).raise_for_status()
    table = TablePage(page_factory.open_page(gm.create_seat().link, dark=True))
    page = table.page
    chart = page.get_by_role("img", name="Chances of winning")
    expect(chart).to_have_accessible_name(re.compile("Now: Ann 100%, Bo 0%"))
    expect(page.get_by_role("row", name="Bo")).to_contain_text("unlucky")

    table.get_button("Replay").click()
    expect(table.get_fighter("Bo")).to_contain_text("12/12")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#replay-post")).to_contain_text("5+5+5")
    expect(table.get_fighter("Bo")).not_to_contain_text("12/12")
    check_page(page, "table-replay")
    table.get_button("Back to now").click()
    expect(table.get_fighter("Bo")).to_contain_text("0/12")

    with page.expect_download() as download:
        table.get_button("Download the record").click()
    record, forged = download.value.path(), tmp_path / "forged.json"
    forged.write_bytes(record.read_bytes().replace(b"Ann attack", b"Ann  attack"))
    page.goto("/verify")
    page.get_by_label("Record").set_input_files(forged)
    expect(page.locator("#verdict")).to_contain_text("entry #1 has been altered")
    page.get_by_label("Record").set_input_files(record)
    expect(page.locator("#verdict")).to_contain_text("This record is intact.")
    check_page(page, "verify")
