"""How well a parent set explains a column. Internal; needs numpy and numba only."""
