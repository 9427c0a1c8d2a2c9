"""A sheet becomes a table: each column is left out, or made a variable."""
