"""Evaluation, the benchmark's scores, timings, and simulated experiments."""
