"""Schemathesis calls every operation of the API, with real keys and real things to call them on."""

import os
from functools import cached_property

import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.helpers.live_server import build_auth_headers
from tests.helpers.web_fights import DUEL

EXAMPLES = int(os.environ.get("STATPLAY_TEST_EXAMPLES", "4"))
FIGHT = {**DUEL, "fighters": [{**fighter, "hp": 3} for fighter in DUEL["fighters"]]}
SHEET = {"name": "Cy", "preset": "mage"}
DUNGEON = {
    "system": "adventurer",
    "party": [{"name": "Ann", "preset": "mage"}],
    "encounters": [{"title": "A rat", "fighters": [{"name": "Rat", "hp": 1}]}],
}
# Valid values, by parameter or field name.
VALID_VALUES = {
    "system_id": "spix",
    "system": "spix",
    "bundled": "barrens",
    "fight": FIGHT,
    "house": {"system": "spix"},
    "sheet": SHEET,
    "move": "Ann attack Bo",
    "chat": "Ann rolls 4 (1-6)",
    "data": FIGHT,
    "entrant": "Ann",
    "member": "Ann",
    "actor": 0,
    "number": 0,
    "after": 0,
}
# With a valid fight these take many seconds; test_lab.py covers them.
LONG_STUDIES = ("/api/lab/matchups", "/api/lab/builds")


class Resources:
    """The resources that an operation's path references, created on first use."""

    def __init__(self, live_server):
        self.server, self.key = live_server, live_server.issue_host_key()

    def get_path_ids(self, path):
        kind = path.split("/")[2] if "{item_id}" in path else None
        factories = {
            "fight_id": lambda: self.gm.fight_id,
            "seat_id": lambda: self.player.get_json("/seat")["id"],
            "item_id": lambda: getattr(self, "rosters" if kind == "links" else kind),
            "character_id": lambda: self.create_resource(f"rosters/{self.rosters}/characters", sheet=SHEET),
            "kind": lambda: "roster",
            "holder": lambda: "0",
            "name": lambda: "barrens",
        }
        return {name: factory() for name, factory in factories.items() if f"{{{name}}}" in path}

    def create_resource(self, path, **body):
        response = self.server.client.post(f"/api/{path}", json=body, headers=build_auth_headers(self.key))
        return response.raise_for_status().json()["id"]

    @cached_property
    def gm(self):
        return self.server.start_fight(FIGHT)

    @cached_property
    def player(self):
        return self.gm.create_seat(0)

    @cached_property
    def rosters(self):
        return self.create_resource("rosters", name=self.key[:12], house=VALID_VALUES["house"])

    @cached_property
    def tournaments(self):
        return self.create_resource("tournaments", name=self.key[:12], data=FIGHT)

    @cached_property
    def dungeons(self):
        return self.create_resource("dungeons", name=self.key[:12], data=DUNGEON)


def test_no_request_gets_a_server_error(live_server, subtests):
    schema = schemathesis.openapi.from_dict(live_server.client.get("/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 50
    for operation in operations:
        with subtests.test(operation.label):
            statuses = collect_statuses(live_server, operation)
            assert max(statuses) < 500
            assert statuses - {401, 403}, "no request got past the key"


def collect_statuses(live_server, operation):
    resources, statuses = Resources(live_server), set()
    ids = resources.get_path_ids(operation.path)
    valid_values = {} if operation.path in LONG_STUDIES else VALID_VALUES
    keys = [resources.key, resources.player.key] if "/fights/{fight_id}" in operation.path else [resources.key]
    cases = st.one_of(operation.as_strategy(mode) for mode in GenerationMode)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(st.data())
    def send_case(data):
        case = data.draw(cases)
        # Few entirely random requests would pass validation.
        for part in (case.path_parameters, case.query, case.body):
            for name in sorted(part) if isinstance(part, dict) else ():
                if name in ids or (name in valid_values and data.draw(st.integers(0, 3)) < 3):
                    part[name] = (valid_values | ids)[name]
        options = {"base_url": live_server.url, "headers": build_auth_headers(data.draw(st.sampled_from(keys)))}
        if operation.path.endswith("/events"):
            statuses.add(get_stream_status(live_server, case.as_transport_kwargs(**options)))
        else:
            checks = [not_a_server_error, response_schema_conformance]
            statuses.add(case.call_and_validate(checks=checks, timeout=120, **options).status_code)

    send_case()
    return statuses


def get_stream_status(live_server, options):
    request_options = {name: options[name] for name in ("method", "url", "params")}
    with live_server.client.stream(**request_options, headers=dict(options["headers"])) as response:
        next(response.iter_bytes())
        return response.status_code
