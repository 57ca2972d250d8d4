"""The study's SQLite database. Nothing is shown as done until its transaction is on the disk."""

import asyncio
import json
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from cogzoo.support.files import check_format
from cogzoo.support.rows import Row

FORMAT, VERSION = "cogzoo-study", 1
Statement = tuple[str, Sequence[Any]]
_SCHEMA = """
CREATE TABLE IF NOT EXISTS study (data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS participants (
    id INTEGER PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, prolific_pid TEXT UNIQUE, study_id TEXT,
    session_id TEXT, joined REAL, seed INTEGER, phase TEXT NOT NULL DEFAULT 'consent', failed_checks INTEGER DEFAULT 0,
    waiting_since REAL, dyad INTEGER, seat INTEGER, outcome TEXT, bonus REAL DEFAULT 0);
CREATE TABLE IF NOT EXISTS dyads (id INTEGER PRIMARY KEY, seed INTEGER, conditions TEXT, agent TEXT);
-- The owner is a dyad or, in a one-person study, a participant. A row that never finishes was interrupted.
CREATE TABLE IF NOT EXISTS trials (id INTEGER PRIMARY KEY, owner INTEGER, finished INTEGER DEFAULT 0, data TEXT);
CREATE INDEX IF NOT EXISTS trials_by_owner ON trials (owner);
CREATE TABLE IF NOT EXISTS events (participant INTEGER, time REAL, event TEXT);
"""


def change(table: str, row_id: int, **values: Any) -> Statement:
    return f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?", [*values.values(), row_id]


def insert(table: str, **values: Any) -> Statement:
    return f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})", list(values.values())


def _rows(database: sqlite3.Connection, query: str, values: Sequence[Any] = ()) -> list[Row]:
    cursor = database.execute(query, values)
    rows = [dict(zip([column[0] for column in cursor.description], row, strict=True)) for row in cursor]
    return [row | {"data": json.loads(row["data"])} if "data" in row else row for row in rows]


class Store:
    """One thread owns the connection, so that waiting for the disk never holds up a game."""

    def __init__(self, path: Path, if_new: Row) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.about: Any = read_study(path, only_about=True).about if path.exists() and path.stat().st_size else None
        self._lock = sqlite3.connect(f"{path}.lock", timeout=0, check_same_thread=False)
        try:
            self._lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            self._lock.close()
            raise OSError(f"Another cogzoo server is using {path}. Stop it, or choose another --database.") from None
        path.touch(0o600)
        self._database = sqlite3.connect(path, check_same_thread=False)
        if self.about is None:
            self.about = {"format": FORMAT, "version": VERSION} | if_new
            self._database.executescript("BEGIN;" + _SCHEMA)
            self._commit([insert("study", data=json.dumps(self.about))])
        self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        self._thread = ThreadPoolExecutor(1)

    def _commit(self, statements: Sequence[Statement]) -> int:
        with self._database:
            return [self._database.execute(*statement).lastrowid or 0 for statement in statements][-1]

    async def commit(self, *statements: Statement) -> int:
        """All or none of them. Returns the id of the row last inserted."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._commit, statements)

    async def rows(self, query: str, *values: Any) -> list[Row]:
        return await asyncio.get_running_loop().run_in_executor(self._thread, _rows, self._database, query, values)

    def close(self) -> None:
        self._thread.shutdown()
        self._database.close()
        self._lock.close()


class Stored(NamedTuple):
    about: Any
    participants: list[Row]
    dyads: list[Row]
    trials: list[Row]
    events: list[Row]


def read_study(path: Path, only_about: bool = False) -> Stored:
    """One consistent snapshot, also while a server is running."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no study database at {path}.")
    try:
        with closing(sqlite3.connect(path)) as database:
            database.execute("BEGIN")
            about = _rows(database, "SELECT data FROM study")[0]["data"]
            check_format(path, about, FORMAT, VERSION)
            return Stored(
                about,
                *([] if only_about else _rows(database, f"SELECT * FROM {table}") for table in Stored._fields[1:]),
            )
    except (sqlite3.DatabaseError, IndexError) as error:
        raise ValueError(f"{path} is not a {FORMAT} database: {error}.") from None
