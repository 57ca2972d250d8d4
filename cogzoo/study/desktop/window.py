"""A pygame window that shows a picture with a line of help, and reads keys."""

import textwrap
import time
from collections.abc import Collection

import pygame

from cogzoo.envs.painter import paint, paint_shape
from cogzoo.envs.picture import WHITE, Picture, Text

_FOOTER = 44
_SMALLEST = 720, 420  # that leaves room for instructions
_LINE_HEIGHT, _LETTER_WIDTH = 30, 10.5


class Closed(Exception):
    """The person closed the window or pressed Escape."""


class Window:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = max(width, _SMALLEST[0]), max(height, _SMALLEST[1])
        try:
            pygame.display.init()
            pygame.display.set_caption("cogzoo")
            self.surface = pygame.display.set_mode((self.width, self.height + _FOOTER))
        except pygame.error as error:
            raise OSError(f"Cannot open a window ({error}). With no display, try `cogzoo serve`.") from None
        if pygame.display.get_driver() == "offscreen":
            raise OSError("There is no display for a window. Try `cogzoo serve`, which plays in a browser.")

    def show(self, picture: Picture, help_line: str = "", banner: str = "") -> None:
        self.surface.fill("#303030")
        self.surface.fill(picture.background, (0, 0, self.width, self.height))
        self.surface.blit(paint(picture), ((self.width - picture.width) / 2, (self.height - picture.height) / 2))
        size = min(24, int(2.5 * self.width / max(len(help_line), 1)))
        paint_shape(self.surface, Text(help_line, self.width / 2, self.height + _FOOTER / 2, size, WHITE))
        paint_shape(self.surface, Text(banner, self.width / 2, self.height / 4, 52))
        pygame.display.flip()

    def page(self, text: str) -> Picture:
        letters = int((self.width - 80) / _LETTER_WIDTH)
        lines = [line for paragraph in text.strip().split("\n") for line in textwrap.wrap(paragraph, letters) or [""]]
        top = (self.height - _LINE_HEIGHT * (len(lines) - 1)) / 2
        return Picture(
            self.width,
            self.height,
            [Text(line, self.width / 2, top + _LINE_HEIGHT * index, 28) for index, line in enumerate(lines)],
        )

    def presses(self) -> list[str]:
        """Keys that went down since the last call. A held key does not repeat."""
        names = []
        for event in pygame.event.get():
            if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
                raise Closed
            if event.type == pygame.KEYDOWN:
                names.append(pygame.key.name(event.key).strip("[]"))  # the keypad's digits are in brackets
        return names

    def held(self, names: Collection[str]) -> bool:
        down = pygame.key.get_pressed()
        return any(down[pygame.key.key_code(name)] for name in names)

    def wait_for(self, keys: Collection[str] = (), seconds: float = float("inf")) -> str | None:
        """The first of `keys` to be pressed, or None once the time is up."""
        until = time.perf_counter() + seconds
        while time.perf_counter() < until:
            for name in self.presses():
                if name in keys:
                    return name
            pygame.time.wait(1)
        return None

    def wait_for_key(self, keys: Collection[str]) -> str:
        return self.wait_for(keys) or ""

    def close(self) -> None:
        pygame.display.quit()
