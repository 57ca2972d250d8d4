"""The entry point of ZombieEscapeSolo, where the partners' names become agents."""

from cogzoo.agents.catalog import AgentSpec, agent_maker, name_of
from cogzoo.envs.zombie_escape.game import TeamGame
from cogzoo.envs.zombie_escape.solo import SoloGame


def solo_game(
    count: int, partner: AgentSpec | list[AgentSpec] = "scripted", seat: int | str = "random", **arguments: object
) -> SoloGame:
    team = TeamGame(count, "partner", "seat", **arguments)
    pool = partner if isinstance(partner, (list, tuple)) else [partner]
    if not pool:
        raise ValueError("The list of partners is empty.")
    return SoloGame(team, [agent_maker(each, team.task) for each in pool], list(map(name_of, pool)), seat)
