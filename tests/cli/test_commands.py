from pathlib import Path

import pytest
from PIL import Image
from support import cogzoo, cogzoo_rows, python

from cogzoo.cli.options import read_pairs


def test_help_imports_nothing_heavy():
    imports = python("-X", "importtime", "-m", "cogzoo", "--help").stderr
    assert not any(f" {name}\n" in imports for name in ("numba", "torch", "pandas", "scipy", "matplotlib"))


def test_list_names_every_environment_with_its_agents():
    rows = {row["id"]: row for row in cogzoo_rows("list")}
    assert "optimal" in rows["cogzoo/ZombieEscape-v0"]["agents"]


def test_demo_trains_compares_and_writes_a_gif():
    rows = cogzoo_rows("demo", "--steps", 1000)
    assert {row["agent"]: row["conditions_won"] for row in rows} == {"random": 0, "dash": 0, "ppo": 0, "optimal": 20}
    with Image.open("runs/demo/demo.gif") as gif:
        assert gif.n_frames > 100


def test_eval_takes_the_users_own_agent():
    Path("mine.py").write_text(
        "from cogzoo.agents import Agent\n"
        "class Turner(Agent):\n"
        "    def act(self, seen): return 2 * (seen[:, 11] * 900 < 10.5)\n"
        "class Broken(Agent):\n"
        "    def act(self, seen): return seen.reshape(7, 7)\n"
    )
    command = ["eval", "ZombieEscape", "--partner", "dash", "--env-arg", "condition=12", "--episodes", 5]
    mine, dash = cogzoo_rows(*command, "--agent", "mine:Turner", "--agent", "dash")
    assert (mine["success_rate"], round(mine["mean_margin"], 2), dash["success_rate"]) == (1, -735.27, 0)
    assert "mine.py" in cogzoo(*command, "--agent", "mine:Broken", check=False).stderr


def test_solve_prints_moves():
    top, bottom = cogzoo_rows("solve", "--condition", 3)
    assert (top["condition"], top["baiter"], bottom["baiter"]) == (3, 0, 1)
    assert top["margin"] < 0 < bottom["margin"]
    assert {len(pair) for pair in top["actions"]} == {2}


def test_bench_speed_sets_us_beside_the_peers():
    rows = cogzoo_rows("bench", "speed", "--part", "environments", "--seconds", 0.001)
    ratios = {row["name"]: row["ratio"] for row in rows if row["group"] == "single"}
    assert ratios["CartPole-v1"] == 1
    assert {"MPE2 simple_tag", "cogzoo/ZombieEscape-v0"} <= ratios.keys()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval Chess", "Choose from: cogzoo/ZombieEscape-v0"),
        ("eval ZombieEscape --agent clever", "choose from: random"),
        ("eval ZombieEscape --env-arg speed=3", "Choose from: condition"),
        ("eval ZombieEscape --env-arg speed", "KEY=VALUE"),
        ("eval Urn --env-arg num_envs=5", "num_envs"),
        ("eval Urn --agent numpy:argmax", "must take the task"),
    ],
)
def test_a_mistake_gets_one_line(command, message):
    done = cogzoo(*command.split(), check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_missing_extra_names_the_install_command():
    script = "import sys; sys.modules['stable_baselines3'] = None; from cogzoo.cli import main; main()"
    done = python("-c", script, "demo", check=False)
    assert done.stderr.count("\n") == 1
    assert 'pip install ".[train]"' in done.stderr


def test_values_are_literals_lists_or_text():
    pairs = ["a=3", "b=P1,4", "c={'dx': 5}", "frame-skip=2", "e=ppo(sample=True, x=1),dash", "f=runs/a"]
    expected = {"a": 3, "b": ["P1", 4], "c": {"dx": 5}, "frame_skip": 2, "f": "runs/a"}
    assert read_pairs(pairs) == expected | {"e": ["ppo(sample=True, x=1)", "dash"]}
