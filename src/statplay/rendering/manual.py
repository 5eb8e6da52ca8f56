"""Generates a system's manual from its prose, verbs, switches, sheet and tables."""

from collections.abc import Iterator
from typing import Any

from statplay.kit.model import Model
from statplay.kit.sheet import Tables
from statplay.kit.system import AnySystem
from statplay.kit.system_setup import AnySetup
from statplay.rendering.markdown import escape_text, render_table

LEGEND = (
    "Unmarked rules and values are the author's. **[R]** marks our ruling where the text is silent"
    " or contradicts itself, and **[D]** a default that we supply. A fight file can change every"
    " switch, and every value in the tables."
)


def render_manual(system: AnySystem) -> str:
    moves = [
        [f"`{verb.format_usage()}`".replace("|", "\\|"), _escape_custom(system, verb.summary)] for verb in system.verbs
    ]
    byline = f"By {_escape_custom(system, system.author)}." if system.author else ""
    sections = [
        f"# {_escape_custom(system, system.title)} (`{system.id}`)",
        f"{byline} {LEGEND}" if system.get_definition() is None else byline,
        system.read_resource("rules.md").strip(),
        "## Moves",
        "What is in parentheses may be left out.",
        _render_table(["Move", "What it does"], moves),
        "## Switches",
        _render_fields(system, system.rules),
        "## Sheet",
        _render_fields(system, system.sheet),
        "## Tables",
        *_render_tables(system),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _escape_custom(system: AnySystem, text: str) -> str:
    """Escape `text` if it comes from a custom system's definition. A plug-in's text is Markdown."""
    return text if system.get_definition() is None else escape_text(text)


def build_system_data(system: AnySystem) -> dict[str, Any]:
    """Return the manual as JSON data, with the switches and the sheet as JSON Schemas."""
    tables = system.get_default_tables()
    return {
        **{name: getattr(system, name) for name in ("id", "title", "author", "summary")},
        "order": system.default_order,
        "fights": list(system.find_bundled_fights()),
        "moves": {verb.format_usage(): verb.summary for verb in system.verbs},
        "switches": system.rules.model_json_schema(),
        "sheet": system.sheet.model_json_schema(),
        "tables": tables,
        "marks": {
            path: provenance
            for path, value in _iter_leaves(tables)
            if not _is_empty(value) and (provenance := system.get_provenance(path))
        },
    }


def list_overrides(setup: AnySetup) -> list[list[str]]:
    """Return [key, default, value] for each switch and table value that `setup` overrides."""
    system = setup.system
    default_data = {
        "order": system.default_order,
        "rules": system.rules().model_dump(mode="json"),
        "tables": system.get_default_tables(),
    }
    defaults = dict(_iter_leaves(default_data))
    full_data = setup.to_full_dict()
    return [
        [path, _format_value(defaults[path]) if path in defaults else "(new)", _format_value(value)]
        for path, value in _iter_leaves({name: full_data.get(name, {}) for name in default_data})
        if value != defaults.get(path) and (path in defaults or not _is_empty(value))
    ]


def _iter_leaves(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _iter_leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _render_fields(system: AnySystem, model: type[Model]) -> str:
    rows = []
    for name, field in model.model_fields.items():
        default = "required" if field.is_required() else field.get_default(call_default_factory=True)
        cells = [_escape_custom(system, text) for text in (_format_value(default), field.description or "")]
        rows.append([f"`{field.alias or name}`", *cells])
    return _render_table(["Key", "Default", "Meaning"], rows) if rows else "There are none."


def _render_tables(system: AnySystem) -> Iterator[str]:
    # The system's own tables come before those that every system has.
    names = sorted(system.tables.model_fields, key=lambda name: name in Tables.model_fields)
    for name in names:
        if content := system.get_default_tables()[name]:
            yield f"### `[tables.{name}]`"
            yield from filter(None, [system.tables.model_fields[name].description])
            if name == "presets":
                rows = [
                    [_escape_custom(system, text) for text in (preset, _format_value(sheet))]
                    for preset, sheet in content.items()
                ]
                yield _render_table(["Preset [D]", "Sheet"], rows)
            else:
                yield _render_content(system, name, content)


def _render_content(system: AnySystem, name: str, content: dict[str, Any]) -> str:
    rows = dict(_iter_rows(content))
    if list(rows) == [""]:
        rows = {key: {"": value} for key, value in content.items()}
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    marks = {
        (row, column): system.get_provenance(".".join(filter(None, [name, row, column])))
        for row in rows
        for column in columns
        if name != "labels" and not _is_empty(rows[row].get(column))
    }
    # A mark that an entire column shares goes in its heading.
    shared = {}
    for column in columns:
        column_marks = {marks[row, column] for row in rows if (row, column) in marks}
        shared[column] = column_marks.pop() if len(column_marks) == 1 else ""

    def render_cell(row: str, column: str) -> str:
        value = rows[row].get(column)
        provenance = "" if shared[column] else marks.get((row, column), "")
        return _append_provenance("" if value is False else _escape_custom(system, _format_value(value)), provenance)

    header = [_append_provenance(f"`{key}`" if key else "Value", shared[key]) for key in columns]
    body = [[_escape_custom(system, row), *(render_cell(row, column) for column in columns)] for row in rows]
    return _render_table(["", *header], body)


def _iter_rows(content: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    if content and all(isinstance(value, dict) for value in content.values()):
        for name, value in content.items():
            yield from _iter_rows(value, f"{prefix}.{name}" if prefix else name)
    else:
        yield prefix, dict(_iter_leaves(content))


def _is_empty(value: Any) -> bool:
    return value is None or value is False or value in ("", [], {})


def _append_provenance(text: str, provenance: str) -> str:
    return f"{text} [{provenance}]" if provenance else text


def _format_value(value: Any) -> str:
    if isinstance(value, Model):
        return _format_value(value.to_minimal_dict())
    if isinstance(value, dict):
        return ", ".join(f"{name} {_format_nested(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_format_nested, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _format_nested(value: Any) -> str:
    text = _format_value(value)
    return f"({text})" if isinstance(value, dict) else text.replace("*", escape_text("*"))


def _render_table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(render_table([header, *rows]))
