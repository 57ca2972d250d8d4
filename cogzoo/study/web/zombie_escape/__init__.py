"""Zombie Escape in the browser: a waiting room, and dyads that play in real time."""
