"""The default `study`: one person answers each step with keys, at their own pace."""

import asyncio
import json
import time
from collections.abc import Sequence
from functools import partial
from typing import Any, Self, TypedDict, cast

from pydantic import Field

from cogzoo.data.session import Session
from cogzoo.envs import Question, Task
from cogzoo.registry import declaration
from cogzoo.study.store import SESSION_KEY, change, insert
from cogzoo.study.web.participant import Participant
from cogzoo.study.web.procedure import Procedure
from cogzoo.study.web.settings import Amount, Count, Positive, Section, Study, blaming
from cogzoo.study.web.shapes import picture_as_json
from cogzoo.support.rows import Row, plain

FEEDBACK_SECONDS = 0.8


class Trials(Section):
    count: Positive = 100  # episodes
    break_every: Count = 50
    feedback: bool = True
    fixation_ms: Amount = 500
    stimulus_ms: Amount = 50  # for a flashed stimulus; the others stay until the response
    env: dict[str, Any] = Field(default_factory=dict)


class OnePersonStudy(Study):
    trials: Trials = Trials()

    def session(self, seed: int = 0, participant: int = 1) -> Session:
        env_args = {**self.trials.env, **declaration(self.task).human_args}
        return Session(self.task, env_args, self.trials.count, seed, participant)

    def check(self) -> None:
        super().check()
        with blaming("trials.env"):
            (session := self.session()).begin_step()
        with blaming("task"):
            json.dumps(picture_as_json(session.picture()))
            session.questions()

    def played_task(self) -> Task:
        return self.session().task

    def design_keys(self) -> list[str]:
        return [f"trials.{name}" for name in ("count", "feedback", "fixation_ms", "stimulus_ms", "env")]

    def shortened(self, trials: int) -> Self:
        return self.model_copy(update={"trials": self.trials.model_copy(update={"count": trials})})


class Progress(TypedDict):
    """Stored with each row of the table, so that a session can be taken up again."""

    episodes: int  # finished so far
    actions: list[int]  # since the last row, if its episode goes on
    successes: int


class OnePersonProcedure(Procedure):
    study_class = OnePersonStudy
    script = "one_person.js"

    async def lead(self, person: Participant) -> None:
        study, store = cast(OnePersonStudy, self.running.study), self.running.store
        stored = await store.rows("SELECT * FROM trials WHERE owner = ?", person.id)
        session = await asyncio.to_thread(study.session, person.row["seed"], person.id)
        successes = _resume(session, [each["data"] for each in stored if each["finished"]])
        shown_before = sum(not each["finished"] and each["data"]["trial"] == session.rows + 1 for each in stored)
        needs_a_start = True
        while not session.finished:
            done, every = len(session.returns), study.trials.break_every
            if needs_a_start or (session.episode_is_over and every and done % every == 0):
                await person.ask("ready", done=[done, session.episodes])
            session.begin_step()
            heading = {"participant": person.id, "trial": session.rows + 1, "started": round(time.time(), 3)}
            trial_id = await store.commit(insert("trials", owner=person.id, data=json.dumps(heading)))
            connections, first_action, row = person.connections - bool(person.link), len(session.actions), None
            while not (row or session.finished):
                session.begin_step()
                step, row = session.step(*await _ask(person, session, study.trials))
                successes += step.reward > 0 if step.was_right is None else step.was_right
            actions = [] if session.episode_is_over else session.actions[first_action:]
            progress = Progress(episodes=len(session.returns), actions=actions, successes=successes)
            interruptions = shown_before + person.connections - connections - 1
            data = heading | (row or {}) | {"interruptions": interruptions, SESSION_KEY: progress}
            await store.commit(change("trials", trial_id, finished=True, data=json.dumps(plain(data))))
            needs_a_start, shown_before = False, 0
            if study.trials.feedback and step.trial_ended:
                picture, text, is_good = session.feedback(step)
                person.show(
                    "marked", picture=picture_as_json(picture), text=text, good=is_good, flashed=session.task.flashed
                )
                await asyncio.sleep(FEEDBACK_SECONDS)
        await self.running.finish({person: "completed"}, successes)


def _resume(session: Session, rows: Sequence[Row]) -> int:
    """Returns the successes so far. The rows of version 0.1.0 have no progress, and are one episode each."""
    episodes, successes = 0, 0
    actions: list[int] = []
    for row in rows:
        progress = row.get(SESSION_KEY) or Progress(
            episodes=episodes + 1, actions=[], successes=successes + row["correct"]
        )
        actions = (actions if progress["episodes"] == episodes else []) + progress["actions"]
        episodes, successes = progress["episodes"], progress["successes"]
    session.skip_to(episodes, actions, len(rows))
    return successes


async def _ask(person: Participant, session: Session, settings: Trials) -> tuple[int, dict[str, float | None]]:
    """The person's action, and its times as the browser measured them. The page gets only what is on the screen."""
    questions = session.questions()
    answer = await person.ask(
        "stimulus",
        partial(_is_response, questions),
        picture=picture_as_json(session.picture()),
        questions=[{"prompt": each.prompt, "options": list(each.options.items())} for each in questions],
        flashed=session.task.flashed,
        fixation_ms=settings.fixation_ms if session.task.flashed or not session.actions else 0,
        stimulus_ms=settings.stimulus_ms,
        progress=[len(session.returns) + 1, session.episodes],
    )
    names = ["rt", *(f"rt_{question.name}" for question in questions[1:])]
    times = dict(zip(names, answer["times"], strict=True)) | {"shown": answer.get("shown")}
    return session.action_of(answer["answers"]), times


def _is_response(questions: Sequence[Question], message: Row) -> bool:
    def is_time(value: object) -> bool:
        return isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 1e7

    answers, times = message.get("answers"), message.get("times")
    if not (isinstance(answers, list) and isinstance(times, list) and len(answers) == len(times) == len(questions)):
        return False
    in_range = all(
        type(each) is int and 0 <= each < len(asked.options) for each, asked in zip(answers, questions, strict=True)
    )
    return in_range and all(map(is_time, times)) and (message.get("shown") is None or is_time(message["shown"]))
