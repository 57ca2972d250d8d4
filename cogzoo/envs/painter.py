"""Paints any task's picture with pygame. It needs no display. The browser's painter is `painter.js`."""

from functools import lru_cache

import numpy as np
import pygame

from cogzoo.compiled import Array, jit
from cogzoo.envs.picture import Bitmap, Circle, Dots, Line, Picture, Polygon, Rectangle, Shape, Text

_ANCHORS = {"left": "midleft", "centre": "center", "right": "midright"}


def paint(picture: Picture) -> pygame.Surface:
    surface = pygame.Surface((picture.width, picture.height), depth=32)
    surface.fill(_colour(picture.background))
    for shape in picture.shapes:
        paint_shape(surface, shape)
    return surface


def paint_shape(surface: pygame.Surface, shape: Shape) -> None:
    match shape:
        case Circle(x, y, radius, colour):
            pygame.draw.aacircle(surface, _colour(colour), (float(x), float(y)), float(radius))
        case Text(text, x, y, size, colour, align):
            lettering = _lettering(text, size, colour)
            surface.blit(lettering, lettering.get_rect(**{_ANCHORS[align]: (float(x), float(y))}))
        case Rectangle(x, y, width, height, colour, filled):
            pygame.draw.rect(
                surface, _colour(colour), [float(each) for each in (x, y, width, height)], 0 if filled else 1
            )
        case Line(points, colour, 1):
            pygame.draw.aalines(surface, _colour(colour), False, points)
        case Line(points, colour, width):
            pygame.draw.lines(surface, _colour(colour), False, points, width)
        case Polygon(points, colour):
            pygame.draw.polygon(surface, _colour(colour), points)
            pygame.draw.aalines(surface, _colour(colour), True, points)
        case Dots(points, which, colours, radius):
            if np.shape(points) != (len(which), 2):
                raise ValueError(f"Dots needs points of shape ({len(which)}, 2), not {np.shape(points)}.")
            palette = np.array([surface.map_rgb(_colour(colour)) for colour in colours])
            _stamp(pygame.surfarray.pixels2d(surface), np.asarray(points, np.int64), palette[which], int(radius))
        case Bitmap(pixels, x, y):
            rgb = np.ascontiguousarray(pixels.repeat(3) if pixels.ndim == 2 else pixels, np.uint8)
            surface.blit(pygame.image.frombuffer(rgb.data, (pixels.shape[1], pixels.shape[0]), "RGB"), (x, y))
        case _:
            raise ValueError(f"{shape!r} is none of the shapes in cogzoo.envs.picture.")


def to_pixels(surface: pygame.Surface) -> Array:
    """(height, width, RGB) bytes."""
    pixels = np.empty((surface.height, surface.width, 3), np.uint8)
    pygame.image.frombuffer(pixels.data, surface.get_size(), "RGB").blit(surface)
    return pixels


@lru_cache(maxsize=512)
def _colour(name: str) -> pygame.Color:
    return pygame.Color(name)


@lru_cache(maxsize=512)
def _lettering(text: str, size: int, colour: str) -> pygame.Surface:
    pygame.font.init()
    return pygame.font.Font(None, size).render(text, True, colour)


@jit
def _stamp(pixels: Array, places: Array, colours: Array, radius: int) -> None:
    for dot in range(len(places)):
        x, y = places[dot, 0], places[dot, 1]
        for line in range(max(y - radius, 0), min(y + radius + 1, pixels.shape[1])):
            for column in range(max(x - radius, 0), min(x + radius + 1, pixels.shape[0])):
                if (column - x) ** 2 + (line - y) ** 2 <= radius * (radius + 1) - 1:
                    pixels[column, line] = colours[dot]
