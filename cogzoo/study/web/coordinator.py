"""Each participant's path: consent, instructions and the check, and then the steps of the design.

Everything runs on one event loop, and each change of phase happens in memory before the first `await`. So a
timeout and a match cannot both claim a person. A screen follows only once its change is committed.
"""

import asyncio
import json
import time

from cogzoo.study.schema import STARTED
from cogzoo.study.store import Store, insert
from cogzoo.study.web.assignment import choose_cell, has_room
from cogzoo.study.web.design import Block, Briefing, Design, Step
from cogzoo.study.web.identity import public_settings
from cogzoo.study.web.joining import find_or_enrol
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.procedure import procedure_for
from cogzoo.study.web.questionnaire import ask_form
from cogzoo.study.web.running import RunningStudy
from cogzoo.support.rows import Row

_SAVE_EVERY = 10  # seconds, for when people were last seen


class Coordinator:
    def __init__(self, design: Design, store: Store) -> None:
        self.design, self.study, self.store = design, design.study, store
        self.running = RunningStudy(design, store, self._lead)
        self.procedure = procedure_for(self.study.task)(self.running)
        self._joining, self._admitting = asyncio.Lock(), asyncio.Lock()
        self._arms_of_bots: dict[int, str] = {}

    async def start(self) -> None:
        """Note the settings in force, and take up every wait and dyad again, so that each ends with an outcome."""
        await self.store.commit(
            insert("events", time=time.time(), event=STARTED + json.dumps(public_settings(self.study)))
        )
        await self.procedure.start()
        for row in await self.store.participants("phase = 'waiting' OR (phase = 'playing' AND dyad IS NOT NULL)"):
            self.running.person(row)
        self.running.start(self._save_last_seen())

    async def _save_last_seen(self) -> None:
        while True:
            await asyncio.sleep(_SAVE_EVERY)
            active = [each for each in self.running.people.values() if each.last_seen != each.row["last_seen"]]
            self.running.start(
                self.store.commit(*(self.running.move(each, last_seen=each.last_seen) for each in active))
            )

    async def close(self) -> None:
        await self.running.close()
        self.procedure.close()

    async def join(self, hello: Row) -> Participant:
        async with self._joining:
            person = self.running.person(await find_or_enrol(self.running, hello))
        if self.design.rehearsal_trials and str(hello.get("arm")) in self.design.blocks:
            self._arms_of_bots[person.id] = hello["arm"]  # so that every arm is tried, each with whole games
        return person

    async def _lead(self, person: Participant) -> None:
        if person.row["phase"] == "done":
            self.running.show_code(person)
            return
        if person.row["phase"] == "consent":
            await self._ask_consent(person)
        while person.row["phase"] == "instructions":
            await self._instruct(person)
        for step in [] if person.row["outcome"] else self.design.steps(person.row):
            if step.key not in json.loads(person.row["finished_steps"]):
                await self._take(person, step)
                if person.row["outcome"]:
                    return
                await self.store.commit(self.running.finish_step(person, step.key))
        if not person.row["outcome"]:
            await self.running.finish({person: "completed"})

    async def _take(self, person: Participant, step: Step) -> None:
        if isinstance(step, Block):
            await self.procedure.play(person, step)
        elif isinstance(step, Briefing):
            await person.ask("instructions", name=step.key, title=self.study.title, pages=step.pages, questions=[])
        else:
            await ask_form(person, step, self.store)

    async def _ask_consent(self, person: Participant) -> None:
        answer = await person.ask(
            "consent",
            lambda message: type(message.get("agree")) is bool,
            name="consent",
            title=self.study.title,
            html=self.design.consent,
        )
        if not answer["agree"]:
            await self.running.finish({person: "no_consent"})
            return
        async with self._admitting:
            if await has_room(self.running, count_readers=True):
                arms = [self._arms_of_bots[person.id]] if person.id in self._arms_of_bots else list(self.design.blocks)
                cell = await choose_cell(self.running, arms)
                await self.store.commit(
                    self.running.move(person, phase="instructions", last_seen=time.time(), **cell._asdict())
                )
            else:
                await self.running.finish({person: "full"})

    async def _instruct(self, person: Participant) -> None:
        study, failed = self.study, person.row["failed_checks"]
        answer = await person.ask(
            "instructions",
            lambda message: isinstance(message.get("answers"), list),
            name=f"instructions/{failed}",
            title=study.title,
            pages=self.design.instructions(person.row),
            questions=[{"question": each.question, "options": each.options} for each in study.questions],
            failed=failed,
            attempts=study.check_attempts,
        )
        if answer["answers"] == [each.answer for each in study.questions]:
            await self._admit(person)
        elif failed + 1 < study.check_attempts:
            await self.store.commit(self.running.move(person, failed_checks=failed + 1))
        else:
            await self.running.finish({person: "failed_check"}, self.running.move(person, failed_checks=failed + 1))

    async def _admit(self, person: Participant) -> None:
        async with self._admitting:
            if await has_room(self.running, count_readers=False):  # a slow reader's place may have gone to another
                await self.store.commit(self.running.move(person, phase="reading", waiting_since=time.time()))
            else:
                await self.running.finish({person: "full"})
