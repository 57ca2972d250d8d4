"""Evaluation, speed and the sources' figures: every published number comes from here."""
