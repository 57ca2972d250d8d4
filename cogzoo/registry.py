"""Environment ids, and the games behind them."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import gymnasium

TWO_PLAYER_ID = "cogzoo/ZombieEscape-v0"
SOLO_ID = "cogzoo/ZombieEscapeSolo-v0"
_TEAM_ID = "cogzoo/ZombieEscapeTeam-v0"
_ENTRY_POINT = "cogzoo.envs.single:SingleEnv"


def register(env_id: str, game: str | Callable[..., Any]) -> None:
    """Give a `Game` class, or its "module:name", a Gymnasium id with a native batch form."""
    gymnasium.register(
        env_id,
        entry_point=_ENTRY_POINT,
        vector_entry_point="cogzoo.envs.batch:BatchEnv",
        kwargs={"game": game},
        # The environments check order and actions themselves, faster than these two wrappers.
        order_enforce=False,
        disable_env_checker=True,
    )


def env_ids() -> list[str]:
    ours = [env_id for env_id, spec in gymnasium.registry.items() if spec.entry_point == _ENTRY_POINT]
    return [TWO_PLAYER_ID, *ours]


def full_id(name: str) -> str:
    """The registered id that `name` means; namespace, version and letter case are optional.

    As in Gymnasium, "module:id" first imports the module that registers it.
    """
    module, _, name = name.rpartition(":")
    if module:
        try:
            import_module(module)
        except ModuleNotFoundError as error:
            raise ValueError(f"Cannot load the environment {module}:{name}: {error}.") from None
    for env_id in env_ids():
        short = env_id.rpartition("/")[2]
        spellings = (env_id, env_id.rpartition("-v")[0], short, short.rpartition("-v")[0])
        if name.lower() in map(str.lower, spellings):
            return env_id
    raise ValueError(f"Unknown environment {name!r}. Choose from: {', '.join(env_ids())}.")


def game_of(name: str) -> str | Callable[..., Any]:
    """The game behind an id. The PettingZoo id shares the Team game."""
    env_id = full_id(name)
    return gymnasium.spec(_TEAM_ID if env_id == TWO_PLAYER_ID else env_id).kwargs["game"]
