"""Discord's documented limits (API v10), as checks on what a bot sends."""

import re

FIRST_RESPONSE_SECONDS = 3
TOKEN_SECONDS = 15 * 60
REQUESTS_PER_SECOND = 50
PRIVILEGED_INTENTS = 1 << 1 | 1 << 8 | 1 << 15
ROW, BUTTON, SELECT, TEXT_INPUT, LABEL = 1, 2, 3, 4, 18


class LimitViolationError(Exception):
    """A request that Discord would refuse."""


def require_length(label, value, low, high):
    size = len(value.encode("utf-16-le")) // 2 if isinstance(value, str) else len(value)
    if not low <= size <= high:
        raise LimitViolationError(f"{label} must be {low} to {high} long, not {size}")


def require_distinct(label, values):
    if len(set(values)) < len(values):
        raise LimitViolationError(f"{label} must differ: {values}")


def check_message(message):
    embeds, rows = message.get("embeds") or [], message.get("components") or []
    has_more = embeds or rows or message.get("attachments")
    require_length("content", (message.get("content") or "").strip(), 0 if has_more else 1, 2_000)
    require_length("nonce", message.get("nonce") or "", 0, 25)
    require_length("pinged users", (message.get("allowed_mentions") or {}).get("users", []), 0, 100)
    require_length("embeds", "".join(map(_check_embed, embeds)), 0, 6_000)
    require_length("rows", rows, 0, 5)
    require_distinct("custom ids", [item["custom_id"] for row in rows for item in row["components"]])
    for items in (row["components"] for row in rows):
        require_length("a row", items, 1, 1 if any(item["type"] == SELECT for item in items) else 5)
        for item in items:
            _check_control(item)


def _check_embed(embed):
    fields = embed.get("fields", [])
    require_length("a description", embed.get("description", ""), 0, 4_096)
    require_length("fields", fields, 0, 25)
    for field in fields:
        require_length("a field", field["value"], 1, 1_024)
    texts = [field["name"] + field["value"] for field in fields]
    return "".join([embed.get("title", ""), embed.get("description", ""), *texts])


def _check_control(item):
    require_length("custom_id", item["custom_id"], 1, 100)
    if item["type"] == BUTTON:
        require_length("a button's label", item["label"], 1, 80)
        return
    require_length("a placeholder", item.get("placeholder", ""), 0, 150)
    require_length("options", item["options"], 1, 25)
    require_distinct("values", [option["value"] for option in item["options"]])
    for option in item["options"]:
        require_length("an option's label", option["label"], 1, 100)
        require_length("an option's value", option["value"], 1, 100)


def check_modal(modal):
    require_length("custom_id", modal["custom_id"], 1, 100)
    require_length("a title", modal["title"], 1, 45)
    require_length("a modal", modal["components"], 1, 5)
    for label in modal["components"]:
        require_length("a label", label["label"], 1, 45)
        require_length("a placeholder", label["component"].get("placeholder", ""), 0, 100)
        require_length("a text input", label["component"].get("value", ""), 0, 4_000)


def check_choices(choices):
    require_length("choices", choices, 0, 25)
    for choice in choices:
        require_length("a choice's name", choice["name"], 1, 100)
        require_length("a choice's value", choice["value"], 1, 100)


def check_commands(commands, max_count=100):
    """Commands, or the options of one."""
    require_length("commands or options", commands, 0, max_count)
    require_distinct("names", [command["name"] for command in commands])
    required = [bool(command.get("required")) for command in commands]
    if required != sorted(required, reverse=True):
        raise LimitViolationError("required options must come first")
    for command in commands:
        if not re.fullmatch(r"[-_a-z0-9]{1,32}", command["name"]):
            raise LimitViolationError(f"{command['name']} is no name for a command or an option")
        require_length("a description", command["description"], 1, 100)
        check_commands(command.get("options", []), 25)
