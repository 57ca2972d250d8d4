"""The settings under which the conformance suite tries each registered id."""

import pytest
from hypothesis import strategies as st

from cogzoo.registry import TWO_PLAYER_ID, env_ids

GYM_IDS = [env_id for env_id in env_ids() if env_id != TWO_PLAYER_ID]

geometry = st.fixed_dictionaries(
    {
        "dx": st.floats(-400, 400),
        "dy": st.floats(1, 320),
        "dv": st.floats(-0.64, 0.64),
        "zombie_x": st.floats(0, 960),
    }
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
}

CASES = [
    pytest.param(env_id, arguments, id=f"{env_id.split('/')[1]}-{index}")
    for env_id in GYM_IDS
    for index, arguments in enumerate([{}, *SETTINGS[env_id][0]])
]
every_case = pytest.mark.parametrize(("env_id", "arguments"), CASES)
every_id = pytest.mark.parametrize("env_id", GYM_IDS)
