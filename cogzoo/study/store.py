"""The study's SQLite database. Nothing is shown as done until its transaction is on the disk."""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple, NotRequired, TypeAlias, TypedDict, cast

from filelock import FileLock, Timeout

from cogzoo.support.files import check_format
from cogzoo.support.rows import Row

FORMAT, VERSION = "cogzoo-study", 1
STARTED = "server started with "  # an event, followed by the settings as JSON
SESSION_KEY = "_session"  # in a trial's data: what resuming needs, which is no part of the table
Statement: TypeAlias = tuple[str, Sequence[object]]
_PATIENCE = 60  # seconds for which the server and an export wait for each other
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


class About(TypedDict):
    """The one row of the table `study`."""

    format: str
    version: int
    task: str
    codes: dict[str, str]
    token: str
    source: NotRequired[str]  # the study's file, from the database's folder
    rehearsal: NotRequired[bool]


class ParticipantRow(TypedDict):
    id: int
    token_hash: str
    prolific_pid: str | None
    study_id: str | None
    session_id: str | None
    joined: float
    seed: int
    phase: str  # consent, instructions, waiting, playing or done
    failed_checks: int
    waiting_since: float  # None until the check is passed
    dyad: int | None
    seat: int  # None outside a dyad
    outcome: str  # None until done
    bonus: float


def change(table: str, row_id: int, **values: object) -> Statement:
    return f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?", [*values.values(), row_id]


def insert(table: str, **values: object) -> Statement:
    return f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})", list(values.values())


def _rows(database: sqlite3.Connection, query: str, values: Sequence[object] = ()) -> list[Row]:
    cursor = database.execute(query, values)
    rows = [dict(zip([column[0] for column in cursor.description], row, strict=True)) for row in cursor]
    return [row | {"data": json.loads(row["data"])} if "data" in row else row for row in rows]


class Store:
    """One thread owns the connection, so that waiting for the disk never holds up a game."""

    def __init__(self, path: Path, describe: Callable[["Stored | None"], About]) -> None:
        """`describe` gets what the file holds, if anything, and returns its `About` or refuses it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as opened:
            try:
                opened.enter_context(FileLock(f"{path}.lock", timeout=0, thread_local=False))
            except Timeout:
                raise OSError(
                    f"Another cogzoo server is using {path}. Stop it, or choose another --database."
                ) from None
            self.about = describe(read_study(path) if path.exists() and path.stat().st_size else None)
            path.touch(0o600)
            try:
                self._database = opened.enter_context(
                    closing(sqlite3.connect(path, timeout=_PATIENCE, check_same_thread=False))
                )
                # With a write-ahead log, a copy of the file alone would lack the latest trials.
                self._database.executescript(
                    f"PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL; BEGIN; {_SCHEMA}"
                )
                self._commit([("DELETE FROM study", ()), insert("study", data=json.dumps(self.about))])
            except sqlite3.OperationalError as error:
                cause = "No space left on its disk" if error.sqlite_errorcode == sqlite3.SQLITE_FULL else error
                raise OSError(f"Cannot write to {path}: {cause}.") from None
            self._thread = opened.enter_context(ThreadPoolExecutor(1))
            self._opened = opened.pop_all()

    def _commit(self, statements: Sequence[Statement]) -> int:
        with self._database:
            return [self._database.execute(*statement).lastrowid or 0 for statement in statements][-1]

    async def commit(self, *statements: Statement) -> int:
        """All or none of them. Returns the id of the row last inserted."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._commit, statements)

    async def rows(self, query: str, *values: object) -> list[Row]:
        return await asyncio.get_running_loop().run_in_executor(self._thread, _rows, self._database, query, values)

    async def participants(self, condition: str, *values: object) -> list[ParticipantRow]:
        return cast(list[ParticipantRow], await self.rows(f"SELECT * FROM participants WHERE {condition}", *values))

    def close(self) -> None:
        self._opened.close()


class Stored(NamedTuple):
    about: About
    participants: list[Row]
    dyads: list[Row]
    trials: list[Row]
    events: list[Row]

    def settings(self) -> Row:
        """Those with which the server last started."""
        starts = [each["event"] for each in self.events if each["event"].startswith(STARTED)]
        return json.loads(starts[-1].removeprefix(STARTED)) if starts else {}


def read_study(path: Path) -> Stored:
    """One consistent snapshot, also while a server is running."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no study database at {path}.")
    try:
        with closing(sqlite3.connect(":memory:")) as snapshot:
            with closing(
                sqlite3.connect(path, timeout=_PATIENCE)
            ) as database:  # briefly, since a reader holds up the server
                has_a_log = database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
                database.backup(snapshot)
            about = _rows(snapshot, "SELECT data FROM study")[0]["data"]
            check_format(path, about, FORMAT, VERSION)
            if snapshot.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise ValueError(f"{path} is damaged. If it is a copy of a running study's, copy it again.")
            stored = Stored(about, *(_rows(snapshot, f"SELECT * FROM {table}") for table in Stored._fields[1:]))
    except (sqlite3.DatabaseError, IndexError) as error:
        raise ValueError(f"{path} is not a {FORMAT} database: {error}.") from None
    if has_a_log and not stored.events:  # version 0.1.0 kept a log, and noted every start in it
        raise ValueError(f"{path} was copied from a running study without {path.name}-wal, which holds its trials.")
    return stored


def without_secrets(settings: Row) -> Row:
    """A study's settings without its completion codes and the answers to its check."""
    questions = [{name: each[name] for name in ("question", "options")} for each in settings.get("questions", [])]
    return {name: value for name, value in settings.items() if name != "codes"} | {"questions": questions}
