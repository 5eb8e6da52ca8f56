"""Temporary copies of SQLite databases that this process cannot write.

Reading can need writes: SQLite creates the WAL index, migrations run, and fight results are
applied. On a read-only database, these writes go to a copy.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from statplay.errors import StorageError

COPY_ATTEMPTS = 5
# The suffixes of the files that hold a database's content. The WAL index, "-shm", is derived.
CONTENT_SUFFIXES = ("", "-wal", "-journal")


def is_read_only(path: Path) -> bool:
    """Return whether permissions prevent writing or creating the database or its WAL files."""
    files = [Path(f"{path}{suffix}") for suffix in ("", "-wal", "-shm")]
    return not all(os.access(_find_existing(file), os.W_OK) for file in files)


def _find_existing(path: Path) -> Path:
    """Return `path`, or else its nearest ancestor that exists."""
    return next((candidate for candidate in (path, *path.parents) if candidate.exists()), path)


def copy_database(source: Path, target: Path) -> None:
    """Copy every committed transaction to `target`, and create no file beside `source`.

    If `source` does not exist, `target` is not created.
    """
    try:
        for _ in range(COPY_ATTEMPTS):
            versions = _get_file_versions(source)
            if "-wal" in versions and Path(f"{source}-shm").exists():
                # Another process may be writing, so the copy needs SQLite's locks.
                _copy_with_backup_api(source, target)
                return
            if _copy_files(source, target, versions):
                return
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"cannot read the database {source}: {error}") from error
    raise StorageError(f"the database {source} changed while it was being read; try again")


def _get_file_versions(path: Path) -> dict[str, tuple[int, int]]:
    """Return the size and modification time of each existing content file, by suffix."""
    versions = {}
    for suffix in CONTENT_SUFFIXES:
        try:
            status = Path(f"{path}{suffix}").stat()
        except FileNotFoundError:
            continue
        versions[suffix] = status.st_size, status.st_mtime_ns
    return versions


def _copy_with_backup_api(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as reader,
        closing(sqlite3.connect(target)) as writer,
    ):
        reader.backup(writer)


def _copy_files(source: Path, target: Path, versions: dict[str, tuple[int, int]]) -> bool:
    """Return False, and leave no copy, if the files no longer have these `versions`."""
    try:
        for suffix in versions:
            shutil.copyfile(f"{source}{suffix}", f"{target}{suffix}")
    except FileNotFoundError:
        pass
    else:
        if _get_file_versions(source) == versions:
            return True
    for suffix in versions:
        Path(f"{target}{suffix}").unlink(missing_ok=True)
    return False
