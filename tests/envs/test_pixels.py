import gymnasium
import numpy as np
import pettingzoo
import pytest

from cogzoo.agents import from_function, run
from cogzoo.envs import Game, make_batch
from cogzoo.registry import gymnasium_ids


@pytest.mark.parametrize("env_id", [each for each in gymnasium_ids() if each.startswith("cogzoo/")])
def test_a_batch_of_images_is_that_of_single_games_and_changes_no_reward(env_id):
    pixels = {"observation": "pixels", "image_size": (36, 48)}
    envs = [
        gymnasium.make_vec(env_id, 3, **pixels),
        gymnasium.make_vec(env_id, 3, "sync", **pixels),
        gymnasium.make_vec(env_id, 3),
    ]
    native, synced, _ = (env.reset(seed=1)[0] for env in envs)
    assert native in envs[0].observation_space
    assert (native.shape[-3:], native.dtype) == ((36, 48, 3), np.uint8)
    assert not np.array_equal(native[0], native[1])
    envs[0].action_space.seed(0)
    for _ in range(5):
        np.testing.assert_array_equal(native, synced)
        actions = envs[0].action_space.sample()
        (native, reward, *_), (synced, *_), (_, plain_reward, *_) = (env.step(actions) for env in envs)
        np.testing.assert_array_equal(reward, plain_reward)


@pytest.mark.parametrize("size", [(84, 84), (48, 120), (128, 160)])
def test_the_fast_clouds_are_the_picture_made_smaller(size):
    env = make_batch("ColorClouds", 6)
    views, _ = env.reset(seed=0)
    fast, painted = env.game.images(views, size).astype(float), Game.images(env.game, views, size).astype(float)
    assert np.abs(fast - painted).mean() < 2
    assert np.corrcoef(fast.ravel(), painted.ravel())[0, 1] > 0.97


@pytest.mark.parametrize(
    ("env_id", "hidden"),
    [("ColorClouds", ["category"]), ("Gabor", ["category", "x"]), ("Urn", ["marble", "share"])],
)
def test_images_hold_nothing_that_is_withheld(env_id, hidden):
    env = make_batch(env_id, 8, observation="pixels")
    before, _ = env.reset(seed=0)
    for name in hidden:
        env.game.rows[name] = 1 - env.game.rows[name]
    np.testing.assert_array_equal(env.step(np.zeros(8, int))[0], before)


def test_the_end_of_sampling_shows_no_truth():
    env = make_batch("AIASSampling", 2, observation="pixels")
    before, _ = env.reset(seed=0)
    np.testing.assert_array_equal(env.step([3, 3])[0], before)


def test_images_tell_a_seat_who_it_is_and_a_gabor_its_task():
    seen, _ = pettingzoo.make("parallel", "cogzoo/ZombieEscape-v0", observation="pixels", condition=5).reset(seed=0)
    darker = seen["player_1"].sum((1, 2), int) - seen["player_0"].sum((1, 2), int)
    assert darker.argmax() < darker.argmin()  # each one's ring, the top player's higher up
    a, b = (make_batch("Gabor", 1, observation="pixels", task=task).reset(seed=0)[0][0, :20] for task in "AB")
    assert a[:, :42].mean() < a[:, 42:].mean()
    assert b[:, :42].mean() > b[:, 42:].mean()


def test_a_function_gets_the_images_while_the_tasks_own_agents_keep_their_features():
    shapes, pixels = set(), {"observation": "pixels", "image_size": 32}
    run("Urn", [from_function(lambda image: shapes.add(image.shape) or 0)], 3, env_args=pixels)
    assert shapes == {(32, 32, 3)}
    for agent in ("optimal", "aias"):
        np.testing.assert_array_equal(
            *(run("ColorClouds", [agent], 200, env_args=each).returns for each in (pixels, {}))
        )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"observation": "image"}, "pixels"),
        ({"image_size": 84}, "no effect"),
        ({"observation": "pixels", "image_size": 10**5}, "1024"),
    ],
)
def test_mistakes_name_their_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        gymnasium.make("cogzoo/Urn-v0", **arguments)
