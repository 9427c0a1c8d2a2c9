"""A sheet of cells, and what its labels may be: numbers, amounts or times."""
