"""Rows that are not independent: visits of the same subjects, or steps in time."""
