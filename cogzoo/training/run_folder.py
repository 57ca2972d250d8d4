"""The files of one training run."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

import numpy as np
from filelock import FileLock, Timeout
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import load_from_zip_file

from cogzoo.agents.policy_file import POLICY, RECORD
from cogzoo.support.files import claim_folder, replacing
from cogzoo.support.plotting import new_figure, save_figure
from cogzoo.support.rows import Row
from cogzoo.training.run_record import read_record, require_the_same, write_record

_FILES = (
    POLICY,
    RECORD,
    "model.zip",
    "curve.csv",
    "curve.png",
    f"checkpoints/{'[0-9]' * 9}.npz",
    "tensorboard/events.out.tfevents.*",
)
_PROGRESS, _LOCK = "cogzoo_progress", ".training.lock"
_PATIENCE = 10  # seconds for which a resumed run waits for the workers of a killed one to notice


class Progress(TypedDict):
    """Kept inside model.zip, so that the two always agree."""

    curve: list[tuple[int, float]]
    failures: list[float]  # the curriculum's


def files_of_run(folder: Path) -> list[Path]:
    """Whatever else the folder holds is the user's."""
    return [path for pattern in _FILES for path in folder.glob(pattern)]


@contextmanager
def opened(destination: Path, record: Row, overwrite: bool, resume: bool) -> Iterator[RunFolder]:
    """The folder, which no other training can use meanwhile."""
    if overwrite and resume:
        raise ValueError("Choose --overwrite or --resume, not both.")
    destination.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(destination / _LOCK, timeout=_PATIENCE if resume else 0):
            folder = RunFolder(destination, record, overwrite, resume)
            try:
                yield folder
            except BaseException:
                folder.discard_if_nothing_was_learned()
                raise
            finally:
                with suppress(OSError):
                    (destination / _LOCK).unlink()
    except Timeout:
        raise FileExistsError(f"Another run is training in {destination}. Choose another --out.") from None
    finally:
        with suppress(OSError):
            destination.rmdir()


class RunFolder:
    """A run that replaces another is written beside it, and takes its place only once it is complete."""

    def __init__(self, destination: Path, record: Row, overwrite: bool, resume: bool) -> None:
        self.destination, self.path, self.record = destination, destination, record
        if resume and (stored := read_record(destination)):
            require_the_same(destination, stored, record)
            self.record = stored
            return
        if any(destination.glob("seed-*/" + RECORD)):
            raise FileExistsError(f"{destination} holds the runs of several seeds. Give --seeds, or another --out.")
        if files_of_run(destination):
            if resume:
                raise ValueError(f"The run in {destination} has no {RECORD}, so it cannot be resumed.")
            if not overwrite:
                raise FileExistsError(
                    f"{destination} already holds a run. Choose another --out, --overwrite or --resume."
                )
            self.path = claim_folder(destination / "replacement")
        write_record(self.path, record)

    @property
    def policy(self) -> Path:
        return self.path / POLICY

    @property
    def model(self) -> Path:
        return self.path / "model.zip"

    @property
    def tensorboard(self) -> Path:
        return self.path / "tensorboard"

    def checkpoint(self, steps: int) -> Path:
        return self.path / "checkpoints" / f"{steps:09d}.npz"

    def save_progress(self, model: BaseAlgorithm, progress: Progress) -> None:
        setattr(model, _PROGRESS, progress)
        with replacing(self.model) as temporary:
            model.save(temporary)

    def load_progress(self, model: BaseAlgorithm) -> Progress | None:
        """Give the model its saved weights, optimiser and count of steps, without running any pickled code."""
        if not self.model.exists():
            return None
        try:
            with zipfile.ZipFile(self.model) as archive:
                saved = json.loads(archive.read("data"))
            model.set_parameters(load_from_zip_file(self.model, load_data=False, device="cpu")[1])
            model.num_timesteps, progress = saved["num_timesteps"], saved[_PROGRESS]
        except (zipfile.BadZipFile, KeyError, RuntimeError) as error:
            raise ValueError(
                f"{self.model} is damaged, or is not this run's, so it cannot be resumed: {error}"
            ) from None
        for file in self.path.glob(f"checkpoints/{'[0-9]' * 9}.npz"):
            if int(file.stem) > model.num_timesteps:  # those steps are taken again
                file.unlink()
        return progress

    def write_curve(self, curve: list[tuple[int, float]], metric: str, title: str) -> None:
        with replacing(self.path / "curve.csv") as temporary:
            np.savetxt(temporary, curve, ["%d", "%.6f"], ",", header=f"steps,{metric}", comments="")
        steps, scores = np.array(curve).T
        figure = new_figure(6, 3.6)
        axes = figure.subplots()
        axes.plot(steps / 1e6, scores, label="greedy policy", alpha=0.6)
        axes.step(steps / 1e6, np.maximum.accumulate(scores), where="post", label="best so far (kept)")
        axes.set(xlabel="Million steps", ylabel=f"{metric} in validation", title=title)
        axes.legend()
        save_figure(figure, self.path / "curve.png")

    def finish(self, result: Row) -> None:
        self.record["result"] = result
        write_record(self.path, self.record)
        if self.path == self.destination:
            return
        old = set(files_of_run(self.destination))
        for file in files_of_run(self.path):
            target = self.destination / file.relative_to(self.path)
            target.parent.mkdir(exist_ok=True)
            file.replace(target)
            old.discard(target)
        for file in old:
            file.unlink()
        self._remove_empty_folders()
        self.path = self.destination

    def discard_if_nothing_was_learned(self) -> None:
        """So that a run that fails at its start does not stand in the way of the next."""
        if "result" not in self.record and not self.model.exists() and not any(self.path.glob("checkpoints/*")):
            for file in files_of_run(self.path):
                file.unlink()
            self._remove_empty_folders()

    def _remove_empty_folders(self) -> None:
        for folder in (self.path / "checkpoints", self.tensorboard, self.path):
            with suppress(OSError):
                folder.rmdir()
