"""Parse the source's forum sheet: hand-written `Label: value` lines in BBCode."""

import re
import unicodedata
from difflib import get_close_matches
from typing import Any

from statplay.kit.formatting import quote_value
from statplay.kit.invisible import remove_stray_invisible
from statplay.kit.name_matching import find_choice, normalize_name
from statplay.systems.three_s.shapes import SHAPES
from statplay.systems.three_s.sheet import SKILLS, get_level_hp
from statplay.systems.three_s.tables import ThreeSTables

# The accepted labels by field, the canonical one first. Points, MP and MR are recomputed.
LABELS = {
    "name": ["Name", "Character Name"],
    "sex": ["Sex", "Gender"],
    "race": ["Race", "Species"],
    "description": ["Physical Description", "Description", "Appearance"],
    "personality": ["Personality"],
    "biography": ["Biography", "Bio"],
    "important_person": ["Important person/Loved one", "Important person", "Loved one"],
    "notes": ["Notes"],
    "class": ["Class"],
    "bonuses": ["Class Bonuses", "Class Bonus", "Bonuses"],
    "points": ["Available Skill points", "Skill points"],
    "heal": ["Heal", "Healing"],
    "melee": ["Melee Combat", "Melee"],
    "ranged": ["Ranged Combat", "Ranged"],
    "adr_attack": ["ADR Attack"],
    "endurance": ["Endurance"],
    "security": ["Security"],
    "crafting": ["Crafting"],
    "occult": ["Occult"],
    "stamina": ["Stamina"],
    "hp": ["HP", "Health"],
    "mp": ["MP"],
    "adr": ["ADR"],
    "dr": ["DR"],
    "mr": ["MR"],
    "block": ["Block"],
    "level": ["LVL", "Level"],
    "exp": ["EXP", "XP"],
    "weapon": ["Weapon"],
    "weapons": ["Weapons"],
    "spell": ["Spell"],
    "spells": ["Spells"],
    "weak": ["Weak", "Weak to", "Weakness", "Weaknesses"],
    "resists": ["Resists", "Resistance", "Resistances"],
    "undead": ["Undead"],
    "npc": ["NPC"],
}
PARAGRAPH_FIELDS = ("description", "personality", "biography", "important_person", "notes")
TEXT_FIELDS = (*PARAGRAPH_FIELDS, "name", "class", "sex", "race", "adr", "adr_attack")
LIST_FIELDS = ("bonuses", "weapons", "spells")
REPEATABLE_FIELDS = ("adr_attack", "weapon", "spell", "notes")
NUMBER_FIELDS = (*SKILLS, "dr", "block", "level")
EMPTY_VALUES = ("", "none", "n/a", "na", "nil", "no", "–", "—")
MAX_LINES = 500
MAX_CHARACTERS = 100_000

_FIELDS_BY_LABEL = {normalize_name(label): field for field in LABELS for label in LABELS[field]}
_MARKUP = re.compile(
    r"\[/?(?:[bisu*]|color|size|font|center|left|right|align|indent|code|quote|spoiler|list|url|hr)"
    r"(?:=[^][\n]*)?\]|\*\*|`",
    re.I,
)
_LABELED = re.compile(r"(?P<label>[^:\t]{1,40}?) ?(?::|\t| [-–—] )(?P<value>.*)")
_HEADING = re.compile(r"~.*~")
_INSTRUCTION = re.compile(r"\(Considered NPC, you may[^)]{0,100}\)", re.I)
_NUMBER = re.compile(r"\+?(\d{1,9})(?: ?(?:points?|pts?))?(?: ?\((?:\+[^)]*|[^\d)]*)\))?\.?", re.I)
_FRACTION = re.compile(r"(\d{1,9})(?: ?/ ?(\d{1,9}))?(?: ?(?:hp|e?xp))?", re.I)
_BONUS = re.compile(
    r"\+?(?P<before>\d{1,9}) ?(?:to |in )?(?P<skill>\D+)"
    r"|(?P<named>[^\d+:]+):? ?\+?(?P<after>\d{1,9})"
)
_ITEM = re.compile(r"(?P<name>.+)\((?P<details>[^()]*)\)\.?|(?P<bare>.+?)(?: [-–—]|:) (?P<rest>.*)")
_DETAIL = re.compile(
    r"(?:(?P<before>\d{1,9}) ?)?(?:base )?(?P<word>damage|dmg|range|push|upgrade)s?"
    r"(?(before)|(?: of|:)? ?(?P<after>\d{1,9}))|(?P<plain>\w+)"
)
_ITEM_SEPARATOR = r"\n|(?<=\)) ?(?:[,;]|and )"
# The required field and an example, by kind of item.
_ITEM_FORMATS = {
    "weapon": ("damage", "bow (2 damage, linear, range 4)"),
    "spell": ("element", "gust (air, linear, push 2)"),
}
_DETAIL_FIELDS = {"dmg": "damage", "upgrade": "upgrades"}
_DETAIL_WORDS: dict[str, dict[str, Any]] = {
    "piercing": {"piercing": True},
    "pounding": {"piercing": False},
    "melee": {"type": "touch"},
    "ranged": {"type": "linear"},
    "energy": {},
    **{shape: {"type": shape} for shape in SHAPES},
}


def parse_sheet(text: str, tables: ThreeSTables) -> dict[str, Any] | None:
    """Parse `text` into a fight file entry, or return None if it has no line with a 3S skill."""
    lines = _split_lines(text)
    if not any(find_field(line) in SKILLS for line in lines):
        return None
    if len(lines) > MAX_LINES or len(text) > MAX_CHARACTERS:
        raise ValueError(f"a sheet is at most {MAX_LINES} lines and {MAX_CHARACTERS:,} characters")
    problems: list[str] = []
    sheet: dict[str, Any] = {}
    for field, values in _group_by_field(lines, problems).items():
        try:
            _parse_field(sheet, field, values)
        except ValueError as error:
            problems.append(f"{LABELS[field][0]}: {error}")
    if problems:
        raise ValueError("\n".join(problems))
    if sheet.get("start_hp") == sheet.get("hp"):
        sheet.pop("start_hp", None)
    if sheet.get("hp") == get_level_hp(tables, sheet.get("level", 1)):
        del sheet["hp"]
    return sheet


def find_field(line: str) -> str | None:
    match = _LABELED.fullmatch(line)
    return match and _FIELDS_BY_LABEL.get(normalize_name(match["label"]).rstrip("0123456789"))


def is_heading(line: str) -> bool:
    return bool(_HEADING.fullmatch(line))


def _split_lines(text: str) -> list[str]:
    """Strip markup, bullets and blank lines, and rejoin labels that the source wraps."""
    lines: list[str] = []
    normalized = unicodedata.normalize("NFC", remove_stray_invisible(text))
    for raw_line in _MARKUP.sub("", normalized).splitlines():
        line = re.sub(r"[^\S\t]+", " ", raw_line).strip().lstrip("-*•> \t")
        if lines and not find_field(lines[-1]) and find_field(f"{lines[-1]} {line}"):
            line = f"{lines.pop()} {line}"
        if line:
            lines.append(line)
    return lines


def _group_by_field(lines: list[str], problems: list[str]) -> dict[str, list[str]]:
    """Return each field's lines, appending to `problems`. Unknown labels go to `notes`."""
    values: dict[str, list[str]] = {}
    current = None
    for line in lines:
        field, labeled = find_field(line), _LABELED.fullmatch(line)
        if field and labeled:
            if field in values and field not in REPEATABLE_FIELDS:
                problems.append(f"{LABELS[field][0]} is stated twice; give one sheet at a time")
            current = field
            values.setdefault(field, []).append(labeled["value"].strip())
        elif is_heading(line):
            current = None
        elif suggestion := _find_misspelled_field(line, in_prose=current in PARAGRAPH_FIELDS):
            label = LABELS[suggestion][0]
            problems.append(f"cannot read {quote_value(line)}. Did you mean {label}: ...?")
        elif current in PARAGRAPH_FIELDS or _is_list_item(line, current):
            values[str(current)].append(line)
        elif current and values[current] == [""] and not labeled:
            values[current] = [line]
        elif values:
            values.setdefault("notes", []).append(line)
    return values


def _is_list_item(line: str, field: str | None) -> bool:
    labeled = _LABELED.fullmatch(line)
    return field in LIST_FIELDS and (not labeled or (field != "bonuses" and bool(labeled["value"])))


def _find_misspelled_field(line: str, *, in_prose: bool) -> str | None:
    """Return the numeric field that `line` resembles despite a typo or a missing colon."""
    match = re.fullmatch(r"([^\d:=+]{2,30})[:=]? ?\+?\d+", line)
    cutoff = 0.9 if in_prose else 0.8
    labels = match and get_close_matches(normalize_name(match[1]), _FIELDS_BY_LABEL, 1, cutoff)
    field = _FIELDS_BY_LABEL[labels[0]] if labels else None
    return field if field in (*NUMBER_FIELDS, "hp") else None


def _parse_field(sheet: dict[str, Any], field: str, lines: list[str]) -> None:
    text = _INSTRUCTION.sub("", "\n".join(filter(None, lines))).strip()
    if not text or (normalize_name(text) in EMPTY_VALUES and field not in TEXT_FIELDS):
        return
    if field in TEXT_FIELDS:
        sheet[field] = text
    elif field in NUMBER_FIELDS:
        sheet[field] = int(_require_match(_NUMBER, text, "a whole number")[1])
    elif field in _PARSERS:
        sheet |= _PARSERS[field](text)
    elif (kind := field.removesuffix("s")) in _ITEM_FORMATS:
        items = re.split("\n" if field == kind else _ITEM_SEPARATOR, text)
        sheet.setdefault(f"{kind}s", []).extend(_parse_item(item.strip(), kind) for item in items)
    elif field in ("weak", "resists"):
        sheet[field] = [re.sub(" energy$", "", name, flags=re.I) for name in _split_list(text)]
    elif field in ("undead", "npc"):
        sheet[field] = text.rstrip(".")


def _require_match(pattern: re.Pattern[str], text: str, expected: str) -> re.Match[str]:
    match = pattern.fullmatch(text)
    if match is None:
        raise ValueError(f"must be {expected}, not {quote_value(text)}")
    return match


def _split_list(text: str, extra_separators: str = "|&| and ") -> list[str]:
    pieces = (piece.strip(" .") for piece in re.split(f"[,;\n]{extra_separators}", text))
    return list(filter(None, pieces))


def _parse_hp(text: str) -> dict[str, Any]:
    current_hp, max_hp = _require_match(_FRACTION, text, "a number, or two as in 7/10").groups()
    return {"start_hp": int(current_hp), "hp": int(max_hp or current_hp)}


def _parse_exp(text: str) -> dict[str, Any]:
    exp = int(_require_match(_FRACTION, text, "a number, or two as in 0/1")[1])
    return {"exp": exp} if exp else {}


def _parse_bonuses(text: str) -> dict[str, Any]:
    ranks: dict[str, int] = {}
    notes = []
    for phrase in _split_list(text, ""):
        bonuses = list(map(_parse_bonus, _split_list(phrase, r"|&| and | (?=\+\d+ ?[^\W\d])")))
        if all(bonuses):
            for name, amount in filter(None, bonuses):
                ranks[name] = ranks.get(name, 0) + amount
        else:
            notes.append(phrase)
    parts = {"bonuses": ranks, "class_notes": ", ".join(notes)}
    return {name: part for name, part in parts.items() if part}


def _parse_bonus(text: str) -> tuple[str, int] | None:
    match = _BONUS.fullmatch(text)
    label = normalize_name(match["skill"] or match["named"]) if match else ""
    name = _FIELDS_BY_LABEL.get(label.removesuffix("skill"))
    return (name, int(match["before"] or match["after"])) if match and name in SKILLS else None


def _parse_item(text: str, kind: str) -> dict[str, Any]:
    """Parse a weapon or a spell. A bare number is its damage, and an unknown word its element."""
    required_field, example = _ITEM_FORMATS[kind]
    match = _ITEM.fullmatch(text)
    item: dict[str, Any] = {"name": match and (match["name"] or match["bare"]).strip()}
    details = (match["details"] or match["rest"] or "").lower() if match else ""
    for detail in _DETAIL.finditer(details):
        new_fields: dict[str, Any]
        if word := detail["word"]:
            new_fields = {_DETAIL_FIELDS.get(word, word): int(detail["before"] or detail["after"])}
        elif keyword := find_choice(detail["plain"], _DETAIL_WORDS):
            new_fields = _DETAIL_WORDS[keyword]
        else:
            new_fields = {"damage" if detail["plain"].isdecimal() else "element": detail["plain"]}
        invalid_fields = new_fields.keys() & {"damage", "element"} - {required_field}
        if invalid_fields or new_fields.keys() & item.keys():
            raise ValueError(f"did not expect {quote_value(detail[0])}; the form is {example}")
        item |= new_fields
    if required_field not in item:
        raise ValueError(f"{quote_value(text)} needs its {required_field}, as in {example}")
    return item


_PARSERS = {"hp": _parse_hp, "exp": _parse_exp, "bonuses": _parse_bonuses}
