"""Invisible characters in the names of a sheet: removed from new ones, tolerated in stored ones."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from statplay import limits
from statplay.kit.invisible import has_invisible, remove_stray_invisible
from statplay.kit.name_matching import normalize_name, normalize_name_keeping_accents, normalize_spelling
from statplay.kit.sheet import Sheet

_NAME_KEYS = ("name", "side", "aliases")


def map_names(value: Any, convert: Callable[[str], str], *, is_name: bool = False) -> Any:
    """Apply `convert` to each name, side and alias in `value`, recursively."""
    if isinstance(value, Mapping):
        return {
            field: map_names(item, convert, is_name=normalize_name(str(field)) in _NAME_KEYS)
            for field, item in value.items()
        }
    if isinstance(value, list):
        return [map_names(item, convert, is_name=is_name) for item in value]
    return convert(value) if is_name and isinstance(value, str) else value


def create_name_cleaner(existing: Sequence[Sheet]) -> Callable[[str], str]:
    """Return a function that cleans a name for use beside the `existing` sheets.

    A name that differs from an existing one only in invisible characters takes its spelling, so
    that `make_names_unique` never separates the two.
    """
    names = (name for sheet in existing for name in (sheet.name, sheet.side or "", *sheet.aliases))
    spellings = {normalize_name_keeping_accents(name): name for name in names if name}

    def clean_name(name: str) -> str:
        cleaned = remove_stray_invisible(name)
        spelling = spellings.get(normalize_name_keeping_accents(name), cleaned)
        return cleaned if normalize_spelling(spelling) == normalize_spelling(cleaned) else spelling

    return clean_name


def create_unique_name(name: str, taken_keys: Container[str]) -> str:
    """Clean `name`, and number it from 2 if its normalized form is in `taken_keys`."""
    base = " ".join(remove_stray_invisible(name).split())
    if not normalize_name_keeping_accents(name):
        base = "Unnamed"
    if normalize_name_keeping_accents(base) not in taken_keys:
        return base
    # The truncation leaves room for the number.
    numbered = (f"{base[: limits.MAX_NAME_LENGTH - 7].rstrip()} {n}" for n in count(2))
    return next(name for name in numbered if normalize_name_keeping_accents(name) not in taken_keys)


def make_names_unique(sheets: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Replace stored names that are empty, or duplicates, once invisible characters are removed.

    Release 0.1.0 accepted both. Only names that contain invisible characters are replaced.
    """
    names = [name for sheet in sheets for name in _iter_names(sheet)]
    if not any(map(has_invisible, names)):
        return sheets
    taken_keys = {normalize_name_keeping_accents(name) for name in names}
    first_spellings: dict[str, str] = {}
    replacements: dict[str, str] = {}
    for name in sorted(names, key=has_invisible):
        spelling, key = normalize_spelling(name), normalize_name_keeping_accents(name)
        is_first = first_spellings.setdefault(key, spelling) == spelling
        if spelling not in replacements and not (is_first and key):
            replacements[spelling] = create_unique_name(name, taken_keys)
            taken_keys.add(normalize_name_keeping_accents(replacements[spelling]))
    return [replace_names(sheet, replacements) for sheet in sheets]


def replace_names(sheet: Mapping[str, Any], replacements: Mapping[str, str]) -> dict[str, Any]:
    """Apply `replacements`, keyed by `normalize_spelling`, to all text fields, such as `owner`."""

    def replace_value(value: Any) -> Any:
        if isinstance(value, list):
            return [replace_value(item) for item in value]
        if isinstance(value, str):
            return replacements.get(normalize_spelling(value), value)
        return value

    return {field: replace_value(value) for field, value in sheet.items()}


def _iter_names(sheet: Mapping[str, Any]) -> Iterator[str]:
    aliases = sheet.get("aliases")
    for name in (sheet.get("name"), sheet.get("side"), *(aliases if type(aliases) is list else ())):
        if isinstance(name, str) and normalize_spelling(name):
            yield name
