"""Plain text, coloured for a terminal on request."""

from collections.abc import Iterator, Sequence

from statplay.kit.text import Block, Heading, Preformatted, Span, Table
from statplay.rendering.text_layout import align_table, sanitize_text

_ANSI_CODES = {"name": "1", "strong": "1", "good": "32", "bad": "31", "dim": "2", "emote": "3"}


def render_blocks(blocks: Sequence[Block], *, colour: bool = False) -> str:
    def render_span(span: Span) -> str:
        code = _ANSI_CODES.get(span.style) if colour else None
        text = sanitize_text(span.text)
        return f"\x1b[{code}m{text}\x1b[0m" if code else text

    def render_rows(block: Block) -> Iterator[str]:
        match block:
            case Heading(text):
                yield render_span(Span(text, "strong"))
            case Preformatted(lines):
                yield from map(sanitize_text, lines)
            case Table():
                header, *body = align_table(block)
                yield from (render_span(Span(header, "dim")), *body)
            case _:
                yield "".join(map(render_span, block))

    return "\n".join(row for block in blocks for row in render_rows(block))
