"""What the rows themselves say of a graph: the size of an effect, and whether the graph holds.

An effect is found in three steps.

question        what the user asks, and what they say of the study
identifying/    from that, the graphs and the rows' structure to an `Estimand`
estimating      its size, by one of the `estimators/`, pooled over gaps and adjustment sets
reporting       the `Effect` that users get, with its sentence and its notes

independences   the tests of `check`
"""
