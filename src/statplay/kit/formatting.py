"""Formats lists, counts and values for messages."""

from collections.abc import Sequence


def format_list(items: Sequence[str], conjunction: str = "and", max_count: int | None = None) -> str:
    """Format `a, b and c`, replacing the items after `max_count` with their count."""
    if max_count is not None and len(items) > max_count + 1:
        items = [*items[:max_count], f"{len(items) - max_count} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def format_count(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quote_value(value: object) -> str:
    """Quote and truncate a user's `value` for an error message."""
    try:
        text = str(value).lower() if isinstance(value, bool) else str(value)
    except ValueError:  # An integer exceeds `sys.get_int_max_str_digits()`.
        return "a value with thousands of digits"
    text = text if len(text) <= 60 else text[:57] + "..."
    return f'"{text}"' if isinstance(value, str) else text
