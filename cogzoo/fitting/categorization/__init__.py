"""Fitting the observers of categorization."""
