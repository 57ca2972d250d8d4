"""The benchmark's protocol, and the RL baselines trained under it. Each task declares its own tracks."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cogzoo.registry import SHIPPED, Track, declaration, declarations, full_id
from cogzoo.support.files import replacing
from cogzoo.support.workers import Workers

VERSION = 1  # any change to the tracks of our tasks needs a new one
ALGORITHMS = ("ppo", "a2c", "dqn")
TRAINING_SEEDS = range(5)
BASELINES = SHIPPED / "baselines"


def declared_tracks() -> dict[str, Track]:
    return {track.name: track for each in declarations() for track in each.tracks}


def find_tracks(name: str) -> list[Track]:
    """A track by its name, or the tracks of a task by its id. A task that declares none scores its return."""
    if track := declared_tracks().get(name):
        return [track]
    try:
        declared = declaration(name)
    except ValueError as error:
        if ":" in name:
            raise
        raise ValueError(
            f"Unknown track {name!r}. Choose from: {', '.join(declared_tracks())}, or module:id."
        ) from error
    default = Track(
        full_id(name), name, models={model: model for model in declared.models}, references=list(declared.agents)
    )
    # With its module, so that other processes can import the task too.
    return [replace(track, env_id=name) if ":" in name else track for track in declared.tracks] or [default]


def baseline(folder: Path, track: str, algo: str, seed: int) -> Path:
    return folder / f"{track.replace('/', '-')}-{algo}-{seed}.npz"


def _train(track: Track, algo: str, seed: int) -> bytes:
    """The policy's file comes back as bytes, so that a cluster needs no shared disk."""
    from cogzoo.training import train

    with tempfile.TemporaryDirectory() as folder:
        trained = train(track.env_id, Path(folder, "run"), algo, seed, env_args=track.training_args)
        if trained.interrupted:
            raise KeyboardInterrupt
        return trained.policy.read_bytes()


def retrain(folder: Path, tracks: Sequence[Track], workers: Workers, update: Callable[..., None]) -> None:
    """Train the baselines that `folder` does not hold yet."""
    wanted = {
        baseline(folder, track.name, algo, seed): partial(_train, track, algo, seed)
        for seed in TRAINING_SEEDS
        for track in tracks
        for algo in ALGORITHMS
    }
    missing, errors = [path for path in wanted if not path.exists()], []
    update(total=len(wanted), completed=len(wanted) - len(missing))
    for index, result in workers.run([wanted[path] for path in missing]):
        if isinstance(result, BaseException):
            errors.append(f"{missing[index].stem}: {result}")
        else:
            with replacing(missing[index]) as temporary:
                temporary.write_bytes(result)
        update(1)
    if errors:
        raise ValueError(f"{len(errors)} training run(s) failed, and the rest are kept in {folder}. {errors[0]}")
