"""Hyperparameters, several seeds, and carrying on."""

import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from scipy.stats import trim_mean
from stable_baselines3 import PPO
from support import cogzoo, cogzoo_rows
from torch import nn

from cogzoo.agents import run
from cogzoo.agents.policy_file import load_policy
from cogzoo.fitting import Workers
from cogzoo.training import train, train_seeds
from cogzoo.training.recipes import URN


def test_any_hyperparameter_can_be_set_and_the_record_repeats_the_run():
    chosen = ["learning_rate=3e-4", "net_arch=8,4", "activation_fn=tanh", "n_envs=16", "batch_size=32"]
    cogzoo("train", "Urn", "--steps", 500, "--out", "run", *(f"--set={each}" for each in chosen))
    model = PPO.load("run/model.zip", device="cpu")
    assert (model.learning_rate, model.n_envs, model.batch_size) == (3e-4, 16, 32)
    assert (model.policy.net_arch, model.policy.activation_fn) == ([8, 4], nn.Tanh)
    again = train(out="again", **json.loads(Path("run/run.json").read_text())["settings"])
    for first, second in zip(load_policy(Path("run/policy.npz")).layers, load_policy(again.policy).layers, strict=True):
        np.testing.assert_array_equal(first[0], second[0])


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"learningrate": 1}, "mean learning_rate"),
        ({"gamma": 7}, "from 0 to 1"),
        ({"n_steps": "x"}, "whole"),
        ({"batch_size": 1}, "refuses"),
    ],
)
def test_a_bad_hyperparameter_names_its_cause_and_leaves_nothing(chosen, cause):
    with pytest.raises(ValueError, match=cause):
        train("Urn", "run", hyperparameters=chosen)
    assert not Path("run").exists()


def test_a_killed_run_carries_on_with_its_own_settings_only():
    command = [
        sys.executable,
        "-m",
        "cogzoo",
        "train",
        "AIASSampling",
        "--steps=4000000",
        "--set=gamma=0.99",
        "--out=run",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not Path("run/model.zip").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
    assert "result" not in json.loads(Path("run/run.json").read_text())
    saved = Path("run/model.zip").read_bytes()
    refused = cogzoo("train", "AIASSampling", "--out=run", "--resume", "--set=gamma=0.9", check=False)
    assert "gamma was 0.99, not 0.9" in refused.stderr
    assert Path("run/model.zip").read_bytes() == saved
    done = cogzoo("train", "AIASSampling", "--out=run", "--resume", "--json")
    assert "Resuming run after" in done.stderr
    (row,), curve = json.loads(done.stdout), np.loadtxt("run/curve.csv", delimiter=",", skiprows=1)
    assert 4_000_000 <= row["steps"] < 4_010_000
    assert curve[0, 0] < 1000
    assert (np.diff(curve[:, 0]) > 0).all()
    assert row["validation_score"] > 0.74
    assert cogzoo_rows("train", "AIASSampling", "--out=run", "--resume")[0]["steps"] == row["steps"]


@pytest.mark.parametrize("algo", ["a2c", "dqn"])
def test_resuming_keeps_the_weights_that_were_learned(algo):
    def interrupt(done, total, best):
        if done > 100_000 and not interrupted:
            interrupted.append(done)
            raise KeyboardInterrupt

    interrupted = []
    assert train("Urn", "run", algo, steps=140_000, report=interrupt).interrupted
    train("Urn", "run", algo, steps=140_000, resume=True)
    steps, scores = np.loadtxt("run/curve.csv", delimiter=",", skiprows=1).T
    assert scores[steps > interrupted[0]].min() > 0.72


def test_several_seeds_count_as_one_agent():
    rows = cogzoo_rows("train", "Urn", "--steps", 4000, "--seeds", 4, "--seed", 1, "--out", "runs")
    assert [row["policy"] for row in rows] == [f"runs/seed-{seed}/policy.npz" for seed in range(1, 5)]
    alone = [run("Urn", [row["policy"]], 1000).returns.mean() for row in rows]
    (row,) = cogzoo_rows("eval", "Urn", "--agent", "runs")
    assert (row["runs"], row["mean_return"]) == (4, pytest.approx(trim_mean(alone, 0.25)))
    assert row["ci_low"] < row["mean_return"] < row["ci_high"]
    scored = cogzoo_rows("bench", "scores", "--track", "urn", "--episodes", 500, "--agent", "runs")
    assert [row["runs"] for row in scored if row["kind"] == "yours"] == [4]
    assert len(cogzoo_rows("train", "Urn", "--out", "runs", "--resume")) == 4
    assert min(alone) - 0.03 < run("Urn", ["runs"], 1000).returns.mean() < max(alone) + 0.03


def test_a_cluster_gives_the_same_runs():
    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
        there = train_seeds("Urn", "there", 2, steps=3000, workers=Workers(scheduler=cluster.scheduler_address))
    here = train("Urn", "here", seed=1, steps=3000)
    np.testing.assert_array_equal(load_policy(there[1].policy).layers[0][0], load_policy(here.policy).layers[0][0])
    assert Path("there/seed-0/curve.png").exists()


@pytest.mark.parametrize(
    ("env_id", "algo", "env_args"),
    [("AIASSampling", "recurrent-ppo", {}), ("ColorClouds", "ppo", {"observation": "pixels", "image_size": 48})],
)
def test_recurrent_and_convolutional_runs_write_what_their_models_do(env_id, algo, env_args):
    train(env_id, "run", algo, steps=1, env_args=env_args, hyperparameters={"validation_episodes": 20})
    (last,) = Path("run/checkpoints").iterdir()
    np.testing.assert_array_equal(*(run(env_id, [each], 100).returns for each in (last, "run/model.zip")))


def test_a_run_that_is_not_good_enough_starts_afresh_and_keeps_its_best():
    recipe = replace(URN["ppo"].tuned(102_400, 512), restart_every=100_000, validation_episodes=4000)
    trained = train("Urn", "run", recipe=recipe)
    scores = pd.read_csv("run/curve.csv").iloc[:, 1]
    assert scores.iloc[-1] < scores.max() - 0.02
    assert trained.validation_score == pytest.approx(scores.max(), abs=1e-6)


def test_a_recurrent_run_can_be_exported_at_every_checkpoint():
    small = {"n_envs": 4, "n_steps": 4, "batch_size": 16, "validation_episodes": 4}
    train("Urn", "run", "recurrent-ppo", steps=160, hyperparameters=small)
    assert len(list(Path("run/checkpoints").iterdir())) == 10
