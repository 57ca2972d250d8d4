"""The table of urn trials."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.data.episodes import Recording, one_step_episodes
from cogzoo.data.layout import Layout, PlayedStep, drop_missed, numbered_columns, participants, response_times
from cogzoo.envs import Game
from cogzoo.envs.urn import Urn
from cogzoo.envs.urn.rules import COLOURS
from cogzoo.envs.urn.task import Evidence
from cogzoo.models.urn import K_RANGE, MAX_OTHERS, MAX_SAMPLE_SIZE
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row
from cogzoo.support.table import Table

_SETTINGS = ["sample_size", "k_red", "k_conf"]


class UrnLayout(Layout):
    required = ("own_red", "choice")
    optional = ("sample_size", "k_red", "k_conf", "chose_red_1", "confident_1")

    def row(self, game: Game, step: PlayedStep) -> Row:
        shown = {name: values.item() for name, values in game.task.columns(step.observation[None]).items()}
        outcome = {
            "choice": COLOURS[step.action],
            "marble": COLOURS[step.info["marble"]],
            "correct": step.info["correct"],
        }
        return {"participant": step.participant, "trial": step.trial} | shown | outcome | step.times

    def read(self, table: Table, name: str) -> dict[str, Array]:
        table.need(*self.required)
        drop_missed(table, "choice")
        settings = {setting: np.full(len(table), getattr(Urn, setting)) for setting in _SETTINGS}
        for setting in [each for each in settings if each in table]:
            is_size = setting == "sample_size"
            values = table.whole_numbers(setting, 1, MAX_SAMPLE_SIZE) if is_size else table.numbers(setting, *K_RANGE)
            table.refuse(values != values[0], setting, "differs from the first row's")
            settings[setting] = values
        columns = {"participant": participants(table, name), "sample_size": settings.pop("sample_size")}
        columns |= {"own_red": table.whole_numbers("own_red", 0, columns["sample_size"][0]), **settings}
        others = numbered_columns(table, ["chose_red_{}", "confident_{}"], 1, table.flags)
        if len(others) > 2 * MAX_OTHERS:
            raise ValueError(f"{table.source} has more than {MAX_OTHERS} others.")
        like_an_other = r"\d.*(chose|confident)|(chose|confident).*\d" if others else r"\d"
        if unread := [each.name for each in table.unread() if re.search(like_an_other, each.name, re.IGNORECASE)]:
            notify(
                f"{table.source} is read as having {len(others) // 2} other(s). If {unread[0]} is about one, name "
                "their columns chose_red_1, confident_1 and so on."
            )
        # Words only: with numbers, 1 could mean red or green.
        return columns | others | {"choice": table.among("choice", COLOURS)} | response_times(table)

    def responses(self, trials: pd.DataFrame) -> tuple[Array, int]:
        return trials["choice"].to_numpy(), len(COLOURS)

    def response_columns(self, trials: pd.DataFrame, responses: Array) -> dict[str, Array]:
        return {"choice": responses}

    def condition(self, trials: pd.DataFrame) -> pd.Series:
        return trials["own_red"]

    def replay_args(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Mapping[str, object]:
        if trials[_SETTINGS].nunique().max() > 1:
            raise ValueError(
                "These trials have different settings of the urn. Take each kind on its own, with --where."
            )
        return {name: trials[name].iloc[0].item() for name in _SETTINGS} | dict(env_args)

    def chances_of_being_right(self, trials: pd.DataFrame) -> Array:
        if (marbles := _marbles(trials)) is not None:
            return marbles[:, None] == np.array(COLOURS)
        p_red = Urn.from_arguments(self.replay_args(trials, {})).observer().p_red(*evidence(trials))
        return np.column_stack([p_red, 1 - p_red])

    def recording(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
        if (marbles := _marbles(trials)) is None:
            raise ValueError("An episode needs its reward, so every trial needs the column marble, of red or green.")
        checks.known("argument of people's urn trials", env_args, [])
        shown, choices = evidence(trials), trials["choice"].to_numpy()
        settings = {**self.replay_args(trials, {}), "n_others": shown.chose_red.shape[1]}
        seen, rewards = Urn.from_arguments(settings).observations(shown), 1.0 * (marbles == np.take(COLOURS, choices))
        return Recording(
            self.declared.env_id, settings, one_step_episodes(trials["participant"], seen, choices, rewards, seen)
        )


def _marbles(trials: pd.DataFrame) -> Array | None:
    marbles = trials["marble"].astype(str).str.strip().str.lower() if "marble" in trials else None
    return marbles.to_numpy(object) if marbles is not None and marbles.isin(COLOURS).all() else None


def evidence(trials: pd.DataFrame) -> Evidence:
    chose_red, confident = (
        trials.filter(regex=rf"^{name}_\d+$").dropna(axis=1, how="all") for name in ("chose_red", "confident")
    )
    if chose_red.isna().any(axis=None):
        raise ValueError("the number of others differs between this participant's trials")
    return Evidence(trials["own_red"].to_numpy(), chose_red.to_numpy(bool), confident.to_numpy(bool))
