"""Helpers that every layer shares: files, tables of results, figures, reports, notices and workers."""
