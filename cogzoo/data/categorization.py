"""What the tables of categorization share, and those of the colour clouds and the Gabors."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import log_softmax, softmax

from cogzoo.compiled import Array
from cogzoo.data.confidence.known_stimuli import known_experiment
from cogzoo.data.episodes import Episode, Recording, one_step_episodes
from cogzoo.data.layout import Layout, PlayedStep, drop_missed, participants, quantile_bins, response_times
from cogzoo.envs import Game, make_batch
from cogzoo.envs.categorization import CategorizationTask, ColorClouds, Gabor, decode, encode
from cogzoo.envs.categorization.stimuli import log_likelihoods
from cogzoo.models.observer import LEVELS
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row
from cogzoo.support.table import Column, Table

_CONVINCING = 15.0  # log-likelihood ratio; stimuli that match their categories reach it with a chance below e^-15
_TRIALS_AT_ONCE, _EPISODES_AT_ONCE = 2**18, 1024


class CategorizationLayout(Layout, ABC):
    @abstractmethod
    def sizes(self, trials: pd.DataFrame) -> tuple[int, int]:
        """The numbers of categories and of levels of confidence."""

    def row(self, game: Game, step: PlayedStep) -> Row:
        shown = {name: values.item() for name, values in game.task.columns(step.observation[None]).items()}
        response = {name: values.item() for name, values in game.task.action_columns(np.array([step.action])).items()}
        outcome = {name: step.info[name] for name in ("category", "correct") if name in step.info}
        return {"participant": step.participant, "trial": step.trial} | shown | response | outcome | step.times

    def responses(self, trials: pd.DataFrame) -> tuple[Array, int]:
        count, levels = self.sizes(trials)
        return encode(trials["choice"].to_numpy(), trials["confidence"].to_numpy(), levels), count * levels

    def response_columns(self, trials: pd.DataFrame, responses: Array) -> dict[str, Array]:
        return dict(zip(("choice", "confidence"), decode(responses, self.sizes(trials)[1]), strict=True))

    def replay_args(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Mapping[str, object] | None:
        return env_args

    def chances_of_being_right(self, trials: pd.DataFrame) -> Array | None:
        return np.eye(self.sizes(trials)[0])[trials["category"]] if "category" in trials else None

    def recording(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
        env_args = {**env_args, **self.declared.human_args}

        def episodes(rows: pd.DataFrame) -> Iterator[Episode]:
            env, (actions, _) = (
                make_batch(self.declared.env_id, len(rows), trials=rows, **env_args),
                self.responses(rows),
            )
            before, _ = env.reset(seed=int(rows.index[0]), options={"trial_index": np.arange(len(rows))})
            after, rewards, *_ = env.step(actions)
            return one_step_episodes(rows["participant"], before, actions, rewards, after)

        parts = (trials.iloc[first : first + _EPISODES_AT_ONCE] for first in range(0, len(trials), _EPISODES_AT_ONCE))
        return Recording(self.declared.env_id, env_args, chain.from_iterable(map(episodes, parts)))


class SourceLayout(CategorizationLayout):
    """A task of the sources, under cogzoo's names or the Confidence Database's."""

    template: ClassVar[CategorizationTask]  # with no noise
    stimulus_columns: ClassVar[str]

    @abstractmethod
    def task_for(self, trials: pd.DataFrame) -> CategorizationTask:
        """The task as these people met it. Their files hold true stimuli, so any sensory noise is the model's."""

    def read(self, table: Table, name: str) -> dict[str, Array]:
        # The Confidence Database has other names, and counts from 1.
        is_ours = "choice" in table or "response" not in table
        choice, category, first = ("choice", "category", 0) if is_ours else ("response", "stimulus", 1)
        table.need(choice, "confidence")
        if not is_ours and "category" in table and "stimulus" not in table:
            raise ValueError(
                f"{table.source} has response, which counts from 1, and category, which counts from 0. Name them "
                "response and stimulus, or choice and category."
            )
        drop_missed(table, choice, "confidence")
        columns = {"participant": participants(table, name), "confidence": table.whole_numbers("confidence", 1, LEVELS)}
        for ours, theirs in (("choice", choice), ("category", category)):
            if theirs in table:
                columns[ours] = table.whole_numbers(theirs, first, first + self.template.n_categories - 1)
                columns[ours] -= first
        columns |= self.read_stimuli(table, columns, is_ours)
        if "category" in columns:
            self._check_categories(table, columns)
        elif "has_category" in table:
            columns["has_category"] = table.flags("has_category")
        return columns | response_times(table)

    def read_stimuli(self, table: Table, responses: dict[str, Array], is_ours: bool) -> dict[str, Array]:
        return self.template.read_columns(table)

    def _check_categories(self, table: Table, columns: dict[str, Array]) -> None:
        """Stimuli with another origin, sign or unit predict their true categories worse than chance does."""
        codes, people = pd.factorize(columns["participant"])
        evidence = np.zeros(len(people))
        for first in range(0, len(table), _TRIALS_AT_ONCE):
            rows = slice(first, first + _TRIALS_AT_ONCE)
            shown = self.template.stimuli({name: values[rows] for name, values in columns.items()})
            posterior = log_softmax(log_likelihoods(self.template.cells, *shown), axis=1)
            of_truth = np.take_along_axis(posterior, columns["category"][rows, None], 1)[:, 0]
            evidence += np.bincount(codes[rows], of_truth + np.log(self.template.n_categories), len(people))
        if min(evidence.min(), evidence.sum()) < -_CONVINCING:
            raise ValueError(
                f"{table.source}: the stimuli contradict the true categories, most for participant "
                f"{people[evidence.argmin()]}. Check the origin, sign and unit of {self.stimulus_columns}."
            )

    def sizes(self, trials: pd.DataFrame) -> tuple[int, int]:
        return self.template.n_categories, LEVELS

    def chances_of_being_right(self, trials: pd.DataFrame) -> Array | None:
        if "category" in trials:
            return super().chances_of_being_right(trials)
        return softmax(log_likelihoods(self.template.cells, *self.template.stimuli(trials)), axis=1)


class ColorCloudsLayout(SourceLayout):
    required = ("configuration", "x", "y", "confidence")
    optional = ("category",)
    template = ColorClouds()
    stimulus_columns = "x and y, which are in pixels from the centre, with y upwards"

    def task_for(self, trials: pd.DataFrame) -> CategorizationTask:
        return ColorClouds(configuration=sorted(set(trials["configuration"].tolist())))

    def condition(self, trials: pd.DataFrame) -> pd.Series:
        return quantile_bins(trials["x"], 9)


class GaborLayout(SourceLayout):
    required = ("difficulty", "orientation", "confidence")
    optional = ("category", "task")
    template = Gabor(sensory_noise=False)
    stimulus_columns = "orientation, which is in degrees clockwise from horizontal, and the column task"

    def task_for(self, trials: pd.DataFrame) -> CategorizationTask:
        return self.template

    def claims(self, table: Table) -> bool:
        if known_experiment(table):
            return False
        if "choice" in table or not super().claims(table):
            return super().claims(table)
        # Under the Confidence Database's names, Difficulty is one of our contrasts only in Adler and Ma's two tasks.
        if "task" not in table or not {word.upper() for word in table.copy().column("task").words} <= {"A", "B"}:
            return False
        return "orientation" not in table or len(table.copy().column("orientation").words) >= min(len(table) / 4, 20)

    def condition(self, trials: pd.DataFrame) -> pd.Series:
        return quantile_bins(trials["orientation"], 9)

    def read_stimuli(self, table: Table, responses: dict[str, Array], is_ours: bool) -> dict[str, Array]:
        table.need("difficulty", "orientation")
        if known_experiment(table):
            raise ValueError(f"{table.source} has other stimuli than the Gabor task's contrasts. Leave out --task.")
        if not is_ours and "task" in table and "adler_2018_expt2" not in table.source.lower():
            notify(
                f"{table.source} is read as Adler and Ma's Gabor task, with their contrasts and categories. For a "
                "task of your own, give --task categorization."
            )
        if "task" not in table:
            self._add_task_b(table, responses.get("category"), is_ours)
        columns = super().read_stimuli(table, responses, is_ours)
        sizes = np.abs(columns["orientation"][:100_000])
        if len(sizes) >= 50 and (np.median(sizes) > 30 or 0 < sizes.max() < 1):
            raise ValueError(
                f"{table.source}: its orientations contradict the categories, whose SDs are 3 to 12 degrees around "
                f"horizontal. Check the origin and unit of {self.stimulus_columns}."
            )
        return columns

    def _add_task_b(self, table: Table, category: Array | None, is_ours: bool) -> None:
        if not is_ours:
            raise ValueError(
                f"{table.source} has no column task, so it is not known to use the stimuli of Adler and Ma's "
                "experiment 2. In their experiment 3 the difficulties are other contrasts, and in Denison et al.'s "
                "they are cues. If difficulty 1 to 6 here are the contrasts of "
                "cogzoo's Gabor task, add a column task, of A or B."
            )
        if category is None or not self._is_all_task_b(table.numbers("orientation", -360, 360), category):
            raise ValueError(
                f"{table.source} has no column task, and its stimuli are not task B's alone. Add one, of A or B."
            )
        table.columns.append(Column.of("task", ["B"]).rows(np.zeros(len(table), np.uint8)))

    def _is_all_task_b(self, orientation: Array, category: Array) -> bool:
        """Whether that explains the stimuli better than a mixture with a quarter of task A does."""
        count = len(category)
        a, b = (
            log_likelihoods(self.template.cells, np.full(count, cell), orientation, np.zeros((count, 0)))[
                np.arange(count), category
            ]
            for cell in (0, 6)
        )
        return bool(b.sum() > np.logaddexp(a + np.log(0.25), b + np.log(0.75)).sum())
