"""The settings under which the conformance suite tries each registered id."""

import pytest
from hypothesis import strategies as st

from cogzoo.registry import gymnasium_ids

GYM_IDS = [env_id for env_id in gymnasium_ids() if env_id.startswith("cogzoo/")]

geometry = st.fixed_dictionaries(
    {"dx": st.floats(-400, 400), "dy": st.floats(1, 320), "dv": st.floats(-0.64, 0.64), "zombie_x": st.floats(0, 960)}
)
zombie_settings = st.fixed_dictionaries(
    {
        "condition": geometry,
        "episode": st.sampled_from(["trial", "condition"]),
        "zombie": st.sampled_from(["nearest", "nearest-to-cure", "first-arrival"]),
        "frame_skip": st.integers(1, 60),
        "catch_radius": st.floats(0.01, 100),
    }
)

# For each id: further fixed settings, and a strategy over all of them.
SETTINGS = {
    "cogzoo/ZombieEscapeTeam-v0": (
        [{"episode": "condition", "frame_skip": 20, "reward": "margin", "zombie": "first-arrival"}],
        zombie_settings,
    ),
    "cogzoo/ZombieEscapeSolo-v0": (
        [{"episode": "condition", "frame_skip": 20, "partner": ["random", "baiter", "ppo(sample=True)"]}],
        zombie_settings,
    ),
    "cogzoo/RoleChoice-v0": (
        [{"skill": 0.9, "condition": "all", "reward": "margin"}],
        st.fixed_dictionaries({"condition": geometry, "skill": st.floats(0, 1)}),
    ),
    "cogzoo/AIASSampling-v0": (
        [{"n_categories": 7, "max_samples": 4}, {"task": "gabor-b"}, {"task": [[0, -1000, 3], [1, 2, 3]]}],
        st.fixed_dictionaries(
            {
                "n_categories": st.integers(2, 32),
                "sigma": st.floats(1e-6, 1e6),
                "prior_mean": st.floats(-1e6, 1e6),
                "prior_sd": st.floats(1e-6, 1e6),
                "max_samples": st.integers(1, 1000),
            }
        ),
    ),
    "cogzoo/ColorClouds-v0": (
        [{"reward": "score", "trials": {"configuration": [1, 6, 3], "x": [5, -40, 90], "y": [0, 10, 2]}}],
        st.fixed_dictionaries({"configuration": st.lists(st.integers(1, 8), min_size=1)}),
    ),
    "cogzoo/Gabor-v0": (
        [{"task": "B", "sensory_noise": False, "reward": "score"}],
        st.fixed_dictionaries(
            {"difficulty": st.integers(1, 6), "noise_floor": st.floats(0, 1e4), "noise_exponent": st.floats(0, 2.5)}
        ),
    ),
    "cogzoo/Categorization-v0": (
        [
            {"n_categories": 5, "strength": [0.5, 2], "confidence_levels": 12, "reward": "score"},
            {"means": [-4, 0, 9], "sds": [1, 2, 3], "noise": [0, 2, 5], "confidence_levels": 2},
        ],
        st.fixed_dictionaries(
            {
                "n_categories": st.integers(2, 32),
                "strength": st.lists(st.floats(0, 20), min_size=1, max_size=64),
                "sds": st.floats(0.3, 20),  # any narrower, and the strongest stimuli are refused
                "confidence_levels": st.integers(2, 12),
            }
        ),
    ),
    "cogzoo/Urn-v0": (
        [{"sample_size": 5, "n_others": 50, "reward": "expected"}],
        st.fixed_dictionaries(
            {"sample_size": st.integers(1, 20), "n_others": st.integers(0, 30), "k_red": st.floats(0, 1000)}
        ),
    ),
}

CASES = [
    pytest.param(env_id, arguments, id=f"{env_id.split('/')[1]}-{index}")
    for env_id in GYM_IDS
    for index, arguments in enumerate([{}, *SETTINGS[env_id][0]])
]
every_case = pytest.mark.parametrize(("env_id", "arguments"), CASES)
every_id = pytest.mark.parametrize("env_id", GYM_IDS)
