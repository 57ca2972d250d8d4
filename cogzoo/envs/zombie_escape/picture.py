"""The screen of figure 4.1."""

import math

import numpy as np

from cogzoo.compiled import Array, Record, jit
from cogzoo.envs.picture import BLACK, BLUE, GREEN, GREY, RED, Circle, Picture, Polygon, Rectangle, Shape, Text
from cogzoo.envs.zombie_escape.episodes import GAME
from cogzoo.envs.zombie_escape.observation import TRIAL_FEATURES, Feature, reconstruct_trial
from cogzoo.envs.zombie_escape.rules import CURE_X, HEIGHT, WIDTH, WINS_NEEDED
from cogzoo.models.roles import LOSSES_ALLOWED

PLAYER_RADIUS = 8
ZOMBIE_LENGTH, ZOMBIE_HALF_ANGLE = 34, math.radians(24)


def picture(game: Record, progress: str, labels: tuple[str, str]) -> Picture:
    shapes: list[Shape] = [
        Rectangle(CURE_X - 2, 72, 4, HEIGHT, GREEN),
        *_tally(22, "Success:", int(game["wins"]), WINS_NEEDED, GREEN, "needed"),
        *_tally(50, "Fail:", int(game["losses"]), LOSSES_ALLOWED, RED, "allowed"),
        Text(progress, WIDTH - 16, 22, align="right"),
    ]
    for seat, (colour, label_offset) in enumerate([(RED, -22), (BLUE, 22)]):
        if game["alive"][seat]:
            x, y = game["x"][seat], game["y"][seat]
            shapes += [Circle(x, y, PLAYER_RADIUS, colour), Text(labels[seat], x, y + label_offset, 22, GREY)]
    return Picture(WIDTH, HEIGHT, [*shapes, _zombie(game)])


def scene(view: Array) -> Picture:
    """The picture without words, from one seat's observation alone. A black ring marks that seat's player."""
    game = np.zeros(1, GAME)
    seat = _reconstruct(np.ascontiguousarray(view), game)
    if len(view) > TRIAL_FEATURES:
        game["wins"], game["losses"] = np.rint(view[[Feature.WINS, Feature.LOSSES]] * (WINS_NEEDED, LOSSES_ALLOWED))
    plain = picture(game[0], "", ("", "")).without_text()
    ring = [Circle(game["x"][0, seat], game["y"][0, seat], 2 * PLAYER_RADIUS, BLACK)] if view[Feature.ALIVE] else []
    return plain._replace(shapes=[*ring, *plain.shapes])


@jit
def _reconstruct(view: Array, games: Array) -> int:
    return reconstruct_trial(view, games[0])


def _zombie(game: Record) -> Polygon:
    """Its tip is its position, so that a catch looks like a touch."""
    x, y, prey = float(game["zombie_x"]), float(game["zombie_y"]), game["target"]
    backwards = math.atan2(y - game["y"][prey], x - game["x"][prey])
    angles = (backwards + ZOMBIE_HALF_ANGLE, backwards - ZOMBIE_HALF_ANGLE)
    corners = [(x + ZOMBIE_LENGTH * math.cos(angle), y + ZOMBIE_LENGTH * math.sin(angle)) for angle in angles]
    return Polygon([(x, y), *corners], GREEN)


def _tally(y: int, label: str, count: int, total: int, colour: str, word: str) -> list[Shape]:
    return [
        Text(label, 16, y, align="left"),
        *(Rectangle(96 + 20 * index, y - 8, 15, 15, colour) for index in range(count)),
        *(Rectangle(96 + 20 * index, y - 8, 15, 15, BLACK, filled=False) for index in range(total)),
        Text(f"({total} {word})", 102 + 20 * total, y, colour=GREY, align="left"),
    ]
