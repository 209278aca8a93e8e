"""SQLite: connections, transactions, and its errors in the user's terms."""

import errno
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import numpy.typing as npt
from filelock import FileLock

from kg.errors import Busy, StorageFailure, StorageFull
from kg.store.schema import FORMAT_VERSION, MIGRATIONS, SCRATCH_TABLES, TABLES
from kg.terms import Ids

FILENAME = "graphask.sqlite"
WRITE_WAIT_SECONDS = 120.0

Connection = sqlite3.Connection

_DIALECT = {"bytes": "BLOB", "clustered": "WITHOUT ROWID"}
_PRAGMAS = (
    "synchronous = FULL",  # a commit is on disk before it returns
    "fullfsync = ON",  # on macOS too
    "temp_store = MEMORY",
    "cache_size = -32768",  # KiB
    "journal_size_limit = 67108864",
)
_PARAMETERS_AT_ONCE = 960  # under 999, the lowest limit that SQLite is built with


class Database:
    """One file in write-ahead mode, so that readers never wait. Safe across threads and processes."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / FILENAME
        self._idle: list[Connection] = []
        self._write_turn = Lock()  # spares this process's writers SQLite's polling
        with storage_errors(directory):
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            if not (version := self._format()):
                self._create()
            elif version < FORMAT_VERSION:
                self._migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that sees one moment."""
        with self._connection() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, or leaves no trace if it raises."""
        if not self._write_turn.acquire(timeout=WRITE_WAIT_SECONDS):
            raise Busy("Another write is taking long. Try again later.")
        try:
            with self._connection() as connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.execute("COMMIT")
        finally:
            self._write_turn.release()

    def copy_to(self, directory: Path) -> None:
        with (
            self._connection() as connection,
            storage_errors(directory),
            closing(sqlite3.connect(directory / FILENAME)) as copy,
        ):
            connection.backup(copy)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with storage_errors(self._path.parent):
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)

    def _connect(self) -> Connection:
        connection = sqlite3.connect(
            self._path, WRITE_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        for table in SCRATCH_TABLES:
            connection.execute(table.format_map(_DIALECT))
        return connection

    def _format(self) -> int:
        """0 for an empty database."""
        with self.reading() as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            if not tables:
                return 0
            if "store_format" not in tables:
                raise StorageFailure(f"{self._path} is not a graphask database. It was left as it is.")
            (version,) = connection.execute("SELECT version FROM store_format").fetchone()
        if version > FORMAT_VERSION:
            raise StorageFailure(
                f"{self._path.parent} is in format {version}, and this release reads up to format "
                f"{FORMAT_VERSION}. Upgrade graphask. The directory was left as it is."
            )
        return int(version)

    def _create(self) -> None:
        # SQLite does not wait its turn to change the journal mode, so two first starts have to.
        with storage_errors(self._path.parent), FileLock(f"{self._path}-lock"):
            if self._format():
                return
            with self._connection() as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            with self.writing() as connection:
                for table in TABLES:
                    connection.execute(table.format_map(_DIALECT))
                connection.execute("INSERT INTO store_format VALUES (?)", [FORMAT_VERSION])

    def _migrate(self) -> None:
        with self.writing() as connection:
            # Read again, since another process may have gone first.
            (version,) = connection.execute("SELECT version FROM store_format").fetchone()
            for old in range(version, FORMAT_VERSION):
                for statement in MIGRATIONS[old]:
                    connection.execute(statement.format_map(_DIALECT))
                connection.execute("UPDATE store_format SET version = ?", [old + 1])


@contextmanager
def storage_errors(directory: Path) -> Iterator[None]:
    full = f"The disk that holds {directory} is full. Nothing was changed. Free some space and try again."
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StorageFull(full) from error
        raise StorageFailure(f"The directory {directory} cannot be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_FULL":
            raise StorageFull(full) from error
        if name in ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):  # how quotas and file size limits show
            raise StorageFull(
                f"A write to {directory} failed: the disk is full, over quota or faulty."
            ) from error
        if name.startswith("SQLITE_BUSY"):
            raise Busy("Another process is writing to the data directory. Try again later.") from error
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError) or name == "SQLITE_ERROR":
            raise  # a mistake in our SQL, not in the user's disk
        raise StorageFailure(f"The database in {directory} cannot be used: {error}.") from error


def select_ids(connection: Connection, width: int, query: str, parameters: Sequence[Any] = ()) -> Ids:
    """The rows of a query that gives `width` integers."""
    return np.fromiter(chain.from_iterable(connection.execute(query, parameters)), np.int64).reshape(
        -1, width
    )


def select_among(connection: Connection, query: str, first: Any, keys: Sequence[Any]) -> dict[Any, Any]:
    """The (key, value) rows of a query that takes `first` and ends in `IN`."""
    found: dict[Any, Any] = {}
    for start in range(0, len(keys), _PARAMETERS_AT_ONCE):
        some = keys[start : start + _PARAMETERS_AT_ONCE]
        found.update(connection.execute(f"{query} ({','.join('?' * len(some))})", [first, *some]))
    return found


def insert_rows(connection: Connection, table: str, rows: npt.NDArray[Any]) -> None:
    """Many rows to a statement, which is faster than one each. Repeats are dropped."""
    row = f"({','.join('?' * rows.shape[1])})"
    at_once = _PARAMETERS_AT_ONCE // rows.shape[1]
    for start in range(0, len(rows), at_once):
        some = rows[start : start + at_once]
        query = f"INSERT INTO {table} VALUES {','.join([row] * len(some))} ON CONFLICT DO NOTHING"
        connection.execute(query, some.ravel().tolist())
