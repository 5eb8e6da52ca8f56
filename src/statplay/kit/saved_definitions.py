"""Lets the registry resolve the ids of saved systems without importing storage. Each front end sets the loader."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

# Returns the definition of the saved system with the given id, or None if there is none.
type DefinitionLoader = Callable[[str], dict[str, Any] | None]

_loader: ContextVar[DefinitionLoader | None] = ContextVar("definition_loader", default=None)


@contextmanager
def use_definition_loader(loader: DefinitionLoader) -> Iterator[None]:
    """Make `find_saved_definition` call `loader` in this context, and in threads that copy it."""
    with _loader.set(loader):
        yield


def find_saved_definition(name: str) -> dict[str, Any] | None:
    loader = _loader.get()
    return loader(name) if loader else None
