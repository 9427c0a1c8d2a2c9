"""Directed acyclic graphs, their equivalence classes, and what the user knows about them."""
