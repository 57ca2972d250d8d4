"""The files of one training run."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm

from cogzoo.support.files import claim, claim_folder, replacing
from cogzoo.support.plotting import new_figure, save_figure

_FILES = (
    "policy.npz",
    "model.zip",
    "curve.csv",
    "curve.png",
    f"checkpoints/{'[0-9]' * 9}.npz",
    "tensorboard/events.out.tfevents.*",
)


def files_of_run(folder: Path) -> list[Path]:
    """Whatever else the folder holds is the user's."""
    return [path for pattern in _FILES for path in folder.glob(pattern)]


class RunFolder:
    """A run that replaces another is written beside it, and takes its place only once it is complete."""

    def __init__(self, destination: Path, overwrite: bool, metric: str) -> None:
        self.destination, self.metric = destination, metric
        if not files_of_run(destination) and claim(destination / "curve.csv"):
            self.path = destination
        elif overwrite:
            self.path = claim_folder(destination / "replacement")
        else:
            raise FileExistsError(f"{destination} already holds a run. Choose another --out, or --overwrite.")
        self.curve: list[tuple[int, float]] = []

    @property
    def policy(self) -> Path:
        return self.path / "policy.npz"

    @property
    def tensorboard(self) -> Path:
        return self.path / "tensorboard"

    def checkpoint(self, steps: int) -> Path:
        return self.path / "checkpoints" / f"{steps:09d}.npz"

    def write_results(self, model: BaseAlgorithm, title: str) -> None:
        with replacing(self.path / "model.zip") as temporary:
            model.save(temporary)
        with replacing(self.path / "curve.csv") as temporary:
            np.savetxt(temporary, self.curve, ["%d", "%.6f"], ",", header=f"steps,{self.metric}", comments="")
        steps, scores = np.array(self.curve).T
        figure = new_figure(6, 3.6)
        axes = figure.subplots()
        axes.plot(steps / 1e6, scores, label="greedy policy", alpha=0.6)
        axes.step(steps / 1e6, np.maximum.accumulate(scores), where="post", label="best so far (kept)")
        axes.set(xlabel="Million steps", ylabel=f"{self.metric} in validation", title=title)
        axes.legend()
        save_figure(figure, self.path / "curve.png")

    def replace_the_old_run(self) -> None:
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
        if len(self.curve) <= 1:
            for file in files_of_run(self.path):
                file.unlink()
            self._remove_empty_folders()

    def _remove_empty_folders(self) -> None:
        for folder in (self.path / "checkpoints", self.tensorboard, self.path):
            with suppress(OSError):
                folder.rmdir()
