"""Format a sheet as the source's forum sheet, extended with the fields that it lacks."""

from collections.abc import Iterator

from statplay.systems.three_s import sheet as sheets
from statplay.systems.three_s.sheet import Spell, ThreeSSheet, Weapon
from statplay.systems.three_s.sheet_parser import LABELS, PARAGRAPH_FIELDS, find_field, is_heading
from statplay.systems.three_s.tables import ThreeSTables

# BBCode has no portable escape, so brackets in user text become full-width brackets.
_BRACKETS = str.maketrans("[]", "［］")

# Pairs of a key of `LABELS` (or a literal label) and its value.
type FieldValues = Iterator[tuple[str, object]]


def format_sheet(tables: ThreeSTables, sheet: ThreeSSheet) -> str:
    sections = {
        "Aesthetics": _iter_aesthetics(sheet),
        "Class & Skills": _iter_skills(tables, sheet),
        "HP and Stats": _iter_stats(tables, sheet),
        "Weapons & Spells": _iter_gear(sheet),
    }
    blocks = []
    for heading, fields in sections.items():
        if lines := [_format_line(field, value) for field, value in fields]:
            blocks.append("\n".join([f"[i][b]~{heading}~[/b][/i]", *lines]))
    return "\n\n".join(blocks)


def _format_line(field: str, value: object) -> str:
    label = LABELS[field][0] if field in LABELS else field
    return f"{label}: {value}".rstrip().translate(_BRACKETS)


def _iter_aesthetics(sheet: ThreeSSheet) -> FieldValues:
    for field in ("name", "sex", "race"):
        yield field, _join_lines(getattr(sheet, field))
    for field in PARAGRAPH_FIELDS:
        if (text := getattr(sheet, field)) or field != "notes":
            yield field, _format_paragraphs(text)


def _format_paragraphs(text: str) -> str:
    """Join each line that would parse as a field or a heading to the previous line."""
    return "".join((" " if find_field(line) or is_heading(line) else "\n") + line for line in text.splitlines()).strip()


def _join_lines(text: str) -> str:
    return " ".join(text.splitlines())


def _iter_skills(tables: ThreeSTables, sheet: ThreeSSheet) -> FieldValues:
    ranks = [f"+{rank} {LABELS[name][0]}" for name, rank in sheet.bonuses.items()]
    yield "class", sheet.class_ or ""
    yield "bonuses", ", ".join(filter(None, [*ranks, _join_lines(sheet.class_notes)]))
    yield "points", max(sheets.count_unspent_points(tables, sheet), 0)
    for name in sheets.SKILLS:
        yield name, getattr(sheet, name)
        if name == "ranged":
            for number, attack in enumerate(sheet.adr_attack.splitlines() or [""], 1):
                yield f"{LABELS['adr_attack'][0]} {number}", attack


def _iter_stats(tables: ThreeSTables, sheet: ThreeSSheet) -> FieldValues:
    hp = sheet.hp or sheets.get_level_hp(tables, sheet.level)
    yield "hp", f"{sheet.start_hp}/{hp}" if sheet.start_hp else hp
    yield "mp", sheets.get_max_mp(tables, sheet)
    yield "adr", _join_lines(sheet.adr)
    yield "dr", sheet.dr
    yield "mr", sheets.get_magic_resistance(tables, sheet)
    yield "level", sheet.level
    yield "exp", f"{sheet.exp}/{sheets.get_level_up_exp(tables, sheet.level)}"
    if sheet.block:
        yield "block", sheet.block
    for field in ("weak", "resists", "undead", "npc"):
        if value := getattr(sheet, field):
            yield field, "yes" if value is True else ", ".join(value)


def _iter_gear(sheet: ThreeSSheet) -> FieldValues:
    for weapon in sheet.weapons:
        yield "weapon", _format_item(weapon, f"{weapon.damage} damage", range=weapon.range)
    for spell in sheet.spells:
        yield "spell", _format_item(spell, spell.element, upgrades=spell.upgrades, push=spell.push)


def _format_item(item: Weapon | Spell, first_detail: str, **numbers: int | None) -> str:
    details = [first_detail, item.type, "piercing"] if item.piercing else [first_detail, item.type]
    details += [f"{name} {number}" for name, number in numbers.items() if number]
    return f"{item.name} ({', '.join(details)})"
