"""A batch of Zombie Escape games in which the caller moves both players."""

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs.actions import read_option
from cogzoo.envs.game import CompiledGame, Options
from cogzoo.envs.picture import Picture
from cogzoo.envs.zombie_escape import episodes, rules
from cogzoo.envs.zombie_escape.conditions import CONDITIONS
from cogzoo.envs.zombie_escape.picture import picture, scene
from cogzoo.envs.zombie_escape.task import ZombieEscape
from cogzoo.support.notices import notify

PLAYERS = ("player_0", "player_1")


class TeamGame(CompiledGame):
    task_type = ZombieEscape
    task: ZombieEscape
    seats = 2
    kernels = episodes.reset, episodes.step
    results = episodes.RESULTS

    def __init__(self, count: int, *other_arguments: str, **arguments: object) -> None:
        self.task = task = self.task_type.from_arguments(arguments, *other_arguments)
        if task.zombie == "nearest-to-cure" and set(task.conditions) & set(CONDITIONS.values()):
            notify(
                'Against zombie="nearest-to-cure", no way is known to win any of the conditions P1, P2 and 1 to 18. '
                "Give a geometry of your own, and check it with `cogzoo solve`."
            )
        self.frames_per_second = rules.TICKS_PER_SECOND / task.frame_skip
        self.pool = np.array([condition.geometry for condition in task.conditions])
        self.rows = task.blank_trials(count, episodes.GAME)
        self.rows["frame_skip"] = task.frame_skip
        self.rows["whole_condition"] = task.episode == "condition"
        self.rows["shaped"] = task.reward == "margin"
        self.rows["wanted"] = -1
        self.tables = self.tables_of(self.rows)

    def tables_of(self, rows: Array) -> tuple[object, ...]:
        return (episodes.Tables(rows, self.pool),)

    def take_options(self, chosen: Array, options: Options) -> None:
        if "condition_index" in options:
            wanted = read_option(options, "condition_index", len(self.rows), len(self.pool))
            self.rows["wanted"][chosen] = wanted[chosen]

    def balanced_options(self, episodes: int, seed: int) -> dict[str, Array]:
        return {"condition_index": np.resize(np.random.default_rng(seed).permutation(len(self.pool)), episodes)}

    def picture(self, row: int, labels: tuple[str, str] = PLAYERS, progress: str = "") -> Picture:
        game = self.rows[row]
        return picture(game, progress or f"Condition: {self.task.conditions[game['condition_index']].name}", labels)

    def scene(self, row: int, observation: Array) -> Picture:
        return scene(observation)
