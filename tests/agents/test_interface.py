import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from cogzoo.agents import Agent, loop, make_agent, run
from cogzoo.agents.policy import Network
from cogzoo.envs.zombie_escape import Feature, ZombieEscape

TASK = ZombieEscape()


class Diarist(Agent):
    seen = None

    def act(self, observations):
        return np.full(len(observations), 2)

    def update(self, transition):
        Diarist.seen.append(transition)


def test_update_is_told_what_happened():
    Diarist.seen = []
    run("ZombieEscape", [Diarist, "dash"], 1, env_args={"condition": 10, "episode": "condition"})
    assert len(Diarist.seen) == 10 * 55
    assert [index + 1 for index, step in enumerate(Diarist.seen) if step.trial_ended[0]] == list(range(55, 551, 55))
    assert [step.episode_ended[0] for step in Diarist.seen] == [False] * 549 + [True]
    assert Diarist.seen[-1].next_observations[0, Feature.LOSSES] == 1
    np.testing.assert_array_equal(Diarist.seen[0].next_observations, Diarist.seen[1].observations)


def test_results_do_not_depend_on_how_episodes_are_batched(monkeypatch):
    whole = run("ZombieEscape", ["random"], 50)
    monkeypatch.setattr(loop, "ROWS_AT_ONCE", 7)
    pieces = run("ZombieEscape", ["random"], 50)
    margins = [each.trials["margin"][each.trials["episode"].argsort()] for each in (whole, pieces)]
    np.testing.assert_array_equal(*margins)


def test_an_agent_that_returns_nonsense_is_named():
    class Vague(Agent):
        def act(self, observations):
            return np.full(len(observations), 1.5)

    with pytest.raises(ValueError, match="actions of Vague must be whole numbers"):
        run("ZombieEscape", [Vague], 3)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("clever", "Unknown agent 'clever'.*random, .*dash"),
        ("ppo(greedy=1)", "Unknown argument of a policy 'greedy'. Choose from: sample"),
        ("ppo(3)", "key=value"),
        ("nowhere:Agent", "No module named 'nowhere'"),
        ("builtins:repr", "must take the task and return"),
    ],
)
def test_a_wrong_agent_names_the_cause(name, message):
    with pytest.raises(ValueError, match=message):
        make_agent(name, TASK)


def test_an_agent_may_be_annotated_with_names_that_only_a_type_checker_sees():
    def make(task: Unimported, action: Unimported = 2):  # noqa: F821
        return Diarist(task)

    assert make_agent(make, TASK).act(np.zeros((1, 12))).tolist() == [2]


def small_network(task="ZombieEscape"):
    return Network([(np.zeros((12, 3)), np.log([0.2, 0.3, 0.5]))], "ReLU", task, {})


def test_a_saved_policy_samples_as_its_log_prob_says():
    small_network().save("policy.npz")
    agent = make_agent("policy.npz(sample=True)", TASK)
    agent.reset(range(20_000))
    observations = np.zeros((20_000, 12), np.float32)
    assert np.bincount(agent.act(observations)) / 20_000 == pytest.approx([0.2, 0.3, 0.5], abs=0.015)
    assert np.exp(agent.log_prob(observations[:3], np.arange(3))) == pytest.approx([0.2, 0.3, 0.5])


def test_foreign_damaged_and_newer_policies_are_refused():
    small_network("Chess").save("chess.npz")
    Path("cut.npz").write_bytes(Path("chess.npz").read_bytes()[:200])
    np.savez("newer.npz", metadata=json.dumps({"format": "cogzoo-policy", "version": 99}))
    for path, message in [
        ("chess.npz", "trained on Chess"),
        ("cut.npz", "not a cogzoo policy"),
        ("newer.npz", "version 99"),
    ]:
        with pytest.raises(ValueError, match=message):
            make_agent(path, TASK)


@pytest.mark.parametrize("name", ["scripted", "optimal", "ppo"])
@pytest.mark.parametrize("episode", ["trial", "condition"])
def test_the_good_agents_win_all_twenty_conditions(name, episode):
    trials = run("ZombieEscape", [name], 200, env_args={"condition": "all", "episode": episode}).trials
    assert trials["success"].all()
    assert len(set(trials["condition_index"])) == 20


def test_fixed_roles_win_wherever_that_role_can():
    conditions = ["P1", "P2", 1, 2, 3, 4, 5, 6, *range(10, 19)]
    trials = run("ZombieEscape", ["baiter", "dasher"], 170, env_args={"condition": conditions}).trials
    assert trials["success"].all()
    assert not trials["baiter"].any()


def test_optimal_adapts_to_a_partner_off_its_plan():
    planned, beside_a_dasher = (
        run("ZombieEscape", ["optimal", partner], 10, env_args={"condition": 12}).trials["margin"]
        for partner in ("optimal", "dash")
    )
    assert (planned < beside_a_dasher).all()
    assert (beside_a_dasher < 0).all()


def test_solo_draws_seats_and_partners_and_copies_an_instance():
    env = gymnasium.make_vec("cogzoo/ZombieEscapeSolo-v0", 400, partner=[make_agent("dash", TASK), "random"])
    env.reset(seed=0)
    views = env.step(np.ones(400, int))[0]
    assert views[:, Feature.TOP].mean() == pytest.approx(0, abs=0.15)
    assert (views[:, Feature.PARTNER_MOVE] == 1).mean() == pytest.approx(1 / 2 + 1 / 6, abs=0.07)
