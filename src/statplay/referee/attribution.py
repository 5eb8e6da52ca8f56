"""Finds the fighter who caused each change of HP, from stored events alone.

`HealthChanged` has no source, and a hash-chained record cannot be given one. So the cause is the
system's adjacent event, whatever its type: docs/writing-a-system.md states the convention.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from statplay.referee.entry import Entry

type StoredEvent = Mapping[str, Any]

# The shared events that may come between a cause and its `HealthChanged`.
_INTERMEDIATE_TYPES = {"HealthChanged", "WentOut", "DamageAdjusted", "EffectExpired"}
# The shared events that cause a change of HP, and do not name its source.
_SOURCELESS_CAUSE_TYPES = {"EffectTicked", "GmDamaged", "GmHealed"}
# The shared events whose fighters are never the source of a later change.
_SOURCELESS_TYPES = {
    *_SOURCELESS_CAUSE_TYPES,
    *("InitiativeRolled", "OrderSet", "RoundBegan", "Passed", "FightOver", "TurnSkipped"),
    *("EffectApplied", "AwayChanged", "CallOpened", "CallAnswered", "CallClosed"),
}


class Cause(NamedTuple):
    """`source_index` is None for the GM or the environment. `event` is empty if there is none."""

    source_index: int | None
    event: StoredEvent


class CauseFinder:
    """Takes a fight's effective entries in order, since damage over time outlasts an entry."""

    def __init__(self, indexes_by_name: Mapping[str, int]) -> None:
        self.indexes_by_name = indexes_by_name
        # Who inflicted each condition, by the bearer's index and the event's `effect` field.
        self._condition_sources: dict[tuple[int, str], int] = {}
        # Who last appeared in an event with each fighter, in the current entry.
        self._opponents: dict[int, int] = {}
        # Who applied each engine effect: the `actor` of a custom system's latest action, or None for the GM.
        self._effect_sources: dict[tuple[int, str], int | None] = {}
        self._actor_index: int | None = None

    def find_causes(self, entry: Entry) -> dict[int, Cause]:
        """Return the cause of each `HealthChanged` and `WentOut`, by its index in `entry.events`."""
        causes: dict[int, Cause] = {}
        causes_by_fighter: dict[int, Cause] = {}
        previous: StoredEvent = {}
        consumed_index = None
        # Release 0.1.0 has no `GmDamaged` or `GmHealed`.
        is_gm_edit = entry.canonical_text.startswith(("gm damage ", "gm heal "))
        self._opponents, self._actor_index = {}, None
        for index, event in enumerate(entry.events):
            if event["type"] == "HealthChanged":
                target = self.indexes_by_name[event["fighter"]]
                if is_gm_edit and not previous:
                    cause = Cause(None, {})
                elif (consumed_index := self._find_trailing_cause(entry.events, index, previous)) is not None:
                    cause = self._resolve_cause(entry.events[consumed_index], event)
                    previous = {}
                elif previous:
                    cause = self._resolve_cause(previous, event)
                else:
                    cause = Cause(_find_only_actor(entry), {})
                causes[index] = causes_by_fighter[target] = cause
            elif event["type"] == "WentOut":
                target = self.indexes_by_name[event["fighter"]]
                if event["how"]:
                    causes[index] = Cause(None, {})
                else:
                    causes[index] = causes_by_fighter.get(target) or Cause(self._opponents.get(target), {})
            elif event["type"] not in _INTERMEDIATE_TYPES:
                self._track_sources(entry.events, index)
                previous = {} if index == consumed_index else event
                causes_by_fighter = {}
        return causes

    def _find_trailing_cause(self, events: Sequence[StoredEvent], index: int, previous: StoredEvent) -> int | None:
        """Return the index of the cause of `events[index]`, if a plug-in emitted it after the change."""
        name = events[index]["fighter"]
        target = self.indexes_by_name[name]
        if target in self._list_fighters(previous) or previous.get("type") in _SOURCELESS_CAUSE_TYPES:
            return None
        for next_index in range(index + 1, len(events)):
            if events[next_index]["type"] not in _INTERMEDIATE_TYPES:
                fighters = self._list_fighters(events[next_index])
                is_other_cause = bool(previous) and _is_followed_by_change(events, next_index)
                return next_index if target in fighters and len(fighters) > 1 and not is_other_cause else None
        return None

    def _resolve_cause(self, event: StoredEvent, change: StoredEvent) -> Cause:
        target, fighters = self.indexes_by_name[change["fighter"]], self._list_fighters(event)
        if event["type"] == "EffectTicked":
            source = self._effect_sources.get((target, event["effect"]))
            return Cause(None if source == target and event["amount"] < 0 else source, event)
        if not fighters:
            return Cause(None, event)
        if change["after"] > change["before"]:
            return Cause(fighters[0], event)
        if others := [fighter for fighter in fighters if fighter != target]:
            return Cause(others[0], event)
        if event.get("into_pit"):
            return Cause(self._opponents.get(target), event)
        return Cause(self._condition_sources.get((target, str(event.get("effect")))), event)

    def _track_sources(self, events: Sequence[StoredEvent], index: int) -> None:
        event, fighters = events[index], self._list_fighters(events[index])
        if "actor" in event and fighters:
            self._actor_index = fighters[0]
        if event["type"] == "EffectApplied":
            self._effect_sources[self.indexes_by_name[event["fighter"]], event["effect"]] = self._actor_index
        if len(fighters) > 1:
            self._opponents |= dict.fromkeys(fighters[1:], fighters[0]) | {fighters[0]: fighters[1]}
        if "effect" not in event or not fighters or _is_followed_by_change(events, index) or "damage" in event:
            return
        key = (fighters[-1], str(event["effect"]))
        if event["type"] != "Recovered" and fighters[-1] in self._opponents:
            self._condition_sources[key] = self._opponents[fighters[-1]]
        else:
            self._condition_sources.pop(key, None)

    def _list_fighters(self, event: StoredEvent) -> list[int]:
        """List the distinct fighters that `event` names, in field order."""
        if not event or event["type"] in _SOURCELESS_TYPES:
            return []
        names = (text for text in _iter_strings(event) if text in self.indexes_by_name)
        return list(dict.fromkeys(self.indexes_by_name[name] for name in names))


def _iter_strings(fields: Mapping[str, Any]) -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _iter_strings(value)
        elif name not in ("type", "effect"):
            yield from (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))


def _is_followed_by_change(events: Sequence[StoredEvent], index: int) -> bool:
    return index + 1 < len(events) and events[index + 1]["type"] in ("HealthChanged", "DamageAdjusted")


def _find_only_actor(entry: Entry) -> int | None:
    if entry.kind == "gm":
        return None
    # Entries of release 0.1.0 have only `owner`.
    actors = entry.data.get("actors") or ([int(entry.data["owner"])] if "owner" in entry.data else [])
    return actors[0] if len(actors) == 1 else None
