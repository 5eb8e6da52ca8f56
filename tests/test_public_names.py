"""Snapshots of the names that stored data and other programs depend on.

A name that disappears here breaks users' records or scripts. After adding one, run pytest with
`--snapshot-update`.
"""

import dataclasses
import re
import typing
from collections import defaultdict
from importlib import import_module

import pytest
import typer.main
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

import statplay
from statplay.bot.client import Bot
from statplay.cli import COMMAND_MODULES
from statplay.cli.app import app
from statplay.engine.events import Event
from statplay.referee.entry import Entry
from statplay.registry import get_system
from statplay.storage.schema import metadata
from statplay.web.app import create_app
from statplay.web.settings import ServerSettings
from tests.helpers.conformance import load_cases

SYSTEM_IDS = ["3s", "adventurer", "pool", "searchers", "spix"]


class TextSnapshot(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def assert_snapshot(snapshot):
    def compare_lines(lines):
        assert "\n".join(sorted(set(lines))) + "\n" == snapshot.use_extension(TextSnapshot)

    return compare_lines


def format_schema(schema, definitions, ancestors=()):
    """Format a JSON Schema by its wire format, without the names of Python classes."""
    if isinstance(schema, bool):
        return "any"
    if reference := schema.get("$ref"):
        if reference in ancestors:
            return "recursive"
        target = definitions[reference.rpartition("/")[2]]
        return format_schema(target, definitions, (*ancestors, reference))

    def format_part(part):
        return format_schema(part, definitions, ancestors)

    if "properties" in schema:
        fields = sorted(schema["properties"].items())
        return "{" + ", ".join(f"{name}: {format_part(part)}" for name, part in fields) + "}"
    if "enum" in schema:
        return "|".join(map(repr, schema["enum"]))
    if "anyOf" in schema:
        return "|".join(map(format_part, schema["anyOf"]))
    if element := schema.get("items") or schema.get("additionalProperties"):
        return f"{schema['type']}[{format_part(element)}]"
    return schema.get("type", "any")


def format_model(model):
    schema = model.model_json_schema(mode="serialization")
    return format_schema(schema, schema.get("$defs", {}))


def format_event_fields(annotation):
    if not dataclasses.is_dataclass(annotation):
        return "".join(map(format_event_fields, typing.get_args(annotation)))
    names = [
        field.metadata.get("stored_name", field.name) + format_event_fields(field.type)
        for field in dataclasses.fields(annotation)
    ]
    return f"({', '.join(names)})"


def test_events(assert_snapshot):
    for system_id in SYSTEM_IDS:
        get_system(system_id)
    assert_snapshot(
        f"{event.__module__.split('.')[-2]} {event.stored_name}{format_event_fields(event)}"
        for event in Event.__subclasses__()
        if event.__module__.startswith("statplay.")
    )


def test_state_keys(assert_snapshot):
    keys = defaultdict(set)
    for parameters in load_cases("expect"):
        (case,) = parameters.values
        fight = statplay.loads(case["fight"], seed=1)
        list(fight.play_lines(case.get("moves", "")))
        for post in fight.posts():
            keys[fight.setup.system.id].update(post.entry.changes)
    assert_snapshot(f"{system_id} {re.sub(r'\d+', 'N', key)}" for system_id in keys for key in keys[system_id])


def test_stored_models(assert_snapshot):
    lines = [f"entry {format_model(Entry)}"]
    for system in map(get_system, SYSTEM_IDS):
        lines += [f"{system.id} verb {verb.name}" for verb in system.verbs]
        for part in ("sheet", "rules", "tables", "map"):
            if model := getattr(system, part):
                lines.append(f"{system.id} {part} {format_model(model)}")
    assert_snapshot(lines)


def test_database_columns(assert_snapshot):
    assert_snapshot(f"{table.name}.{column.name}" for table in metadata.tables.values() for column in table.c)


def test_http_api(assert_snapshot):
    document = create_app(ServerSettings()).openapi()
    definitions = document["components"]["schemas"]
    lines = []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{path} {method.upper()} {operation['operationId']}"
            for parameter in operation.get("parameters", []):
                schema = format_schema(parameter["schema"], definitions)
                lines.append(f"{route} {parameter['in']} {parameter['name']}: {schema}")
            messages = {"request": operation.get("requestBody", {}), **operation["responses"]}
            for name, message in messages.items():
                for media_type, content in message.get("content", {}).items():
                    schema = format_schema(content.get("schema", {}), definitions)
                    lines.append(f"{route} {name} {media_type} {schema}")
    assert_snapshot(lines)


def iter_command_lines(command, path):
    yield path
    for index, parameter in enumerate(command.params):
        is_option = parameter.param_type_name == "option"
        name = "/".join(parameter.opts + parameter.secondary_opts) if is_option else f"${index}"
        yield f"{path} {name} = {'required' if parameter.required else parameter.default}"
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from iter_command_lines(subcommand, f"{path} {name}")


def test_command_line(assert_snapshot):
    for module in COMMAND_MODULES.split():
        import_module(f"statplay.cli.{module}")
    assert_snapshot(iter_command_lines(typer.main.get_command(app), "statplay"))


def iter_slash_command_lines(payload, path):
    path = f"{path} {payload['name']}"
    choices = [choice["value"] for choice in payload.get("choices", [])]
    yield f"{path} type={payload['type']} required={payload.get('required', False)} {choices}"
    for option in payload.get("options", []):
        yield from iter_slash_command_lines(option, path)


def test_slash_commands(assert_snapshot):
    tree = Bot(store=None).tree
    assert_snapshot(
        line for command in tree.get_commands() for line in iter_slash_command_lines(command.to_dict(tree), "/")
    )
