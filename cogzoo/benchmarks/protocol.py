"""The benchmark's fixed protocol, and the RL baselines trained under it. Any change here needs a new version."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cogzoo.agents.policy import SHIPPED
from cogzoo.support.files import replacing
from cogzoo.support.workers import Workers

VERSION = 1
ALGORITHMS = ("ppo", "a2c", "dqn")
TRAINING_SEEDS = range(5)
BASELINES = SHIPPED / "baselines"


class Track(NamedTuple):
    env_id: str
    env_args: dict[str, Any]
    episodes: int
    measure: str  # "return", or the field of `info` whose mean over trials is the score
    models: tuple[str, ...]
    training_args: dict[str, Any] | None = None


_OBSERVERS = ("aias", "airs", "aiss", "aiss-once", "max", "difference", "race", "bayes")
_FITTED = "{}(participant='any')"
TRACKS = {
    "zombie-escape": Track("ZombieEscape", {"episode": "condition"}, 360, "success", ("ble", "wsls", "dash")),
    "role-choice": Track("RoleChoice", {}, 1800, "success", ("ble", "wsls")),
    "sampling-2": Track("AIASSampling", {"n_categories": 2}, 32_000, "return", _OBSERVERS[:4], {"n_categories": 2}),
    "sampling-3": Track("AIASSampling", {}, 32_000, "return", _OBSERVERS[:4]),
    "color-clouds": Track(
        "ColorClouds", {"configuration": [1, 2, 3, 4]}, 32_000, "p_correct", tuple(map(_FITTED.format, _OBSERVERS))
    ),
    "gabor": Track("Gabor", {}, 32_000, "p_correct", (*map(_FITTED.format, ("aias", "bayes")), *_OBSERVERS[1:-1])),
    "urn": Track("Urn", {}, 100_000, "p_correct", ("urn-own", "urn-choices", "urn-observer")),
}


def baseline(folder: Path, track: str, algo: str, seed: int) -> Path:
    return folder / f"{track}-{algo}-{seed}.npz"


def _train(track: str, algo: str, seed: int) -> bytes:
    """The policy's file comes back as bytes, so that a cluster needs no shared disk."""
    from cogzoo.training import train

    with tempfile.TemporaryDirectory() as folder:
        trained = train(TRACKS[track].env_id, folder, algo, seed, env_args=TRACKS[track].training_args)
        if trained.interrupted:
            raise KeyboardInterrupt
        return trained.policy.read_bytes()


def retrain(folder: Path, tracks: Sequence[str], workers: Workers, update: Callable[..., None]) -> None:
    """Train the baselines that `folder` does not hold yet."""
    wanted = [(track, algo, seed) for seed in TRAINING_SEEDS for track in tracks for algo in ALGORITHMS]
    missing, errors = [each for each in wanted if not baseline(folder, *each).exists()], []
    update(total=len(wanted), completed=len(wanted) - len(missing))
    for index, result in workers.run([partial(_train, *each) for each in missing]):
        if isinstance(result, BaseException):
            errors.append(f"{baseline(folder, *missing[index]).stem}: {result}")
        else:
            with replacing(baseline(folder, *missing[index])) as temporary:
                temporary.write_bytes(result)
        update(1)
    if errors:
        raise ValueError(f"{len(errors)} training run(s) failed, and the rest are kept in {folder}. {errors[0]}")
