"""One participant's episodes, a step at a time: for the window, the browser and simulated participants alike."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from cogzoo.agents import Agent, Transition
from cogzoo.agents.base import NO_ANSWER
from cogzoo.agents.loop import agent_seeds
from cogzoo.agents.views import adapt, views_of
from cogzoo.data.layout import PlayedStep, layout_of
from cogzoo.envs import Question, SingleEnv
from cogzoo.envs.actions import read_indices
from cogzoo.envs.picture import Picture
from cogzoo.randomness import derive_seeds
from cogzoo.registry import declaration, game_of
from cogzoo.support.rows import Row, plain


class Session:
    def __init__(
        self, env_id: str, env_args: Mapping[str, object], episodes: int, seed: int, participant: str | int = 1
    ) -> None:
        self.env, self.layout = SingleEnv(game_of(env_id), None, **env_args), layout_of(declaration(env_id))
        self.game, self.task, self.participant, self.episodes = self.env.game, self.env.task, participant, episodes
        if self.game.image_size:
            raise ValueError('People see the picture itself, so leave out observation="pixels".')
        if self.game.seats > 1:
            raise ValueError(f"{env_id} has {self.game.seats} seats, so it needs a `window` and a `study` of its own.")
        self._seeds, self._options = derive_seeds(seed, "evaluation", 1), self.game.session_options(episodes, seed)
        self.returns: list[float] = []  # of the finished episodes
        self.rows = 0  # that the table has so far
        self.actions: list[int] = []  # of this episode
        self._steps: list[tuple[list[float], int, float]] = []  # since the last row
        self.episode_is_over, self._return, self._seconds = True, 0.0, 0.0
        self.earlier_episodes = 0  # that the table has from other sessions of this participant's
        self._setup: Row | None = None

    @classmethod
    def of_a_person(
        cls, env_id: str, env_args: Mapping[str, object], episodes: int, seed: int, participant: str | int = 1
    ) -> Self:
        """Each row gets the column `replay`, from which agents can meet the same episodes."""
        declared = declaration(env_id)
        session = cls(env_id, {**env_args, **declared.human_args}, episodes, seed, participant)
        settings = {name: value for name, value in env_args.items() if name != "trials"}
        session._setup = {"env_id": declared.env_id, "env_args": plain(settings), "episodes": episodes}
        session._setup["seed"] = None if "trials" in env_args else seed  # a list of trials is in the table itself
        return session

    @property
    def finished(self) -> bool:
        return len(self.returns) == self.episodes

    def begin_step(self) -> None:
        """Start the next episode if the last one is over. Until then, the picture shows how that one ended."""
        if self.episode_is_over:
            index = len(self.returns)
            options = {name: values[index] for name, values in self._options.items()}
            self.observation, _ = self.env.reset(seed=None if index else int(self._seeds[0]), options=options)
            self.episode_is_over, self.actions, self._return = False, [], 0.0

    def picture(self) -> Picture:
        self._shown = self.game.picture(0)
        return self._shown

    def questions(self) -> list[Question]:
        questions = self.task.questions(self.observation)
        if (count := np.prod([len(question.options) for question in questions])) != self.task.n_actions:
            raise ValueError(f"The questions of {self.task} allow {count} actions, and it has {self.task.n_actions}.")
        return questions

    def action_of(self, answers: Sequence[int]) -> int:
        """From the index of the option that was chosen in each question."""
        return int(np.ravel_multi_index(tuple(answers), [len(question.options) for question in self.questions()]))

    def step(self, action: int, times: Mapping[str, float | None]) -> tuple[PlayedStep, Row | None]:
        """What happened, and the row that the table gets for it, if any."""
        before, episode = self.observation, len(self.returns) + 1
        self.observation, reward, self.episode_is_over, _, info = self.env.step(action)
        self.actions.append(action)
        self._steps.append((before.tolist(), int(action), reward))
        self._return += reward
        self._seconds += times.get("rt") or 0.0
        if self.episode_is_over:
            self.returns.append(self._return)
        trial_ended, seconds = info.pop("trial_ended", False), round(self._seconds, 4)
        seen, actions, rewards = map(list, zip(*self._steps, strict=True))
        steps = {"observations": [*seen, self.observation.tolist()], "actions": actions, "rewards": rewards}
        played = PlayedStep(
            self.participant,
            self.earlier_episodes + episode,
            self.rows + 1,
            before,
            action,
            reward,
            trial_ended,
            info,
            dict(times),
            seconds,
            steps,
        )
        if row := self.layout.row(self.game, played):
            self.rows, self._seconds, self._steps = self.rows + 1, 0.0, []
            if self._setup:
                row["replay"] = json.dumps(self._setup | {"episode": episode, "actions": actions})
        return played, row

    def feedback(self, step: PlayedStep) -> Feedback:
        """What a person sees after a trial."""
        picture, right = self.game.feedback_picture(0) or self._shown, step.was_right
        if self.task.flashed:
            picture = picture.text_only()
        if right is not None:
            return Feedback(picture, "Right" if right else "Wrong", right)
        if self.episode_is_over:
            return Feedback(picture, f"This round earned {self._return:.3g}", self._return > 0)
        return Feedback(picture, f"That earned {step.reward:.3g}", step.reward > 0)

    def skip_to(self, finished_episodes: int, actions: Sequence[int], rows: int) -> None:
        """Take up an interrupted session. Episodes do not depend on earlier play, so only the last one is replayed."""
        while len(self.returns) < min(finished_episodes, self.episodes):
            self.begin_step()
            self.episode_is_over = True
            self.returns.append(np.nan)
        for action in actions:
            self.begin_step()
            self.step(action, {})
        self.rows = rows

    def played_by(self, agent: Agent) -> Iterator[Row | None]:
        """Have an agent play in a person's place. Yields each step's row."""
        adapt([agent], self.game)
        agent.reset(agent_seeds(self._seeds, seat=0))
        while not self.finished:
            self.begin_step()
            (view,) = views_of([agent], self.game, self.observation[None])
            actions = agent.act(view)
            if agent.may_abstain and actions[0] == NO_ANSWER:
                raise ValueError("A reply named no action, and a session needs them all. `cogzoo eval` counts those.")
            actions = read_indices(f"The actions of {type(agent).__name__}", actions, (1,), self.task.n_actions)
            played, row = self.step(int(actions[0]), {})
            (next_view,) = views_of([agent], self.game, self.observation[None])
            ends = np.array([played.trial_ended]), np.array([self.episode_is_over])
            agent.update(Transition(view, actions, np.array([played.reward]), next_view, *ends))
            yield row


class Feedback(NamedTuple):
    picture: Picture
    text: str
    is_good: bool
