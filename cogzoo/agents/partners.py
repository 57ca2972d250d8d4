"""The entry points of environments that have other players in them: names become objects here."""

from typing import Any

from cogzoo.agents.catalog import make_agent
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.envs.zombie_escape.solo import SoloGame


def solo_game(count: int, partner: Any = "scripted", seat: int | str = "random", **arguments: Any) -> SoloGame:
    team = TeamGame(count, "partner", "seat", **arguments)
    pool = partner if isinstance(partner, (list, tuple)) else [partner]
    if not pool:
        raise ValueError("The list of partners is empty.")
    return SoloGame(team, [make_agent(each, team.task) for each in pool], seat)
