"""`cogzoo play` in a real window under Xvfb, with real key presses."""

import json
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle

import pandas as pd
import pytest
from support import cogzoo, cogzoo_rows

from cogzoo.fitting import load

pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")


@pytest.fixture
def play():
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1000x700x24"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as screen:
        env = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}", "SDL_VIDEODRIVER": "x11"}

        def xdotool(*arguments):
            subprocess.run(["xdotool", *arguments], env=env, check=True, capture_output=True, timeout=120)

        def start(*arguments, hold=(), tap=("space",)):
            command = [
                sys.executable,
                "-m",
                "cogzoo",
                "play",
                *map(str, arguments),
                "--out",
                "trials.csv",
                "--seed",
                "1",
                "--json",
            ]
            with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as game:
                try:
                    xdotool("search", "--sync", "--onlyvisible", "--pid", str(game.pid), "cogzoo", "windowfocus")
                    for key in hold:
                        xdotool("keydown", key)
                    deadline, keys = time.monotonic() + 120, cycle(tap)
                    while game.poll() is None and time.monotonic() < deadline:
                        xdotool("key", next(keys))
                        time.sleep(0.1)
                finally:
                    game.kill()
                return json.loads(game.stdout.read())

        try:
            yield start
        finally:
            screen.terminate()


def test_two_people_at_one_keyboard(play):
    play("ZombieEscape", "--partner", "human", "--env-arg", "condition=10", "--trials", 1, hold=["j", "Right"])
    assert load("trials.csv").trials["margin"].round(2).tolist() == [435.21]
    assert cogzoo_rows("replay", "trials.csv")[0]["margin"] == pytest.approx(435.21, abs=0.01)


def test_a_dasher_wins_beside_a_baiting_agent(play):
    rows = play(
        "ZombieEscape", "--partner", "baiter", "--seat", 1, "--env-arg", "condition=12", "--trials", 1, hold=["Right"]
    )
    assert rows[0]["successes"] == 1


@pytest.mark.parametrize(("env_id", "keys", "choice"), [("ColorClouds", "b2", 2), ("Gabor", "j2", 1), ("Urn", "g", 1)])
def test_a_person_answers_with_keys_and_is_set_beside_agents(play, env_id, keys, choice):
    rows = play(env_id, "--trials", 2, "--agent", "optimal", tap=["space", *keys])
    trials = load("trials.csv").trials
    assert (trials["choice"].tolist(), (trials["rt"] > 0).all()) == ([choice] * 2, True)
    assert [row["player"] for row in rows] == ["you", "optimal"]
    assert rows[0]["score"] == pd.read_csv("trials.csv")["correct"].sum()


def test_stopping_at_once_scores_as_the_agent_that_does_so(play):
    mine, theirs = play("AIASSampling", "--trials", 4, "--agent", "aiss-once")
    assert mine["score"] == theirs["score"]


def test_a_task_from_outside_the_package_is_played_and_fitted(play, examples):
    play("own_task:Bandit-v0", "--trials", 1, "--env-arg", "pulls=3", tap=["space", "j"])
    assert pd.read_csv("trials.csv")["action"].tolist() == [1, 1, 1]
    assert cogzoo_rows("fit", "own_task:QLearner", "trials.csv", "--jobs", 1)[0]["trials"] == 3


def test_role_choices_make_a_table_of_trials(play):
    play("RoleChoice", "--trials", 1, "--env-arg", "skill=1", "--env-arg", "condition=12", tap=["space", "Up"])
    assert load("trials.csv").trials["baiter"].tolist() == [0, 0, 0]


def test_with_no_display_it_says_so():
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "SDL_VIDEODRIVER"}
    assert "cogzoo serve" in cogzoo("play", "Urn", env=env, check=False).stderr
