"""The stimuli of figures 2.3A and 2.4A, with the response once there is one."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cogzoo.compiled import Array, Record
from cogzoo.envs.categorization.clouds import COLOURS, DOT_RADIUS, HALO_RADIUS, HEIGHT, TARGET_RADIUS, WIDTH, dots_of
from cogzoo.envs.categorization.stimuli import CONTRASTS
from cogzoo.envs.categorization.task import CLOUD_NAMES, GABOR_NAMES, decode
from cogzoo.envs.picture import BLACK, WHITE, Bitmap, Circle, Dots, Picture, Rectangle, Shape, Text

PATCH_SIZE, WAVELENGTH, ENVELOPE_SD = 256, 64.0, 40.0  # pixels
MID_GREY = 128


def clouds(games: Array, cells: Array) -> Picture:
    """`games` holds one game."""
    game, dots = games[0], dots_of(games, cells).round().astype(int)
    x, y = WIDTH / 2 + game["x"], HEIGHT / 2 - game["y"]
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
    shapes: list[Shape] = [
        Bitmap(gabor_patch(game), (WIDTH - PATCH_SIZE) // 2, (HEIGHT - PATCH_SIZE) // 2),
        Text(f"Task {task}: {names[0]} or {names[1]}?", WIDTH / 2, 20),
    ]
    return Picture(WIDTH, HEIGHT, shapes + _response(game, names), background="#808080")


def gabor_scene(game: Record) -> Picture:
    """A bar takes the place of the line that names the task: on the left for task A, and on the right for B."""
    plain, is_b = gabor(game).without_text(), game["cell"] >= len(CONTRASTS)
    return plain._replace(shapes=[*plain.shapes, Rectangle(WIDTH / 2 if is_b else 0, 0, WIDTH / 2, 40)])


def _response(game: Record, names: Sequence[str]) -> list[Shape]:
    if not game["over"]:
        return []
    choice, confidence = decode(int(game["response"]))
    words = f"Chose {names[choice]} with confidence {confidence}."
    if game["category"] >= 0:
        words += f" It was {names[game['category']]}."
    return [Text(words, WIDTH / 2, HEIGHT - 20)]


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
