"""`cogzoo play`: a person in a window, in any task. Each trial is on the disk as soon as it ends."""

import csv
import os
import string
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from cogzoo.agents import Agent, play
from cogzoo.agents.loop import seat
from cogzoo.compiled import Array
from cogzoo.envs import BatchEnv, make_batch
from cogzoo.envs.categorization import Categorization, Gabor, encode
from cogzoo.envs.role_choice import RoleChoice
from cogzoo.envs.sampling import AIASSampling
from cogzoo.envs.urn import Urn
from cogzoo.envs.zombie_escape import STAY, rules
from cogzoo.randomness import derive_seeds
from cogzoo.study import sitting
from cogzoo.study.match import Match
from cogzoo.study.window import Closed, Window
from cogzoo.support.files import as_text
from cogzoo.support.rows import Row, plain

FIXATION, GABOR_TIME, FEEDBACK = 0.5, 0.05, 0.9  # seconds
_ONE_PLAYER = (("f", "left"), ("j", "right"))
_TWO_PLAYERS = ((("f",), ("j",)), (("left",), ("right",)))


@contextmanager
def _table(path: Path) -> Iterator[Callable[[Row], None]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)

        def save(row: Row) -> None:
            writer.writerows([list(row)] * (file.tell() == 0) + [[as_text(value) for value in row.values()]])
            file.flush()
            os.fsync(file.fileno())

        try:
            yield save
        finally:
            if file.tell() == 0:
                path.unlink()


def play_zombie_escape(match: Match, partner: str, name: str, trials: int | None, out: Path) -> list[Row]:
    """`match` has an agent in one seat, or none for two people at one keyboard."""
    window, game = Window((rules.WIDTH, rules.HEIGHT)), match.env.game
    two = not match.agents
    labels = ("F / J", "arrows") if two else ("partner", "self") if 0 in match.agents else ("self", "partner")
    keys = "Red: F and J.  Blue: the arrows." if two else "F or left arrow: left.  J or right arrow: right."
    players = {f"player_{at}": f"agent:{partner}" if at in match.agents else f"human:{name}" for at in range(2)}

    def picture() -> Any:
        return game.draw(0, labels, f"Environment: {match.order + 1} out of {len(match.conditions)}")  # type: ignore[call-arg]

    def action(at: int) -> int:
        if at in match.agents:
            return match.agent_action(at)
        left, right = _TWO_PLAYERS[at] if two else _ONE_PLAYER
        return STAY + window.held(right) - window.held(left)

    with _table(out) as save, suppress(Closed):
        while not match.finished and match.played != trials:
            if match.trial == 1:
                speeds = [
                    f"{label}: {speed * rules.TICKS_PER_SECOND:.0f} px/s"
                    for label, speed in zip(labels, match.game["speed"], strict=True)
                ]
                aim = "Either of you reaching the green line wins. The zombie chases whoever is nearer."
                window.show(window.page("A new environment", *speeds, "", aim), "Space: start.  Escape: stop.")
                window.wait_for(["space"])
            for count in "321":
                window.show(picture(), keys, count)
                window.wait_for(seconds=1)
            record, due = None, time.perf_counter()
            while not record:
                window.show(last := picture(), keys)
                due = max(due + 1 / rules.TICKS_PER_SECOND, time.perf_counter() + 0.002)
                window.wait_for(seconds=due - time.perf_counter())
                record = match.step((action(0), action(1)))
            save({"dyad": name, **players, **record})
            window.show(last, keys, "Success!" if record["success"] else "Caught")
            window.wait_for(seconds=1.5)
    window.close()
    return [{"player": name, "partner": partner, "trials": match.played, "successes": match.successes}]


class Person(Agent):
    """Whoever is at the keyboard. Unlike other agents it is shown the picture, not the observation."""

    def __init__(self, env: BatchEnv, window: Window) -> None:
        super().__init__(env.task)
        self.game, self.window = env.game, window
        self.times: dict[str, float] = {}

    def act(self, observations: Array) -> Array:
        keys, help_line = self._keys()
        window, picture, flashed = self.window, self.game.draw(0), isinstance(self.task, Gabor)
        if flashed:
            window.show(window.page("+", colour="#808080"), help_line)
            window.wait_for(seconds=FIXATION)
        window.presses()
        window.show(picture, help_line)
        start, self.times, key = time.perf_counter(), {}, None
        if flashed:
            key = window.wait_for(keys, GABOR_TIME)
            window.show(picture := window.page(colour="#808080"), help_line)
            self.times["shown"] = round(time.perf_counter() - start, 4)
        choice = keys.index(key or window.wait_for(keys) or "")
        self.times["rt"] = round(time.perf_counter() - start, 4)
        if not isinstance(self.task, Categorization):
            return np.array([choice])
        window.show(picture, "How sure are you?  1 (not at all) to 4 (very)")
        confidence = int(window.wait_for(list("1234")) or 1)
        self.times["rt_confidence"] = round(time.perf_counter() - start - self.times["rt"], 4)
        return np.array([encode(choice, confidence)])

    def _keys(self) -> tuple[list[str], str]:
        """The key for each choice, and a line that explains them."""
        if isinstance(self.task, (Categorization, Urn)):
            choices = sitting.choices(self.game)
            return list(choices), "    ".join(f"{key.upper()}: {name}" for key, name in choices.items())
        if isinstance(self.task, RoleChoice):
            return ["up", "down"], "Who baits?  Up arrow: the top player.  Down arrow: the bottom player."
        keys = list((string.digits[1:] + string.ascii_lowercase)[: self.task.n_actions])
        if isinstance(self.task, AIASSampling):
            more = f" (a is 10, up to {keys[-2]})" * (len(keys) > 10)
            return [
                *keys[:-1],
                "space",
            ], f"A category's number{more}: sample it for {self.task.cost:g}.  Space: stop and choose."
        return keys, f"Press {keys[0]} to {keys[-1]} for an action."


def play_alone(
    env_id: str, env_args: dict[str, Any], rivals: Sequence[str], name: str, episodes: int, seed: int, out: Path
) -> list[Row]:
    """The person's score, and that of each rival on the same episodes."""
    env = make_batch(env_id, 1, **sitting.for_a_person(env_id, env_args))
    theirs = make_batch(env_id, 1, **env_args)
    seats, seeds = [seat(theirs, [rival]) for rival in rivals], derive_seeds(seed, "evaluation", 1)
    design = env.game.balanced_options(episodes, seed)

    def options(episode: Array) -> dict[str, Array]:
        return {option: values[episode] for option, values in design.items()}

    env.reset()
    window = Window(env.game.draw(0).get_size())
    person, total = Person(env, window), 0.0
    returns: list[float] = []
    with _table(out) as save, suppress(Closed):
        window.show(
            window.page(f"{env_id}: {episodes} rounds", "The keys are shown below."), "Space: start.  Escape: stop."
        )
        window.wait_for(["space"])
        started, count = time.perf_counter(), 0
        for step in play(env, [person], seeds, episodes, options):
            total += step.rewards[0]
            if step.info:
                info = {field: plain(step.info[field][0]) for field in env.game.result_names[1:]}
                count += 1
                if isinstance(env.task, (Categorization, Urn)):
                    info = (
                        sitting.trial_row(env.task, step.observations[0, 0], int(step.actions[0, 0]), info)
                        | person.times
                    )
                else:
                    info["rt"] = round(time.perf_counter() - started, 4)
                where = (
                    _role_trial(env, name)
                    if isinstance(env.task, RoleChoice)
                    else {"participant": name, "trial": count}
                )
                save(where | info)
                if env.game.rows["over"][0]:
                    returns, total = [*returns, total], 0.0
                won = info.get("correct", info.get("success"))
                window.show(env.game.draw(0), "" if won is None else "Right!" if won else "Not this time")
                window.wait_for(seconds=FEEDBACK)
                started = time.perf_counter()
    rows = [{"player": name, "episodes": len(returns), "score": float(sum(returns))}]
    for rival, agents in zip(rivals, seats, strict=True) if returns else ():
        score = sum(step.rewards[0] for step in play(theirs, agents, seeds, len(returns), options))
        rows.append({"player": rival, "episodes": len(returns), "score": float(score)})
    with suppress(Closed):
        if len(returns) == episodes:
            window.show(
                window.page(*(f"{row['player']}: {row['score']:.2f}" for row in rows)),
                "Scores on the same rounds.  Space: finish.",
            )
            window.wait_for(["space"])
    window.close()
    return rows


def _role_trial(env: BatchEnv, name: str) -> Row:
    game = env.game.rows[0]
    condition = env.task.conditions[game["condition_index"]].name  # type: ignore[attr-defined]
    return {"dyad": name, "condition": condition, "trial": int(game["wins"] + game["losses"])}
