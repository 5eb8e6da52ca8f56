"""Writes a system definition as TOML, preserving the comments and layout of the file that it came from."""

import json
import re
import tomllib
from collections import Counter
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from statplay.rendering.toml import format_inline

# The sections in which every entry gets a table header of its own.
_NESTED_SECTIONS = ("actions", "effects", "presets")
# Strings match first, so that a # inside one is not a comment.
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^\\]|\\[\s\S])*?"{3,5}|'{3}[\s\S]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(#[^\x00-\x08\x0a-\x1f\x7f]*)'''
)


def format_system_file(definition: dict[str, Any], source_text: str = "") -> str:
    """Return `source_text` edited to hold `definition`. Comments that lose their position move to the end."""
    text = _try_edit_source(definition, source_text) or _format_table((), definition).lstrip("\n")
    displaced_comments = list((_count_comments(source_text) - _count_comments(text)).elements())
    return "\n".join([text.rstrip("\n"), "", *displaced_comments, ""]) if displaced_comments else text


def _count_comments(text: str) -> Counter[str]:
    return Counter(comment.rstrip() for comment in _STRING_OR_COMMENT.findall(text) if comment)


def _try_edit_source(definition: dict[str, Any], source_text: str) -> str | None:
    """Return None if there is no `source_text`, or if editing it in place does not reproduce `definition`."""
    if not source_text:
        return None
    with suppress(TOMLKitError, ValueError, RecursionError):
        document = tomlkit.parse(source_text)
        _update_table(document, tomllib.loads(source_text), definition)
        text = document.as_string()
        reparsed = tomllib.loads(text)
        # Tactics and forms depend on the order of a section's entries.
        if _is_identical(reparsed, definition) and all(
            list(reparsed[key]) == list(section) for key, section in definition.items() if isinstance(section, dict)
        ):
            return text
    return None


def _is_identical(first: Any, second: Any) -> bool:
    """Compare like `==`, except that True differs from 1."""
    return json.dumps(first, sort_keys=True, default=str) == json.dumps(second, sort_keys=True, default=str)


def _update_table(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        _update_item(table, key, old.get(key), value)


def _update_item(parent: Any, key: str | int, old: Any, new: Any) -> None:
    if _is_identical(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        _update_table(parent[key], old, new)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (old_item, new_item) in enumerate(zip(old, new, strict=True)):
            _update_item(parent[key], index, old_item, new_item)
    else:
        parent[key] = new if isinstance(new, dict) else tomlkit.value(_format_value(new))


def _format_value(value: Any) -> str:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return "".join(["[\n", *(f"    {format_inline(item)},\n" for item in value), "]"])
    return format_inline(value)


def _format_table(path: tuple[str, ...], table: dict[str, Any]) -> str:
    has_subtables = not path or (len(path) == 1 and path[0] in _NESTED_SECTIONS)
    subtables = {key: value for key, value in table.items() if has_subtables and isinstance(value, dict)}
    if path and len(subtables) < len(table):
        # Mixing headers with inline values would reorder the entries.
        subtables = {}
    lines = [f"{_format_key(key)} = {_format_value(value)}\n" for key, value in table.items() if key not in subtables]
    if path and not subtables:
        lines.insert(0, f"\n[{'.'.join(map(_format_key, path))}]\n")
    return "".join([*lines, *(_format_table((*path, key), value) for key, value in subtables.items())])


def _format_key(key: str) -> str:
    return tomlkit.key(key).as_string()
