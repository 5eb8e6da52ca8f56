"""The bundled example event as steps, which the tests of every front end play."""

from typing import NamedTuple

from statplay.parsing.moves import format_move

EVENT_NAME = "haunted-mill"
PLAYER_NAMES = ["Wall", "Dawn", "Ivy", "Sly", "Cat", "Bram", "Rook", "Tess"]
MAX_GM_COMMANDS = 2
# Placeholders among a step's lines. Every pending player answers the open call:
ANSWER_CALL = "<answer the call>"
# The players fight, and tactics play the NPCs, until no enemy stands:
FIGHT_WAVE = "<fight the wave>"


class EventStep(NamedTuple):
    """A line starts with `gm` or a player's name. `expected_text` is in one of the step's public posts."""

    name: str
    lines: list[str]
    expected_text: str


SECRET_TEXT = "The miller was murdered by the mayor."
EVENT_STEPS = [
    EventStep(
        "scene",
        [
            "gm note The wheel turns in a dry river.",
            f"gm secret {SECRET_TEXT}",
            "Ivy emote -- lights a torch",
        ],
        "Ivy lights a torch",
    ),
    EventStep("perception", ["gm call Guild d20+skl vs 12 -- Perception", "Sly roll", "gm resolve"], "Perception"),
    EventStep("trap", ["gm damage failed 1d6+1 -- The floor gives way."], "The floor gives way."),
    EventStep("absent player", ["gm away Bram"], "Bram is away"),
    EventStep("buff", ["gm effect all blessed turns=2"], "blessed"),
    EventStep("first wave", ["gm wave", FIGHT_WAVE], "Ghoul 6"),
    EventStep("lull", ["Dawn heal Wall -- binds every wound", "gm back Bram"], "Bram is back"),
    EventStep("latecomer", ["gm add Finn hunter Guild"], "Finn joins the fight"),
    EventStep("second wave", ["gm wave"], "Miller"),
    EventStep("area attack", ["gm call Guild d20+arc vs 11 -- Wail", ANSWER_CALL, "gm damage Guild 2d6 half"], "Wail"),
    EventStep("stun", ["gm effect Miller stunned turns=2", FIGHT_WAVE], "stunned"),
    EventStep("close", ["gm end"], "Winner: Guild."),
]


def iter_step_lines(step, load_fight):
    """Yield the lines of `step`, with placeholders expanded. `load_fight` returns the current `Fight`.

    The line `gm auto` is yielded only if NPCs are pending, which autoplay prevents.
    """
    for text in step.lines:
        if text == ANSWER_CALL:
            yield from (f"{name} roll" for name in load_fight().status()["call"]["waiting_for"])
        elif text == FIGHT_WAVE:
            while has_standing_enemy(fight := load_fight()) and not fight.over:
                battle = fight.fight_state.battle
                move = battle.choose_next_move()
                yield "gm auto" if move.actor.npc else format_move(battle, move)
        else:
            yield text


def has_standing_enemy(fight):
    return any(fighter.npc and not fighter.out for fighter in fight.fight_state.battle.fighters)


def assert_recap_is_complete(text):
    """Check that the recap `text` has the event's steps in order, and no secret note."""
    expected_texts = [
        *("Ivy lights a torch", "Perception", "The floor gives way.", "Bram is away", "blessed", "Wave 1: The cellar"),
        *("Dawn binds every wound", "Finn joins", "Wave 2: The loft", "Wail", "stunned", "Winner: Guild."),
    ]
    positions = [text.find(expected) for expected in expected_texts]
    assert -1 not in positions and positions == sorted(positions), text
    assert SECRET_TEXT not in text
