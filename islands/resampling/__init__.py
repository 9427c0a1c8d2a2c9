"""Quick resamples, by the idea of IQ-TREE's ultrafast bootstrap (Minh and others 2013).

Nothing is refitted. In a resample, a family's score is its own plus a shift: the sum over the rows
of (times drawn - 1) x (the row's log-likelihood under the family's fit to the whole table). So one
pass over the rows scores a family in a whole batch of resamples, and a short annealing from the
best network finds the network of each.
"""
