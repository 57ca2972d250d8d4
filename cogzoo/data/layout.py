"""How a task's trials are laid out as a table, for reading and for writing."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from cogzoo.compiled import Array
from cogzoo.data.episodes import Episode, Recording
from cogzoo.data.reading import Reading
from cogzoo.envs import Game, make_batch
from cogzoo.registry import Declaration, resolve
from cogzoo.support.notices import notify
from cogzoo.support.rows import Row
from cogzoo.support.table import Table, simplified

PARTICIPANT_COLUMNS = [
    *(
        word + ending
        for word in ("participant", "subject", "subj", "sub", "observer")
        for ending in ("", "_id", "_idx", "_no", "_nr", "_number", "_num", "_code")
    ),
    "prolific_pid",
]
TIME_COLUMNS = ("rt", "rt_dec", "rt_decconf")
_LIKE_A_TIME = re.compile(r"rt(ms|s|sec|secs|seconds)|(response|reaction)time.*")


class PlayedStep(NamedTuple):
    """One step of a person's session."""

    participant: str | int
    episode: int  # from 1
    trial: int  # the table's row, from 1
    observation: Array
    action: int
    reward: float
    trial_ended: bool
    info: Row  # of the trial that ended
    times: dict[str, float | None]  # of this step, in seconds: `rt` and any others that were measured
    trial_seconds: float  # the response times since the last row, summed
    steps: Row  # since the last row: lists of the `observations`, which end with the next one, `actions` and `rewards`

    @property
    def was_right(self) -> bool | None:
        """For a finished trial, in a task whose `info` says."""
        return self.info.get("correct", self.info.get("success"))


class Layout:
    """The base of every layout. This one cannot be read back.

    Attributes:
        required: The columns by which a table is known as this task's.
        optional: Further columns that it reads. One that is misspelt is an error, not an absent column.
        owner: The column that names whose trial a row is.
        takes_options: Whether a `Reading` can describe its task. It gets the tables that no other layout claims.
    """

    required: ClassVar[Sequence[str]] = ()
    optional: ClassVar[Sequence[str]] = ()
    owner: ClassVar[str] = "participant"
    takes_options: ClassVar[bool] = False

    def __init__(self, declared: Declaration) -> None:
        self.declared, self.reading = declared, Reading()

    def claims(self, table: Table) -> bool:
        """Whether the table has this task's columns, perhaps misspelt."""
        return all(name in table or any(nearly(each.name, name) for each in table.columns) for name in self.required)

    def row(self, game: Game, step: PlayedStep) -> Row | None:
        """What to keep of a step that was just played, if anything."""
        raise NotImplementedError

    def read(self, table: Table, name: str) -> dict[str, Array]:
        """The checked columns, with `participant`. Rows may be dropped, with a notice. `name` is the file's."""
        raise ValueError(f"No model is fitted to trials of {self.declared.key}.")

    def responses(self, trials: pd.DataFrame) -> tuple[Array, int]:
        """What a model has to predict in each trial, as a whole number, and how many responses there are."""
        raise NotImplementedError

    def response_columns(self, trials: pd.DataFrame, responses: Array) -> dict[str, Array]:
        """The inverse of `responses`. The first column is the choice, and any others are ratings."""
        return {"action": responses}

    def condition(self, trials: pd.DataFrame) -> pd.Series:
        """What a report plots responses against: a few numbers, under the name of the axis."""
        return quantile_bins(trials.groupby("participant").cumcount().rename("trial") + 1, 8)

    def fitted(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Those of a participant's trials on which every model is scored."""
        return trials

    def units(self, trials: pd.DataFrame) -> Array:
        """For each trial, the number of the unit that cross-validation holds out whole."""
        return np.arange(len(trials))

    def replay_args(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Mapping[str, object] | None:
        """The arguments with which the environment shows these as its `trials`. None if it cannot."""
        return None

    def chances_of_being_right(self, trials: pd.DataFrame) -> Array | None:
        """(trials, choices): 1 for the right one, or each one's posterior where the table does not say which."""
        return None

    def marks(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        """Columns that an export derives for a study's finished trials. A flagged one's times cannot be trusted."""
        return {
            "practice": flags(trials, "practice"),
            "flagged": flags(trials, "interruptions") | flags(trials, "hidden"),
        }

    def leave_out_practice(self, table: Table) -> None:
        if _is_an_export(table) and (practice := table.copy().flags("practice")).any():
            if practice.all():
                raise ValueError(f"{table.source} has practice trials only.")
            notify(f"{table.source}: left out {practice.sum():,} practice trial(s).")
            table.keep(~practice)

    def further_tables(self, trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """What an export derives from a study's finished trials, by file name."""
        return {}

    def recording(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
        """People's trials as the episodes that an agent would have had in their place."""
        raise ValueError(f"Trials of {self.declared.key} cannot be turned into episodes.")


class OutcomeLayout(Layout):
    """One row per finished episode, with its `info`, the time that it took, and its steps as JSON."""

    required = ("trial", "steps")

    def row(self, game: Game, step: PlayedStep) -> Row | None:
        if not step.trial_ended:
            return None
        outcome = {"participant": step.participant, "trial": step.trial, **step.info, "rt": step.trial_seconds}
        return outcome | {"steps": json.dumps(step.steps)}

    def read(self, table: Table, name: str) -> dict[str, Array]:
        table.need(*self.required)
        return {"participant": participants(table, name), "steps": table.names("steps")}

    def responses(self, trials: pd.DataFrame) -> tuple[Array, int]:
        raise ValueError(f"No model is fitted to trials of {self.declared.key}.")

    def recording(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
        def episode(player: str, steps: str) -> Episode:
            try:
                parts = json.loads(steps)
                return Episode(
                    player, np.array(parts["observations"]), np.array(parts["actions"]), np.array(parts["rewards"])
                )
            except ValueError, KeyError, TypeError:
                raise ValueError(f"The column steps is damaged in a trial of participant {player}.") from None

        return Recording(
            self.declared.env_id, env_args, map(episode, trials["participant"], trials["steps"], strict=True)
        )


class StepLayout(Layout):
    """The default: one row per step, with its observation, action and reward."""

    required = ("episode", "action", "reward")
    optional = ("n_actions",)

    def row(self, game: Game, step: PlayedStep) -> Row:
        where = {"participant": step.participant, "episode": step.episode, "trial": step.trial}
        seen = {f"observation_{index}": value for index, value in enumerate(step.observation.tolist())}
        info = {name: step.info.get(name) for name in game.result_names[1:] if name not in self.required}
        task = {"env_id": self.declared.env_id, "n_actions": game.task.n_actions}
        return where | seen | {"action": step.action, "reward": step.reward} | info | step.times | task

    def read(self, table: Table, name: str) -> dict[str, Array]:
        table.need(*self.required)
        drop_missed(table, "action")
        n_actions = (
            table.whole_numbers("n_actions", 1, 10**4) if "n_actions" in table else self._default_n_actions(table)
        )
        columns = {
            "participant": participants(table, name),
            "episode": table.names("episode"),
            "n_actions": n_actions,
            "action": table.whole_numbers("action", 0, n_actions.max() - 1),
            "reward": table.numbers("reward", -1e12, 1e12),
        }
        table.refuse(columns["action"] >= n_actions, "action", "is not below n_actions")
        columns |= numbered_columns(table, ["observation_{}"], 0, lambda each: table.numbers(each, -1e38, 1e38))
        # Models with a memory take each episode's rows in order.
        episodes = [columns["participant"], columns["episode"]]
        if "trial" in table:
            columns["trial"] = table.whole_numbers("trial", 0, 10**9)
            out_of_order = pd.Series(columns["trial"]).groupby(episodes).diff() <= 0
        else:
            place = pd.Series(columns["episode"]).groupby(columns["participant"]).cumcount()
            out_of_order = place.groupby(episodes).diff() > 1
        table.refuse(
            out_of_order.to_numpy(),
            "trial" if "trial" in table else "episode",
            "does not follow on from that episode's last row. Sort the rows, and number each episode differently",
        )
        return columns | response_times(table)

    def _default_n_actions(self, table: Table) -> Array:
        return np.full(len(table), resolve(self.declared.game)(1).task.n_actions)

    def responses(self, trials: pd.DataFrame) -> tuple[Array, int]:
        if trials["n_actions"].nunique() > 1:
            raise ValueError("n_actions differs between this participant's trials")
        return trials["action"].to_numpy(), int(trials["n_actions"].iloc[0])

    def units(self, trials: pd.DataFrame) -> Array:
        return pd.factorize(trials["episode"])[0]

    def condition(self, trials: pd.DataFrame) -> pd.Series:
        steps = trials.groupby(["participant", "episode"]).cumcount().rename("step of the episode") + 1
        return quantile_bins(steps, 10) if steps.max() > 1 else super().condition(trials)

    def recording(self, trials: pd.DataFrame, env_args: Mapping[str, object]) -> Recording:
        """The table has no observation after an episode's last action, so the one before it stands in."""
        results = [name for name in make_batch(self.declared.env_id, 1, **env_args).game.result_names if name in trials]

        def episode(rows: pd.DataFrame) -> Episode:
            seen = rows.filter(regex=r"^observation_\d+$").to_numpy()
            has_ended = not results or rows[results].iloc[-1].replace("", None).notna().any()
            actions, rewards = rows["action"].to_numpy(), rows["reward"].to_numpy()
            return Episode(rows["participant"].iloc[0], np.vstack([seen, seen[-1]]), actions, rewards, has_ended)

        groups = trials.groupby(["participant", "episode"], sort=False)
        return Recording(self.declared.env_id, env_args, (episode(rows) for _, rows in groups))


def layout_of(declared: Declaration) -> Layout:
    return (resolve(declared.layout) or StepLayout)(declared)


def as_frame(layout: Layout, table: Table, name: str) -> tuple[pd.DataFrame, list[str]]:
    """The layout's columns and then the table's others, and the names of those others."""
    layout.leave_out_practice(table)
    columns = layout.read(table, name)
    refuse_near_misses(table, layout.optional)
    others = {column.name: table.plain_values(column) for column in table.unread() if column.name not in columns}
    return pd.DataFrame(columns | others, copy=False), list(others)


def flags(trials: pd.DataFrame, name: str) -> pd.Series:
    """Where this column is true or above 0. It may be missing, or have gaps."""
    if name not in trials:
        return pd.Series(False, trials.index)
    return (trials[name].astype(str).str.lower() == "true") | (pd.to_numeric(trials[name], errors="coerce") > 0)


def _is_an_export(table: Table) -> bool:
    return all(name in table for name in ("started", "practice", "flagged"))


def quantile_bins(values: pd.Series, most: int) -> pd.Series:
    """The values themselves if they are few, and otherwise the median of each one's bin."""
    if values.nunique() <= most:
        return values
    return values.groupby(np.floor(most * (values.rank() - 0.5) / len(values))).transform("median")


def natural_rank(names: Array) -> Array:
    """Each name's place in an order in which S2 comes before S10."""
    codes, distinct = pd.factorize(names)
    order = sorted(range(len(distinct)), key=lambda index: (len(distinct[index]), distinct[index]))
    return np.argsort(order)[codes]


def drop_missed(table: Table, *responses: str) -> None:
    missed = np.any([table.empty(name) for name in responses], axis=0)
    if missed.any():
        notify(
            f"{table.source}: dropped {missed.sum():,} missed trial(s) with no response ({table.list_rows(missed)})."
        )
        table.keep(~missed)
        table.missed = int(missed.sum())
    table.need()


def participants(table: Table, default: str) -> Array:
    present = [name for name in PARTICIPANT_COLUMNS if name in table]
    if present:
        names = table.names(present[0])
        for other in present[1:]:
            if pd.Series(table.column(other).map(str, object)).groupby(names).nunique().max() > 1:
                notify(
                    f"{table.source}: participants are told apart by {present[0]}, although {other} varies within one."
                )
        return names
    for column in table.unread():
        if len(column.words) > 1 and any(nearly(column.name, name) for name in ("participant", "subject")):
            raise ValueError(
                f"{table.source} has a column {column.name}. If it names the people, rename it participant."
            )
    notify(f"{table.source} has no column `participant`, so all its trials count as one person's.")
    return np.full(len(table), default, object)


def response_times(table: Table) -> dict[str, Array]:
    """No fit needs them, so a bad one costs only itself."""
    name = next((each for each in TIME_COLUMNS if each in table), None)
    if name is None:
        for column in table.unread():
            if _LIKE_A_TIME.fullmatch(simplified(column.name)):
                notify(f"{table.source}: to use {column.name} as the response time, name it rt and give it in seconds.")
        return {}
    times = table.numbers_or_nan(name)
    bad = ~((times >= 0) & (times <= 1e7)) & ~table.empty(name)
    if bad.any():
        notify(
            f"{table.source}: dropped {bad.sum():,} value(s) of {name} that are no time ({table.list_rows(bad)}). "
            "Those trials are kept."
        )
        times[bad] = np.nan
    if _is_an_export(table) and (flagged := table.copy().flags("flagged")).any():
        notify(f"{table.source}: dropped the times of {flagged.sum():,} flagged trial(s). Those trials are kept.")
        times[flagged] = np.nan
    return {"rt": times}


def numbered_columns(
    table: Table, patterns: Sequence[str], first: int, read: Callable[[str], Array]
) -> dict[str, Array]:
    """Columns such as chose_red_1 and chose_red_2. One that looks like them and breaks the series is an error."""
    columns: dict[str, Array] = {}
    number = first
    while any(pattern.format(number) in table for pattern in patterns):
        columns |= {pattern.format(number): read(pattern.format(number)) for pattern in patterns}
        number += 1
    for column in table.unread():
        stem = re.sub(r"\d+", "", column.name)
        for pattern in patterns:
            unnumbered = not columns and simplified(stem) == simplified(pattern)
            if unnumbered or (stem != column.name and nearly(stem, pattern)):
                raise ValueError(
                    f"{table.source} has a column {column.name}, which is nearly one of {pattern.format(first)}, "
                    f"{pattern.format(first + 1)} and so on. Spell them so and number them without gaps, or give it "
                    "another name."
                )
    return columns


def refuse_near_misses(table: Table, optional: Sequence[str]) -> None:
    """A misspelt optional column would otherwise count as absent."""
    for name in (each for each in optional if each not in table):
        for column in table.unread():
            is_about_it = re.fullmatch(rf"{name}[\W_]+\w\w+", column.name, re.IGNORECASE)  # as category_name is
            if nearly(column.name, name) and not is_about_it:
                raise ValueError(
                    f"{table.source} has a column {column.name}, which is nearly {name}. Rename it {name} if that is "
                    "what it holds, or else give it another name."
                )
            if is_about_it or (len(name) > 5 and simplified(name) in simplified(column.name)):
                notify(f"{table.source}: the column {column.name} is not read as {name}. Rename it if that is meant.")


def nearly(found: str, wanted: str) -> bool:
    found, wanted = simplified(found), simplified(wanted)
    return found[:1] == wanted[:1] and SequenceMatcher(None, found, wanted).ratio() >= 0.8
