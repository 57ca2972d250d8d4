"""What the experimenter's live page shows."""

import time

from cogzoo.study.payments import ACTIONS, payment
from cogzoo.study.schema import ParticipantRow
from cogzoo.study.web.procedure import Procedure
from cogzoo.study.web.running import RunningStudy, can_be_closed_out
from cogzoo.support.rows import Row

_STORED = ("id", "prolific_pid", "arm", "phase", "outcome", "dyad", "trials", "bonus")


async def status(running: RunningStudy, procedure: Procedure) -> Row:
    study, (ticks, late) = running.study, running.tick_lateness()
    (stored,) = await running.store.rows(
        "SELECT (SELECT count(*) FROM trials WHERE finished) AS trials, (SELECT count(*) FROM answers) AS answers"
    )
    arm = ["arm"] if study.arms else []
    return {
        "title": study.title,
        "currency": study.pay.currency,
        "columns": ["id", "prolific_pid", *arm, "connection", "last_seen", "phase", "trials", *procedure.live_columns],
        "participants": [_about(running, row) for row in await running.store.participants("1")],
        "trials_stored": stored["trials"],
        "answers_stored": stored["answers"],
        "ticks": ticks,
        "tick_late_p99_ms": late,
        "codes": [[outcome, running.codes[outcome], action] for outcome, action in ACTIONS.items()],
    }


def _about(running: RunningStudy, row: ParticipantRow) -> Row:
    live = running.people.get(row["id"])
    last_seen = (live and live.last_seen) or row["last_seen"] or row["joined"]
    return {
        **{name: row.get(name) for name in _STORED},
        **payment(row),
        "connection": live.connection_state if live else "offline",
        "last_seen": round(time.time() - last_seen),  # seconds ago
        "round_trip_ms": live.round_trips[-1] if live and live.round_trips else None,
        "can_close": can_be_closed_out(row),
    }
