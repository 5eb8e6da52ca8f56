"""Atomic file writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from statplay.errors import Illegal, StorageError


@contextmanager
def open_atomic(path: Path, overwrite: bool | None, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path` on success. `overwrite=None` omits the --overwrite hint."""
    if os.path.lexists(path) and not overwrite:
        hint = "" if overwrite is None else ", or add --overwrite"
        raise Illegal(f"{path} exists already; choose another name{hint}")
    partial, mode = Path(f"{path}.{os.getpid()}.partial"), 0o600 if private else 0o666
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
