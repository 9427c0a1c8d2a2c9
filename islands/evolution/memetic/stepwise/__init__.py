"""How the memetic search refines a network where a table has continuous variables.

There, parent sets are large and cheap to score, so a pool of them would always be out of date. The
order is annealed as on a discrete table (`annealing.py`), but a variable that moves works out the
new parent sets as it goes (`reversals.py`).
"""
