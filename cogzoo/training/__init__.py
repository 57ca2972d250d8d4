"""Training with Stable-Baselines3. Importing this package needs the `train` extra."""

from cogzoo.support.extras import require

require("train", "stable_baselines3", "tensorboard")

from cogzoo.training.cloning import clone  # noqa: E402
from cogzoo.training.export import export_policy  # noqa: E402
from cogzoo.training.recipe import Recipe  # noqa: E402
from cogzoo.training.seeds import train_seeds  # noqa: E402
from cogzoo.training.trainer import train  # noqa: E402
from cogzoo.training.vec_env import SeatVecEnv  # noqa: E402

__all__ = ["Recipe", "SeatVecEnv", "clone", "export_policy", "train", "train_seeds"]
