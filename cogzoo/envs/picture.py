"""What a person sees, as plain shapes. Positions are in pixels from the top left, and colours are as in CSS."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cogzoo.compiled import Array

WHITE, BLACK, GREY, PALE = "#ffffff", "#202020", "#707070", "#dddddd"
RED, BLUE, GREEN = "#d62d28", "#2860d6", "#28a046"
type Points = Sequence[Sequence[float]]


class Circle(NamedTuple):
    """A filled circle around (x, y)."""

    x: float
    y: float
    radius: float
    colour: str = BLACK


class Rectangle(NamedTuple):
    """A rectangle whose top left corner is at (x, y)."""

    x: float
    y: float
    width: float
    height: float
    colour: str = BLACK
    filled: bool = True


class Line(NamedTuple):
    """A line through two or more points."""

    points: Points
    colour: str = BLACK
    width: int = 1


class Polygon(NamedTuple):
    """A filled polygon."""

    points: Points
    colour: str = BLACK


class Text(NamedTuple):
    """One line of text, with its middle at the height y."""

    text: str
    x: float
    y: float
    size: int = 24
    colour: str = BLACK
    align: Literal["left", "centre", "right"] = "centre"


class Dots(NamedTuple):
    """Many small dots, faster than as circles. `which` holds each one's index into `colours`."""

    points: Array
    which: Array
    colours: Sequence[str]
    radius: int = 2


class Bitmap(NamedTuple):
    """Bytes of shape (height, width) for grey, or (height, width, 3) for RGB, with their top left at (x, y)."""

    pixels: Array
    x: int = 0
    y: int = 0


type Shape = Circle | Rectangle | Line | Polygon | Text | Dots | Bitmap


class Picture(NamedTuple):
    """Shapes, painted in order on a background."""

    width: int
    height: int
    shapes: Sequence[Shape]
    background: str = WHITE

    def text_only(self) -> Picture:
        """What stays on the screen before and after a flashed stimulus."""
        return self._replace(shapes=[shape for shape in self.shapes if isinstance(shape, Text)])

    def without_text(self) -> Picture:
        return self._replace(shapes=[shape for shape in self.shapes if not isinstance(shape, Text)])
