"""Generates a definition's rules in Markdown, and a fight file to start from."""

import re
from collections.abc import Iterator
from typing import Any

lazy import tomlkit

from statplay.formulas.definition import Action, Definition, OutcomeRow
from statplay.kit.formatting import format_count, format_list

_TARGET_PHRASES = {"enemy": "an enemy", "ally": "an ally or oneself", "self": "oneself", "any": "anyone"}
_GROUP_NOUNS = {"enemy": "enemies", "ally": "allies", "any": "fighters"}
_USER_PHRASES = {"player": "Players only.", "npc": "NPCs only.", "listed": "Only for sheets that list it."}
_ORDER_PHRASES = {"listed": "in listed order", "rolled": "in rolled order", "sides": "one side at a time"}


def describe_action(action: Action) -> str:
    """Describe the targets and limits of `action` in plain text."""
    targets = _TARGET_PHRASES[action.target]
    if action.max_targets != 1:
        count = "any number of" if action.max_targets == "all" else f"up to {action.max_targets}"
        targets = f"{count} {_GROUP_NOUNS[action.target]}"
    sentences = [action.summary, f"On {targets}.", _USER_PHRASES.get(action.used_by, "")]
    if action.uses:
        sentences.append(f"{format_count(action.uses, 'use')} per fight.")
    if action.cooldown:
        sentences.append(f"Cooldown: {format_count(action.cooldown, 'turn')}.")
    if action.cost:
        sentences.append(f"Costs {format_list([f'{amount} {name}' for name, amount in action.cost.items()])}.")
    if action.free:
        sentences.append("Takes no turn.")
    if action.cover:
        sentences.append("An ally may defend in the target's place.")
    if action.parameters:
        defaults = format_list([f"{name}={value}" for name, value in action.parameters.items()])
        sentences.append(f"The GM may change {defaults} on the move.")
    return " ".join(filter(None, sentences))


def render_rules(definition: Definition) -> str:
    return "\n\n".join(filter(None, _iter_sections(definition)))


def _iter_sections(definition: Definition) -> Iterator[str]:
    yield _escape_text(definition.summary)
    yield "## Fighters"
    facts = [f"HP is `{definition.hp}`.", f"Fighters act {_ORDER_PHRASES[definition.order]}."]
    facts += [f"Initiative is `{definition.initiative}`."] if definition.initiative else []
    facts += [f"A player's stats sum to at most {definition.points}."] if definition.points is not None else []
    facts += [f"The maximum of `{name}` is `{resource.max}`." for name, resource in definition.resources.items()]
    yield "\n".join(f"- {' '.join(fact.split())}" for fact in facts)
    yield "## Actions"
    yield "The first row whose condition holds applies."
    for name, action in definition.actions.items():
        yield f"### {_escape_text(name)}"
        rolls = [
            f"The {who} rolls `{text}`." for who, text in (("actor", action.roll), ("target", action.opposed)) if text
        ]
        yield " ".join(" ".join([_escape_text(describe_action(action)), *rolls]).split())
        rows = [" ".join(_render_row(row).split()) for row in action.outcomes]
        yield "\n".join(["| When | Result | Does |", "| --- | --- | --- |", *rows]) if rows else ""


def _render_row(row: OutcomeRow) -> str:
    results = []
    for prefix, subject in (("", "the target"), ("self_", "the actor")):
        damage, heal, effect, values = (getattr(row, prefix + key) for key in ("damage", "heal", "effect", "set"))
        results += [f"{subject} takes `{damage}`"] if damage else []
        results += [f"{subject} regains `{heal}`"] if heal else []
        results += [f"{subject} gains {_escape_text(effect)}"] if effect else []
        results += [f"{subject}'s `{name}` becomes `{text}`" for name, text in values.items()]
    condition = f"`{row.when}`" if row.when else "otherwise"
    return f"| {condition} | {_escape_text(row.label)} | {'; '.join(results) or 'nothing'} |"


def _escape_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~!]|^[-+]|(?<=\w):(?=//)", r"\\\g<0>", text)


def render_template(definition: Definition, reference: str | dict[str, Any]) -> str:
    """Return a duel of two default sheets, as a fight file."""
    stats = {name: stat.default for name, stat in definition.stats.items()}
    fighters = [{"name": "Mira", "side": "Guild", **stats}, {"name": "Ogre", "side": "Monsters", "npc": True, **stats}]
    header = "# Add a [[fighters]] table for each fighter. `statplay check FILE` lists any problems.\n"
    return header + tomlkit.dumps({"title": "A new fight", "system": reference, "fighters": fighters})
