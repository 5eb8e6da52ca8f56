"""BBCode, with only the tags that phpBB, MyBB and XenForo all support."""

from collections.abc import Sequence

from statplay.kit.text import Block, Heading, Preformatted, Span, Table
from statplay.rendering.text_layout import align_table, sanitize_text

_TEMPLATES = {
    "name": "[b]{}[/b]",
    "strong": "[b]{}[/b]",
    "good": "[color=#2e9e4f]{}[/color]",
    "bad": "[color=#d9483b]{}[/color]",
    "dim": "[color=#888888]{}[/color]",
    "emote": "[i]{}[/i]",
}
# Forums have no common escape syntax, so brackets become their full-width equivalents.
_BRACKETS = str.maketrans("[]", "［］")


def escape_text(text: str) -> str:
    return sanitize_text(text).translate(_BRACKETS)


def render_blocks(blocks: Sequence[Block]) -> str:
    return "\n".join(map(_render_block, blocks))


def _render_block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"[b][u]{escape_text(text)}[/u][/b]"
        case Preformatted(rows):
            return "[code]{}[/code]".format("\n".join(map(escape_text, rows)))
        case Table():
            return _render_block(Preformatted(align_table(block)))
        case _:
            return "".join(map(_render_span, block))


def _render_span(span: Span) -> str:
    return _TEMPLATES.get(span.style, "{}").format(escape_text(span.text))
