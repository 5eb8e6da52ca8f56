"""Describes the pending decisions, of which a system's narrator sees only one."""

from typing import Any

from statplay.kit.formatting import format_list
from statplay.kit.narrator import Narrator

MAX_DESCRIBED_EXCHANGES = 8
LULL_PROMPT = "no enemy stands; act in any order"


def format_prompt(narrator: Narrator[Any, Any]) -> str:
    """Return `narrator.prompt()`; with several open exchanges, that of each after its defenders' names."""
    battle = narrator.battle
    if battle.is_lull():
        return LULL_PROMPT
    if not battle.can_overlap_exchanges() or not (battle.suspended.items or battle.list_free_fighters()):
        return narrator.prompt()
    exchanges, prompts = battle.list_exchanges(), []
    for index, exchange in enumerate(exchanges[:MAX_DESCRIBED_EXCHANGES]):
        with battle.view_exchange(index):
            prompt = narrator.prompt() or f"answer {battle.fighters[exchange.attacker_index].name}"
        prompts.append(f"{format_list([battle.fighters[i].name for i in exchange.defender_indexes])}: {prompt}")
    if omitted_count := len(exchanges) - len(prompts):
        prompts.append(f"{omitted_count} more")
    return "; ".join(prompts)
