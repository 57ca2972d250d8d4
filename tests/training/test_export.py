"""A policy file acts as the model that was trained, or it is not written."""

from pathlib import Path

import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize
from torch import nn

from cogzoo import Notice
from cogzoo.agents import run
from cogzoo.agents.policy import Network
from cogzoo.training import SeatVecEnv, export_policy, train


def briefly_trained(env, policy="MlpPolicy"):
    return PPO(policy, env, n_steps=8, batch_size=8, n_epochs=1, seed=0, device="cpu").learn(8)


def test_reloading_a_model_does_not_hide_its_normalisation():
    briefly_trained(VecNormalize(SeatVecEnv("Urn", 1))).save("model")
    with pytest.raises(ValueError, match="VecNormalize"):
        export_policy(PPO.load("model", SeatVecEnv("Urn", 1), device="cpu"))


def test_a_reloaded_model_keeps_its_frame_skip():
    briefly_trained(SeatVecEnv("ZombieEscape", 1, frame_skip=6)).save("model")
    assert export_policy(PPO.load("model", SeatVecEnv("ZombieEscape", 1), device="cpu")).about["frame_skip"] == 6


def test_a_policy_that_builds_its_own_layers_is_exported_as_built():
    class OwnLayers(ActorCriticPolicy):
        def _build_mlp_extractor(self):
            super()._build_mlp_extractor()
            self.mlp_extractor.policy_net = nn.Sequential(nn.Linear(self.features_dim, 64), nn.ReLU())

    model = briefly_trained(SeatVecEnv("Urn", 1), OwnLayers)
    observations = SeatVecEnv("Urn", 500).reset()
    expected = model.predict(observations, deterministic=True)[0]
    np.testing.assert_array_equal(export_policy(model).scores(observations).argmax(1), expected)


def test_a_wrapper_that_changes_observations_is_found_by_playing():
    class Negated(VecEnvWrapper):
        def reset(self):
            return -self.venv.reset()

        def step_wait(self):
            observations, *rest = self.venv.step_wait()
            return -observations, *rest

    with pytest.raises(ValueError, match="wrapper changes"):
        export_policy(briefly_trained(Negated(SeatVecEnv("Urn", 1))))


@pytest.mark.parametrize("inputs", [11, 13])
def test_a_policy_never_plays_with_other_inputs(inputs):
    Network([(np.zeros((inputs, 3)), np.zeros(3))], "ReLU", "ZombieEscape", {}).save("policy.npz")
    with pytest.raises(ValueError, match=str(inputs)):
        run("ZombieEscape", ["policy.npz"], 1)


def test_a_policy_says_when_it_was_trained_on_other_settings():
    with pytest.warns(Notice, match="sigma"):
        run("AIASSampling", ["ppo"], 1, env_args={"sigma": 5})


def test_overwriting_keeps_the_old_run_until_the_new_one_is_whole():
    train("ZombieEscape", "run", steps=1)
    before = Path("run/policy.npz").read_bytes()
    Path("run/checkpoints/mine.npz").write_text("mine")
    with pytest.raises(ValueError, match="nowhere"):
        train("ZombieEscapeSolo", "run", steps=1, env_args={"partner": "nowhere"}, overwrite=True)
    assert Path("run/policy.npz").read_bytes() == before
    train("ZombieEscapeSolo", "run", steps=1, env_args={"partner": "run"}, overwrite=True)
    assert Path("run/policy.npz").read_bytes() != before
    assert Path("run/checkpoints/mine.npz").read_text() == "mine"
