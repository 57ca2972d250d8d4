"""A task from outside the package works in every command. Its window and browser are tested with the others."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import ROOT, cogzoo, cogzoo_rows, python

from cogzoo import registry
from cogzoo.data.session import Session
from cogzoo.envs import NumpyGame, Task
from cogzoo.envs.picture import Picture, Text
from cogzoo.randomness import uniforms
from cogzoo.registry import declarations, register

BANDIT = "own_task:Bandit-v0"
pytestmark = pytest.mark.usefixtures("examples")


def test_it_is_trained_filmed_and_benchmarked():
    cogzoo("train", BANDIT, "--steps", 150_000, "--out", "run")
    rows = cogzoo_rows("eval", BANDIT, "--agent", "random", "--agent", "run", "--episodes", 2000, "--gif", "bandit.gif")
    assert rows[0]["mean_return"] == pytest.approx(10, abs=0.3)
    assert rows[1]["mean_return"] > 11.5
    with Image.open("bandit.gif") as gif:
        assert gif.n_frames > 15
    scores = {row["agent"]: row["score"] for row in cogzoo_rows("bench", "scores", "--track", BANDIT, "--agent", "run")}
    assert scores["random"] + 1 < min(scores["q-learner"], scores["run (yours)"])


def q_learning_log_likelihood(steps, rate, beta):
    total = 0
    for _, episode in steps.groupby("episode"):
        values = [0.5, 0.5]
        for action, reward in zip(episode["action"], episode["reward"], strict=True):
            total -= np.log1p(np.exp(beta * (values[1 - action] - values[action])))
            values[action] += rate * (reward - values[action])
    return total


def test_a_rehearsed_study_is_exported_fitted_compared_and_played():
    (row,) = cogzoo_rows("rehearse", "own_task.toml", "--dyads", 2, "--trials", 1, "--database", "study.sqlite")
    assert row["outcomes"] == "2 completed"
    cogzoo("export", "study.sqlite", "--out", "out")
    steps = pd.read_csv("out/trials.csv")
    assert len(steps) == 2 * 20
    for each in cogzoo_rows("fit", "own_task:QLearner", "out", "--out", "q.json", "--jobs", 1):
        own = steps[steps["participant"] == int(each["participant"])]
        assert each["log_likelihood"] == pytest.approx(q_learning_log_likelihood(own, **each["params"]))
    compared = {row["model"]: row for row in cogzoo_rows("compare", "out", "--task", BANDIT, "--jobs", 1)}
    assert compared["random"]["log_likelihood"] == pytest.approx(40 * np.log(0.5))
    assert compared.keys() == {"random", "q-learner"}
    assert cogzoo_rows("eval", BANDIT, "--agent", "q.json", "--episodes", 50)[0]["episodes"] == 50


def test_its_model_is_recovered():
    rows = cogzoo_rows("recover", BANDIT, "--participants", 12, "--trials", 4000, "--jobs", 1)
    assert {row["parameter"]: row["recovered"] for row in rows if "parameter" in row} == {"rate": "yes", "beta": "yes"}


def test_it_conforms_and_its_compiled_form_plays_the_same_episodes():
    script = """
from cogzoo.agents import run
from cogzoo.conformance import check_task
ids = "own_task:Bandit-v0", "compiled_task:FastBandit-v0"
assert [len(check_task(each, pulls=7)) for each in ids] == [13, 13]
plain, compiled = (run(each, ["q-learner"], 200).returns.tolist() for each in ids)
assert plain == compiled
"""
    python("-W", "error", "-c", script)


@pytest.mark.parametrize(
    ("right", "wrong", "check"),
    [
        ("uniforms(games) <", "np.random.random(len(games)) <", "the seed alone fixes the run"),
        ("]]) / self.task.pulls", "]])", "observations stay within finite bounds"),
        ("values[pulled] += self.rate *", "values = self.rate *", "models that learn change their memory"),
    ],
)
def test_the_conformance_suite_names_a_mistake(right, wrong, check):
    Path("own_task.py").write_text(Path("own_task.py").read_text().replace(right, wrong))
    script = f"from cogzoo.conformance import check_task; check_task('{BANDIT}')"
    assert f"failed the check that {check}" in python("-c", script, check=False).stderr


def test_no_shared_module_names_a_task():
    """A task's own modules have its name in their path. Docstrings and help texts may give one as an example."""
    ours = [each for each in declarations() if each.env_id.startswith("cogzoo/")]
    names = {each.key for each in ours} | {re.sub(r"cogzoo/|-v\d", "", each.env_id) for each in ours}
    for path in (ROOT / "cogzoo").rglob("*.py"):
        if not re.search("zombie_escape|categorization|urn|sampling|role|tasks/", str(path.relative_to(ROOT))):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, (ast.If, ast.IfExp, ast.MatchValue)):
                    words = re.findall(r"[\w-]+", ast.unparse(getattr(node, "test", node)))
                    assert not names & set(words), f"{path}, line {node.lineno}"


def test_a_task_of_several_trials_shows_no_stimulus_early_and_may_have_any_fields(monkeypatch):
    monkeypatch.setattr(registry, "_declared", dict(registry._declared))  # other tests list the tasks

    @dataclass(frozen=True)
    class Cards(Task):
        observation_space = gymnasium.spaces.Box(0, 1, (1,))
        n_actions = 2

    class CardsGame(NumpyGame):
        task_type, state = Cards, (("dealt", "?", 3), ("card", "f8"))

        def begin(self, games):
            games["card"] = uniforms(games)

        def advance(self, games, actions):
            games["dealt"][:, games["dealt"].sum()] = True
            self.begin(games)
            return actions, games["dealt"].all(1), {"trial_ended": True}

        def observe(self, games):
            return games["card"][:, None]

        def picture(self, row):
            return Picture(9, 9, [Text(str(self.rows["card"][row]), 0, 0)])

    register("Cards-v0", CardsGame)
    session = Session("Cards-v0", {}, episodes=1, seed=0)
    session.begin_step()
    shown = session.picture()
    assert session.feedback(session.step(1, {})[0]).picture == shown != session.picture()


def test_episodes_that_cannot_be_told_apart_or_split_are_named():
    steps = pd.DataFrame({"participant": 1, "episode": [1, 1, 2, 2, 1, 1], "action": 0, "reward": 1})
    steps.to_csv("repeated.csv", index=False)
    assert "row 6, column episode" in cogzoo("fit", "random", "repeated.csv", "--task", BANDIT, check=False).stderr
    pd.concat([steps.head(4), steps.head(2).assign(participant=2)]).to_csv("short.csv", index=False)
    rows = {row["model"]: row for row in cogzoo_rows("compare", "short.csv", "--task", BANDIT, "--jobs", 1)}
    assert (rows["random"]["cv_participants"], rows["random"]["cv_log_likelihood"]) == (
        1,
        pytest.approx(4 * np.log(0.5)),
    )
