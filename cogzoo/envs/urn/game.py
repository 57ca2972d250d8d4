"""A batch of urn trials."""

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.actions import read_option
from cogzoo.envs.game import CompiledGame, Kernels, Options
from cogzoo.envs.picture import Picture
from cogzoo.envs.urn import recorded, rules
from cogzoo.envs.urn.picture import picture
from cogzoo.envs.urn.posterior_cache import new_cache
from cogzoo.envs.urn.task import Urn
from cogzoo.support.table import Columns, Table


class UrnGame(CompiledGame):
    task_type = Urn
    task: Urn
    kernels: Kernels = rules.reset, rules.step
    results = rules.RESULTS

    def __init__(self, count: int, trials: Columns | None = None, **arguments: object) -> None:
        table = None if trials is None else Table.of(trials, "trials")
        implied = {} if table is None else {"n_others": recorded.count_others(table)}
        self.task = task = self.task_type.from_arguments(implied | arguments, "trials")
        self.rows = np.zeros(count, rules.GAME)
        self.rows["sample_size"], self.rows["n_others"] = task.sample_size, task.n_others
        self.rows["expected"] = task.reward == "expected"
        self._recorded: recorded.Tables | None = None
        if table is not None:
            listed, quadrature = (
                recorded.read_trials(table, task.sample_size, task.n_others),
                task.observer().table(task.n_others),
            )
            self._recorded = recorded.Tables(self.rows, quadrature, new_cache(), listed, np.zeros(count, np.int64))
            self.kernels = recorded.reset, recorded.step
        self.tables = self.tables_of(self.rows) or (self._recorded,)

    def tables_of(self, rows: Array) -> tuple[object, ...] | None:
        if self._recorded:
            return None
        observer = self.task.observer()
        responses = np.exp(observer.log_responses).cumsum(1)
        return (rules.Tables(rows, responses, observer.table(self.task.n_others), new_cache()),)

    def seed(self, chosen: Array, seeds: Array) -> None:
        super().seed(chosen, seeds)
        if self._recorded:
            self._recorded.next_trial[chosen] = 0

    def take_options(self, chosen: Array, options: Options) -> None:
        if "trial_index" in options:
            if not self._recorded:
                raise ValueError("The option trial_index needs recorded trials: make the environment with trials=.")
            wanted = read_option(options, "trial_index", len(self.rows), len(self._recorded.trials))
            self._recorded.next_trial[chosen] = wanted[chosen]

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        if not self._recorded:
            return {}
        return {"trial_index": np.resize(np.random.default_rng(seed).permutation(len(self._recorded.trials)), episodes)}

    def session_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return {}  # recorded trials come in their own order

    def picture(self, row: int) -> Picture:
        return picture(self.rows[row])
