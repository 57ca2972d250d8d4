"""The screen of figure 4.1."""

import pygame

from cogzoo.compiled import Record
from cogzoo.envs.canvas import BLACK, BLUE, GREEN, GREY, RED, blank, write
from cogzoo.envs.zombie_escape.rules import CURE_X, HEIGHT, LOSSES_ALLOWED, WIDTH, WINS_NEEDED

PLAYER_RADIUS = 8
ZOMBIE_LENGTH = 34


def draw(game: Record, progress: str, labels: tuple[str, str]) -> pygame.Surface:
    surface = blank(WIDTH, HEIGHT)
    pygame.draw.line(surface, GREEN, (CURE_X, 72), (CURE_X, HEIGHT), 4)
    _tally(surface, 22, "Success:", game["wins"], WINS_NEEDED, GREEN, "needed")
    _tally(surface, 50, "Fail:", game["losses"], LOSSES_ALLOWED, RED, "allowed")
    write(surface, progress, midright=(WIDTH - 16, 22))
    players = [pygame.Vector2(x, y) for x, y in zip(game["x"], game["y"], strict=True)]
    for index, colour in enumerate((RED, BLUE)):
        if game["alive"][index]:
            pygame.draw.aacircle(surface, colour, players[index], PLAYER_RADIUS)
            write(surface, labels[index], 22, GREY, center=(players[index].x, players[index].y + 44 * index - 22))
    _zombie(surface, pygame.Vector2(game["zombie_x"], game["zombie_y"]), players[game["target"]])
    return surface


def _zombie(surface: pygame.Surface, tip: pygame.Vector2, prey: pygame.Vector2) -> None:
    """Its tip is its position, so that a catch looks like a touch."""
    back = tip - prey if tip.distance_to(prey) > 0.01 else pygame.Vector2(1, 0)
    back.scale_to_length(ZOMBIE_LENGTH)
    corners = [tip, tip + back.rotate(24), tip + back.rotate(-24)]
    pygame.draw.polygon(surface, GREEN, corners)
    pygame.draw.aalines(surface, GREEN, True, corners)


def _tally(surface: pygame.Surface, y: int, label: str, count: int, total: int, colour: str, word: str) -> None:
    write(surface, label, midleft=(16, y))
    for index in range(total):
        box = pygame.Rect(96 + 20 * index, y - 8, 15, 15)
        if index < count:
            pygame.draw.rect(surface, colour, box)
        pygame.draw.rect(surface, BLACK, box, 1)
    write(surface, f"({total} {word})", colour=GREY, midleft=(102 + 20 * total, y))
