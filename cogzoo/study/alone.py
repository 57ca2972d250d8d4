"""One person's way through the colour-cloud, Gabor or urn task on the server."""

import asyncio
import json
import time
from functools import partial
from typing import TYPE_CHECKING, Any

from cogzoo.envs.categorization import Categorization, encode
from cogzoo.randomness import derive_seeds
from cogzoo.study import sitting
from cogzoo.study.participant import Participant
from cogzoo.study.store import change, insert
from cogzoo.support.rows import Row

if TYPE_CHECKING:
    from cogzoo.study.guide import Guide

FEEDBACK_SECONDS = 0.8
_TIMES = ("rt", "rt_confidence", "shown")  # in seconds, measured in the browser


async def run_alone(guide: "Guide", person: Participant) -> None:
    settings, store = guide.study.trials, guide.store
    env = sitting.make_sitting(guide.study.task, settings.env)
    stored = await store.rows("SELECT * FROM trials WHERE owner = ?", person.id)
    done = [each["data"] for each in stored if each["finished"]]
    correct, rates = sum(each["correct"] for each in done), isinstance(env.task, Categorization)
    seeds = derive_seeds(person.row["seed"], "evaluation", settings.count)
    shown_before = sum(not each["finished"] and each["data"]["trial"] == len(done) + 1 for each in stored)
    for index in range(len(done), settings.count):
        if index == len(done) or (settings.break_every and index % settings.break_every == 0):
            await person.ask("ready", done=[index, settings.count])
        options = {"trial_index": index % len(env.game.recorded)} if "trials" in settings.env else None  # type: ignore[attr-defined]
        observation, _ = env.reset(seed=int(seeds[index]), options=options)
        heading = {"participant": person.id, "trial": index + 1, "started": round(time.time(), 3)}
        trial_id = await store.commit(insert("trials", owner=person.id, data=json.dumps(heading)))
        choices, connections = sitting.choices(env.game), person.connections - bool(person.link)
        answer = await person.ask(
            "stimulus",
            partial(_is_response, len(choices), rates),
            task=guide.study.task,
            stimulus=sitting.stimulus(env.game),
            choices=list(choices.items()),
            rates=rates,
            fixation_ms=settings.fixation_ms,
            stimulus_ms=settings.stimulus_ms,
            progress=[index + 1, settings.count],
        )
        action = encode(answer["choice"], answer["confidence"]) if rates else answer["choice"]
        info = env.step(action)[4]
        row = (
            heading
            | sitting.trial_row(env.task, observation, action, info)
            | {name: answer.get(name) for name in _TIMES}
        )
        row["interruptions"], shown_before = shown_before + person.connections - connections - 1, 0
        await store.commit(change("trials", trial_id, finished=True, data=json.dumps(row)))
        correct += info["correct"]
        if settings.feedback:
            person.show("marked", correct=info["correct"], played=index + 1)
            await asyncio.sleep(FEEDBACK_SECONDS)
    await guide.finish({person: "completed"}, correct, 0)


def _is_response(n_choices: int, rates: bool, message: Row) -> bool:
    def is_time(value: Any) -> bool:
        return type(value) in (int, float) and 0 <= value < 1e7

    chosen = type(message.get("choice")) is int and 0 <= message["choice"] < n_choices
    rated = not rates or (type(message.get("confidence")) is int and 1 <= message["confidence"] <= 4)
    return (
        chosen
        and rated
        and is_time(message.get("rt"))
        and all(message.get(name) is None or is_time(message[name]) for name in _TIMES)
    )
