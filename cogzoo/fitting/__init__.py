"""Reading people's data, and fitting and comparing the models."""

from cogzoo.data.datasets import Dataset, load
from cogzoo.data.zombie_escape import read_trials
from cogzoo.fitting.comparison import compare
from cogzoo.fitting.runs import Settings, fit
from cogzoo.support.workers import Workers

__all__ = ["Dataset", "Settings", "Workers", "compare", "fit", "load", "read_trials"]
