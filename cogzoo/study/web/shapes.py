"""A picture as JSON, for `painter.js`."""

import base64

import numpy as np

from cogzoo.envs.picture import Bitmap, Picture, Shape
from cogzoo.support.rows import Row, plain


def picture_as_json(picture: Picture) -> Row:
    return picture._asdict() | {"shapes": [_shape(shape) for shape in picture.shapes]}


def _shape(shape: Shape) -> Row:
    fields = shape._asdict()
    if isinstance(shape, Bitmap):
        height, width, *channels = shape.pixels.shape
        encoded = base64.b64encode(np.asarray(shape.pixels, np.uint8).tobytes()).decode()
        fields |= {"pixels": encoded, "width": width, "height": height, "grey": not channels}
    return {"kind": type(shape).__name__} | plain(fields)
