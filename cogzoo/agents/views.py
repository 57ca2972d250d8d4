"""What each agent sees of a game: its features, or images of a size that need not be the environment's."""

from collections.abc import Sequence

from cogzoo.agents.base import Agent
from cogzoo.compiled import Array
from cogzoo.envs import Game
from cogzoo.envs.pixel_game import features_of


def adapt(agents: Sequence[Agent], game: Game) -> None:
    for agent in agents:
        if agent.adapts:
            agent.image_size = game.image_size


def views_of(agents: Sequence[Agent], game: Game, observations: Array) -> list[Array]:
    """For each seat's agent, from the observations that the game's environment has just returned."""
    features, views = features_of(game, observations), []
    for seat, agent in enumerate(agents):
        if agent.image_size is None:
            views.append(features[:, seat])
        elif agent.image_size == game.image_size:
            views.append(observations.reshape(len(features), game.seats, *agent.image_size, 3)[:, seat])
        else:
            views.append(game.images(features[:, seat], agent.image_size))
    return views
