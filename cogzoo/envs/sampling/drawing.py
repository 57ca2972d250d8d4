"""Samples and beliefs as in figure 2.2. The truth appears only after the decision."""

import numpy as np
import pygame

from cogzoo.compiled import Array, Record
from cogzoo.envs.canvas import BLACK, BLUE, GREEN, GREY, PALE, RED, blank, stamp, write
from cogzoo.models.aias import sample_value
from cogzoo.models.confidence import comparative_confidence

WIDTH, HEIGHT = 960, 540
_TOP, _BOTTOM, _LEFT = 80, 450, 60
_CORNERS = np.array([(640, 420), (920, 420), (780, 420 - 140 * 3**0.5)])
_DRAWS = np.random.default_rng(0).standard_normal((3, 1500))


def colours(count: int) -> list[pygame.Color]:
    if count <= 3:
        return [pygame.Color(colour) for colour in (RED, GREEN, BLUE)]
    return [pygame.Color.from_hsva(360 * index / count, 80, 75, 100) for index in range(count)]


def draw(game: Record) -> pygame.Surface:
    """`game` must be a copy: recalling the samples moves its random stream."""
    surface, count = blank(WIDTH, HEIGHT), int(game["n"])
    means, sds = game["mean"][:count], np.sqrt(game["variance"][:count])
    samples = [[sample_value(game, i, index) for index in range(game["drawn"][i])] for i in range(count)]
    openings = [each[0] for each in samples]
    reach = 3 * game["sigma"]
    low = min(min(openings) - reach, *(means - 3 * sds))
    high = max(max(openings) + reach, *(means + 3 * sds))

    def height(values: Array) -> Array:
        return np.interp(values, (low, high), (_BOTTOM, _TOP))

    column = ((600 if count == 3 else WIDTH - 20) - _LEFT) / count
    confidences, z = comparative_confidence(means, sds), np.linspace(-3, 3, 41)
    size = 22 if count <= 12 else 15
    for i, colour in zip(range(count), colours(count), strict=False):
        x = _LEFT + column * (i + 0.3)
        pygame.draw.line(surface, PALE, (x, _TOP), (x, _BOTTOM))
        outline = np.column_stack([x + 0.6 * column * np.exp(-z * z / 2), height(means[i] + z * sds[i])]).tolist()
        pygame.draw.polygon(surface, colour.lerp("white", 0.7), outline)
        pygame.draw.aalines(surface, colour, False, outline)
        for y in height(np.array(samples[i])):
            pygame.draw.aacircle(surface, colour, (x - min(10, column / 6), y), min(4, column / 9))
        if game["over"]:
            y = float(height(game["truth"][i]))
            pygame.draw.line(surface, BLACK, (x - column / 4, y), (x + 0.6 * column, y), 2)
        write(surface, str(i + 1), size + 4, BLACK, center=(x, _BOTTOM + 20))
        write(surface, f"{confidences[i]:.0%}", size, GREY, center=(x, _BOTTOM + 44))
    for value in np.linspace(low, high, 5):
        write(surface, f"{value:.3g}", 18, GREY, midright=(_LEFT - 8, float(height(value))))
    write(surface, "Log-likelihood: samples (dots) and beliefs (curves)", midleft=(16, 52))
    write(surface, "Comparative confidence is under each category", 20, GREY, midleft=(16, HEIGHT - 18))
    status = f"Samples: {game['samples']} of {game['max_samples']}"
    ending = f".  Chose {game['choice'] + 1}; black lines are the truth." * bool(game["over"])
    write(surface, status + ending, midleft=(16, 22))
    if count == 3:
        _ternary(surface, means, sds)
    return surface


def _ternary(surface: pygame.Surface, means: Array, sds: Array) -> None:
    """Draws from the belief about the posterior, coloured by the category that each favours."""
    draws = means[:, None] + sds[:, None] * _DRAWS
    shares = np.exp(draws - draws.max(0))
    tints = [colour.lerp("white", 0.3) for colour in colours(3)]
    points = (shares / shares.sum(0)).T @ _CORNERS
    stamp(surface, points, draws.argmax(0), tints, radius=1)
    centre = _CORNERS.mean(0)
    pygame.draw.aalines(surface, BLACK, True, _CORNERS.tolist())
    for i, corner in enumerate(_CORNERS):
        pygame.draw.aaline(surface, GREY, centre.tolist(), ((3 * centre - corner) / 2).tolist())
        write(surface, str(i + 1), 26, center=tuple(corner + (corner - centre) / 9))
    write(surface, "Belief about the posterior", center=(centre[0], 110))
