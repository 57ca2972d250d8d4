"""The study file's table `trials`."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, PrivateAttr

from cogzoo.compiled import Array
from cogzoo.data.layout import layout_of
from cogzoo.data.session import Session
from cogzoo.data.tables import read_table
from cogzoo.envs.picture import Picture
from cogzoo.registry import declaration
from cogzoo.study.web.sections import Amount, Count, Positive, blaming
from cogzoo.study.web.settings import Play, Study
from cogzoo.support.rows import Row
from cogzoo.support.table import Table

_EXAMPLE_SEED = 2**63  # above any that a person gets


class Trials(Play):
    design_keys = ("count", "feedback", "fixation_ms", "stimulus_ms", "env", "shuffle")
    count: Positive = 100  # episodes. With a file, all of its rows by default
    file: str | None = None  # a list of trials
    shuffle: bool = False
    break_every: Count = 50
    feedback: bool = True
    fixation_ms: Amount = 500
    stimulus_ms: Amount = 50  # for a flashed stimulus; the others stay until the response
    env: dict[str, Any] = Field(default_factory=dict)
    _task: str = PrivateAttr("")
    _list: Table | None = PrivateAttr(None)
    _digest: str | None = PrivateAttr(None)
    _plays_whole_list: bool = PrivateAttr(False)
    _labels: list[Row] = PrivateAttr([])  # for each row of the list

    def prepare(self, task: str, folder: Path, given: Collection[str]) -> None:
        self._task = task
        if self.file:
            layout = layout_of(declaration(task))
            with blaming("file"):
                if not (path := folder / self.file).is_file():
                    raise ValueError(f"There is no file {path}.")
                self._list = read_table(path, {*layout.required, *layout.optional, "x_0"})
                self._list.need()
            self._digest = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
            # A count from the study's own table is not meant for the list of an arm or a block.
            self._plays_whole_list = "count" not in (given if "file" in given else self.model_fields_set)
            if self.episodes > len(self._list):
                raise ValueError(f"count is {self.count}, and {self.file} has only {len(self._list)} trials.")
        elif self.shuffle:
            raise ValueError("shuffle needs a list of trials as file.")
        with blaming("env"):
            (session := Session.of_a_person(task, self.env, 1, 0)).begin_step()
            session.questions()
        if self._list:
            with blaming("file"):
                Session.of_a_person(task, self.env | {"trials": self._list}, 1, 0)
            own = {f"list_{each.name}": each.map(str, object) for each in self._list.columns if each.name}
            rows = range(len(self._list))
            self._labels = [{"list_row": row + 1} | {name: cells[row] for name, cells in own.items()} for row in rows]

    @property
    def episodes(self) -> int:
        return len(self._list) if self._list and self._plays_whole_list else self.count

    def _order(self, seed: int) -> Array:
        count = len(self._labels)
        return np.random.default_rng(seed).permutation(count) if self.shuffle else np.arange(count)

    def labels(self, seed: int) -> list[Row]:
        """For each episode: its row of the list, and that row's cells."""
        return [self._labels[row] for row in self._order(seed)] or [{}] * self.episodes

    def session(self, seed: int, participant: int) -> Session:
        env_args = dict(self.env)
        if self._list:
            env_args["trials"] = listed = self._list.copy()
            listed.keep(self._order(seed))
        return Session.of_a_person(self._task, env_args, self.episodes, seed, participant)

    def instructions(self) -> tuple[list[str], Picture]:
        """The picture shows none of the listed trials, but has the settings that they imply."""
        task = self.session(0, 1).task
        env_args = {name: value for name, value in self.env.items() if name != "trials"}
        unlisted = Session.of_a_person(self._task, env_args, 1, 0).task.settings()
        env_args |= {name: getattr(task, name) for name, value in task.settings().items() if value != unlisted[name]}
        (example := Session.of_a_person(self._task, env_args | dict(task.example), 1, _EXAMPLE_SEED)).begin_step()
        return task.instructions(), example.picture()

    def design(self) -> Row:
        return super().design() | {"file": self._digest}

    def shortened(self, trials: int) -> Self:
        short = self.model_copy(update={"count": min(trials, len(self._list)) if self._list else trials})
        short._plays_whole_list = False
        return short


class OnePersonStudy(Study):
    table = "trials"
    trials: Trials = Trials()
