"""The table of Zombie Escape trials that `simulate`, `play` and `export` write."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.data.datasets import load
from cogzoo.data.episodes import Recording
from cogzoo.data.layout import Layout, PlayedStep, flags, natural_rank
from cogzoo.data.zombie_conditions import read_settings
from cogzoo.data.zombie_episodes import EPISODE, recorded_moves, recorded_roles
from cogzoo.envs import Game
from cogzoo.envs.role_choice import RoleChoice
from cogzoo.envs.zombie_escape import CONDITIONS, ZombieEscape
from cogzoo.envs.zombie_escape.conditions import PRACTICE
from cogzoo.envs.zombie_escape.replay import actions_of, replay, setting_columns
from cogzoo.envs.zombie_escape.rules import CURE_X, WINS_NEEDED
from cogzoo.envs.zombie_escape.ticks import tick_columns
from cogzoo.models.roles import LOSSES_ALLOWED, MAX_MARGIN
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row
from cogzoo.support.table import Table
from cogzoo.tasks.zombie_escape import KEY

_PRACTICE = [condition.name for condition in PRACTICE]
_MOST_LATE = 0.1  # the share of a trial's ticks in which an agent may miss its move


class ZombieEscapeLayout(Layout):
    required = ("dyad", "condition", "trial", "baiter", "success", "margin")
    optional = ("order",)
    owner = "dyad"

    def read(self, table: Table, name: str) -> dict[str, Array]:
        """Puts the rows in the order of play."""
        table.need(*self.required)
        order = _sort(table)
        columns = {
            "dyad": table.names("dyad"),
            **read_settings(table),
            "trial": _trial_numbers(table),
            "baiter": table.whole_numbers("baiter", 0, 1),
            "success": table.flags("success"),
            "margin": table.numbers("margin", -MAX_MARGIN, CURE_X),
            "order": order,
        }
        table.refuse(
            columns["success"] != (columns["margin"] <= 0), "margin", "contradicts success: 0 or less is a win"
        )
        _check_sequence(table, columns)
        return columns | {"participant": columns["dyad"].copy()}

    def responses(self, trials: pd.DataFrame) -> tuple[Array, int]:
        return trials["baiter"].to_numpy(), 2

    def response_columns(self, trials: pd.DataFrame, responses: Array) -> dict[str, Array]:
        return {"baiter": responses}

    def condition(self, trials: pd.DataFrame) -> pd.Series:
        return trials["trial"].rename("trial of the condition")

    def fitted(self, trials: pd.DataFrame) -> pd.DataFrame:
        return formal(trials).reset_index(drop=True)

    def units(self, trials: pd.DataFrame) -> Array:
        return (trials["trial"] == 1).to_numpy().cumsum() - 1

    def marks(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        marks = super().marks(trials)
        marks["practice"] |= trials["condition"].isin(_PRACTICE)
        if "actions_0" not in trials:
            return marks
        settings = [
            setting_columns(ZombieEscape(), CONDITIONS[name]) if name in CONDITIONS else {}
            for name in trials["condition"]
        ]
        for name, standard in pd.DataFrame(settings).items():  # version 1 of a study stored only the name
            marks[str(name)] = trials[name].fillna(standard) if name in trials else standard
        late = trials["agent_late_ticks"].astype(float) > _MOST_LATE * trials["ticks"]
        marks["flagged"] = late | (trials["hidden_ticks_0"] + trials["hidden_ticks_1"] > 0)
        return marks | {"stand_in": flags(trials, "stand_in"), "partner": partners(trials)}

    def leave_out_practice(self, table: Table) -> None:
        """Its analyses need those trials, and leave them out through `formal`."""

    def further_tables(self, trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {"ticks.csv": pd.concat(map(_ticks, trials.to_dict("records")))} if "actions_0" in trials else {}

    def recording(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
        if "actions_0" in trials:
            return recorded_moves(trials, env_args)
        notify("These trials hold no moves, so their choices of role are recorded, as episodes of RoleChoice.")
        return recorded_roles(trials, env_args)


def _ticks(trial: Row) -> pd.DataFrame:
    views = np.array([tick.observation for tick in replay(trial)])[:-1]
    where = {name: trial[name] for name in ("dyad", "condition", "order", "trial")}
    return pd.DataFrame(where | tick_columns(views, np.array(actions_of(trial))))


class RoleChoiceLayout(ZombieEscapeLayout):
    def row(self, game: Game, step: PlayedStep) -> Row:
        assert isinstance(game.task, RoleChoice)
        state = game.rows[0]
        condition, trial = game.task.conditions[state["condition_index"]].name, int(state["wins"] + state["losses"])
        return (
            {"dyad": step.participant, "condition": condition, "order": step.episode, "trial": trial}
            | step.info
            | step.times
        )

    def recording(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
        return recorded_roles(trials, env_args)


def _trial_numbers(table: Table) -> Array:
    numbers = table.whole_numbers("trial", 0, WINS_NEEDED + LOSSES_ALLOWED - 1)
    return numbers + 1 if numbers.min() == 0 else numbers


def _sort(table: Table) -> Array:
    """Returns each row's condition's place in its dyad's session, from 1."""
    dyads = natural_rank(table.names("dyad"))
    conditions, names = pd.factorize(read_settings(table.copy())["condition"])
    episodes = pd.factorize(dyads * len(names) + conditions)[0]
    # Without an `order` column, conditions were played in the order in which they first appear.
    starts = episodes
    if "order" in table:
        order = pd.Series(table.whole_numbers("order", 0, 10**6))
        counts_conditions = (pd.Series(_trial_numbers(table)).groupby([episodes, order]).min() == 1).all()
        starts = (
            order if counts_conditions else order.groupby(episodes).transform("min")
        )  # it may also count the trials
    places = pd.Series(starts).groupby(dyads).rank(method="dense").to_numpy(np.int64)
    rows = np.lexsort([_trial_numbers(table), episodes, places, dyads])
    table.keep(rows)
    return places[rows]


def _check_sequence(table: Table, columns: dict[str, Array]) -> None:
    trial, success = columns["trial"], columns["success"]
    goes_on = np.r_[False, np.all([columns[name][1:] == columns[name][:-1] for name in EPISODE], axis=0)]
    expected = np.where(goes_on, np.roll(trial, 1) + 1, 1)
    table.refuse(trial < expected, "trial", "comes twice in this dyad's condition")
    table.refuse(trial > expected, "trial", "follows a missing trial")
    wins = success.cumsum() - success
    wins -= np.maximum.accumulate(np.where(goes_on, 0, wins))
    late = (wins >= WINS_NEEDED) | (trial - 1 - wins >= LOSSES_ALLOWED)
    table.refuse(late, "trial", "comes after the condition's third win or tenth loss")


def read_trials(source: str | Path | pd.DataFrame) -> pd.DataFrame:
    """A table of Zombie Escape trials from a file, a folder or a DataFrame: checked, and in order of play."""
    return load(source, KEY).trials.drop(columns="participant")


def formal(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[~(trials["condition"].isin(_PRACTICE) | flags(trials, "practice"))]


def partners(trials: pd.DataFrame) -> pd.Series:
    """In each trial, the agent's name, or "human"."""
    names = pd.Series("human", trials.index, object)
    for seat in trials.columns.intersection(["player_0", "player_1"]):
        players = trials[seat].astype(str)
        names = names.mask(players.str.startswith("agent:"), players.str.removeprefix("agent:"))
    return names


def with_an_agent(trials: pd.DataFrame) -> pd.Series:
    """For each trial of an export or a window session, whether an agent ever took a seat in its dyad."""
    return (partners(trials) != "human").groupby(trials["dyad"]).transform("any")
