"""Rendering for any game. pygame is imported by the first frame, not before."""

from typing import TYPE_CHECKING

from cogzoo import checks
from cogzoo.compiled import Array
from cogzoo.envs.game import Game
from cogzoo.envs.pixel_game import PixelGame
from cogzoo.envs.words import require_words, trial_in_words

if TYPE_CHECKING:
    import pygame

RENDER_MODES = ["human", "rgb_array", "ansi"]


def render_modes(game: Game) -> list[str]:
    return [mode for mode in RENDER_MODES if mode != "ansi" or game.task.playable_in_words]


class Screen:
    def __init__(self, mode: str | None) -> None:
        checks.one_of("render_mode", mode, [None, *RENDER_MODES])
        self.mode = mode
        self._window: pygame.Window | None = None

    def __reduce__(self) -> tuple[type, tuple[str | None]]:
        return Screen, (self.mode,)  # a window cannot be copied; the copy opens its own

    def check(self, game: Game) -> None:
        if self.mode == "ansi":
            require_words(game.task)

    def render(self, game: Game, row: int = 0) -> Array | str | None:
        if self.mode is None:
            raise RuntimeError('To render, make the environment with render_mode="rgb_array" or "human".')
        if self.mode == "ansi":
            return in_words(game)[row]
        if self.mode == "rgb_array":
            return frame(game, row)
        import pygame

        from cogzoo.envs.painter import paint

        surface = paint(game.picture(row))
        if self._window is None:
            pygame.display.init()
            self._window = pygame.Window("cogzoo", surface.get_size())
            self._clock = pygame.Clock()
        pygame.event.pump()
        self._window.get_surface().blit(surface)
        self._window.flip()
        self._clock.tick(game.frames_per_second)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.destroy()
            self._window = None


def frame(game: Game, row: int) -> Array:
    """One row's picture as (height, width, RGB) bytes."""
    from cogzoo.envs.painter import paint, to_pixels

    return to_pixels(paint(game.picture(row)))


def in_words(game: Game) -> list[str]:
    """Each row's trial, with what may be answered."""
    game = game.inner if isinstance(game, PixelGame) else game
    return [trial_in_words(game.task, observation) for observation in game.observe_again()]
