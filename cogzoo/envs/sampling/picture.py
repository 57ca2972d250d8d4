"""Samples and beliefs as in figure 2.2. The truth appears only after the decision."""

import colorsys
from functools import cache

import numpy as np

from cogzoo.compiled import Array, Record
from cogzoo.envs.picture import BLACK, BLUE, GREEN, GREY, PALE, RED, Circle, Dots, Line, Picture, Polygon, Shape, Text
from cogzoo.models.aias import sample_value
from cogzoo.models.confidence import comparative_confidence

WIDTH, HEIGHT = 960, 540
_TOP, _BOTTOM, _LEFT = 80, 450, 60
_CORNERS = np.array([(640, 420), (920, 420), (780, 420 - 140 * 3**0.5)])
_DRAWS = np.random.default_rng(0).standard_normal((3, 1500))
_Z = np.linspace(-3, 3, 41)


@cache
def _colours(count: int, whiteness: float = 0.0) -> list[str]:
    if count <= 3:
        channels = np.array([list(bytes.fromhex(colour[1:])) for colour in (RED, GREEN, BLUE)])
    else:
        channels = 255 * np.array([colorsys.hsv_to_rgb(index / count, 0.8, 0.75) for index in range(count)])
    return ["#" + bytes(rgb).hex() for rgb in (channels + whiteness * (255 - channels)).round().astype(np.uint8)]


def picture(game: Record) -> Picture:
    """`game` must be a copy: recalling the samples moves its random stream."""
    count = int(game["n"])
    means, sds = game["mean"][:count], np.sqrt(game["variance"][:count])
    samples = [[sample_value(game, i, index) for index in range(game["drawn"][i])] for i in range(count)]
    openings, reach = [each[0] for each in samples], 3 * game["sigma"]
    low = min(min(openings) - reach, *(means - 3 * sds))
    high = max(max(openings) + reach, *(means + 3 * sds))

    def height(values: Array) -> Array:
        return np.interp(values, (low, high), (_BOTTOM, _TOP))

    shapes: list[Shape] = []
    column = ((600 if count == 3 else WIDTH - 20) - _LEFT) / count
    confidences, size = comparative_confidence(means, sds), 22 if count <= 12 else 15
    for i in range(count):
        x, colour = _LEFT + column * (i + 0.3), _colours(count)[i]
        curve = np.column_stack([x + 0.6 * column * np.exp(-_Z * _Z / 2), height(means[i] + _Z * sds[i])]).tolist()
        shapes += [Line([(x, _TOP), (x, _BOTTOM)], PALE), Polygon(curve, _colours(count, 0.7)[i]), Line(curve, colour)]
        shapes += [Circle(x - min(10, column / 6), y, min(4, column / 9), colour) for y in height(np.array(samples[i]))]
        if game["over"]:
            y = float(height(game["truth"][i]))
            shapes.append(Line([(x - column / 4, y), (x + 0.6 * column, y)], BLACK, 2))
        shapes.append(Text(str(i + 1), x, _BOTTOM + 20, size + 4))
        shapes.append(Text(f"{confidences[i]:.0%}", x, _BOTTOM + 44, size, GREY))
    for value in np.linspace(low, high, 5):
        shapes.append(Text(f"{value:.3g}", _LEFT - 8, float(height(value)), 18, GREY, "right"))
    status = f"Samples: {game['samples']} of {game['max_samples']}"
    if game["over"]:
        status += f".  Chose {game['choice'] + 1}; black lines are the truth."
    shapes += [
        Text(status, 16, 22, align="left"),
        Text("Log-likelihood: samples (dots) and beliefs (curves)", 16, 52, align="left"),
        Text("Comparative confidence is under each category", 16, HEIGHT - 18, 20, GREY, "left"),
    ]
    if count == 3:
        shapes += _ternary(means, sds)
    return Picture(WIDTH, HEIGHT, shapes)


def _ternary(means: Array, sds: Array) -> list[Shape]:
    """Draws from the belief about the posterior, coloured by the category that each favours."""
    draws = means[:, None] + sds[:, None] * _DRAWS
    shares, centre = np.exp(draws - draws.max(0)), _CORNERS.mean(0)
    shapes: list[Shape] = [
        Dots((shares / shares.sum(0)).T @ _CORNERS, draws.argmax(0), _colours(3, 0.3), radius=1),
        Line(_CORNERS[[0, 1, 2, 0]].tolist()),
        Text("Belief about the posterior", centre[0], 110),
    ]
    for i, corner in enumerate(_CORNERS):
        x, y = corner + (corner - centre) / 9
        shapes += [Line([centre.tolist(), ((3 * centre - corner) / 2).tolist()], GREY), Text(str(i + 1), x, y, 26)]
    return shapes
