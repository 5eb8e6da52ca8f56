import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statplay.errors import StatplayError
from statplay.parsing.fight_file import load_setup, parse_setup, read_setup
from statplay.registry import get_system, iter_systems, list_system_ids
from statplay.services.forms.drafts import FightDraft, build_form_schema
from statplay.services.forms.files import export_draft, import_draft
from statplay.services.forms.validation import review_draft
from tests.helpers.example_plugin import EXAMPLE
from tests.helpers.live_server import run_server_thread
from tests.helpers.three_s import FILLED_IN
from tests.helpers.web_fights import DUEL

BUNDLED = [(system.id, name) for system in iter_systems() for name in system.find_bundled_fights()]
PALADIN = {"name": "Ann", "class": "paladin", "spec": "retribution"}


def post_setup(live_server, path, query=None, **body):
    return live_server.client.post(f"/api/setup/{path}", json=body, params=query)


def request_review(live_server, system, *fighters, **overrides):
    fight = {"system": system, "fighters": fighters, **overrides}
    return post_setup(live_server, "review", {"focus": 0}, fight=fight).raise_for_status().json()


@pytest.mark.parametrize(("system", "name"), BUNDLED)
def test_a_bundled_fight_is_the_same_as_a_draft_and_as_a_saved_file(live_server, system, name):
    draft = live_server.client.get(f"/api/systems/{system}/fights/{name}").json()
    ready = post_setup(live_server, "review", fight=draft).json()["ready"]
    saved = post_setup(live_server, "export", fight=draft).text
    original = load_setup(name).to_full_dict()
    assert read_setup(ready).to_full_dict() == original
    assert parse_setup(saved).to_full_dict() == original


@pytest.mark.parametrize("system", list_system_ids())
def test_every_model_field_has_a_form_field_and_a_layout_names_only_fields(system):
    schema, sheet = (build_form_schema(FightDraft(system=system).build_base_setup()), get_system(system).sheet)
    keys = {field.alias or name for name, field in sheet.model_fields.items()}
    assert {field.key for field in schema.sheet} == {*keys, "count"}
    assert {field.key for field in schema.tables} == set(schema.default_tables)
    layout = sheet.layout
    replaced = [key for item in layout.replaces.values() for key in item]
    assert {*layout.seldom, *layout.npc_only, *layout.hints, *layout.replaces, *replaced} <= keys


def test_a_plugin_gets_forms_without_configuration():
    script = """
from statplay.kit.system_setup import SystemSetup
from statplay.services.forms.drafts import build_form_schema
from statplay_embers import SYSTEM
tables = SYSTEM.tables.model_validate(SYSTEM.get_default_tables())
setup = SystemSetup("", "listed", "dead", SYSTEM.rules(), tables, None, (), SYSTEM)
schema = build_form_schema(setup)
print([(f.key, f.section, f.high, f.choices) for f in schema.sheet[-2:]], schema.switches[0].kind)
"""
    output = subprocess.check_output([sys.executable, "-Bc", script], cwd=EXAMPLE, text=True)
    armor = ("armor", "main", None, ["none", "leather", "mail"])
    assert output.strip() == f"{[('skill', 'stats', 6.0, []), armor]} flag"


def test_a_sheet_that_breaks_a_building_rule_still_has_its_numbers(live_server):
    result = request_review(live_server, "spix", {**PALADIN, "might": 4}, {"name": "Bo", "weapon": "swrd"})
    ann, bo = result["fighters"]
    assert ann["points"] == {"spent": 4, "allowed": 3}
    assert ann["numbers"][0] == ["HP", "20"]
    assert [item["field"] for item in ann["problems"]] == [None, "might"]
    assert bo["problems"] == [{"field": "weapon", "text": 'weapon: no weapon "swrd". Did you mean "sword"?'}]
    assert (bo["numbers"], result["ready"]) == ([], None)


@pytest.mark.parametrize(("change", "cap"), [({}, 3), ({"age": "old"}, 4), ({"npc": True}, 5), ({"agility": 3}, 3)])
def test_a_cap_is_the_maximum_that_the_build_rules_allow(live_server, change, cap):
    assert request_review(live_server, "spix", PALADIN | change)["fighters"][0]["leeway"]["caps"]["might"] == cap


def test_a_companion_of_a_faulty_sheet_does_not_hide_the_others_numbers(live_server):
    hunter = {"name": "Mira", "preset": "hunter", "might": 99}
    result = request_review(live_server, "spix", hunter, {"name": "Cat", "class": "pet", "owner": "Mira"}, PALADIN)
    assert [bool(item["numbers"]) for item in result["fighters"]] == [False, False, True]


@pytest.mark.parametrize(
    ("fighters", "overrides", "problem"),
    [
        ([], {}, "needs a fighter"),
        ([{"count": 300}, {"count": 300}], {}, "limit of 500"),
        ([{}, {}], {"tables": {"numbers": {"die_sides": 1}}}, "die_sides must be at least 2"),
    ],
)
def test_a_fight_level_problem_belongs_to_no_fighter(live_server, fighters, overrides, problem):
    result = request_review(live_server, "pool", *fighters, **overrides)
    assert problem in result["problems"][0]
    assert result["ready"] is None


def test_painting_writes_the_legend_and_fighters_are_placed_on_floor(live_server):
    result = request_review(live_server, "3s", {"count": 2}, {}, painted=["Xc.", "X..", "XXX"])
    assert result["ready"]["map"]["legend"]["c"]["name"] == "crate"
    cells = [cell for row in result["board"]["rows"] for cell in row if cell["fighter"] is not None]
    assert [cell["kind"] for cell in cells] == ["floor"] * 3
    assert [(t["entry"], t["copy_number"]) for t in result["tokens"]] == [(0, 0), (0, 1), (1, 0)]


def test_draft_values_override_imported_house_rules(live_server):
    draft = {**DUEL, "rules": {"scarring": False}}
    text = "order = 'sides'\n[rules]\nscarring = true\nmultifire = true"
    fight = post_setup(live_server, "import", text=text, onto=draft).json()["fight"]
    assert (fight["order"], fight["rules"]) == ("listed", {"multifire": True})
    assert [item["name"] for item in fight["fighters"]] == ["Ann", "Bo"]


def test_no_request_names_a_file(live_server, tmp_path):
    rules = tmp_path / "guild.toml"
    rules.write_text("system = 'spix'\n[rules]\nscarring = true")
    assert post_setup(live_server, "review", fight={**DUEL, "house_rules": str(rules)}).status_code == 422
    assert post_setup(live_server, "review", fight={"system": str(rules)}).json()["rules"] is None
    opened = post_setup(live_server, "import", text=f"system = 'spix'\nhouse_rules = '{rules}'").json()
    assert (opened["fight"]["rules"], "Open that file next" in opened["note"]) == ({}, True)
    assert "roster" in post_setup(live_server, "import", text="system = 'spix'\nroster = 'Guild'").json()["error"]
    assert live_server.client.get("/api/systems/spix/fights/..%5Ctemplate").status_code == 404


@pytest.mark.parametrize("value", ["inf", "[" * 300 + "]" * 300])
def test_a_value_that_json_cannot_carry_is_refused(live_server, value):
    response = post_setup(live_server, "import", text=f"system = 'spix'\n[[fighters]]\nmight = {value}")
    assert "too large or too deep" in response.json()["error"]


def test_a_paste_is_read_in_the_systems_form_or_as_lines_of_a_file(live_server):
    def parse_paste(system, text):
        return post_setup(live_server, "paste", fight={"system": system}, text=text).json()

    assert parse_paste("3s", FILLED_IN)["name"] == "Thrüm Oakhand"
    lines = '[[fighters]]\nClass = "Mage"\nINT = 2'
    assert parse_paste("spix", lines) == {"class": "mage", "intelligence": 2}
    assert "not a sheet of The 3d6 Rolling System" in parse_paste("spix", "Hello there")["error"]


def test_on_a_shared_server_only_the_host_has_the_forms_and_the_lab(tmp_path):
    database = f"sqlite:///{tmp_path / 'fights.db'}"
    with run_server_thread(database=database, url="https://table.test") as live_server:
        paths = live_server.client.get("/openapi.json").json()["paths"]
        paths_to_check = [path for path in paths if path.startswith(("/api/setup/", "/api/lab/"))]
        assert len(paths_to_check) == 9
        assert {live_server.client.post(path, json={"fight": DUEL}).status_code for path in paths_to_check} == {403}


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 4) | st.sampled_from(["", "a1", "Ann", "\0", 1e99]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("name"), inner),
    max_leaves=3,
)


@pytest.mark.parametrize("system", list_system_ids())
@settings(max_examples=40, deadline=None, derandomize=True)
@given(data=st.data())
def test_any_draft_is_reviewed_and_a_ready_draft_round_trips(system, data):
    schema = build_form_schema(FightDraft(system=system).build_base_setup())
    values = {field.key: st.sampled_from(field.choices) | JUNK if field.choices else JUNK for field in schema.sheet}
    change = st.sampled_from([*values]).flatmap(lambda key: st.tuples(st.just(key), values[key]))
    sheet = st.tuples(st.sampled_from([{}, *schema.presets.values()]), st.lists(change, max_size=2))
    fighters = [base | dict(overrides) for base, overrides in data.draw(st.lists(sheet, max_size=3))]
    draft = FightDraft(system=system, fighters=fighters)
    result = review_draft(draft, 0)
    assert bool(result.ready) != bool(result.problems or any(f.problems for f in result.fighters))
    try:
        reopened = import_draft(export_draft(draft), "saved").fight
    except StatplayError:
        assert not result.ready
    else:
        assert not result.ready or reopened.build_setup().to_full_dict() == draft.build_setup().to_full_dict()
