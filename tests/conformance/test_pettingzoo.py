import copy
import itertools
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test, state_test

from cogzoo.conformance.case import arrays_in, assert_same, random_actions
from cogzoo.tasks.zombie_escape import TWO_PLAYER_ID

SETTINGS = [{}, {"episode": "condition", "frame_skip": 10, "reward": "margin"}]


def make(api="parallel", **arguments):
    return pettingzoo.make(api, TWO_PLAYER_ID, **arguments)


@pytest.mark.parametrize("arguments", SETTINGS)
def test_official_checks_pass_without_a_warning(arguments):
    parallel_api_test(make(**arguments))
    api_test(make("aec", **arguments))
    parallel_seed_test(lambda: make(**arguments))
    seed_test(lambda: make("aec", **arguments))
    state_test(make("aec", **arguments), make(**arguments))


def test_official_render_check_passes():
    render_test(lambda **arguments: make("aec", **arguments))


@pytest.mark.parametrize("arguments", SETTINGS)
def test_it_is_the_team_game_seat_by_seat(arguments):
    env, team = make(**arguments), gymnasium.make("cogzoo/ZombieEscapeTeam-v0", **arguments)
    outputs = [env.reset(seed=4)]
    assert_same(env.state(), team.reset(seed=4)[0])
    for top, bottom in random_actions(team, 400):
        outputs.append(env.step({"player_0": top, "player_1": bottom}))
        both, *shared = team.step([top, bottom])
        assert_same(env.state(), both)
        for player, own in zip(env.possible_agents, np.split(both, 2), strict=True):
            assert_same([part[player] for part in outputs[-1]], [own, *shared])
        if not env.agents:
            env.reset()
            team.reset()
    assert not any(np.shares_memory(*pair) for pair in itertools.combinations(arrays_in(outputs[:40]), 2))


def winning_actions(tick, observation):
    """Condition 12's known win. The baiter's action is left out once it is caught."""
    return {"player_1": 2} | ({"player_0": 2 if tick < 11 else 0} if observation[6] else {})


def test_a_caught_player_stays_and_is_paid_once():
    env = make(condition=12)
    observations, _ = env.reset()
    paid, ticks_while_caught = np.zeros(2), 0
    for tick in itertools.count():
        assert env.agents == ["player_0", "player_1"]
        ticks_while_caught += not observations["player_0"][6]
        observations, rewards, *_ = env.step(winning_actions(tick, observations["player_0"]))
        paid += list(rewards.values())
        if not env.agents:
            break
    assert paid.tolist() == [1, 1]
    assert ticks_while_caught > 50
    with pytest.raises(ResetNeeded):
        env.step({"player_0": 1, "player_1": 1})


def test_a_caught_player_is_paid_once_turn_by_turn():
    env = make("aec", condition=12)
    env.reset()
    paid = {"player_0": 0, "player_1": 0}
    for turn, player in enumerate(env.agent_iter()):
        _, reward, terminated, _, _ = env.last()
        paid[player] += reward
        env.step(None if terminated else winning_actions(turn // 2, env.observe("player_0")).get(player))
    assert paid == {"player_0": 1, "player_1": 1}


@pytest.mark.parametrize("action", [1.5, 1.0, np.nan, 3, -1, True, np.array([1]), "1"])
def test_bad_actions_are_refused_and_cost_nothing(action):
    env, turns = make(), make("aec")
    env.reset(seed=0)
    turns.reset(seed=0)
    with pytest.raises(ValueError, match="from 0 to 2"):
        env.step({"player_0": action, "player_1": 1})
    with pytest.raises(ValueError, match="from 0 to 2"):
        turns.step(action)
    assert turns.agent_selection == "player_0"
    assert_same(env.state(), turns.state())


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"player_0": 1}, "player_1 is alive"),
        ({"player_0": 1, "player_1": 1, "player_2": 1}, "Unknown player 'player_2'"),
        ([1, 1], "must be a dict"),
    ],
)
def test_a_wrong_set_of_actions_is_named(actions, message):
    env = make()
    env.reset()
    with pytest.raises(ValueError, match=message):
        env.step(actions)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_have_the_same_future(duplicate):
    env, turns = make(render_mode="human"), make("aec")
    actions = {"player_0": np.array(2), "player_1": np.int8(0)}
    env.reset(seed=0)
    env.step(actions)
    twin = duplicate(env)
    assert_same([env.step(actions), env.reset()], [twin.step(actions), twin.reset()])
    turns.reset(seed=0)
    turns.step(0)
    other = duplicate(turns)
    turns.step(2)
    other.step(2)
    assert_same(turns.last(), other.last())
