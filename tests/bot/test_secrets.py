LAIR = b"""
system = "spix"
fighters = [
    { name = "Ann", preset = "warrior" },
    { name = "Boss", preset = "mage", npc = true, secret = true },
]
tables.presets.mage.hp = 7919
"""


def test_bundled_secret_warning_is_private(harness, gm):
    result = gm("fight start", fight="raid")
    assert "Anyone can read the secret numbers of Warlord" in result
    assert result.is_private


def test_late_join_uses_the_bundled_preset_and_not_its_secret_override(harness, gm, bob):
    gm("fight start", file=("lair.toml", LAIR))
    gm("fight begin")
    assert "You play bob" in bob("join", preset="mage")
    assert harness.load_fight()["bob"].max_hp != harness.load_fight()["Boss"].max_hp == 7919
