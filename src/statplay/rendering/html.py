"""HTML fragments. A span's style becomes its CSS class."""

from collections.abc import Sequence
from html import escape

from statplay.kit.text import Block, Heading, Preformatted, Span, Table
from statplay.rendering.text_layout import sanitize_text


def render_blocks(blocks: Sequence[Block]) -> str:
    return "\n".join(_render_block(block) for block in blocks if block)


def _render_block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h3>{_escape_text(text)}</h3>"
        case Preformatted(rows):
            return "<pre>{}</pre>".format("\n".join(map(_escape_text, rows)))
        case Table(columns, rows):
            head = _render_row("th", columns)
            body = "".join(_render_row("td", row) for row in rows)
            return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
        case _:
            return f"<p>{''.join(map(_render_span, block))}</p>"


def _render_row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{_escape_text(cell)}</{tag}>" for cell in cells) + "</tr>"


def _escape_text(text: object) -> str:
    return escape(sanitize_text(text))


def _render_span(span: Span) -> str:
    text = _escape_text(span.text)
    return text if span.style == "plain" else f'<span class="{escape(span.style)}">{text}</span>'
