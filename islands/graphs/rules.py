"""What the user knows about each possible arc: the values in `rules[child, parent]`."""

FORBIDDEN, FREE, REQUIRED = 0, 1, 2  # they double as the roles of parents in `scoring.scorer`
