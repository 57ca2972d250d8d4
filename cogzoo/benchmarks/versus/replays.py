"""Agents in the very episodes of a session, which its column `replay` holds. This serves any one-person task."""

import json
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cogzoo.agents import Agent, Transition, make_agent
from cogzoo.agents.loop import Step, play
from cogzoo.agents.views import adapt
from cogzoo.compiled import Array
from cogzoo.envs import Task, make_batch
from cogzoo.randomness import derive_seeds
from cogzoo.support.rows import Row

_EPISODE = ["participant", "seed", "episode"]


def read_replays(trials: pd.DataFrame) -> pd.DataFrame:
    try:
        replays = pd.DataFrame([json.loads(each) for each in trials["replay"]], trials.index, dtype=object)
        replays["settings"] = [json.dumps(each) for each in replays[["env_id", "env_args", "episodes"]].values.tolist()]
        return replays[["settings", "env_id", "env_args", "episodes", "seed", "episode", "actions"]]
    except ValueError, KeyError, TypeError:
        raise ValueError("The column replay is damaged. Export the study again, or remove that column.") from None


class Sessions:
    """Those with the same settings, one to a row of a batch."""

    def __init__(self, trials: pd.DataFrame, replays: pd.DataFrame, env_args: Mapping[str, object]) -> None:
        first, table = replays.iloc[0], replays.assign(participant=trials["participant"])
        self.env_id, self.env_args, self.episodes = (
            first["env_id"],
            first["env_args"] | dict(env_args),
            first["episodes"],
        )
        self.sessions = list(dict.fromkeys(zip(table["participant"], table["seed"], strict=True)))
        self.actions: dict[tuple[str, int, int], list[int]] = {}
        for *episode, actions in table[[*_EPISODE, "actions"]].itertuples(index=False):
            self.actions.setdefault(tuple(episode), []).extend(actions)
        self.episode_of = pd.MultiIndex.from_frame(table[_EPISODE])

    def people(self) -> pd.DataFrame:
        """A row for each episode that was played to its end."""
        scores = self._play("random", self.sessions, follow=True)
        lengths = [len(self.actions.get(episode, [])) for episode in scores.index]
        return scores[scores["steps"] == lengths].drop(columns="agreement")

    def agent(self, specs: Mapping[str, str]) -> pd.DataFrame:
        """`specs` names the agent that meets each participant's episodes."""
        parts = []
        for spec in dict.fromkeys(specs[who] for who, _ in self.sessions):
            sessions = [each for each in self.sessions if specs[each[0]] == spec]
            agreement = self._play(spec, sessions, follow=True)["agreement"]
            parts.append(self._play(spec, sessions, follow=False).assign(agreement=agreement))
        return pd.concat(parts)

    def _play(self, spec: str, sessions: list[tuple[str, int]], follow: bool) -> pd.DataFrame:
        env = make_batch(self.env_id, len(sessions), **self.env_args)
        seeds = np.concatenate([derive_seeds(seed, "evaluation", 1) for _, seed in sessions])
        designs = [env.game.session_options(self.episodes, seed) for _, seed in sessions]
        options = {name: np.array([design[name] for design in designs]) for name in designs[0]}
        episodes = [(*session, episode + 1) for session in sessions for episode in range(self.episodes)]
        agent = make_agent(spec, env.task)
        adapt([agent], env.game)
        shadow = _Shadow(
            agent, [[self.actions.get((*each, n + 1), []) for n in range(self.episodes)] for each in sessions]
        )

        def options_of(episode: Array) -> dict[str, Array]:
            return {name: values[np.arange(len(sessions)), episode] for name, values in options.items()}

        steps = play(env, [shadow if follow else agent], seeds, self.episodes, options_of)
        totals = _totals(steps, env.task, (len(sessions), self.episodes), shadow if follow else None)
        return pd.DataFrame(totals, pd.MultiIndex.from_tuples(episodes, names=_EPISODE))


class _Shadow(Agent):
    """Takes the people's actions, and notes those that the agent would have taken after the same history."""

    adapts = False

    def __init__(self, agent: Agent, scripts: list[list[list[int]]]) -> None:
        super().__init__(agent.task)
        self.agent, self.scripts, self.image_size = agent, scripts, agent.image_size

    def reset(self, seeds: ArrayLike) -> None:
        super().reset(seeds)
        self.agent.reset(seeds)
        self.episode, self.step = np.zeros((2, len(self.scripts)), np.int64)

    def act(self, observations: Array) -> Array:
        self.wanted = np.asarray(self.agent.act(observations))
        actions = (self.uniform() * self.task.n_actions).astype(np.int64)  # in episodes that the person did not play
        for row, (script, episode, step) in enumerate(zip(self.scripts, self.episode, self.step, strict=True)):
            if episode < len(script) and step < len(script[episode]):
                actions[row] = script[episode][step]
        return actions

    def update(self, transition: Transition) -> None:
        self.agent.update(transition)
        self.episode, self.step = self.episode + transition.episode_ended, (self.step + 1) * ~transition.episode_ended


def _totals(steps: Iterable[Step], task: Task, shape: tuple[int, int], shadow: _Shadow | None) -> Row:
    sums: dict[str, Array] = {}
    for step in steps:
        choice, *ratings = task.action_columns(step.actions[:, 0]).values()
        ended = step.info.get("trial_ended", np.zeros(len(choice), bool))
        values = {"steps": np.ones(len(choice)), "return": step.rewards, "trials": ended, "unanswered": step.unanswered}
        if "correct" in step.info:
            values["accuracy"] = ended & step.info["correct"]
        if ratings:
            values["confidence"] = ratings[0]
        if shadow:
            wanted = next(iter(task.action_columns(shadow.wanted).values()))
            values["agreement"] = np.where(shadow.wanted < 0, np.nan, wanted == choice)
        rows = np.flatnonzero(step.counted)
        for name, value in values.items():
            sums.setdefault(name, np.zeros(shape))[rows, step.episode[rows]] += value[rows]
    counts = {"accuracy": sums.pop("trials"), "confidence": sums["steps"], "agreement": sums["steps"]}
    unanswered = sums.pop("unanswered") > 0
    return {name: np.where(unanswered, np.nan, total / counts.get(name, 1)).ravel() for name, total in sums.items()}
