"""What a preset or a paste keeps in the sheet form."""

import pytest
from playwright.sync_api import expect

from statplay.registry import get_system, list_system_ids
from tests.helpers.browser import check_page, click_button
from tests.helpers.setup_page import fill_fields, open_setup_page, pick_preset


def submit_paste(form, text):
    click_button(form, "Paste a sheet")
    form.page.locator("textarea.pasted").fill(text)
    click_button(form.page, "Read it")
    expect(form.page.locator("textarea.pasted")).to_be_hidden()


def make_secret(form):
    form.get_by_text("More options").click()
    fill_fields(form, npc=True, secret=True)


@pytest.mark.parametrize("system", list_system_ids())
def test_a_preset_or_a_paste_keeps_npc_and_secret(page_factory, system):
    setup = open_setup_page(page_factory, f"system={system}")
    make_secret(setup.sheet)
    pick_preset(setup.sheet)
    expect(setup.headers.first).to_contain_text("secret NPC")
    submit_paste(setup.sheet, "hp = 77\nnpc = false\nsecret = false")
    entry = setup.read_draft()["fighters"][0]
    assert (entry["hp"], entry["npc"], entry["secret"]) == (77, True, True)


def test_a_pasted_stat_line_keeps_the_name_and_states_its_count(page_factory):
    setup = open_setup_page(page_factory, "system=searchers")
    fill_fields(setup.sheet, name="Grom")
    submit_paste(setup.sheet, "AC 7, HD 1, D 1-6")
    expect(setup.headers.first).to_contain_text("Grom")
    for line, heading in (("Orcs x5", "Orcs × 5"), ("Skeletons (3)", "Skeletons × 3")):
        submit_paste(setup.sheet, f"{line}: AC 7, MV 12, HD 1, #AT 1, D 1-6")
        expect(setup.headers.first).to_contain_text(heading)
    expect(setup.headers.first).to_contain_text("NPC")
    check_page(setup.page, "new-pasted-group")
    submit_paste(setup.sheet, "Ogre: AC 5, HD 4+1, D 1-10")
    assert "count" not in setup.read_draft()["fighters"][0]


def test_a_dungeons_enemy_takes_an_npc_preset_and_stays_secret(page_factory):
    presets = get_system("adventurer").get_default_tables()["presets"]
    npc_preset = next(name for name, sheet in presets.items() if sheet.get("npc"))
    page = page_factory.open_page("/dungeons/new")
    expect(page.locator("#example")).to_be_enabled()
    click_button(page, "Add an enemy")
    form = page.locator("dialog .sheet")
    form.get_by_text("More options").click()
    fill_fields(form, secret=True)
    pick_preset(form, npc_preset)
    expect(form.locator(".problems")).to_be_empty()
    expect(form.get_by_label("Secret")).to_be_checked()
