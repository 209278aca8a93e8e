"""A consistent copy of a data directory that is in use."""

import os
import shutil
import tempfile
from pathlib import Path

from kg.errors import BadInput, Busy
from kg.store.database import FILENAME, Database, storage_errors

_ATTEMPTS = 5


def back_up(database: Database, directory: Path, destination: Path) -> None:
    """The destination appears whole or not at all, and is itself a data directory."""
    destination = destination.resolve()
    with storage_errors(destination):
        if destination.is_relative_to(directory.resolve()):
            raise BadInput(f"{destination} is inside the data directory. Choose a place outside it.")
        if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
            raise BadInput(f"{destination} already exists. Choose a new or empty folder.")
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=destination.parent) as scratch:
            copy = _copy_files(directory, Path(scratch))
            database.copy_to(copy)
            copy.replace(destination)


def _copy_files(directory: Path, scratch: Path) -> Path:
    """All but the database; again if training saved meanwhile, so that weights match their manifest."""
    copy = scratch / "copy"
    for _ in range(_ATTEMPTS):
        copy.mkdir(mode=0o700)
        try:
            files = _listing(directory)
            for file in files:
                _copy_durably(directory / file, copy / file)
            if files == _listing(directory):
                return copy
        except FileNotFoundError:
            pass
        shutil.rmtree(copy)
    raise Busy("Files in the data directory kept changing during the backup. Try again later.")


def _listing(directory: Path) -> dict[Path, tuple[int, int]]:
    files = [path for path in directory.rglob("*") if path.is_file() and not path.name.startswith(FILENAME)]
    return {path.relative_to(directory): (path.stat().st_mtime_ns, path.stat().st_size) for path in files}


def _copy_durably(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb") as original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy)
        copy.flush()
        os.fsync(copy.fileno())
    shutil.copymode(source, target)
