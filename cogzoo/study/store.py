"""The study's SQLite database. Nothing is shown as done until its transaction is on the disk."""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple, cast

from filelock import FileLock, Timeout

from cogzoo.study.schema import FORMAT, STARTED, VERSION, About, ParticipantRow, begin_upgrade
from cogzoo.support.files import check_format
from cogzoo.support.rows import Row

type Statement = tuple[str, Sequence[object]]
_PATIENCE = 60  # seconds for which the server and an export wait for each other


def change(table: str, row_id: int, **values: object) -> Statement:
    return f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?", [*values.values(), row_id]


def insert(table: str, **values: object) -> Statement:
    return f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})", list(values.values())


def _rows(database: sqlite3.Connection, query: str, values: Sequence[object] = ()) -> list[Row]:
    cursor = database.execute(query, values)
    rows = [dict(zip([column[0] for column in cursor.description], row, strict=True)) for row in cursor]
    return [row | {"data": json.loads(row["data"])} if "data" in row else row for row in rows]


@contextmanager
def _writing(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection, inside the transaction that brings the file up to this version."""
    try:
        with closing(sqlite3.connect(path, timeout=_PATIENCE, check_same_thread=False)) as database:
            # With a write-ahead log, a copy of the file alone would lack the latest trials.
            database.executescript("PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL")
            is_empty = not _rows(database, "SELECT name FROM sqlite_master")
            begin_upgrade(database, 0 if is_empty else _about(database)["version"])
            yield database
    except sqlite3.OperationalError as error:
        cause = "No space left on its disk" if error.sqlite_errorcode == sqlite3.SQLITE_FULL else error
        raise OSError(f"Cannot write to {path}: {cause}.") from None


def _commit(database: sqlite3.Connection, statements: Sequence[Statement]) -> int:
    with database:
        return [0, *(database.execute(*statement).lastrowid or 0 for statement in statements)][-1]


def _about(database: sqlite3.Connection) -> About:
    return _rows(database, "SELECT data FROM study")[0]["data"]


def edit(path: Path, statements: Sequence[Statement]) -> None:
    """All or none of them, from outside the server."""
    with _writing(path) as database:
        _commit(database, statements)


@contextmanager
def only_server(path: Path, advice: str) -> Iterator[None]:
    try:
        lock = FileLock(f"{path}.lock", timeout=0, thread_local=False).acquire()
    except Timeout:
        raise OSError(f"Another cogzoo server is using {path}. {advice}") from None
    with lock:
        yield


class Store:
    """One thread owns the connection, so that waiting for the disk never holds up a game."""

    def __init__(self, path: Path, describe: Callable[[Stored | None], About]) -> None:
        """`describe` gets what the file holds, if anything, and returns its `About` or refuses it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as opened:
            opened.enter_context(only_server(path, "Stop it, or choose another --database."))
            self.about = describe(read_study(path) if path.exists() and path.stat().st_size else None)
            path.touch(0o600)
            self._database = opened.enter_context(_writing(path))
            _commit(self._database, [("DELETE FROM study", ()), insert("study", data=json.dumps(self.about))])
            self._thread = opened.enter_context(ThreadPoolExecutor(1))
            self._opened = opened.pop_all()

    def commit(self, *statements: Statement) -> asyncio.Future[int]:
        """All or none of them, in the order of the calls. The result is the id of the row last inserted."""
        return asyncio.get_running_loop().run_in_executor(self._thread, _commit, self._database, statements)

    async def rows(self, query: str, *values: object) -> list[Row]:
        return await asyncio.get_running_loop().run_in_executor(self._thread, _rows, self._database, query, values)

    async def participants(self, condition: str, *values: object) -> list[ParticipantRow]:
        return cast(list[ParticipantRow], await self.rows(f"SELECT * FROM participants WHERE {condition}", *values))

    def close(self) -> None:
        self._opened.close()


class Stored(NamedTuple):
    about: About
    participants: list[ParticipantRow]
    dyads: list[Row]
    trials: list[Row]
    events: list[Row]
    answers: list[Row]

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
            check_format(path, about := _about(snapshot), FORMAT, *range(1, VERSION + 1))
            if snapshot.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise ValueError(f"{path} is damaged. If it is a copy of a running study's, copy it again.")
            begin_upgrade(snapshot, about["version"])
            stored = Stored._make([about, *(_rows(snapshot, f"SELECT * FROM {table}") for table in Stored._fields[1:])])
    except (sqlite3.DatabaseError, IndexError) as error:
        raise ValueError(f"{path} is not a {FORMAT} database: {error}.") from None
    if has_a_log and not stored.events:  # version 0.1.0 kept a log, and noted every start in it
        raise ValueError(f"{path} was copied from a running study without {path.name}-wal, which holds its trials.")
    return stored


def without_secrets(settings: Row) -> Row:
    """A study's settings without its completion codes and the answers to its check."""
    questions = [{name: each[name] for name in ("question", "options")} for each in settings.get("questions", [])]
    return {name: value for name, value in settings.items() if name != "codes"} | {"questions": questions}
