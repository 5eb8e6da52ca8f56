"""The value of a `set` command: absolute (`2`, `=2`, `=-2`) or relative (`+=2`, `-=2`)."""

import re
from typing import NamedTuple

from statplay.errors import Ambiguous, Illegal, Unreadable
from statplay.kit.formatting import quote_value

_SIGNS = str.maketrans("−–—＋－", "---+-")
_OPERATOR = re.compile(r"[-+]? ?=")
_SIGNED_NUMBER = re.compile(r"(?P<sign>[-+])[-+ ]*(?P<digits>\d[\d_.,]*)")
_OPERAND = re.compile(r"\d{1,9}")


class Assignment(NamedTuple):
    """`operator` is `=`, `+=`, `-=`, or empty for a bare value."""

    operator: str
    operand: str

    def __str__(self) -> str:
        return self.operator + self.operand

    def resolve_value(self, field: str, current: object) -> str:
        """Return the new value of `field` as text, given its `current` value."""
        if self.operator not in ("+=", "-="):
            return self.operand
        if not _OPERAND.fullmatch(self.operand):
            raise Unreadable(
                f"{self.operator} takes an unsigned whole number of at most 9 digits, not {quote_value(self.operand)}"
            )
        if type(current) is not int:
            raise Illegal(f"{field} holds no number for {self.operator} to change; use =VALUE")
        amount = int(self.operand)
        return str(current + amount if self.operator == "+=" else current - amount)


def parse_assignment(field: str, text: str) -> Assignment:
    """Parse `text`; raise `Ambiguous` for a signed number with no operator, such as `+2`."""
    normalized = text.translate(_SIGNS)
    operator = _OPERATOR.match(normalized)
    start = operator.end() if operator else 0
    signed = _SIGNED_NUMBER.fullmatch(normalized[start:].strip())
    symbol = operator[0].replace(" ", "") if operator else ""
    # `=+2` is as likely a transposed `+=2` as it is `=2`.
    if signed and (not symbol or (symbol == "=" and signed["sign"] == "+")):
        digits = signed["digits"] if len(signed["digits"]) <= 9 else "N"
        absolute = f"-{digits}" if signed["sign"] == "-" else digits
        raise Ambiguous(
            f"{quote_value(text)} could change {field} or replace it. Write +={digits} to add,"
            f" -={digits} to subtract, or ={absolute} to set it to {absolute}."
        )
    return Assignment(symbol, (normalized if signed else text)[start:].strip())
