"""Other libraries' models play as they trained."""

import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from support import cogzoo, python

from cogzoo.agents import from_sb3, make_agent, play, run
from cogzoo.envs import make_batch
from cogzoo.envs.zombie_escape import ZombieEscape
from cogzoo.study.match import Match
from cogzoo.training import SeatVecEnv, export_policy

SOLO, SAMPLING = "cogzoo/ZombieEscapeSolo-v0", "cogzoo/AIASSampling-v0"
SHORT = {"n_steps": 16, "batch_size": 16, "n_epochs": 1}
SMALL_LSTM = {"policy_kwargs": {"lstm_hidden_size": 8, "n_lstm_layers": 2}} | SHORT
PIXELS = {"observation": "pixels", "image_size": 40}
CASES = {
    "recurrent": (RecurrentPPO, "MlpLstmPolicy", SMALL_LSTM, SOLO, {"frame_skip": 5}, lambda env: env),
    "normalised, then stacked": (
        PPO,
        "MlpPolicy",
        SHORT,
        SAMPLING,
        {},
        lambda env: VecFrameStack(VecNormalize(env), 3),
    ),
    "stacked, then normalised": (
        PPO,
        "MlpPolicy",
        SHORT,
        SOLO,
        {"frame_skip": 3},
        lambda env: VecNormalize(VecFrameStack(env, 2)),
    ),
    "stacked images": (PPO, "CnnPolicy", SHORT, SOLO, PIXELS | {"frame_skip": 8}, lambda env: VecFrameStack(env, 2)),
    "images": (PPO, "CnnPolicy", SHORT, SAMPLING, PIXELS, lambda env: env),
    "quantiles": (QRDQN, "MlpPolicy", {"buffer_size": 100}, SAMPLING, {}, lambda env: env),
}


def trained(case):
    algorithm, policy, settings, env_id, env_args, wrap = CASES[case]
    model = algorithm(policy, wrap(make_vec_env(env_id, 1, env_kwargs=env_args)), seed=0, device="cpu", **settings)
    model.learn(64)
    for name, weights in model.policy.named_parameters():  # so that its actions depend on all that it sees
        if weights.ndim > 1 and "features_extractor" not in name:
            torch.nn.init.normal_(weights, std=3 / weights.shape[1] ** 0.5)
    if policy == "CnnPolicy":  # images are mostly background, which would favour one action throughout
        seen = torch.tensor(model.rollout_buffer.observations).flatten(0, -4)
        model.policy.action_net.bias.data -= model.policy.get_distribution(seen).distribution.logits.mean(0).detach()
    return model


def own_actions(model, seed):
    """Three episodes by Stable-Baselines3's own loop."""
    env, actions, episodes = model.get_env(), [], 0
    if model.get_vec_normalize_env():
        model.get_vec_normalize_env().training = False
    env.seed(seed)
    observation, state, done = env.reset(), None, np.ones(1, bool)
    while episodes < 3:
        action, state = model.predict(observation, state, done, deterministic=True)
        observation, _, done, _ = env.step(action)
        actions, episodes = [*actions, action.item()], episodes + done.item()
    return actions


@pytest.mark.parametrize("case", CASES)
def test_a_model_its_file_and_its_export_act_as_in_its_own_loop(case):
    model, (*_, env_id, env_args, _) = trained(case), CASES[case]
    model.save("model")
    if normaliser := model.get_vec_normalize_env():
        normaliser.save("vecnormalize.pkl")
    export_policy(model).save("policy.npz")
    forms = [from_sb3(model), "model.zip", "policy.npz"]
    features = {name: value for name, value in env_args.items() if name not in PIXELS}
    expected = {seed: own_actions(model, seed) for seed in range(3)}
    assert len({action for actions in expected.values() for action in actions}) > 1
    for form in forms:
        env = make_batch(env_id, 3, **features)
        steps = list(play(env, [make_agent(form, env.task)], np.arange(3), episodes=3))
        assert {row: [step.actions[row, 0] for step in steps if step.counted[row]] for row in range(3)} == expected


def test_a_recurrent_partner_keeps_its_pace_and_its_memory_when_it_misses_ticks():
    trained("recurrent").save("model")
    keen, slow = (Match(["12"], 0, [None, "model.zip"]) for _ in range(2))
    for tick in range(60):
        action = keen.agent_action(1)
        if tick % 7 == 0:
            assert slow.agent_action(1) == action
        assert tick % 5 == 0 or action == keen.actions[-1][1]
        for match in (keen, slow):
            match.step((2, action))
    np.testing.assert_array_equal(keen.agents[1].memory["state"], slow.agents[1].memory["state"])
    assert keen.agents[1].memory["state"].any()


def test_an_exported_recurrent_policy_needs_neither_torch_nor_pickle():
    export_policy(trained("recurrent")).save("policy.npz")
    script = "import sys; from cogzoo.agents import run; run('ZombieEscape', ['policy.npz'], 2)"
    script += "; print('torch' in sys.modules)"
    assert python("-c", script).stdout == "False\n"
    with np.load("policy.npz", allow_pickle=False) as arrays:
        assert str(Path(torch.__file__).parent).encode() not in arrays["onnx"].tobytes()


@pytest.mark.parametrize(("algorithm", "settings"), [(PPO, SHORT), (DQN, {"buffer_size": 100})])
def test_a_missing_or_foreign_normaliser_is_an_error(algorithm, settings):
    model = algorithm("MlpPolicy", VecNormalize(make_vec_env("cogzoo/Urn-v0", 2)), seed=0, device="cpu", **settings)
    model.learn(64).save("model")
    other = VecNormalize(make_vec_env("cogzoo/Urn-v0", 2, seed=1))
    other.reset()
    other.save("vecnormalize.pkl")
    with pytest.raises(ValueError, match="VecNormalize"):
        run("Urn", ["model.zip"], 1)
    model.get_env().save("statistics.pkl")
    assert len(run("Urn", ["model.zip(normalizer='statistics.pkl')"], 1).returns) == 1
    with pytest.raises(ValueError, match="is new"):
        from_sb3("model.zip", VecNormalize(make_vec_env("cogzoo/Urn-v0", 1)))


def test_models_that_cannot_play_get_one_clear_error():
    ARS("MlpPolicy", SeatVecEnv("Urn", 1), device="cpu").save("urn")
    assert len(run("Urn", ["urn.zip"], 2).returns) == 2
    PPO("MlpPolicy", "CartPole-v1", device="cpu").save("cartpole")
    PPO("MlpPolicy", "cogzoo/ZombieEscapeTeam-v0", device="cpu").save("team")
    PPO("MlpPolicy", gymnasium.wrappers.NormalizeObservation(gymnasium.make("cogzoo/Urn-v0")), device="cpu").save(
        "wrapped"
    )
    Path("text.zip").write_text("no")
    causes = {
        "urn": "trained on Urn",
        "cartpole": "4 inputs",
        "team": "one seat",
        "wrapped": "wrapper",
        "text": "not a",
    }
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=cause):
            run("Gabor", [f"{name}.zip"], 1)
    done = cogzoo("eval", "Gabor", "--agent", "urn.zip", check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_a_wrapper_that_changes_actions_is_found_by_playing():
    def swapped(env):
        return gymnasium.wrappers.TransformAction(env, lambda action: 1 - action, env.action_space)

    with pytest.raises(ValueError, match="changes this model's actions"):
        from_sb3(PPO("MlpPolicy", make_vec_env("cogzoo/Urn-v0", 2, wrapper_class=swapped), device="cpu"))


@pytest.mark.filterwarnings("ignore")
def test_an_onnx_graph_from_elsewhere_plays_once_its_frame_skip_is_given():
    network = torch.nn.Linear(12, 3).eval()
    torch.onnx.export(network, (torch.zeros(1, 12),), "actor.onnx", verbose=False)
    with pytest.raises(ValueError, match="frame_skip"):
        make_agent("actor.onnx", ZombieEscape())
    agent = pickle.loads(pickle.dumps(make_agent("actor.onnx(frame_skip=1)", ZombieEscape())))
    observations = np.random.default_rng(0).uniform(0, 1, (20, 12)).astype(np.float32)
    agent.reset(range(20))
    np.testing.assert_array_equal(agent.act(observations), network(torch.tensor(observations)).argmax(1))
