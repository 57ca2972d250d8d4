"""A pygame window that shows a picture with a line of help, and reads keys."""

import time
from collections.abc import Collection

import pygame

from cogzoo.envs.canvas import WHITE, blank, write

_FOOTER = 44


class Closed(Exception):
    """The person closed the window or pressed Escape."""


class Window:
    def __init__(self, size: tuple[int, int]) -> None:
        try:
            pygame.display.init()
            pygame.display.set_caption("cogzoo")
            self.surface = pygame.display.set_mode((size[0], size[1] + _FOOTER))
        except pygame.error as error:
            raise OSError(f"Cannot open a window ({error}). With no display, try `cogzoo serve`.") from None
        if pygame.display.get_driver() == "offscreen":
            raise OSError("There is no display for a window. Try `cogzoo serve`, which plays in a browser.")
        self.size = size

    def show(self, picture: pygame.Surface, help_line: str = "", banner: str = "") -> None:
        self.surface.fill("#303030")
        self.surface.blit(picture)
        write(self.surface, help_line, 24, WHITE, center=(self.size[0] / 2, self.size[1] + _FOOTER / 2))
        write(self.surface, banner, 52, center=(self.size[0] / 2, self.size[1] / 4))
        pygame.display.flip()

    def page(self, *lines: str, colour: str = WHITE) -> pygame.Surface:
        surface = blank(*self.size, colour)
        for index, line in enumerate(lines):
            write(surface, line, 30, center=(self.size[0] / 2, self.size[1] / 2 + 38 * (index - (len(lines) - 1) / 2)))
        return surface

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

    def close(self) -> None:
        pygame.display.quit()
