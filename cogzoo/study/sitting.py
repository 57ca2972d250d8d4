"""How a person meets the one-step tasks: the keys, the stimulus that they may see, and the row that is kept."""

import base64
from typing import Any

import numpy as np

from cogzoo.compiled import Array
from cogzoo.envs import Game, SingleEnv
from cogzoo.envs.categorization import Categorization, ColorClouds, Gabor, decode, pictures
from cogzoo.envs.urn import Urn
from cogzoo.registry import game_of
from cogzoo.support.rows import Row, plain

ENV_IDS = {"color-clouds": "cogzoo/ColorClouds-v0", "gabor": "cogzoo/Gabor-v0", "urn": "cogzoo/Urn-v0"}
URN_COLOURS = ("red", "green")


def for_a_person(env_id: str, env_args: dict[str, Any]) -> dict[str, Any]:
    """People bring their own sensory noise, and their tables hold the true orientation."""
    return env_args | {"sensory_noise": False} if env_id == ENV_IDS["gabor"] else env_args


def make_sitting(task: str, env_args: dict[str, Any]) -> SingleEnv:
    return SingleEnv(game_of(ENV_IDS[task]), **for_a_person(ENV_IDS[task], env_args))


def choices(game: Game) -> dict[str, str]:
    """For the current trial, each category's key and name."""
    if isinstance(game.task, Gabor):
        return dict(zip("fj", pictures.GABOR_NAMES[pictures.gabor_task(game.rows[0])], strict=True))
    return {name[0]: name for name in (URN_COLOURS if isinstance(game.task, Urn) else pictures.CLOUD_NAMES)}


def stimulus(game: Any) -> dict[str, Any]:
    """All that the page gets before the response: what is on the screen, and nothing that it came from."""
    row = game.rows[0]
    if isinstance(game.task, ColorClouds):
        return {
            "dots": pictures.cloud_dots(row, game.cells[row["cell"]]).tolist(),
            "target": [float(row["x"]), float(row["y"])],
        }
    if isinstance(game.task, Gabor):
        levels = base64.b64encode(pictures.gabor_patch(row).tobytes()).decode()
        return {"levels": levels, "size": pictures.PATCH_SIZE, "task": pictures.gabor_task(row)}
    others = [{"red": bool(kind >= 2), "confident": bool(kind % 2)} for kind in row["others"][: row["n_others"]]]
    return {"red": int(row["own_red"]), "size": int(row["sample_size"]), "others": others}


def trial_row(task: Any, observation: Array, action: int, info: dict[str, Any]) -> Row:
    """The columns that `cogzoo fit` reads."""
    shown = {name: np.ravel(values)[0] for name, values in task.columns(observation[None]).items()}
    if isinstance(task, Categorization):
        choice, confidence = decode(action)
        return plain(
            shown
            | {"choice": choice, "confidence": confidence, "category": info["category"], "correct": info["correct"]}
        )
    return plain(
        shown | {"choice": URN_COLOURS[action], "marble": URN_COLOURS[info["marble"]], "correct": info["correct"]}
    )
