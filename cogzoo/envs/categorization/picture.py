"""The stimuli of figures 2.3A and 2.4A, with the response once there is one."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cogzoo.compiled import Array, Record
from cogzoo.envs.categorization.stimuli import CLOUD_SD, CONTRASTS, DOTS_PER_CLOUD
from cogzoo.envs.categorization.task import CLOUD_NAMES, GABOR_NAMES, decode
from cogzoo.envs.picture import BLACK, BLUE, GREEN, RED, WHITE, Bitmap, Circle, Dots, Picture, Shape, Text

WIDTH, HEIGHT = 800, 600
PATCH_SIZE, WAVELENGTH, ENVELOPE_SD = 256, 64.0, 40.0  # pixels
MID_GREY = 128


def clouds(game: Record, cell: Record) -> Picture:
    dots = cloud_dots(game, cell)
    x, y = WIDTH / 2 + game["x"], HEIGHT / 2 - game["y"]
    shapes: list[Shape] = [
        Dots(dots[:, :2] * (1, -1) + (WIDTH // 2, HEIGHT // 2), dots[:, 2], (RED, GREEN, BLUE)),
        Circle(x, y, 9, WHITE),
        Circle(x, y, 7, BLACK),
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


def _response(game: Record, names: Sequence[str]) -> list[Shape]:
    if not game["over"]:
        return []
    choice, confidence = decode(int(game["response"]))
    words = f"Chose {names[choice]} with confidence {confidence}."
    if game["category"] >= 0:
        words += f" It was {names[game['category']]}."
    return [Text(words, WIDTH / 2, HEIGHT - 20)]


def cloud_dots(game: Record, cell: Record) -> Array:
    """(dots, x and y and cloud) in drawing order, in pixels from the centre with y upwards."""
    random = np.random.default_rng(int(game["episodes"]))
    cloud = random.permutation(3 * DOTS_PER_CLOUD) % 3
    x, y = random.normal([cell["x"][cloud], cell["y"][cloud]], CLOUD_SD)
    return np.column_stack([x, y, cloud]).round().astype(int)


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
