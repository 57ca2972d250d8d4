"""The pygame pieces that every task's picture shares. Drawing needs no display."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pygame

from cogzoo.compiled import Array, jit

WHITE, BLACK, GREY, PALE = "#ffffff", "#202020", "#888888", "#dddddd"
RED, BLUE, GREEN = "#d62d28", "#2860d6", "#28a046"


def blank(width: int, height: int, colour: str = WHITE) -> pygame.Surface:
    surface = pygame.Surface((width, height), depth=32)
    surface.fill(colour)
    return surface


@lru_cache(maxsize=512)
def _lettering(words: str, size: int, colour: str) -> pygame.Surface:
    pygame.font.init()
    return pygame.font.Font(None, size).render(words, True, colour)


def write(
    surface: pygame.Surface, words: str, size: int = 24, colour: str = BLACK, **anchor: tuple[float, float]
) -> pygame.Rect:
    """Write at an anchor of `pygame.Rect`, such as `midleft=(x, y)`."""
    lettering = _lettering(words, size, colour)
    return surface.blit(lettering, lettering.get_rect(**anchor))


def stamp(surface: pygame.Surface, places: Array, which: Array, colours: Sequence[Any], radius: int) -> None:
    """Many small dots at once. `which` is each one's index into `colours`."""
    palette = np.array([surface.map_rgb(pygame.Color(colour)) for colour in colours])
    _stamp(pygame.surfarray.pixels2d(surface), places.astype(np.int64), palette[which], radius)


@jit
def _stamp(pixels: Array, places: Array, colours: Array, radius: int) -> None:
    for dot in range(len(places)):
        x, y = places[dot, 0], places[dot, 1]
        for line in range(max(y - radius, 0), min(y + radius + 1, pixels.shape[1])):
            for column in range(max(x - radius, 0), min(x + radius + 1, pixels.shape[0])):
                if (column - x) ** 2 + (line - y) ** 2 <= radius * (radius + 1) - 1:
                    pixels[column, line] = colours[dot]
