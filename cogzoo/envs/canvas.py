"""The pygame pieces that every task's picture shares. Drawing needs no display."""

from functools import lru_cache

import pygame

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
