"""Create rosters, dungeons and tournaments through the API."""

from tests.helpers.live_server import FightClient, build_auth_headers
from tests.helpers.rosters import ADVENTURERS, build_mages


class CampaignClient(FightClient):
    """A client with a key to one roster, dungeon or tournament."""

    def __init__(self, server, kind, item_id, key):
        self.server, self.kind, self.id, self.key = server, kind, item_id, key
        self.path = f"/api/{kind}s/{item_id}"
        self.link = f"{server.url}/{kind}s/{item_id}#key={key}"

    def post_json(self, path, body=None):
        response = self.send_request("POST", path, body)
        assert response.is_success, response.text
        return response.json()

    def request_links(self, method="GET", path=""):
        address = f"/api/links/{self.kind}/{self.id}{path}"
        return self.server.client.request(method, address, headers=build_auth_headers(self.key))

    def issue_missing_links(self):
        """Return a client for each grantee that had no link, by name."""
        names = {row["id"]: row["name"] for row in self.request_links().json()}
        return {names[row["holder"]]: self.copy_with_key(row["key"]) for row in self.request_links("POST").json()}

    def copy_with_key(self, key):
        return CampaignClient(self.server, self.kind, self.id, key)

    def take_seat(self, fight_id):
        return FightClient(self.server, fight_id, self.post_json(f"/fights/{fight_id}/seat")["key"] or self.key)

    def list_open_matches(self):
        rounds = self.get_json()["rounds"]
        return [match for row in rounds for match in row["matches"] if match["outcome"] == "open"]


def create_campaign(server, kind, key=None, **body):
    response = server.client.post(f"/api/{kind}s", json=body, headers=build_auth_headers(key) if key else {})
    assert response.status_code == 201, response.text
    return CampaignClient(server, kind, response.json()["id"], response.json()["key"])


def create_roster(server, text=ADVENTURERS, key=None):
    gm = create_campaign(server, "roster", key, name="Guild", house={"system": "adventurer"})
    gm.post_json("/file", {"text": text})
    return gm


def create_tournament(server, entrants=3, **terms):
    data = {"system": "pool", "fighters": build_mages(entrants, hp=3), "tournament": terms}
    return create_campaign(server, "tournament", name="Cup", data=data)
