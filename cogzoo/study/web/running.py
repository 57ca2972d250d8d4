"""What every part of a running study shares: its settings and database, its people, and paying them."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Coroutine
from typing import cast

from cogzoo.study.store import ParticipantRow, Statement, Store, change, insert
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.settings import Study

MAX_EVENTS = 2000  # kept for one participant in one run of the server


class RunningStudy:
    def __init__(self, study: Study, store: Store) -> None:
        self.study, self.store, self.codes = study, store, store.about["codes"] | study.codes
        self.people: dict[int, Participant] = {}
        self._lateness: Counter[int] = Counter()  # ticks, by how many tenths of a ms late they were
        self._events: Counter[int] = Counter()
        self._tasks: set[asyncio.Task[object]] = set()

    def start(self, work: Coroutine[None, None, object], people: list[Participant]) -> None:
        """If it fails, these people's pages reconnect, and they go on from what the database holds."""

        def finished(task: asyncio.Task[object]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                logging.getLogger("cogzoo").error("A participant's progress failed", exc_info=task.exception())
                for person in people:
                    self.people.pop(person.id, None)
                    if person.link:
                        person.disconnect(person.link)

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(finished)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.store.close()

    def log(self, person: Participant, event: str) -> None:
        self._events[person.id] += 1
        if self._events[person.id] <= MAX_EVENTS:
            self.start(self.store.commit(insert("events", participant=person.id, time=time.time(), event=event)), [])

    def count_tick(self, late_seconds: float) -> None:
        self._lateness[min(int(late_seconds * 10_000), 100_000)] += 1

    def tick_lateness(self) -> tuple[int, float | None]:
        """The number of real-time ticks so far, and the ms within which 99% of them came."""
        ticks, seen, late = self._lateness.total(), 0, None
        for tenths in sorted(self._lateness):
            if seen < 0.99 * ticks:
                seen, late = seen + self._lateness[tenths], (tenths + 1) / 10
        return ticks, late

    @staticmethod
    def move(person: Participant, **values: object) -> Statement:
        """Changes the person's row in memory at once, and returns the statement that stores it."""
        person.row = cast(ParticipantRow, {**person.row, **values})
        return change("participants", person.id, **values)

    def bonus(self, outcome: str, successes: int, conditions: int) -> float:
        """All that is paid on top of Prolific's own reward."""
        pay = self.study.pay
        if outcome in ("no_consent", "failed_check"):
            return 0.0
        partial = 0 if outcome == "completed" else pay.partial + pay.partial_per_condition * conditions
        return round(max(min(pay.per_success * successes, pay.max_bonus), partial), 2)

    def money(self, amount: float) -> str | None:
        pay = self.study.pay
        return f"{pay.currency}{amount:.2f}" if pay.per_success or amount else None

    async def finish(self, outcomes: dict[Participant, str], successes: int = 0, conditions: int = 0) -> None:
        await self.store.commit(
            *[
                self.move(person, phase="done", outcome=outcome, bonus=self.bonus(outcome, successes, conditions))
                for person, outcome in outcomes.items()
            ]
        )
        for person in outcomes:
            self.show_code(person)

    def show_code(self, person: Participant) -> None:
        row = person.row
        person.show(
            "done",
            outcome=row["outcome"],
            code=self.codes[row["outcome"]],
            bonus=self.money(row["bonus"]),
            prolific=bool(row["prolific_pid"]),
            again=self.study.allow_repeats and not row["prolific_pid"],
        )
