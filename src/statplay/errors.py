"""The errors that statplay raises for bad input. Each message may be shown to a player."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from string import Template

__all__ = [
    "Ambiguous",
    "Forbidden",
    "Illegal",
    "Invalid",
    "NotFound",
    "Problem",
    "Stale",
    "StatplayError",
    "StorageError",
    "Unreadable",
]


class StatplayError(Exception):
    """The input was rejected, and no state has changed."""


class Unreadable(StatplayError):
    """The text cannot be parsed."""


class Ambiguous(StatplayError):
    """The text has more than one valid parse."""


class Illegal(StatplayError):
    """The request was parsed, but the rules or the current state do not allow it."""


class Busy(Illegal):
    """The move must wait until another fighter's turn has ended."""


class TimedOut(Illegal):
    """A job exceeded its timeout, and was stopped."""


class PortUnavailable(Illegal):
    """The server cannot bind its address."""


class WrongDice(Illegal):
    """The reported dice do not match the move's rolls."""


class MissingDice(WrongDice):
    """Fighter `roller_index` must report `count` more dice of `sides` sides."""

    def __init__(self, message: str, roller_index: int, count: int, sides: int) -> None:
        super().__init__(message)
        self.roller_index = roller_index
        self.count = count
        self.sides = sides


class Forbidden(StatplayError):
    """The caller lacks permission."""


class Stale(StatplayError):
    """The fight has changed since the request was made."""


class NotFound(StatplayError):
    """Nothing has the requested name."""


class StorageError(StatplayError):
    """A database or file cannot be read or written."""


@dataclass(frozen=True)
class Problem:
    """One validation error. `str` gives `location: fighter: message`, without the empty parts."""

    message: str
    # The key of the sheet or table that `message` is about.
    field: str | None = None
    fighter_name: str = ""
    # The fighter's index among the entries that were read; identifies one that has no name.
    entry_index: int | None = None
    location: str = ""
    # `message` without advice on file syntax, with `${key}` for the label of each checkbox.
    form_template: str = ""
    # For a custom system's definition, the keys and 0-based list indexes that lead to the value.
    path: tuple[str | int, ...] = ()

    def __str__(self) -> str:
        fighter = self.fighter_name
        if not fighter and self.entry_index is not None:
            fighter = f"fighter {self.entry_index + 1}"
        return ": ".join(filter(None, [self.location, fighter, self.message]))

    def add_location(self, location: str) -> Problem:
        """Return a copy with `location` before the current one."""
        return replace(self, location=": ".join(filter(None, [location, self.location])))

    def format_for_form(self, get_label: Callable[[str], str]) -> str:
        """Format `message` for a form, whose label for a field is `get_label(key)`."""
        template = Template(self.form_template)
        labels = {key: get_label(key) for key in template.get_identifiers()}
        return template.substitute(labels) or self.message


class Invalid(StatplayError):
    """A document failed validation. `details` holds each `Problem`, and `problems` their text."""

    def __init__(self, problems: Iterable[Problem | str], location: str = "") -> None:
        self.details = [
            (Problem(problem) if isinstance(problem, str) else problem).add_location(location) for problem in problems
        ]
        self.problems = [str(problem) for problem in self.details]
        super().__init__("\n".join(self.problems))

    def __reduce__(self) -> tuple[type[Invalid], tuple[list[Problem]]]:
        return Invalid, (self.details,)
