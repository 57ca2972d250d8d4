"""Where the colour clouds' dots fall, and small images of them, drawn directly since training needs millions."""

import math

import numpy as np

from cogzoo.compiled import Array, Record, inline, jit, record_type
from cogzoo.envs.categorization.stimuli import CLOUD_SD, DOTS_PER_CLOUD
from cogzoo.envs.picture import BLACK, BLUE, GREEN, RED, WHITE
from cogzoo.envs.pixels import ImageSize, fit_inside
from cogzoo.randomness import STREAM, below, normal, scramble

WIDTH, HEIGHT = 800, 600
COLOURS = (RED, GREEN, BLUE)
DOT_RADIUS, TARGET_RADIUS, HALO_RADIUS = 2, 7, 9
_DOT_AREA = 21  # pixels that the painter fills for that radius
_DOTS = len(COLOURS) * DOTS_PER_CLOUD
_PALETTE = np.array([list(bytes.fromhex(colour[1:])) for colour in (*COLOURS, WHITE, BLACK)], np.float32)
_WHITE, _BLACK = len(COLOURS), len(COLOURS) + 1
_STREAM_ONLY = record_type(STREAM)
_SUBPIXELS = 6


@jit
def dots_of(games: Array, cells: Array) -> Array:
    """(dots, x and y and cloud) of the first game, in drawing order. They depend on the episode, not on its target."""
    random, cell, dots = np.zeros(1, _STREAM_ONLY)[0], cells[games[0].cell], np.empty((_DOTS, 3))
    random.stream = scramble(~games[0].episodes)
    for first in range(0, _DOTS, len(COLOURS)):
        leader = below(random, len(COLOURS))  # so that no cloud lies on top
        for cloud in range(len(COLOURS)):
            dot = first + (leader + cloud) % len(COLOURS)
            dots[dot, 0] = WIDTH / 2 + cell.x[cloud] + CLOUD_SD * normal(random)
            dots[dot, 1] = HEIGHT / 2 - cell.y[cloud, 0] + CLOUD_SD * normal(random)
            dots[dot, 2] = cloud
    return dots


def can_draw(size: ImageSize) -> bool:
    """Whether a dot is smaller than a pixel, so that its shape does not matter."""
    return _DOT_AREA * (fit_inside(WIDTH, HEIGHT, size)[2] / WIDTH) ** 2 <= 1


def images(games: Array, cells: Array, size: ImageSize) -> Array:
    left, top, width, height = fit_inside(WIDTH, HEIGHT, size)
    out = np.full((len(games), *size, 3), 255, np.uint8)
    _draw(games, cells, out, left, top, width, height)
    return out


@jit
def _draw(games: Array, cells: Array, out: Array, left: int, top: int, width: int, height: int) -> None:
    canvas = np.empty((height + 2, width + 2, 3), np.float32)  # with a rim for what falls outside
    across, down = width / WIDTH, height / HEIGHT
    for row in range(len(games)):
        canvas.fill(255)
        dots = dots_of(games[row : row + 1], cells)
        for dot in range(len(dots)):
            _blend_dot(
                canvas, 1 + (dots[dot, 0] + 0.5) * across, 1 + (dots[dot, 1] + 0.5) * down, across, int(dots[dot, 2])
            )
        _blend_target(canvas, games[row], across, down)
        for y in range(height):
            source, target = canvas[y + 1].reshape(-1)[3:], out[row, top + y].reshape(-1)[3 * left :]
            for value in range(3 * width):
                target[value] = np.int32(source[value] + np.float32(0.5))


@inline
def _blend_dot(canvas: Array, x: float, y: float, scale: float, colour: int) -> None:
    """As a square of the same area, which touches at most four pixels."""
    side = math.sqrt(_DOT_AREA) * scale
    x, y = x - side / 2, y - side / 2
    if 0 <= x < canvas.shape[1] - 1 and 0 <= y < canvas.shape[0] - 1:
        column, line = int(x), int(y)
        wide, high = min(column + 1 - x, side), min(line + 1 - y, side)
        _blend(canvas, line, column, high * wide, colour)
        _blend(canvas, line, column + 1, high * (side - wide), colour)
        _blend(canvas, line + 1, column, (side - high) * wide, colour)
        _blend(canvas, line + 1, column + 1, (side - high) * (side - wide), colour)


@inline
def _blend_target(canvas: Array, game: Record, across: float, down: float) -> None:
    x, y, reach = 1 + (WIDTH / 2 + game.x) * across, 1 + (HEIGHT / 2 - game.y[0]) * down, HALO_RADIUS * across
    for line in range(max(int(y - reach), 0), min(int(y + reach) + 1, canvas.shape[0])):
        for column in range(max(int(x - reach), 0), min(int(x + reach) + 1, canvas.shape[1])):
            halo = target = 0
            for point in range(_SUBPIXELS**2):
                dx = (column + (point % _SUBPIXELS + 0.5) / _SUBPIXELS - x) / across
                dy = (line + (point // _SUBPIXELS + 0.5) / _SUBPIXELS - y) / down
                target += dx * dx + dy * dy <= TARGET_RADIUS**2
                halo += TARGET_RADIUS**2 < dx * dx + dy * dy <= HALO_RADIUS**2
            _blend(canvas, line, column, halo / max(_SUBPIXELS**2 - target, 1), _WHITE)
            _blend(canvas, line, column, target / _SUBPIXELS**2, _BLACK)


@inline
def _blend(canvas: Array, line: int, column: int, share: float, colour: int) -> None:
    y, x = np.uint64(line), np.uint64(column)
    for channel in range(3):
        canvas[y, x, channel] += np.float32(share) * (_PALETTE[np.uint64(colour), channel] - canvas[y, x, channel])
