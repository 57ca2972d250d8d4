"""The files of one training run."""

import shutil
from pathlib import Path

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm

from cogzoo.support.files import replacing
from cogzoo.support.plotting import new_figure, save_figure

_FILES = ("policy.npz", "model.zip", "curve.csv", "curve.png")
_FOLDERS = ("checkpoints", "tensorboard")


class RunFolder:
    def __init__(self, path: Path, overwrite: bool) -> None:
        taken = [name for name in _FILES + _FOLDERS if (path / name).exists()]
        if taken and not overwrite:
            raise FileExistsError(f"{path} already holds a run ({taken[0]}). Choose another --out, or --overwrite.")
        for name in taken:
            if name in _FOLDERS:
                shutil.rmtree(path / name)
            else:
                (path / name).unlink()
        self.path, self.policy, self.tensorboard = path, path / "policy.npz", path / "tensorboard"
        self.tensorboard.mkdir(parents=True)
        self.curve: list[tuple[int, float]] = []

    def checkpoint(self, steps: int) -> Path:
        return self.path / "checkpoints" / f"{steps:09d}.npz"

    def finish(self, model: BaseAlgorithm, title: str) -> None:
        with replacing(self.path / "model.zip") as temporary:
            model.save(temporary)
        np.savetxt(self.path / "curve.csv", self.curve, ["%d", "%.6f"], ",", header="steps,mean_return", comments="")
        steps, returns = np.array(self.curve).T
        figure = new_figure(6, 3.6)
        axes = figure.subplots()
        axes.plot(steps / 1e6, returns, label="greedy policy", alpha=0.6)
        axes.step(steps / 1e6, np.maximum.accumulate(returns), where="post", label="best so far (kept)")
        axes.set(xlabel="Million steps", ylabel="Score in validation", title=title)
        axes.legend()
        save_figure(figure, self.path / "curve.png")
