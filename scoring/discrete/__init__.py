"""Scores of discrete tables, by counting rows. Kernels elsewhere reach them through `scorer.py`."""
