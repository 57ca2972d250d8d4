"""Tuned settings for each of our tasks, by algorithm."""

from dataclasses import replace
from typing import Any

from cogzoo.agents.zombie_escape.strangers import TRAINING_PARTNERS, training_conditions
from cogzoo.envs.zombie_escape import Feature
from cogzoo.registry import SHIPPED
from cogzoo.training.cnn import KeypointCnn
from cogzoo.training.recipe import A2C, DQN, PPO, FallingRepeatedly, Recipe, falling, network


def _by_algorithm(*recipes: Recipe, **shared: Any) -> dict[str, Recipe]:
    return {recipe.algorithm: replace(recipe, **shared) for recipe in recipes}


# Steps cost almost nothing, so PPO learns from each only once, and makes up for that with a high learning rate.
_PPO = PPO.tuned(1_000_000, 512, n_epochs=1, batch_size=1024)

_SELF_PLAY = _by_algorithm(
    A2C.tuned(6_000_000, 128, ent_coef=0.03, gae_lambda=0.9, normalize_advantage=True, n_steps=16),
    DQN.tuned(6_000_000, 512),
    # With less entropy, runs settle before they find conditions 4 to 6.
    _PPO.tuned(8_000_000, 512, ent_coef=0.03, gae_lambda=0.9, learning_rate=falling(3e-3)),
    env_args={"condition": "all", "frame_skip": 4},
    shaping={"reward": "margin", "condition": ["all", 4, 5, 6]},  # the three tight ones come twice as often
    ignored=(Feature.TOP,),  # so that what it learns in one condition serves the mirror image
    validation_episodes=200,
)


def _with_strangers() -> Recipe:
    hard = list(range(1, 10))  # nearly all of a pair's losses come in these conditions
    return replace(
        _SELF_PLAY["ppo"].tuned(
            40_000_000,  # with 24 million and two epochs, it loses up to 0.04 more of its trials
            512,
            gamma=0.998,
            gae_lambda=0.95,
            ent_coef=0.01,
            n_epochs=3,
            batch_size=2048,
            learning_rate=falling(2e-3),
            policy_kwargs=network(128, 64),
        ),
        env_args={"partner": list(TRAINING_PARTNERS), "episode": "condition", "frame_skip": 2},
        shaping={"reward": "margin", "condition": [*["all"] * 6, *[4, 5, 6] * 4, *hard * 12, *training_conditions()]},
        # From scratch it settles for baiting as the faster player, which only just fails.
        start=SHIPPED / "baselines/zombie-escape-ppo-0.npz",
        cost_of_a_loss=0.5,
        validation_episodes=540,
        validate_every=2_000_000,
    )


_ATTEMPTS, _AN_ATTEMPT = 3, 4_500_000
_TO_WIN_ALL = replace(
    _SELF_PLAY["ppo"].tuned(_ATTEMPTS * _AN_ATTEMPT, 512, learning_rate=FallingRepeatedly(3e-3, 1.3e-3, _ATTEMPTS)),
    shaping={"reward": "margin"},
    retries=0.6,
    good_enough=1.0,
    restart_every=_AN_ATTEMPT,  # some pairs settle on the wrong baiter in conditions 4 and 6, and never leave it
)
ZOMBIE_ESCAPE = _SELF_PLAY | {"ppo": _TO_WIN_ALL, "ppo-partner": _with_strangers}

# A failed trial uses up nothing that the return shows until the tenth, so these look little ahead.
ROLE_CHOICE = _by_algorithm(
    _PPO.tuned(
        100_000, 128, gamma=0.5, n_steps=8, batch_size=256, n_epochs=2, ent_coef=0.01, learning_rate=falling(3e-3)
    ),
    A2C.tuned(200_000, 64, gamma=0.5, normalize_advantage=True, ent_coef=0.01),
    DQN.tuned(150_000, 64, gamma=0.5, learning_starts=5000, target_update_interval=2000),
    shaping={"reward": "margin"},
    validation_episodes=900,
)

SAMPLING = _by_algorithm(
    _PPO.tuned(
        8_000_000,
        512,
        gae_lambda=0.3,
        ent_coef=0.03,
        n_steps=8,
        batch_size=2048,
        learning_rate=falling(8e-3),
        policy_kwargs=network(32, 32),
    ),
    A2C.tuned(
        3_000_000, 512, gae_lambda=0.5, ent_coef=0.05, normalize_advantage=True, n_steps=4, learning_rate=falling(5e-3)
    ),
    DQN.tuned(2_000_000, 512),
    validation_episodes=16_000,
    validate_every=1_000_000,
)

_ONE_STEP = (
    # With less entropy, it settles 0.04 below the optimum in the Gabor task.
    _PPO.tuned(1_200_000, 512, ent_coef=0.3, n_steps=4, learning_rate=falling(8e-3)),
    A2C.tuned(1_000_000, ent_coef=0.1, normalize_advantage=True, n_steps=2, learning_rate=falling(3e-3)),
    DQN.tuned(500_000),
)
CATEGORIZATION = _by_algorithm(*_ONE_STEP, shaping={"reward": "score"}, validation_episodes=16_000)
_FROM_DOTS = CATEGORIZATION["ppo"].tuned(
    100_000,
    64,
    ent_coef=0.1,
    batch_size=32,
    learning_rate=falling(1e-2),
    policy_kwargs=network(64) | {"features_extractor_class": KeypointCnn},  # a plain CNN stays at chance for minutes
)
COLOR_CLOUDS = CATEGORIZATION | {"ppo-pixels": replace(_FROM_DOTS, validation_episodes=2000)}
URN = _by_algorithm(*_ONE_STEP, shaping={"reward": "expected"}, validation_episodes=16_000)
