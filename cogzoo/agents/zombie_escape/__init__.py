"""Zombie Escape's players."""
