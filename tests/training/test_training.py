from pathlib import Path

import numpy as np
import pytest
import torch
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy

from cogzoo.agents import run
from cogzoo.agents.policy_file import load_policy
from cogzoo.training import SeatVecEnv, export_policy, train
from cogzoo.training.curriculum import Curriculum
from cogzoo.training.fast_ppo import FastMlpPolicy, FastPPO


def weights(folder):
    return np.concatenate([part.ravel() for layer in load_policy(Path(folder, "policy.npz")).layers for part in layer])


@pytest.mark.parametrize("algo", ["ppo", "a2c", "dqn"])
def test_the_same_seed_gives_the_same_weights(algo):
    for folder, seed in [("a", 1), ("b", 1), ("c", 2)]:
        train("ZombieEscape", folder, algo, seed, steps=40_000)
    np.testing.assert_array_equal(weights("a"), weights("b"))
    assert not np.array_equal(weights("a"), weights("c"))
    for pattern in ("curve.png", "curve.csv", "model.zip", "checkpoints/*.npz", "tensorboard/events*"):
        assert any(Path("a").glob(pattern))


def test_ppo_learns_to_bait_for_a_dashing_partner():
    env_args = {"partner": "dash", "condition": 12, "seat": 0}
    trained = train("ZombieEscapeSolo", "run", steps=250_000, env_args=env_args)
    assert run("ZombieEscapeSolo", [trained.policy], 20, env_args=env_args).returns.all()


def test_ctrl_c_keeps_the_best_policy():
    def interrupt(done, total, best):
        if done > 20_000 and not interrupted:
            interrupted.append(done)
            raise KeyboardInterrupt

    interrupted = []
    trained = train("ZombieEscape", "run", steps=200_000, report=interrupt)
    assert trained.interrupted
    assert trained.steps < 100_000
    assert trained.validation_score == pytest.approx(np.loadtxt("run/curve.csv", delimiter=",", skiprows=1)[:, 1].max())
    assert load_policy(trained.policy).about["seed"] == 0


def test_a_run_is_overwritten_only_on_request_and_other_files_stay():
    train("ZombieEscape", "run", steps=1)
    Path("run/notes.txt").write_text("mine")
    before = weights("run")
    with pytest.raises(FileExistsError, match="--overwrite"):
        train("ZombieEscape", "run", seed=1, steps=1)
    with pytest.raises(ValueError, match="ppo, a2c, dqn"):
        train("ZombieEscape", "run", "sac", overwrite=True)
    np.testing.assert_array_equal(weights("run"), before)
    train("ZombieEscape", "run", seed=1, steps=1, overwrite=True)
    assert not np.array_equal(weights("run"), before)
    assert Path("run/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("algorithm", [PPO, A2C, DQN])
def test_an_exported_policy_chooses_as_the_model_does(algorithm):
    model = algorithm("MlpPolicy", SeatVecEnv("ZombieEscape", 1), seed=0, device="cpu")
    observations = np.random.default_rng(0).normal(size=(500, 12)).astype(np.float32)
    expected = model.predict(observations, deterministic=True)[0]
    np.testing.assert_array_equal(export_policy(model).scores(observations).argmax(1), expected)


def test_the_fast_policy_computes_what_stable_baselines_does():
    policy = FastPPO(FastMlpPolicy, SeatVecEnv("ColorClouds", 1), seed=0, device="cpu").policy
    torch.nn.init.normal_(policy.action_net.weight, std=0.5)
    observations, actions = torch.randn(50, policy.observation_space.shape[0]), torch.randint(12, (50,))
    theirs = ActorCriticPolicy.evaluate_actions(policy, observations, actions)
    torch.testing.assert_close(policy.evaluate_actions(observations, actions), theirs)
    drawn = policy(observations[:1].repeat(40_000, 1))[0]
    chances = policy.get_distribution(observations[:1]).distribution.probs[0].detach()
    torch.testing.assert_close(drawn.bincount(minlength=12) / 40_000, chances, atol=0.008, rtol=0)


def test_conditions_that_are_still_lost_are_drawn_more_often():
    curriculum = Curriculum({"condition_index": np.arange(4)}, 4, share=0.6, seed=0)
    curriculum.note(np.arange(4), np.array([1, 1, 0, 1]))
    shares = np.bincount(curriculum.draw(20_000)["condition_index"]) / 20_000
    assert shares == pytest.approx([0.1, 0.1, 0.7, 0.1], abs=0.01)
