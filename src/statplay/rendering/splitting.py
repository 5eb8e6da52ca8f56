"""Splits a document into parts that each fit a length limit, in any dialect."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from statplay.kit.text import Block, Heading, Line, Preformatted, Span, Table, line
from statplay.rendering.text_layout import align_table, pack_lines, split_to_fit

type Renderer = Callable[[Sequence[Block]], str]


def measure_length(text: str) -> int:
    """Count UTF-16 code units, the stricter measure of an emoji."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split_blocks(blocks: Sequence[Block], render: Renderer, max_length: int) -> list[str]:
    """Render `blocks` in the fewest parts, never splitting a style or a code fence. Tables become code."""
    fragments = (fragment for block in blocks for fragment in _render_fragments(block, render, max_length))
    parts = ("\n".join(group).strip("\n") for group in _group_rows(fragments, max_length))
    return list(filter(None, parts))


def _render_fragments(block: Block, render: Renderer, max_length: int) -> Iterator[str]:
    def is_within_limit(candidate: Line | Heading) -> bool:
        return measure_length(render([candidate])) <= max_length

    if isinstance(block, Table | Preformatted):
        rows = align_table(block) if isinstance(block, Table) else block.rows
        content_length = max_length - len(render([Preformatted([""])]))
        width = content_length // 2
        segments = (row[i : i + width] for row in rows for i in range(0, len(row) or 1, width))
        for group in _group_rows(segments, content_length):
            yield render([Preformatted(group)])
    elif isinstance(block, Heading) and is_within_limit(block):
        yield render([block])
    else:
        spans = line(Span(block.text, "strong")) if isinstance(block, Heading) else block
        for piece in pack_lines(split_to_fit(spans, is_within_limit), is_within_limit):
            yield render([piece])


def _group_rows(rows: Iterable[str], max_length: int) -> Iterator[list[str]]:
    group: list[str] = []
    group_length = 0
    for row in rows:
        if group and group_length + measure_length(row) > max_length:
            yield group
            group, group_length = [], 0
        group.append(row)
        group_length += measure_length(row) + 1
    if group:
        yield group
