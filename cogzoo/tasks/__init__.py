"""One declaration for each task: start reading here. `cogzoo.registry.Declaration` explains the parts."""

# isort: off
# In the order that `cogzoo list` shows.
from cogzoo.tasks import zombie_escape, role_choice, sampling, color_clouds, gabor, categorization, urn

__all__ = ["DEFAULT", "categorization", "color_clouds", "gabor", "role_choice", "sampling", "urn", "zombie_escape"]

DEFAULT = zombie_escape.KEY  # the task of a command or a study file that names none
