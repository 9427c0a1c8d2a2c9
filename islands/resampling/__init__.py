"""Quick resamples, by the idea of IQ-TREE's ultrafast bootstrap (Minh and others 2013).

Nothing is refitted. In a resample, a family's score is its own plus a shift: the sum over the rows
of (times drawn - 1) x (the row's log-likelihood under the family's fit to the whole table). So one
pass over the rows scores a family in a whole batch of resamples, and a short annealing from the
best network finds the network of each.

draws, shifts           the rows of each resample, and from them each family's score in it
candidates, annealing   the families to choose from, and each resample's network among them
batch                   all that for 32 resamples, as one task of `runs/bootstrap.py`
verdicts                what `runs/confidence.py` asks about each direction
"""
