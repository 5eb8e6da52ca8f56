"""Fight files' data for the web's tests."""

from tests.helpers.support import build_npc

DUEL = {
    "system": "spix",
    "title": "A duel",
    "order": "listed",
    "fighters": [{"name": "Ann", "preset": "warrior", "hp": 200}, {"name": "Bo", "preset": "warrior", "hp": 200}],
}
# Small enough for exact odds, which a page that shows the chart asks for after every move.
SHORT_DUEL = {**DUEL, "fighters": [{**fighter, "hp": 30} for fighter in DUEL["fighters"]]}
# The boss's numbers are odd enough to be searched for.
BOSS_HP = 7919
AMBUSH = {
    **DUEL,
    "tables": {"presets": {"lurker": {"class": "warrior", "hp": BOSS_HP}}},
    "fighters": [DUEL["fighters"][0], build_npc("Boss", preset="lurker", secret=True)],
}
