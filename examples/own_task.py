"""A task of your own, with a model of how people play it. From this folder, try: cogzoo play own_task:Bandit-v0"""

from dataclasses import dataclass

import gymnasium
import numpy as np
from scipy.special import softmax

import cogzoo
from cogzoo import checks
from cogzoo.envs import NumpyGame, Task, results_of
from cogzoo.envs.picture import BLUE, GREEN, GREY, Picture, Rectangle, Text
from cogzoo.models import ChoiceModel, parameter
from cogzoo.randomness import uniforms


@dataclass(frozen=True)
class Bandit(Task):
    """Two arms with unknown chances of paying. The observation is each arm's wins, then its losses, over `pulls`."""

    pulls: int = 20
    observation_space = gymnasium.spaces.Box(0, 1, (4,))
    n_actions = 2

    def __post_init__(self):
        checks.whole("pulls", self.pulls, 1)

    def instructions(self):
        return [
            "Each round has two new slot machines. Each pays a point with a fixed chance that you are not told.\n\n"
            f"You have {self.pulls} pulls in a round. Press F for the left machine and J for the right one."
        ]

    def action_labels(self):
        return ["left machine", "right machine"]

    def action_keys(self):
        return ["f", "j"]


class BanditGame(NumpyGame):
    task_type = Bandit
    state = (("chances", "f8", 2), ("wins", "i8", 2), ("losses", "i8", 2), ("won_last", "?"))
    results = results_of(("best_chance", "f8"))

    def begin(self, games):
        games["chances"] = np.column_stack([uniforms(games), uniforms(games)])

    def advance(self, games, actions):
        pulled = np.arange(len(games)), actions
        won = games["won_last"] = uniforms(games) < games["chances"][pulled]
        games["wins"][pulled] += won
        games["losses"][pulled] += ~won
        ended = (games["wins"] + games["losses"]).sum(1) == self.task.pulls
        return won, ended, {"best_chance": games["chances"].max(1)}

    def observe(self, games):
        return np.hstack([games["wins"], games["losses"]]) / self.task.pulls

    def picture(self, row):
        game = self.rows[row]
        pulls = (game["wins"] + game["losses"]).sum()
        shapes = [Text(f"Pulls left: {self.task.pulls - pulls}", 300, 30)]
        for arm, left in enumerate([100, 340]):
            shapes.append(Rectangle(left, 80, 160, 180, BLUE))
            shapes.append(Text(f"{game['wins'][arm]} won, {game['losses'][arm]} lost", left + 80, 290))
        if pulls:
            shapes.append(
                Text("A point!", 300, 350, 36, GREEN) if game["won_last"] else Text("Nothing", 300, 350, 36, GREY)
            )
        return Picture(600, 400, shapes)


@dataclass(frozen=True)
class QLearner(ChoiceModel):
    """Moves the pulled arm's value towards each reward, and chooses by a softmax of the values."""

    rate: float = parameter(0.3, valid=(0, 1), search=(0.01, 1))
    beta: float = parameter(5.0, valid=(0, 100), search=(0.1, 50), log=True)

    def start(self, n_actions):
        return np.full(n_actions, 0.5)

    def probabilities(self, values, observations):
        return softmax(self.beta * values, axis=1)

    def learn(self, values, observations, actions, rewards):
        pulled = np.arange(len(actions)), actions
        values[pulled] += self.rate * (rewards - values[pulled])


cogzoo.register("Bandit-v0", BanditGame, models={"q-learner": QLearner})

if __name__ == "__main__":
    from cogzoo.agents import run

    for agent in ("random", "q-learner"):
        print(f"{agent} earns {run('Bandit-v0', [agent], 1000).returns.mean():.1f} of 20")
