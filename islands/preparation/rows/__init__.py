"""Rows that depend on each other: repeated measures, series, and rows in some order."""
