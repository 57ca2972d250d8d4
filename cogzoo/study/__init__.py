"""People as players: the desktop window, and the study in the browser."""
