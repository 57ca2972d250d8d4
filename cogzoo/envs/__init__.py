"""The tasks. Each is one `Game`, which `SingleEnv` and `BatchEnv` present through Gymnasium's two APIs."""

from cogzoo.envs.batch import BatchEnv, make_batch
from cogzoo.envs.game import ROW, CompiledGame, Game, NumpyGame, results_of
from cogzoo.envs.single import SingleEnv
from cogzoo.envs.task import Question, Task

__all__ = [
    "ROW",
    "BatchEnv",
    "CompiledGame",
    "Game",
    "NumpyGame",
    "Question",
    "SingleEnv",
    "Task",
    "make_batch",
    "results_of",
]
