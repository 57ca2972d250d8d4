"""The same training for several seeds, on this machine's cores or on a cluster."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from cogzoo import checks
from cogzoo.agents.policy_file import POLICY, seed_folder
from cogzoo.envs import make_batch
from cogzoo.support.files import replacing
from cogzoo.support.workers import Workers
from cogzoo.training.run_folder import files_of_run
from cogzoo.training.run_record import SEEDS_RECORD, read_record, require_the_same, write_record
from cogzoo.training.trainer import Trained, plan_run, train

MAX_SEEDS = 1000
Files = dict[str, bytes]  # of a run, by their paths within it


def train_seeds(
    env_id: str,
    out: str | Path,
    seeds: int,
    algo: str = "ppo",
    seed: int = 0,
    steps: int | None = None,
    env_args: Mapping[str, object] | None = None,
    overwrite: bool = False,
    hyperparameters: Mapping[str, object] | None = None,
    resume: bool = False,
    workers: Workers | None = None,
    advance: Callable[[int], None] = lambda runs: None,
) -> list[Trained]:
    """As `train`, for `seeds` seeds from `seed` on, each in a folder of `out`. That folder then counts as one agent.

    Args:
        env_id: As in `train`, like the other arguments that the two share.
        seeds: How many runs.
        workers: Where they run. A cluster needs no shared disk, and hands each run back when it ends.
        advance: Called with 1 whenever a run ends, for a progress bar.
    """
    checks.whole("seeds", seeds, 1, MAX_SEEDS)
    out, workers, env_args, hyperparameters = Path(out), workers or Workers(), env_args or {}, hyperparameters or {}
    folders = {each: seed_folder(out, each) for each in range(seed, seed + seeds)}
    _check_folders(out, folders, overwrite, resume)
    record = plan_run(env_id, algo, seed, steps, env_args, hyperparameters).record
    if resume and (stored := read_record(out, SEEDS_RECORD)):
        require_the_same(
            out, stored, record | {"settings": record["settings"] | {"seeds": stored["settings"]["seeds"]}}
        )
    make_batch(record["settings"]["env_id"], 1, **env_args)  # a mistake should leave no folder behind
    write_record(out, record | {"settings": record["settings"] | {"seeds": seeds}}, SEEDS_RECORD)
    shared = partial(train, env_id, algo=algo, steps=steps, env_args=env_args, hyperparameters=hyperparameters)
    calls: list[Callable[[], tuple[Trained, Files]]] = [
        partial(_elsewhere, partial(shared, seed=each), _files(folder) if resume else {})
        if workers.scheduler
        else partial(_here, partial(shared, folder.resolve(), seed=each, overwrite=overwrite, resume=resume))
        for each, folder in folders.items()
    ]
    results, errors = {}, []
    for index, result in workers.run(calls):
        folder = folders[seed + index]
        if isinstance(result, BaseException):
            errors.append(f"{folder.name}: {result}")
        else:
            results[index] = replace(result[0], policy=folder / POLICY)
            _write(folder, result[1])
            if result[0].interrupted:
                raise KeyboardInterrupt
        advance(1)
    if errors:
        raise ValueError(f"{len(errors)} of {seeds} runs failed, and any others are kept in {out}. {errors[0]}")
    return [results[index] for index in range(seeds)]


def _check_folders(out: Path, folders: Mapping[int, Path], overwrite: bool, resume: bool) -> None:
    if files_of_run(out):
        raise FileExistsError(f"{out} holds a single run. Choose another --out.")
    taken = sorted(folder for folder in out.glob("seed-*") if files_of_run(folder))
    if taken and not (overwrite or resume):
        raise FileExistsError(f"{out} already holds runs. Choose another --out, --overwrite or --resume.")
    if others := [folder.name for folder in taken if folder not in folders.values()]:
        raise FileExistsError(f"{out} also holds {others[0]}, which would count with these. Choose another --out.")


def _here(run: Callable[..., Trained]) -> tuple[Trained, Files]:
    parent, stopping = os.getppid(), list[bool]()

    def stop_with_the_parent(*progress: object) -> None:
        if os.getppid() != parent and not stopping and multiprocessing.parent_process():
            stopping.append(True)
            raise KeyboardInterrupt

    trained = run(report=stop_with_the_parent)
    if stopping:
        os._exit(1)  # nobody is left to give this worker more work, or to end it
    return trained, {}


def _elsewhere(run: Callable[..., Trained], earlier: Files) -> tuple[Trained, Files]:
    with tempfile.TemporaryDirectory() as name:
        _write(Path(name), earlier)
        return run(Path(name), resume=True), _files(Path(name))


def _files(folder: Path) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files_of_run(folder)}


def _write(folder: Path, files: Files) -> None:
    """In place of the run that the folder holds. Its record, which says that it has finished, goes last."""
    outdated = set(files_of_run(folder)) - {folder / name for name in files} if files else set()
    for name in sorted(files, key=lambda name: name.endswith(".json")):
        with replacing(folder / name) as temporary:
            temporary.write_bytes(files[name])
    for path in outdated:
        path.unlink()
