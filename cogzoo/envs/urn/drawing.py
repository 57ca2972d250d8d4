"""One's own marbles, and a face for each other person: smiling if confident."""

import math

import pygame

from cogzoo.compiled import Record
from cogzoo.envs.canvas import BLACK, GREEN, GREY, RED, WHITE, blank, write

WIDTH, HEIGHT = 800, 500
_NAMES = ("red", "green")


def draw(game: Record) -> pygame.Surface:
    surface = blank(WIDTH, HEIGHT)
    write(surface, "Will the next marble be red or green?", midtop=(WIDTH / 2, 12))
    own_red, size = int(game["own_red"]), int(game["sample_size"])
    write(surface, f"Your sample: {own_red} red, {size - own_red} green", colour=GREY, midtop=(WIDTH / 2, 70))
    places, radius = _grid(size, pygame.Rect(40, 96, 720, 70))
    for index, place in enumerate(places):
        pygame.draw.aacircle(surface, RED if index < own_red else GREEN, place, radius * 0.8)
    if game["n_others"]:
        write(surface, "The others' choices", colour=GREY, midtop=(WIDTH / 2, 204))
        places, radius = _grid(int(game["n_others"]), pygame.Rect(40, 230, 720, 200))
        for kind, place in zip(game["others"], places, strict=False):
            _face(surface, place, min(radius * 0.8, 56), chose_red=kind >= 2, confident=kind % 2)
    if game["over"]:
        words = f"Chose {_NAMES[game['choice']]}. It was {_NAMES[game['marble']]}."
        write(surface, words, midbottom=(WIDTH / 2, HEIGHT - 12))
    return surface


def _grid(count: int, area: pygame.Rect) -> tuple[list[pygame.Vector2], float]:
    lines = max(range(1, 11), key=lambda lines: min(area.height / lines, area.width / math.ceil(count / lines)))
    columns = math.ceil(count / lines)
    pitch = min(area.height / lines, area.width / columns)
    corner = pygame.Vector2(area.center) - pygame.Vector2(columns - 1, lines - 1) * pitch / 2
    return [corner + pygame.Vector2(i % columns, i // columns) * pitch for i in range(count)], pitch / 2


def _face(surface: pygame.Surface, at: pygame.Vector2, radius: float, chose_red: bool, confident: bool) -> None:
    pygame.draw.aacircle(surface, RED if chose_red else GREEN, at, radius)
    for side in (-1, 1):
        pygame.draw.aacircle(surface, WHITE, at + pygame.Vector2(0.35 * side, -0.25) * radius, radius / 8)
    mouth = [at + pygame.Vector2(x / 10, 0.35 + confident * (0.2 - x * x / 80)) * radius for x in range(-5, 6)]
    pygame.draw.lines(surface, WHITE, False, mouth, max(round(radius / 10), 1))
    if radius > 50:
        write(surface, "confident" if confident else "unsure", 22, BLACK, midtop=(at.x, at.y + radius + 8))
