"""A batch of urn trials."""

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.game import CompiledGame
from cogzoo.envs.picture import Picture
from cogzoo.envs.urn import rules
from cogzoo.envs.urn.picture import picture
from cogzoo.envs.urn.posterior_cache import new_cache
from cogzoo.envs.urn.task import Urn


class UrnGame(CompiledGame):
    task_type = Urn
    task: Urn
    kernels = rules.reset, rules.step
    results = rules.RESULTS

    def __init__(self, count: int, **arguments: object) -> None:
        self.task = task = self.task_type.from_arguments(arguments)
        self.rows = np.zeros(count, rules.GAME)
        self.rows["sample_size"], self.rows["n_others"] = task.sample_size, task.n_others
        self.rows["expected"] = task.reward == "expected"
        self.tables = self.tables_of(self.rows)

    def tables_of(self, rows: Array) -> tuple[object, ...]:
        observer = self.task.observer()
        responses = np.exp(observer.log_responses).cumsum(1)
        return (rules.Tables(rows, responses, observer.table(self.task.n_others), new_cache()),)

    def picture(self, row: int) -> Picture:
        return picture(self.rows[row])
