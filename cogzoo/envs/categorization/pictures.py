"""What a person is shown, as numbers. The window and the browser both draw from these."""

from functools import cache

import numpy as np

from cogzoo.compiled import Array, Record
from cogzoo.envs.categorization.stimuli import CLOUD_SD, CONTRASTS, DOTS_A_CLOUD

CLOUD_NAMES = ("red", "green", "blue")
GABOR_NAMES = {"A": ("anticlockwise", "clockwise"), "B": ("narrow", "wide")}
PATCH_SIZE, WAVELENGTH, ENVELOPE_SD = 256, 64.0, 40.0  # pixels
MID_GREY = 128


def cloud_dots(game: Record, cell: Record) -> Array:
    """(dots, x and y and cloud) in drawing order, in pixels from the centre with y upwards."""
    random = np.random.default_rng(int(game["episodes"]))
    cloud = random.permutation(3 * DOTS_A_CLOUD) % 3
    x, y = random.normal([cell["x"][cloud], cell["y"][cloud]], CLOUD_SD)
    return np.column_stack([x, y, cloud]).round().astype(int)


def gabor_task(game: Record) -> str:
    return "AB"[game["cell"] // len(CONTRASTS)]


def gabor_patch(game: Record) -> Array:
    """Grey levels of a grating, turned clockwise from horizontal.

    Rounding is random, because the lowest contrast is half a grey level and plain rounding would erase it.
    """
    random = np.random.default_rng(int(game["episodes"]))
    offsets, envelope = _window()
    angle, contrast = np.radians(game["x"]), CONTRASTS[game["cell"] % len(CONTRASTS)]
    along_x, along_y = np.array([-np.sin(angle), np.cos(angle)])[:, None] * offsets * (2 * np.pi / WAVELENGTH)
    phases = np.add.outer(np.float32(along_y + random.uniform(0, 2 * np.pi)), np.float32(along_x))
    levels = MID_GREY * (1 + float(contrast) * envelope * np.cos(phases))
    return (levels + random.random(levels.shape, np.float32)).astype(np.uint8)


@cache
def _window() -> tuple[Array, Array]:
    offsets = np.arange(PATCH_SIZE) - (PATCH_SIZE - 1) / 2
    profile = np.exp(-0.5 * (offsets / ENVELOPE_SD) ** 2)
    return offsets, np.outer(profile, profile).astype(np.float32)
