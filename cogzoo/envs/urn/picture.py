"""One's own marbles, and a face for each other person: smiling if confident."""

import math

from cogzoo.compiled import Record
from cogzoo.envs.picture import BLACK, GREEN, GREY, RED, WHITE, Circle, Line, Picture, Shape, Text
from cogzoo.envs.urn.rules import COLOURS

WIDTH, HEIGHT = 800, 500
_AREA_WIDTH = 720


def picture(game: Record) -> Picture:
    own_red, size = int(game["own_red"]), int(game["sample_size"])
    shapes: list[Shape] = [
        Text("Will the next marble be red or green?", WIDTH / 2, 20),
        Text(f"Your sample: {own_red} red, {size - own_red} green (ringed)", WIDTH / 2, 78, colour=GREY),
    ]
    places, radius = _grid(size, top=96, height=70)
    for index, (x, y) in enumerate(places):
        shapes += _disc(x, y, 0.8 * radius, is_red=index < own_red)
    if game["n_others"]:
        shapes.append(Text("The others' choices", WIDTH / 2, 212, colour=GREY))
        places, radius = _grid(int(game["n_others"]), top=230, height=200)
        for kind, (x, y) in zip(game["others"].tolist(), places, strict=False):
            shapes += _face(x, y, min(0.8 * radius, 56), chose_red=kind >= 2, confident=kind % 2 == 1)
    if game["over"]:
        shapes.append(
            Text(f"Chose {COLOURS[game['choice']]}. It was {COLOURS[game['marble']]}.", WIDTH / 2, HEIGHT - 20)
        )
    return Picture(WIDTH, HEIGHT, shapes)


def _grid(count: int, top: int, height: int) -> tuple[list[tuple[float, float]], float]:
    """The centres of as large cells as fit, and half their size."""

    def pitch_with(lines: int) -> float:
        return min(height / lines, _AREA_WIDTH / math.ceil(count / lines))

    lines = max(range(1, 11), key=pitch_with)
    columns, pitch = math.ceil(count / lines), pitch_with(lines)
    left, first_line = (WIDTH - (columns - 1) * pitch) / 2, top + (height - (lines - 1) * pitch) / 2
    return [(left + i % columns * pitch, first_line + i // columns * pitch) for i in range(count)], pitch / 2


def _disc(x: float, y: float, radius: float, is_red: bool) -> list[Shape]:
    """Green has a ring, for people who cannot tell it from red."""
    if is_red:
        return [Circle(x, y, radius, RED)]
    return [Circle(x, y, radius, BLACK), Circle(x, y, radius - max(radius / 7, 2), GREEN)]


def _face(x: float, y: float, radius: float, chose_red: bool, confident: bool) -> list[Shape]:
    curve = 1.0 if confident else 0.0
    mouth = [(x + radius * i / 10, y + radius * (0.35 + curve * (0.2 - i * i / 80))) for i in range(-5, 6)]
    shapes: list[Shape] = [
        *_disc(x, y, radius, chose_red),
        Circle(x - 0.35 * radius, y - radius / 4, radius / 8, WHITE),
        Circle(x + 0.35 * radius, y - radius / 4, radius / 8, WHITE),
        Line(mouth, WHITE, max(round(radius / 10), 1)),
    ]
    if radius > 50:
        shapes.append(
            Text(f"{COLOURS[not chose_red]}, {'confident' if confident else 'unsure'}", x, y + radius + 16, 22)
        )
    return shapes
