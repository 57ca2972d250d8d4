"""The tables of a study's database, and the migration from each earlier version."""

import sqlite3
from typing import NotRequired, TypedDict

from cogzoo.support.rows import Row

FORMAT, VERSION = "cogzoo-study", 2
STARTED = "server started with "  # an event, followed by the settings as JSON
SESSION_KEY = "_session"  # in a trial's data: what resuming needs, which is no part of the table

_VERSION_1 = """
CREATE TABLE study (data TEXT NOT NULL);
CREATE TABLE participants (
    id INTEGER PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, prolific_pid TEXT UNIQUE, study_id TEXT,
    session_id TEXT, joined REAL, seed INTEGER, phase TEXT NOT NULL DEFAULT 'consent', failed_checks INTEGER DEFAULT 0,
    waiting_since REAL, dyad INTEGER, seat INTEGER, outcome TEXT, bonus REAL DEFAULT 0);
CREATE TABLE dyads (id INTEGER PRIMARY KEY, seed INTEGER, conditions TEXT, agent TEXT);
-- The owner is a dyad or, in a one-person study, a participant. A row that never finishes was interrupted.
CREATE TABLE trials (id INTEGER PRIMARY KEY, owner INTEGER, finished INTEGER DEFAULT 0, data TEXT);
CREATE INDEX trials_by_owner ON trials (owner);
CREATE TABLE events (participant INTEGER, time REAL, event TEXT);
"""
_VERSION_2 = f"""
ALTER TABLE participants ADD arm TEXT DEFAULT '';
ALTER TABLE participants ADD block_order TEXT;
ALTER TABLE participants ADD finished_steps TEXT DEFAULT '[]';
ALTER TABLE participants ADD trials INTEGER DEFAULT 0;
ALTER TABLE participants ADD successes INTEGER DEFAULT 0;
ALTER TABLE participants ADD conditions INTEGER DEFAULT 0;
ALTER TABLE participants ADD interruptions INTEGER DEFAULT 0;
ALTER TABLE participants ADD waited REAL DEFAULT 0;
ALTER TABLE participants ADD last_seen REAL;
ALTER TABLE participants ADD code TEXT;
ALTER TABLE participants ADD paid REAL;
ALTER TABLE dyads ADD rested INTEGER DEFAULT 0;
CREATE TABLE answers (participant INTEGER, data TEXT);
CREATE INDEX answers_by_participant ON answers (participant);

-- Version 1 did not count the last try at the check, kept no tallies, and did not mark an agent that stood in.
UPDATE participants SET failed_checks = failed_checks + 1 WHERE outcome = 'failed_check';
UPDATE participants SET (trials, successes) = (
    SELECT count(*), total(coalesce(json_extract(data, '$.success'), json_extract(data, '$.correct')))
    FROM trials WHERE finished AND owner = coalesce(participants.dyad, participants.id));
UPDATE participants SET conditions = (
    SELECT count(*) FROM (
        SELECT sum(json_extract(data, '$.success')) AS wins, count(*) AS played
        FROM trials WHERE finished AND owner = participants.dyad GROUP BY json_extract(data, '$.order'))
    WHERE wins = 3 OR played - wins = 10);
UPDATE trials SET data = json_set(data, '$.stand_in', json('true'))
WHERE owner IN (SELECT id FROM dyads WHERE agent IS NOT NULL) AND 'human' = (
    SELECT json_extract(substr(event, {len(STARTED) + 1}), '$.zombie_escape.partner')
    FROM events WHERE event LIKE '{STARTED}%' ORDER BY rowid DESC);
UPDATE study SET data = json_set(data, '$.version', 2);
"""


def begin_upgrade(database: sqlite3.Connection, version: int) -> None:
    """From this version, which is 0 for an empty file. The transaction stays open for the caller to commit."""
    database.executescript("BEGIN IMMEDIATE;" + "".join([_VERSION_1, _VERSION_2][version:]))


class About(TypedDict):
    """The one row of the table `study`."""

    format: str
    version: int
    task: str
    codes: dict[str, str]
    token: str
    source: NotRequired[str]  # the study's file, from the database's folder
    rehearsal: NotRequired[bool]
    design: NotRequired[Row]  # what may not change once somebody has joined


class ParticipantRow(TypedDict):
    id: int
    token_hash: str
    prolific_pid: str | None
    study_id: str | None
    session_id: str | None
    joined: float
    seed: int
    phase: str  # consent, instructions, reading (between games), waiting, playing or done
    failed_checks: int
    waiting_since: float | None  # when the check was passed
    dyad: int | None  # the latest
    seat: int  # None outside a dyad
    outcome: str  # None until done
    bonus: float
    arm: str
    block_order: str | None  # the blocks' names, as JSON
    finished_steps: str  # the keys of blocks and questionnaires, as JSON
    trials: int
    successes: int  # outside practice, as are the conditions
    conditions: int
    interruptions: int  # real-time trials that this person voided
    waited: float  # seconds in the waiting room for this block, while the server ran
    last_seen: float | None  # when they last did anything
    code: str | None  # the completion code that their page showed
    paid: float | None  # what the experimenter has marked as paid
