"""Scores for tables with continuous variables, worked out from the correlations alone.

A continuous variable is one column of numbers. A discrete one with k states is k - 1 columns, which
are then treated as if they were normal too: the degenerate Gaussian score of Andrews, Ramsey and
Cooper (2019).
"""
