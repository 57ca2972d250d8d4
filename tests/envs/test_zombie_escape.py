import math

import gymnasium
import numpy as np
import pytest
from cases import geometry
from hypothesis import given
from hypothesis import strategies as st

from cogzoo.agents import run
from cogzoo.envs.zombie_escape import CONDITIONS, Feature, ZombieEscape, generate_conditions
from cogzoo.envs.zombie_escape.control.solver import solve

TEAM = "cogzoo/ZombieEscapeTeam-v0"
# From an independent implementation: mirror condition, ticks and margin when both dash, then the best
# margins that its search found with the top and with the bottom player baiting.
REFERENCE = {
    "P1": ("P2", 71, 365.37, -859, -303),
    "1": ("9", 72, 388.19, -233, 42),
    "2": ("8", 70, 367.54, -269, 28),
    "3": ("7", 69, 344.72, -280, 27),
    "4": ("6", 70, 327.21, -9, -34),
    "5": ("5", 77, 280.43, -43, -43),
    "10": ("18", 55, 435.21, -652, -205),
    "11": ("17", 56, 398.04, -766, -220),
    "12": ("16", 89, 195.02, -755, -151),
    "13": ("15", 57, 377.65, -218, -301),
    "14": ("14", 68, 308.43, -289, -289),
}


def play_trial(policy, env=None, seed=0, **arguments):
    """The outputs of the step that ends a trial. `policy` maps the step's number to both actions."""
    if env is None:
        env = gymnasium.make(TEAM, **arguments)
        env.reset(seed=seed)
    for step in range(1000):
        outputs = env.step(policy(step))
        if outputs[4]:
            return outputs
    raise AssertionError("the trial did not end")


def turn_after(ticks):
    return lambda step: [2 if step < ticks else 0, 2]


@pytest.mark.parametrize("name", REFERENCE)
def test_two_dashers_lose_as_in_the_reference(name):
    mirror, ticks, margin, *_ = REFERENCE[name]
    for condition in (name, mirror):
        info = play_trial(lambda _: [2, 2], condition=condition)[4]
        assert (info["success"], info["ticks"], round(info["margin"], 2)) == (False, ticks, margin)


@pytest.mark.parametrize(
    ("turn", "ticks", "margin", "baiter"),
    [(11, 138, -735.27, 0), (20, 138, -270.13, 0), (30, 101, 146.48, 0), (3, 102, 694.08, 1)],
)
def test_the_moment_of_the_turn_decides_condition_12(turn, ticks, margin, baiter):
    _, reward, _, _, info = play_trial(turn_after(turn), condition=12)
    assert (info["ticks"], round(info["margin"], 2), info["baiter"]) == (ticks, margin, baiter)
    assert reward == info["success"] == (margin <= 0)


def plain_trial(condition, zombie, radius, target, policy):
    """The rules again, slowly and directly from their description."""
    speeds = [46.67 / 15 * (1 + condition["dv"]), 46.67 / 15 * (1 - condition["dv"])]
    players = [[400 + condition["dx"], 320 - condition["dy"]], [400 - condition["dx"], 320 + condition["dy"]]]
    at, caught, chased, dasher, ticks = [condition["zombie_x"], 320], [], [0, 0], None, 0
    while True:
        living = [seat for seat in (0, 1) if seat not in caught]
        if dasher is None:
            moves, ticks = [action - 1 for action in policy(ticks)], ticks + 1
        for seat in living:
            players[seat][0] = max(0, players[seat][0] + moves[seat] * speeds[seat])
        if dasher is None and any(players[seat][0] >= 920 for seat in living):
            dasher = max(living, key=lambda seat: (players[seat][0], seat != target))
        costs = {seat: math.dist(at, players[seat]) for seat in living}
        if zombie == "nearest-to-cure":
            costs = {seat: -players[seat][0] for seat in living}
        if zombie == "first-arrival" and any(moves[seat] > 0 for seat in living):
            costs = {seat: (920 - players[seat][0]) / speeds[seat] if moves[seat] > 0 else math.inf for seat in living}
        target = min(living, key=lambda seat: (costs[seat], seat != target))
        chased[target] += not caught
        gap = math.dist(at, players[target])
        at = [z + (p - z) * (1 if gap <= 77 / 15 else 77 / 15 / gap) for z, p in zip(at, players[target], strict=True)]
        caught += [seat for seat in living if math.dist(at, players[seat]) <= radius]
        if dasher in caught:
            return True, 920 - players[dasher][0], 1 - dasher, ticks
        if dasher is None and (len(caught) == 2 or ticks == 900):
            last = max(living, key=lambda seat: (seat not in caught, players[seat][0], seat != target))
            return (
                False,
                920 - players[last][0],
                1 - last if chased[0] == chased[1] else chased.index(max(chased)),
                ticks,
            )


@given(
    st.integers(0, 2**32),
    st.sampled_from(["nearest", "nearest-to-cure", "first-arrival"]),
    st.sampled_from([2.0, 8.0, 40.0]),
)
def test_the_rules_agree_with_a_plain_version(seed, zombie, radius):
    random = np.random.default_rng(seed)
    for _ in range(10):
        values = random.uniform([-300, 10, -0.6, 0], [300, 300, 0.6, 960])
        condition = dict(zip(["dx", "dy", "dv", "zombie_x"], values.tolist(), strict=True))
        moves = random.choice(3, (45, 2), p=[0.2, 0.1, 0.7]).repeat(20, axis=0).tolist()
        env = gymnasium.make(TEAM, condition=condition, zombie=zombie, catch_radius=radius)
        target = int(env.reset(seed=seed)[0][Feature.CHASED] < 0)
        info = play_trial(moves.__getitem__, env)[4]
        expected = plain_trial(condition, zombie, radius, target, moves.__getitem__)
        assert (info["success"], info["margin"], info["baiter"], info["ticks"]) == pytest.approx(expected)


@given(geometry, st.integers(2, 9), st.integers(0, 2**32))
def test_frame_skip_repeats_the_action(condition, skip, seed):
    moves = np.random.default_rng(seed).choice(3, (900, 2), p=[0.2, 0.1, 0.7])
    skipping = play_trial(lambda step: moves[step], condition=condition, frame_skip=skip)
    assert skipping[4] == play_trial(lambda step: moves[step // skip], condition=condition)[4]


def test_a_stalled_trial_terminates_as_a_failure_at_900_ticks():
    condition = {"dx": 0, "dy": 300, "dv": 0, "zombie_x": 400}
    take_turns = lambda step: [2, 0] if step // 3 % 2 else [0, 2]  # noqa: E731
    _, reward, terminated, truncated, info = play_trial(take_turns, condition=condition, zombie="first-arrival")
    assert (info["ticks"], info["success"], reward, terminated, truncated) == (900, False, 0, True, False)


def test_the_first_target_is_a_fair_seeded_coin():
    baiters = run(TEAM, ["dash"], 1000, env_args={"condition": 5}).trials["baiter"]
    assert 0.45 < baiters.mean() < 0.55


@pytest.mark.parametrize(("turns", "wins"), [([11, 3, 20, 30, 11], 3), ([3] * 9 + [11, 11, 30], 2)])
def test_a_condition_episode_shows_what_a_person_would_know(turns, wins):
    env = gymnasium.make(TEAM, condition=12, episode="condition")
    assert not env.reset(seed=0)[0].reshape(2, -1)[:, Feature.WINS :].any()
    tally = np.zeros(2)
    for index, turn in enumerate(turns):
        observation, _, terminated, _, info = play_trial(turn_after(turn), env)
        tally += [info["success"], not info["success"]]
        outcome, top_baited = 2 * info["success"] - 1, 1 - 2 * info["baiter"]
        for view, side in zip(observation.reshape(2, -1), (1, -1), strict=True):
            assert view[Feature.WINS :] == pytest.approx(
                [*tally / (3, 10), outcome, side * top_baited, info["margin"] / 512]
            )
        assert terminated == (index == len(turns) - 1)
    assert tally[0] == wins


def test_the_shaped_reward_rises_as_the_margin_falls():
    rewards = [play_trial(turn_after(turn), condition=12, reward="margin")[1] for turn in (3, 30, 20, 11)]
    assert -0.5 < rewards[0] < rewards[1] < 0 < 0.5 < rewards[2] < rewards[3] < 1


@pytest.mark.parametrize("name", REFERENCE)
def test_the_solver_matches_the_reference_and_its_moves_replay(name):
    mirror, _, _, *best = REFERENCE[name]
    for condition, margins in ((name, best), (mirror, best[::-1])):
        for baiter, reference in enumerate(margins):
            solution = solve(ZombieEscape(), CONDITIONS[condition], baiter)
            assert solution.margin <= reference + 10
            assert (solution.margin <= 0) == (reference <= 0)
            for seed in range(4):
                info = play_trial(solution.actions.__getitem__, condition=condition, seed=seed)[4]
                assert (info["margin"], info["baiter"], info["ticks"]) == (
                    solution.margin,
                    baiter,
                    len(solution.actions),
                )


@pytest.mark.parametrize(("name", "farther"), [("12", 1), ("13", 0)])
def test_the_farther_player_can_bait_only_if_the_dasher_retreats(name, farther):
    forward = solve(ZombieEscape(), CONDITIONS[name], farther, retreat=False)
    assert forward is None or forward.margin > 0


def test_generated_conditions_are_new_winnable_and_seeded():
    conditions = generate_conditions(25, seed=1)
    assert conditions == generate_conditions(25, seed=1) != generate_conditions(25, seed=2)
    assert len(set(conditions) - set(CONDITIONS.values())) == 25
    assert run(TEAM, ["scripted"], 100, env_args={"condition": conditions}).returns.min() == 1
    assert run(TEAM, ["dash"], 100, env_args={"condition": conditions}).returns.max() == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"condition": 19}, "Unknown condition 19. Choose from: P1, P2, 1 to 18"),
        ({"condition": True}, "Unknown condition"),
        ({"condition": []}, "empty"),
        ({"condition": {"dv": 0.7}}, "slower than the zombie"),
        ({"condition": {"dx": 500}}, "on the screen"),
        ({"condition": {"dy": float("nan")}}, "dy must be"),
        ({"condition": {"dz": 1}}, "Choose from: dx, dy"),
        ({"zombie": "sleepy"}, "nearest, nearest-to-cure, first-arrival"),
        ({"frame_skip": 0}, "frame_skip must be a whole number from 1 to 60"),
        ({"episode": "block"}, "trial, condition"),
    ],
)
def test_impossible_settings_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make(TEAM, **arguments)


def test_the_picture_has_the_players_the_zombie_and_the_cure():
    env = gymnasium.make(TEAM, condition=12, render_mode="rgb_array")
    env.reset(seed=0)
    frame = env.render()
    assert frame.shape == (640, 960, 3)
    strongest = [frame[y, x].argmax() for x, y in [(435, 260), (365, 380), (680, 321), (920, 400)]]
    assert strongest == [0, 2, 1, 1]
