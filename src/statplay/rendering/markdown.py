"""Markdown that reads the same in Discord and in CommonMark."""

import re
from collections.abc import Sequence

from statplay.kit.text import Block, Heading, Line, Preformatted, Span, Table, line
from statplay.rendering.text_layout import sanitize_text

_DELIMITERS = {"name": "**", "strong": "**", "bad": "**", "good": "**", "emote": "*"}
_SPECIAL = re.compile(r"[\\`*_~|<>\[\]#&]")
# A zero-width space breaks a mention, a link and an :emoji:, which no backslash does.
_AUTO_LINK = re.compile(r"(@|:(?=//|\w+:))")
_LIST_ITEM = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)])")


def escape_text(text: object) -> str:
    return _AUTO_LINK.sub("\\1\u200b", _SPECIAL.sub(r"\\\g<0>", sanitize_text(text)))


def render_blocks(blocks: Sequence[Block]) -> str:
    rows: list[str] = []
    for index, block in enumerate(blocks):
        match block:
            case Heading(text):
                rows.append(f"### {escape_text(text)}")
            case Preformatted(lines):
                rows += ["```", *(sanitize_text(row).replace("`", "'") for row in lines), "```"]
            case Table():
                cells = [list(map(escape_text, row)) for row in (block.columns, *block.rows)]
                rows += ["", *render_table(cells), ""]
            case _:
                following = blocks[index + 1] if index + 1 < len(blocks) else None
                # Two trailing spaces are CommonMark's hard line break.
                needs_break = block and following and isinstance(following, list)
                rows.append(_render_line(block) + ("  " if needs_break else ""))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(rows)).strip("\n")


def render_table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the lines of a table whose cells are already Markdown. The first row is the header."""
    rows_with_separator = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return [f"| {' | '.join(row)} |" for row in rows_with_separator]


def _render_line(spans: Line) -> str:
    # Merge styles that share a delimiter first, or their delimiters would be adjacent.
    merged = line(*(Span(s.text, "strong" if _DELIMITERS.get(s.style) == "**" else s.style) for s in spans))
    return _LIST_ITEM.sub(r"\1\\\2", "".join(map(_render_span, merged)).strip())


def _render_span(span: Span) -> str:
    text, delimiter = escape_text(span.text), _DELIMITERS.get(span.style, "")
    words = text.strip()
    return text.replace(words, delimiter + words + delimiter, 1) if words else text
