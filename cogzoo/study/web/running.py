"""What every part of a running study shares: its settings and database, its people, and paying them."""

import asyncio
import json
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import cast

from cogzoo.study.payments import ACTIONS
from cogzoo.study.schema import ParticipantRow
from cogzoo.study.store import Statement, Store, change, insert
from cogzoo.study.web.design import Design
from cogzoo.study.web.participant import Participant

MAX_EVENTS = 2000  # kept for one participant in one run of the server


class RunningStudy:
    def __init__(self, design: Design, store: Store, lead: Callable[[Participant], Awaitable[None]]) -> None:
        """`lead` takes a person through the study."""
        self.design, self.study, self.store, self._lead = design, design.study, store, lead
        self.codes = store.about["codes"] | self.study.codes
        self.people: dict[int, Participant] = {}
        self._leading: dict[int, asyncio.Future[None]] = {}
        self._lateness: Counter[int] = Counter()  # ticks, by how many tenths of a ms late they were
        self._events: Counter[int] = Counter()
        self._tasks: set[asyncio.Future] = set()

    def person(self, row: ParticipantRow) -> Participant:
        """One who is not under way yet goes on from this row."""
        if row["id"] not in self.people:
            person = self.people[row["id"]] = Participant(row)
            self._leading[person.id] = self.start(self._lead(person), person)
        return self.people[row["id"]]

    def start[Result](self, work: Awaitable[Result], person: Participant | None = None) -> asyncio.Future[Result]:
        """If it fails, this person's page reconnects, and they go on from what the database holds."""

        def finished(task: asyncio.Future[Result]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                logging.getLogger("cogzoo").error("A participant's progress failed", exc_info=task.exception())
                if person and self.people.pop(person.id, None) and person.link:
                    person.disconnect(person.link)

        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(finished)
        return task

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.store.close()

    def log(self, person: Participant, event: str) -> None:
        self._events[person.id] += 1
        if self._events[person.id] <= MAX_EVENTS:
            self.start(self.store.commit(insert("events", participant=person.id, time=time.time(), event=event)))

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

    def count_trial(self, person: Participant, practice: bool, successes: int, conditions: int = 0) -> Statement:
        """To commit with the trial, so that what was earned is known wherever the session ends."""
        earned = {} if practice else {"successes": successes, "conditions": conditions}
        row = cast(dict[str, int], person.row)
        return self.move(person, **{name: row[name] + count for name, count in (earned | {"trials": 1}).items()})

    def finish_step(self, person: Participant, key: str) -> Statement:
        steps = json.dumps([*json.loads(person.row["finished_steps"]), key])
        return self.move(person, phase="reading", finished_steps=steps, waited=0)

    def earned(self, person: Participant) -> str | None:
        pay = self.study.pay
        return pay.money(pay.earned(person.row)) if pay.per_success else None

    async def finish(self, outcomes: dict[Participant, str], *others: Statement) -> None:
        """The `others` are committed with the outcomes."""
        ends = [
            self.move(person, phase="done", outcome=outcome, bonus=self.study.pay.bonus(outcome, person.row))
            for person, outcome in outcomes.items()
        ]
        await self.store.commit(*ends, *others)
        for person in outcomes:
            self.show_code(person)

    async def close_out(self, row: ParticipantRow) -> None:
        person = self.person(row)
        if can_be_closed_out(person.row):
            self._leading[person.id].cancel()
            await self.finish({person: "dropped"})

    def show_code(self, person: Participant) -> None:
        row, pay = person.row, self.study.pay
        code = self.codes[row["outcome"]]

        def keep_the_code(message: object) -> bool:
            if person.row["code"] != code:
                self.start(self.store.commit(self.move(person, code=code)))
            return True

        person.show(
            "done",
            outcome=row["outcome"],
            debrief=self.design.debrief if row["waiting_since"] else "",
            successes=row["successes"] if row["trials"] else None,
            code=code,
            action=ACTIONS[row["outcome"]],
            bonus=pay.money(row["bonus"]) if row["bonus"] or (pay.per_success and row["trials"]) else None,
            prolific=bool(row["prolific_pid"]),
            again=self.study.allow_repeats and not row["prolific_pid"],
        )
        person.on_note = keep_the_code


def can_be_closed_out(row: ParticipantRow) -> bool:
    """The waiting room and a dyad release people by their own limits."""
    is_in_a_dyad = row["phase"] == "playing" and row["dyad"] is not None
    return not (row["phase"] in ("done", "waiting") or is_in_a_dyad)
