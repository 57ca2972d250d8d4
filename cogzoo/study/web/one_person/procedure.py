"""One person's block. Each response is stored as it comes, so that a reload or a restart loses none."""

import asyncio
import json
import time
from collections.abc import Sequence
from functools import partial
from typing import NotRequired, TypedDict, cast

from cogzoo.data.layout import PlayedStep
from cogzoo.data.session import Session
from cogzoo.envs import Question
from cogzoo.study.schema import SESSION_KEY
from cogzoo.study.store import change, insert
from cogzoo.study.web.design import Block
from cogzoo.study.web.one_person.settings import OnePersonStudy, Trials
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.procedure import Procedure
from cogzoo.study.web.running import RunningStudy
from cogzoo.study.web.shapes import picture_as_json
from cogzoo.support.rows import Row, plain

FEEDBACK_SECONDS = 0.8


class Response(TypedDict):
    """To one step, as the page measured it."""

    answers: list[int]  # the option chosen in each question
    times: list[float | None]  # none where the page was reloaded while its clock ran
    shown: NotRequired[float | None]
    interruptions: int  # reloads and lost connections once the stimulus had been seen
    hidden: float  # seconds in a hidden tab, since then


class Progress(TypedDict):
    """Stored with each finished row of the table, so that a session can be taken up again."""

    episodes: int  # finished so far
    actions: list[int]  # since the last row, if its episode goes on


class OnePersonProcedure(Procedure):
    study_class = OnePersonStudy
    script = "one_person.js"

    async def play(self, person: Participant, block: Block) -> None:
        settings, store = cast(Trials, block.settings), self.running.store
        if person.row["phase"] != "playing":
            await store.commit(self.running.move(person, phase="playing"))
        stored = await store.rows("SELECT * FROM trials WHERE owner = ?", person.id)
        seed = block.seed(person.row["seed"])
        session, labels = await asyncio.to_thread(settings.session, seed, person.id), settings.labels(seed)
        _resume(session, block, [each["data"] for each in stored if each["finished"]])
        open_row = stored[-1] if stored and not stored[-1]["finished"] else None
        needs_a_start = True
        while not session.finished:
            done, every = len(session.returns), settings.break_every
            if not open_row:
                if needs_a_start or (session.episode_is_over and every and done % every == 0):
                    await person.ask("ready", done=[done, session.episodes], practice=block.practice)
                open_row = await self._open_row(person, block.columns() | labels[done], session)
            step = await _Trial(self.running, person, block, session, open_row).play()
            open_row, needs_a_start = None, False
            if settings.feedback and step.trial_ended:
                picture, text, is_good = session.feedback(step)
                person.show(
                    "marked", picture=picture_as_json(picture), text=text, good=is_good, flashed=session.task.flashed
                )
                await asyncio.sleep(FEEDBACK_SECONDS)

    async def _open_row(self, person: Participant, columns: Row, session: Session) -> Row:
        data = {
            "participant": person.id,
            **columns,
            "trial": session.rows + 1,
            "started": round(time.time(), 3),
        }
        data[SESSION_KEY] = {"responses": []}
        return {
            "id": await self.running.store.commit(insert("trials", owner=person.id, data=json.dumps(data))),
            "data": data,
        }


class _Trial:
    """The steps that make one row of the table."""

    def __init__(self, running: RunningStudy, person: Participant, block: Block, session: Session, row: Row) -> None:
        self.running, self.person, self.block, self.session, self.id = running, person, block, session, row["id"]
        self.heading = {name: value for name, value in row["data"].items() if name != "answers_so_far"}
        self.responses: list[Response] = row["data"].get(SESSION_KEY, {}).get("responses", [])
        self.earlier_looks = int(SESSION_KEY not in row["data"])  # version 1 kept no record of them

    async def play(self) -> PlayedStep:
        """Returns the last step."""
        session, taken, successes, row = self.session, 0, 0, None
        session.begin_step()
        first_action = len(session.actions)
        while not (row or session.finished):
            session.begin_step()
            if taken == len(self.responses):
                if taken:
                    await self._save([])
                self.responses.append(await self._ask())
            response = self.responses[taken]
            step, row = session.step(session.action_of(response["answers"]), _times(session.questions(), response))
            successes += step.reward > 0 if step.was_right is None else step.was_right
            taken += 1
        marks = {
            "interruptions": self.earlier_looks + sum(each["interruptions"] for each in self.responses),
            "hidden": round(sum(each["hidden"] for each in self.responses), 3),
        }
        actions = [] if session.episode_is_over else session.actions[first_action:]
        data = (
            self.heading | (row or {}) | marks | {SESSION_KEY: Progress(episodes=len(session.returns), actions=actions)}
        )
        await self.running.store.commit(
            change("trials", self.id, finished=True, data=json.dumps(plain(data))),
            self.running.count_trial(self.person, self.block.practice, int(successes)),
        )
        return step

    def _save(self, labels: list[str]) -> asyncio.Future[int]:
        data = self.heading | {"answers_so_far": ", ".join(labels), SESSION_KEY: {"responses": self.responses}}
        return self.running.store.commit(change("trials", self.id, data=json.dumps(data)))

    async def _ask(self) -> Response:
        """The page gets only what is on the screen."""
        session, settings = self.session, cast(Trials, self.block.settings)
        questions = session.questions()

        def keep(note: Row) -> bool:
            if not _are_answers(questions, note.get("answers")):
                return False
            if not answer.done():
                pairs = zip(questions, note["answers"], strict=False)
                self.running.start(self._save([list(asked.options.values())[each] for asked, each in pairs]))
            return True

        answer = self.person.ask(
            "stimulus",
            partial(_is_response, questions),
            name=f"{self.id}/{len(self.responses)}",
            picture=picture_as_json(session.picture()),
            questions=[{"prompt": each.prompt, "options": list(each.options.items())} for each in questions],
            flashed=session.task.flashed,
            fixation_ms=settings.fixation_ms if session.task.flashed or not session.actions else 0,
            stimulus_ms=settings.stimulus_ms,
            progress=[len(session.returns) + 1, session.episodes],
            practice=self.block.practice,
        )
        self.person.on_note = keep
        message = await answer
        return cast(Response, {name: message.get(name) for name in Response.__annotations__})


def _resume(session: Session, block: Block, rows: Sequence[Row]) -> None:
    """From the person's finished rows. Those of version 1 have no progress, and are one episode each."""
    episodes: dict[str, int] = {}
    actions: list[int] = []
    for row in rows:
        name = row.get("block", "")
        before = episodes.get(name, 0)
        progress = row.get(SESSION_KEY) or Progress(episodes=before + 1, actions=[])
        actions = (actions if progress["episodes"] == before else []) + progress["actions"]
        episodes[name] = progress["episodes"]
    own = episodes.pop(block.name, 0)
    session.earlier_episodes = sum(episodes.values())
    session.skip_to(own, actions, len(rows))


def _times(questions: Sequence[Question], response: Response) -> dict[str, float | None]:
    names = ["rt", *(f"rt_{question.name}" for question in questions[1:])]
    return dict(zip(names, response["times"], strict=True)) | {"shown": response.get("shown")}


def _are_answers(questions: Sequence[Question], answers: object) -> bool:
    """To the first few questions."""
    if not isinstance(answers, list) or len(answers) > len(questions):
        return False
    return all(
        type(each) is int and 0 <= each < len(asked.options) for each, asked in zip(answers, questions, strict=False)
    )


def _is_response(questions: Sequence[Question], message: Row) -> bool:
    def is_amount(value: object) -> bool:
        return isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 1e9

    answers, times = message.get("answers"), message.get("times")
    if not (isinstance(answers, list) and isinstance(times, list) and len(answers) == len(times) == len(questions)):
        return False
    measured = [each for each in (*times, message.get("shown")) if each is not None]
    marks = message.get("interruptions"), message.get("hidden")
    return _are_answers(questions, answers) and all(map(is_amount, [*measured, *marks]))
