"""The stimuli of figures 2.3A and 2.4A, with the response once there is one."""

from collections.abc import Sequence

import pygame

from cogzoo.compiled import Record
from cogzoo.envs.canvas import BLACK, BLUE, GREEN, RED, WHITE, blank, stamp, write
from cogzoo.envs.categorization import pictures
from cogzoo.envs.categorization.tasks import decode

WIDTH, HEIGHT = 800, 600


def draw_clouds(game: Record, cell: Record) -> pygame.Surface:
    surface = blank(WIDTH, HEIGHT)
    dots = pictures.cloud_dots(game, cell)
    places = dots[:, :2] * (1, -1) + (WIDTH // 2, HEIGHT // 2)
    stamp(surface, places, dots[:, 2], (RED, GREEN, BLUE), radius=2)
    target = (WIDTH / 2 + game["x"], HEIGHT / 2 - game["y"])
    pygame.draw.aacircle(surface, WHITE, target, 9)
    pygame.draw.aacircle(surface, BLACK, target, 7)
    write(surface, "Which cloud did the black dot come from?", midtop=(WIDTH / 2, 12))
    _response(surface, game, pictures.CLOUD_NAMES)
    return surface


def draw_gabor(game: Record) -> pygame.Surface:
    surface = blank(WIDTH, HEIGHT, "#808080")
    levels = pictures.gabor_patch(game)
    patch = pygame.image.frombuffer(levels.repeat(3).data, levels.shape, "RGB")
    surface.blit(patch, patch.get_rect(center=(WIDTH / 2, HEIGHT / 2)))
    task = pictures.gabor_task(game)
    names = pictures.GABOR_NAMES[task]
    write(surface, f"Task {task}: {names[0]} or {names[1]}?", midtop=(WIDTH / 2, 12))
    _response(surface, game, names)
    return surface


def _response(surface: pygame.Surface, game: Record, names: Sequence[str]) -> None:
    if game["over"]:
        choice, confidence = decode(int(game["response"]))
        words = f"Chose {names[choice]} with confidence {confidence}. It was {names[game['category']]}."
        write(surface, words, midbottom=(WIDTH / 2, HEIGHT - 12))
