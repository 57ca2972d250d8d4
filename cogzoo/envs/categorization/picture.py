"""Each task's stimulus, with the response once there is one."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cogzoo.compiled import Array, Record
from cogzoo.envs.categorization.clouds import COLOURS, DOT_RADIUS, HALO_RADIUS, HEIGHT, TARGET_RADIUS, WIDTH, dots_of
from cogzoo.envs.categorization.sources import CLOUD_NAMES, GABOR_NAMES
from cogzoo.envs.categorization.stimuli import CONTRASTS, log_likelihood
from cogzoo.envs.categorization.task import decode
from cogzoo.envs.picture import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    RED,
    WHITE,
    Bitmap,
    Circle,
    Dots,
    Line,
    Picture,
    Rectangle,
    Shape,
    Text,
)

PATCH_SIZE, WAVELENGTH, ENVELOPE_SD = 256, 64.0, 40.0  # pixels
MID_GREY = 128
_ON_GREY = "#000000"  # the usual ink has too little contrast there
_LEFT, _RIGHT, _TOP, _FLOOR = 40, WIDTH - 40, 110, HEIGHT - 110  # of a plot
_CURVE_COLOURS = (BLUE, RED, GREEN)


def clouds(games: Array, cells: Array) -> Picture:
    """`games` holds one game."""
    game, dots = games[0], dots_of(games, cells).round().astype(int)
    x, y = WIDTH / 2 + game["x"], HEIGHT / 2 - game["y"][0]
    shapes: list[Shape] = [
        Dots(dots[:, :2], dots[:, 2], COLOURS, DOT_RADIUS),
        Circle(x, y, HALO_RADIUS, WHITE),
        Circle(x, y, TARGET_RADIUS, BLACK),
        Text("Which cloud did the black dot come from?", WIDTH / 2, 20),
    ]
    return Picture(WIDTH, HEIGHT, shapes + _response(game, CLOUD_NAMES))


def gabor(game: Record) -> Picture:
    task = "AB"[game["cell"] // len(CONTRASTS)]
    names = GABOR_NAMES[task]
    patch = Bitmap(gabor_patch(game), (WIDTH - PATCH_SIZE) // 2, (HEIGHT - PATCH_SIZE) // 2)
    title = Text(f"Task {task}: {names[0]} or {names[1]}?", WIDTH / 2, 20, colour=_ON_GREY)
    return Picture(WIDTH, HEIGHT, [patch, title, *_response(game, names, _ON_GREY)], background="#808080")


def gabor_scene(game: Record) -> Picture:
    """A bar takes the place of the line that names the task: on the left for task A, and on the right for B."""
    plain, is_b = gabor(game).without_text(), game["cell"] >= len(CONTRASTS)
    return plain._replace(shapes=[*plain.shapes, Rectangle(WIDTH / 2 if is_b else 0, 0, WIDTH / 2, 40)])


def gaussians(game: Record, cell: Record, names: Sequence[str]) -> Picture:
    letters = [name.split()[-1] for name in names]
    shapes = _curves(game, cell, letters) if cell["dimensions"] == 1 else _bars(game, cell, letters)
    title = Text("Which category did it come from?", WIDTH / 2, 20)
    return Picture(
        WIDTH, HEIGHT, [Line([(_LEFT, _FLOOR), (_RIGHT, _FLOOR)], GREY, 2), *shapes, title, *_response(game, names)]
    )


def _curves(game: Record, cell: Record, letters: Sequence[str]) -> list[Shape]:
    means, sds = cell["x"][: cell["n"]], cell["precision"][: cell["n"]] ** -0.5
    limits, shapes = ((means - 4 * sds).min(), (means + 4 * sds).max()), list[Shape]()
    z = np.linspace(-4, 4, 81)
    for index, (letter, mean, sd) in enumerate(zip(letters, means, sds, strict=True)):
        x, colour = np.interp(mean + sd * z, limits, (_LEFT, _RIGHT)), _CURVE_COLOURS[index % len(_CURVE_COLOURS)]
        y = _FLOOR - (_FLOOR - _TOP) * sds.min() / sd * np.exp(-(z**2) / 2)
        shapes.append(Line(np.column_stack([x, y]).tolist(), colour, 3))
        shapes.append(Text(letter, float(x[len(z) // 2]), float(y.min()) - 20))
    return [*shapes, Circle(float(np.interp(game["measured_x"], limits, (_LEFT, _RIGHT))), _FLOOR, 10)]


def _bars(game: Record, cell: Record, letters: Sequence[str]) -> list[Shape]:
    """Each bar is a category's likelihood, as a share of their sum."""
    y = np.ascontiguousarray(game["y"])
    values = np.array([log_likelihood(cell, index, game["measured_x"], y) for index in range(len(letters))])
    likelihoods, width, shapes = np.exp(values - values.max()), (_RIGHT - _LEFT) / len(letters), list[Shape]()
    for index, height in enumerate(((_FLOOR - _TOP) * likelihoods / likelihoods.sum()).tolist()):
        left = _LEFT + index * width
        shapes.append(Rectangle(left + 0.15 * width, _FLOOR - height, 0.7 * width, height, BLUE))
        shapes.append(Text(letters[index], left + width / 2, _FLOOR + 22, min(24, int(0.8 * width))))
    return shapes


def _response(game: Record, names: Sequence[str], colour: str = BLACK) -> list[Shape]:
    if not game["over"]:
        return []
    choice, confidence = decode(int(game["response"]), int(game["levels"]))
    words = f"Chose {names[choice]} with confidence {confidence}."
    if game["category"] >= 0:
        words += f" It was {names[game['category']]}."
    return [Text(words, WIDTH / 2, HEIGHT - 20, colour=colour)]


def gabor_patch(game: Record) -> Array:
    """Grey levels of a grating, turned clockwise from horizontal by the orientation that the observation holds.

    Rounding is random, because the lowest contrast is half a grey level and plain rounding would erase it.
    """
    random = np.random.default_rng(int(game["episodes"]))
    offsets, envelope = _window()
    angle, contrast = np.radians(game["measured_x"]), CONTRASTS[game["cell"] % len(CONTRASTS)]
    along_x, along_y = np.array([-np.sin(angle), np.cos(angle)])[:, None] * offsets * (2 * np.pi / WAVELENGTH)
    phases = np.add.outer(np.float32(along_y + random.uniform(0, 2 * np.pi)), np.float32(along_x))
    levels = MID_GREY * (1 + float(contrast) * envelope * np.cos(phases))
    return (levels + random.random(levels.shape, np.float32)).astype(np.uint8)


@cache
def _window() -> tuple[Array, Array]:
    offsets = np.arange(PATCH_SIZE) - (PATCH_SIZE - 1) / 2
    profile = np.exp(-0.5 * (offsets / ENVELOPE_SD) ** 2)
    return offsets, np.outer(profile, profile).astype(np.float32)
