"""Observations as images: what a person would see, without the text. pygame is imported by the first image."""

from collections.abc import Mapping
from typing import cast

import numpy as np
from gymnasium import spaces

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.picture import Picture

type ImageSize = tuple[int, int]  # height and width
ARGUMENTS = ("observation", "image_size")  # which every task takes
DEFAULT_SIDE, MAX_SIDE = 84, 1024
MAX_BYTES = 2**32  # of the images of one step


def take_image_size(arguments: Mapping[str, object]) -> tuple[ImageSize | None, dict[str, object]]:
    """The size that an environment's arguments ask for, or None for features, and the other arguments."""
    others = dict(arguments)
    observation, size = others.pop("observation", "features"), others.pop("image_size", None)
    checks.one_of("observation", observation, ["features", "pixels"])
    if observation == "features":
        if size is not None:
            raise ValueError('image_size has no effect without observation="pixels".')
        return None, others
    size = DEFAULT_SIDE if size is None else size
    height, width = size if isinstance(size, (list, tuple)) and len(size) == 2 else (size, size)
    for side in (height, width):
        checks.whole("image_size, which is one side or (height, width),", side, 8, MAX_SIDE)
    return cast(ImageSize, (height, width)), others


def image_space(size: ImageSize) -> spaces.Box:
    return spaces.Box(0, 255, (*size, 3), np.uint8)


def fit_inside(width: int, height: int, size: ImageSize) -> tuple[int, int, int, int]:
    """The left, top, width and height of a picture in the middle of an image, with its proportions kept."""
    scale = min(size[1] / width, size[0] / height)
    new_width, new_height = max(round(scale * width), 1), max(round(scale * height), 1)
    return (size[1] - new_width) // 2, (size[0] - new_height) // 2, new_width, new_height


def image_of(picture: Picture, size: ImageSize) -> Array:
    from PIL import Image

    from cogzoo.envs.painter import paint, to_pixels

    left, top, width, height = fit_inside(picture.width, picture.height, size)
    image = to_pixels(paint(Picture(size[1], size[0], [], picture.background)))
    whole = Image.fromarray(to_pixels(paint(picture)))
    # pygame's own scaling darkens every pixel by about two levels, which is more than a faint Gabor has.
    image[top : top + height, left : left + width] = whole.resize((width, height), Image.Resampling.BOX)
    return image
