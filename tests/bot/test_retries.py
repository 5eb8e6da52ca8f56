import os

import pytest

from statplay.services.job_pool import Overloaded

NPC_DUEL = b"""
system = "spix"
order = "listed"
fighters = [
    { name = "Orc", preset = "grunt", hp = 500 },
    { name = "Ann", preset = "warrior", hp = 500 },
]
"""


def test_a_second_press_of_the_tactics_button_plays_nothing(harness, gm):
    gm("fight start", file=("duel.toml", NPC_DUEL))
    gm("fight options", tactics=False)
    gm("fight begin")
    presses = [gm.build_press(harness.get_latest_post(), "Let tactics play the NPCs") for _ in range(2)]
    harness.send_interaction(presses[0])
    gm("move", move="Ann pass")
    assert "moved on" in harness.send_interaction(presses[1])
    assert harness.load_fight().status()["waiting_for"] == ["Orc"]


def test_a_job_succeeds_after_the_worker_has_died(harness):
    run_job = harness.bot.handler.run_job
    with pytest.raises(Overloaded):
        harness.run_async(run_job(os._exit, 1))
    assert harness.run_async(run_job(abs, -3)) == 3
