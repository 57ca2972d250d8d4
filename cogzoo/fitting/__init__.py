"""Reading people's data, and fitting and comparing the models."""

from cogzoo.agents.fit_file import Fits, load_fits
from cogzoo.data.datasets import Dataset, load
from cogzoo.data.reading import Reading
from cogzoo.data.zombie_escape import read_trials
from cogzoo.fitting.comparison import compare
from cogzoo.fitting.likelihood import Settings
from cogzoo.fitting.runs import fit
from cogzoo.support.workers import Workers

__all__ = ["Dataset", "Fits", "Reading", "Settings", "Workers", "compare", "fit", "load", "load_fits", "read_trials"]
