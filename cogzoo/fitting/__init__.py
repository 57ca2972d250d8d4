"""Reading people's data, and fitting and comparing the models."""

from cogzoo.fitting.comparison import compare
from cogzoo.fitting.datasets import Dataset, load
from cogzoo.fitting.runs import Settings, fit
from cogzoo.fitting.zombie_trials import read_trials
from cogzoo.workers import Workers

__all__ = ["Dataset", "Settings", "Workers", "compare", "fit", "load", "read_trials"]
